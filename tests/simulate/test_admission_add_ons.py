"""What webhooks, admission policies and other parts of a real cluster do to new pods."""
import copy
import json

import pytest

from manifests import manifest
from simulate.objects import changed, messages, node, placements, pod, requested, with_spec, workload

ADMISSION = "admissionregistration.k8s.io/v1"
PROXY = {"name": "mesh-proxy", "image": "proxy:1", "resources": {"requests": {"cpu": "1"}}}


def dumped(obj):
    return obj | {"metadata": obj["metadata"] | {"uid": obj["metadata"]["name"]}}


def rule(resource="pods", group=""):
    return {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": [resource]}


def webhook(name="inject", **fields):
    return dumped(manifest(ADMISSION, "MutatingWebhookConfiguration", name,
                           webhooks=[{"name": f"{name}.example.com", "rules": [rule()]} | fields]))


def deployment(name, replicas=1, labels=None, annotations=None, **options):
    obj = workload("Deployment", name, replicas, **options)
    obj["spec"]["template"]["metadata"] = {"labels": {"app": name} | (labels or {}), "annotations": annotations or {}}
    return obj


def with_its_pod(obj, sidecars=(), **added):
    """A Deployment of a dump, whose one pod has what a webhook added."""
    name, template = obj["metadata"]["name"], copy.deepcopy(obj["spec"]["template"])
    spec = template["spec"] | added | {"nodeName": "n1"}
    running = dumped(manifest("v1", "Pod", f"{name}-h-p", "default", spec=spec))
    running["spec"]["containers"] += sidecars
    running["metadata"] |= template["metadata"] | {"ownerReferences": [
        {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{name}-h", "uid": "h", "controller": True}]}
    return [dumped(obj), running]


def cpus(result):
    return requested(result, "cpu") // 1000


BIG = node("n1", cpu="32", memory="1Ti", labels={"pool": "a"})


def test_a_new_workload_and_a_new_pod_get_the_sidecar_of_running_pods(ask):
    dump = [BIG, webhook(), *with_its_pod(deployment("web"), [PROXY])]
    result = ask([dump, [deployment("api", 2), pod("debug")]])
    assert cpus(result) == 8 and "mesh-proxy" in " ".join(result["assumptions"])


def test_a_webhook_that_adds_nothing_is_no_obstacle(ask):
    result = ask([[BIG, webhook(), *with_its_pod(deployment("web"))], [deployment("api")]])
    assert (cpus(result), result["warnings"]) == (2, [])


@pytest.mark.parametrize("labels, expected", [({"mesh": "on"}, 4), ({}, 3)])
def test_a_sidecar_belongs_to_the_webhook_that_selects_its_pods(ask, labels, expected):
    dump = [BIG, webhook("everything"), webhook(objectSelector={"matchLabels": {"mesh": "on"}}),
            *with_its_pod(deployment("web", labels={"mesh": "on"}), [PROXY]), *with_its_pod(deployment("db", cpu="0"))]
    assert cpus(ask([dump, [deployment("api", labels=labels)]])) == expected


@pytest.mark.parametrize("value, expected", [("enabled", 4), ("disabled", 3), (None, 3)])
def test_an_annotation_may_ask_for_the_sidecar(ask, value, expected):
    dump = [BIG, webhook(), *with_its_pod(deployment("web", annotations={"linkerd.io/inject": "enabled"}), [PROXY])]
    assert cpus(ask([dump, [deployment("api", annotations=value and {"linkerd.io/inject": value})]])) == expected


def test_a_workload_that_opts_out_loses_its_sidecar(ask):
    dump = [BIG, *with_its_pod(deployment("web"), [PROXY])]
    assert cpus(ask([dump, [changed(deployment("web"))]])) == 2
    assert cpus(ask([dump, [deployment("web", labels={"sidecar.istio.io/inject": "false"})]])) == 1


def test_placement_rules_that_a_webhook_added_are_carried_over(ask):
    dump = [node("n1", cpu="1", labels={"pool": "a"}), node("n2"), webhook(),
            *with_its_pod(deployment("web"), nodeSelector={"pool": "a"})]
    assert "node affinity/selector" in messages(ask([dump, [deployment("api")]], exit_code=1))


def test_a_webhook_that_has_seen_no_running_pod_is_a_gap(ask, koordctl, saved):
    done = koordctl("simulate", "-f", saved([BIG, webhook(), deployment("api")]), exit_code=3)
    assert "inject.example.com" in done.stderr and "[webhook-not-called]" in done.stderr
    ask([[BIG, webhook(rules=[rule("services")]), deployment("api")]])
    of_the_release = webhook()
    del of_the_release["metadata"]["uid"]
    assert len(ask([[BIG, of_the_release, deployment("api")]])["warnings"]) == 1


def vpa(mode="Initial", **policy):
    return dumped(manifest(
        "autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", "default",
        spec={"targetRef": {"kind": "Deployment", "name": "web"}, "updatePolicy": {"updateMode": mode},
              "resourcePolicy": {"containerPolicies": [{"containerName": "*"} | policy]}},
        status={"recommendation": {"containerRecommendations": [{"containerName": "main", "target": {"cpu": "3"}}]}}))


@pytest.mark.parametrize("autoscaler, expected", [
    (vpa(), {"requests": "3", "limits": "6"}), (vpa("Off"), {"requests": "1", "limits": "2"}),
    (vpa(controlledValues="RequestsOnly"), {"requests": "2", "limits": "2"}),
    (vpa(maxAllowed={"cpu": "2"}), {"requests": "2", "limits": "4"}),
    (vpa(controlledResources=["memory"]), {"requests": "1", "limits": "2"})])
def test_new_pods_get_a_vertical_autoscalers_recommendation(koordctl, saved, autoscaler, expected):
    web, state = deployment("web"), saved("")
    web["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"] = {"cpu": "2"}
    # The chart has the autoscaler too, without a status.
    again = {"apiVersion": autoscaler["apiVersion"], "kind": autoscaler["kind"], "metadata": {"name": "web"},
             "spec": autoscaler["spec"]}
    koordctl("simulate", "-f", saved([BIG, autoscaler, web, again]), "--write-state", state)
    [made] = [obj for obj in json.loads(state.read_text())["items"] if obj["kind"] == "Pod"]
    assert {side: amounts["cpu"] for side, amounts in made["spec"]["containers"][0]["resources"].items()} == expected


def policy(expression, resource="pods", group="", **spec):
    return [dumped(manifest(ADMISSION, "ValidatingAdmissionPolicy", "rule", spec=spec | {
                "matchConstraints": {"resourceRules": [rule(resource, group)]},
                "validations": [{"expression": expression, "message": "no"}]})),
            dumped(manifest(ADMISSION, "ValidatingAdmissionPolicyBinding", "bound", spec={
                "policyName": "rule", "validationActions": ["Deny"], "paramRef": {"name": "limits"}}))]


NO_HOST_NETWORK = policy("!has(object.spec.hostNetwork)")


def test_a_policy_denies_the_pods_of_a_controller(ask):
    result = ask([[BIG, deployment("web", hostNetwork=True), deployment("api"), *NO_HOST_NETWORK]], exit_code=1)
    assert placements(result) == {"web-0": None, "api-0": "n1"}
    assert "ValidatingAdmissionPolicy 'rule' with binding 'bound' denied request: no" in messages(result)


def test_a_new_policy_keeps_a_drained_pod_from_coming_back(ask):
    dump = [BIG, node("n2"), *with_its_pod(deployment("web", hostNetwork=True))]
    ask([dump, NO_HOST_NETWORK])
    assert "denied request" in messages(ask([dump, NO_HOST_NETWORK], "--drain", "n1", exit_code=1))


def test_an_update_that_is_denied_leaves_the_workload_as_it_was(ask):
    dump = [BIG, *with_its_pod(deployment("web")),
            *policy("oldObject == null || object.spec.replicas < oldObject.spec.replicas", "deployments", "apps")]
    ask([dump, [deployment("web"), deployment("api")]])
    result = ask([dump, [with_spec(deployment("web"), replicas=3)]], exit_code=1)
    assert ([entry["object"] for entry in result["refused"]], cpus(result)) == (["Deployment default/web"], 1)


@pytest.mark.parametrize("objects, exit_code", [
    (policy("authorizer.group('').resource('pods').check('create').allowed()"), 3),
    (policy("object.spec.containers.size() == 1 || authorizer.path('/').check('get').allowed()"), 0),
    (policy("request.userInfo.username == 'ann'", "deployments", "apps"), 3),
    (policy("request.userInfo.username.startsWith('system:serviceaccount:kube-system:')"), 0),
    (policy("isURL(object.metadata.name)"), 3),
    (policy("isURL(object.metadata.name)", "services"), 0),
    (policy("params.data.open == 'yes'", paramKind={"apiVersion": "v1", "kind": "ConfigMap"}), 3),
    (policy("object.spec.(", "services"), 2)])
def test_a_policy_is_a_gap_only_if_its_verdict_depends_on_what_is_unknown(koordctl, saved, objects, exit_code):
    done = koordctl("simulate", "-f", saved([BIG, deployment("web"), *objects]), exit_code=exit_code)
    assert ("[validating-policy-not-run]" in done.stderr) == (exit_code == 3)


@pytest.mark.parametrize("objects, variable", [
    (policy("false", "secrets"), "object"),
    ([*policy("false", paramKind={"apiVersion": "v1", "kind": "Secret"}), pod("web")], "params")])
def test_a_policy_does_not_quote_a_secret(koordctl, saved, objects, variable):
    objects[0]["spec"]["validations"][0]["messageExpression"] = f"{variable}.stringData.password"
    secret = manifest("v1", "Secret", "limits", "default", stringData={"password": "hunter2"})
    done = koordctl("simulate", "-f", saved([BIG, secret, *objects]), exit_code=1)
    assert "denied request: no" in " ".join(done.stdout.split()) and "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("through_a_state", [False, True])
def test_a_changed_template_keeps_what_kubectl_patch_added(ask, running, through_a_state):
    applied = deployment("web", 0)
    live = dumped(copy.deepcopy(applied))
    live["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(applied)}
    live["spec"]["template"]["spec"]["containers"].append(PROXY)
    dump = running([BIG, live]) if through_a_state else [BIG, live]
    assert cpus(ask([dump, [deployment("web", 1, cpu="2")]])) == 3
