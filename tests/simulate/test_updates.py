"""A manifest is applied over the cluster's object of its name. tests/oracle/test_api_server.py has the random cases."""
import copy
import json

import pytest

from manifests import manifest
from simulate.objects import bound, node, placements, pod, simulate, text_of, workload

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def dumped(obj, last_applied=None):
    obj = copy.deepcopy(obj)
    obj["metadata"]["uid"] = "uid-" + obj["metadata"]["name"]
    if last_applied:
        obj["metadata"]["annotations"] = {LAST_APPLIED: json.dumps(last_applied)}
    return obj


def refusal(koordctl, objects):
    return koordctl("simulate", "-f", "-", stdin=text_of([node("a")] + objects), exit_code=2).stderr


def container_of(obj):
    return obj["spec"].get("template", obj)["spec"]["containers"][0]


def quota(used=None, **hard):
    obj = manifest("v1", "ResourceQuota", "quota", "default", spec={"hard": hard})
    return dumped(obj | {"status": {"used": used}}) if used else obj


@pytest.mark.parametrize("order", [1, -1])
def test_a_changed_selector_is_refused_at_the_manifests_field(koordctl, order):
    live, release = dumped(workload("Deployment", "web")), workload("Deployment", "web")
    release["spec"]["selector"]["matchLabels"]["part"] = "x"
    release["spec"]["template"]["metadata"]["labels"]["part"] = "x"
    message = refusal(koordctl, [live, release][::order])
    assert f":{3 if order == 1 else 2}: Deployment default/web: spec.selector: " in message and "immutable" in message


def test_a_pod_that_is_applied_again_stays_on_its_node(koordctl):
    cluster = [node("full", cpu="1"), node("empty"), dumped(bound(pod("tool"), "full"))]
    release = pod("tool")
    container_of(release)["image"] = "app:2"
    assert placements(simulate(koordctl, cluster + [release])) == {}
    assert "spec.containers[0].resources" in refusal(koordctl, cluster + [pod("tool", cpu="2")])


@pytest.mark.parametrize("hook", [{"helm.sh/hook": "pre-install,pre-upgrade"}, {"argocd.argoproj.io/hook": "PreSync"}])
def test_a_hook_is_made_anew_and_any_other_job_keeps_its_template(koordctl, hook):
    live, release = dumped(workload("Job", "migrate", 1)), workload("Job", "migrate", 1)
    live["status"] = {"succeeded": 1, "conditions": [{"type": "Complete", "status": "True"}]}
    assert placements(simulate(koordctl, [node("a"), live, release])) == {}
    container_of(release)["image"] = "app:2"
    assert "spec.template" in refusal(koordctl, [live, release])
    release["metadata"]["annotations"] = hook
    assert list(placements(simulate(koordctl, [node("a"), live, release])).values()) == ["a"]


def test_what_a_webhook_added_to_a_job_is_no_change(koordctl):
    release = workload("Job", "report", 1, tolerations=[{"key": "a"}])
    live = dumped(release)
    live["spec"]["template"]["spec"]["tolerations"].insert(0, {"key": "b"})
    live["spec"]["template"]["spec"]["containers"].append({"name": "proxy", "image": "proxy:1"})
    simulate(koordctl, [node("a"), live, release])


@pytest.mark.parametrize("last_replicas, pods", [(None, 3), (3, 1)])
def test_omitted_replicas_are_reset_only_if_the_last_manifest_had_them(koordctl, last_replicas, pods):
    live = dumped(workload("StatefulSet", "db", 3), last_applied=workload("StatefulSet", "db", last_replicas))
    assert len(simulate(koordctl, [node("a"), live, workload("StatefulSet", "db")])["pods"]) == pods


def test_a_namespace_keeps_the_labels_that_its_manifest_leaves_out(koordctl):
    release = manifest("v1", "Namespace", "default")
    live = dumped(release)
    live["metadata"]["labels"] = {"team": "a"}
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {},
            "namespaceSelector": {"matchLabels": {"team": "a"}}}
    shy = pod("shy", affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}})
    objects = [node("a"), dumped(bound(pod("old"), "a")), live, release, shy]
    assert placements(simulate(koordctl, objects, exit_code=1)) == {"shy": None}


@pytest.mark.parametrize("labels, chosen", [({}, None), ({"app.kubernetes.io/managed-by": "Helm"}, "a")])
def test_helm_removes_a_limit_that_kubectl_would_leave(koordctl, labels, chosen):
    live = dumped(quota(pods=5, cpu="500m"))
    live["metadata"]["labels"] = labels
    result = simulate(koordctl, [node("a"), live, quota(pods=5), pod("new")], exit_code=(0, 1))
    assert placements(result) == {"new": chosen}


@pytest.mark.parametrize("name, placed", [("limits.example.com/gpu", 2), ("example.com/gpu", 2),
                                          ("requests.example.com/gpu", 1)])
def test_a_quota_counts_only_the_requests_of_an_extended_resource(koordctl, name, placed):
    machine, train = node("a"), workload("Deployment", "train", 2)
    machine["status"]["allocatable"]["example.com/gpu"] = 4
    container_of(train)["resources"]["limits"] = {"example.com/gpu": 1}
    result = simulate(koordctl, [machine, quota(**{name: 1}), train], exit_code=(0, 1))
    assert list(placements(result).values()).count("a") == placed


@pytest.mark.parametrize("now, chosen", [("2020-01-01T00:00:30Z", None), ("2020-01-01T00:00:31Z", "a")])
def test_a_pod_past_its_grace_period_uses_no_quota(koordctl, now, chosen):
    machine, old = node("a"), dumped(bound(pod("old"), "a"))
    machine["status"]["conditions"] = [{"type": "Ready", "status": "True", "lastHeartbeatTime": now}]
    old["metadata"] |= {"deletionTimestamp": "2020-01-01T00:00:00Z", "deletionGracePeriodSeconds": 30}
    result = simulate(koordctl, [machine, quota(pods=1), old, pod("new")], exit_code=(0, 1))
    assert placements(result) == {"new": chosen}


def test_a_manifest_that_may_exist_already_is_not_refused_by_a_count(koordctl):
    """The status counts one ConfigMap that the input lacks, so only one of the two manifests is surely new."""
    maps = [manifest("v1", "ConfigMap", name, "default") for name in "ab"]
    cluster = [node("a"), quota(used={"configmaps": 1}, configmaps=1)]
    assert "quota-may-refuse" in koordctl("simulate", "-f", "-", stdin=text_of(cluster + maps[:1])).stderr
    refused = simulate(koordctl, cluster + maps, exit_code=1)["refused"]
    assert [entry["object"] for entry in refused] == ["ConfigMap default/b"]


@pytest.mark.parametrize("options, chosen", [([], None), (["--extended-resource-toleration"], "a")])
def test_a_pod_may_tolerate_the_taint_of_a_resource_that_it_asks_for(koordctl, options, chosen):
    machine, train = node("a", taints=[{"key": "example.com/gpu", "effect": "NoSchedule"}]), pod("train")
    machine["status"]["allocatable"]["example.com/gpu"] = 1
    container_of(train)["resources"]["limits"] = {"example.com/gpu": 1}
    result = simulate(koordctl, [machine, train, pod("plain")], *options, exit_code=1)
    assert placements(result) == {"train": chosen, "plain": None}
