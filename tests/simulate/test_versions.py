"""Which release of Kubernetes is modelled, what each does with its own fields, and what an upgrade changes."""
import copy
import re
from pathlib import Path

import pytest

from manifests import REQUIRED, ZONE, manifest
from simulate.objects import bound, changed, config, messages, node, placements, pod, simulate, text_of, workload

PROJECT = Path(__file__).resolve().parents[2]
RELEASES = [f"1.{minor}" for minor in range(30, 38)]


def kubelet(version, name="a", **status):
    obj = node(name)
    obj["status"] |= {"nodeInfo": {"kubeletVersion": version}} | status
    return obj


def dumped(obj):
    obj = copy.deepcopy(obj)
    obj["metadata"]["uid"] = f"uid-of-{obj['metadata']['name']}"
    return obj


def codes(result, kind):
    return [note["code"] for note in result["notes"] if note["kind"] == kind]


def refusal(koordctl, objects, *options, exit_code):
    return koordctl("simulate", "-f", "-", *options, stdin=text_of(objects), exit_code=exit_code).stderr


def snapshot(objects, server):
    return {"apiVersion": "koordctl/v1", "kind": "List", "serverVersion": server, "items": objects}


def large_as_a_whole():
    return pod("p", resources={"requests": {"cpu": "6"}})


@pytest.mark.parametrize("objects, options, version, reason", [
    ([node("a")], [], "1.34.3", "names no release"),
    ([kubelet("fake")], [], "1.34.3", "names no release"),
    ([kubelet("v1.31.9-eks-5e0fdde"), kubelet("v1.31.2", "b")], [], "1.31.9", "kubelets"),
    ([kubelet("v1.32.5+k3s1")], [], "1.32.5", "kubelets"),
    ([snapshot([kubelet("v1.31.9"), kubelet("v1.30.2", "b")], "v1.33.1-gke.1")], [], "1.33.1", "taken from"),
    ([kubelet("v1.31.9")], ["--kube-version", "1.33"], "1.33.4", "--kube-version"),
    ([kubelet("v1.31.9")], ["--kube-version", "1.31"], "1.31.9", "--kube-version"),
    ([kubelet("v1.31.9")], ["--kube-version", "v1.31.1"], "1.31.1", "--kube-version")])
def test_the_release_is_the_users_or_the_servers_or_the_kubelets(koordctl, objects, options, version, reason):
    result = simulate(koordctl, [*objects, pod("p")], *options)
    assert (result["kubernetesVersion"], result["kubernetesPatchVersion"]) == (version.rsplit(".", 1)[0], version)
    assert reason in result["kubernetesVersionReason"]
    assert result["warnings"] == []


def test_the_text_says_which_release_and_why(koordctl):
    done = koordctl("simulate", "-f", "-", stdin=text_of([kubelet("v1.33.2"), pod("p")]))
    assert "Kubernetes 1.33.2, as the nodes' kubelets run it" in done.stdout


@pytest.mark.parametrize("question", [["drill", "--each", ZONE], ["upgrade", "--nodes", "a"],
                                      ["diff", "--against", "default"]], ids=lambda words: words[0])
def test_every_question_names_its_release(koordctl, question):
    nodes = [kubelet("v1.32.1", name) for name in "ab"]
    for each in nodes:
        each["metadata"]["labels"][ZONE] = each["metadata"]["name"]
    result = koordctl.json("simulate", *question, "-f", "-", stdin=text_of([*nodes, workload("Deployment", "web", 1)]))
    assert result["kubernetesVersion"] == "1.32"


@pytest.mark.parametrize("versions, modelled, code", [
    (["v1.31.4", "v1.33.0"], "1.33", "kubelets-disagree"),
    (["v1.27.16"], "1.30", "release-unknown"),
    (["v1.41.0"], "1.37", "release-unknown")])
def test_a_doubtful_release_is_a_warning(koordctl, versions, modelled, code):
    result = simulate(koordctl, [*(kubelet(version, f"n{i}") for i, version in enumerate(versions)), pod("p")])
    assert (result["kubernetesVersion"], codes(result, "warning")) == (modelled, [code])


@pytest.mark.parametrize("text", ["latest", "1", "2.0", "1.33.x", "1.33.4.1", "1.99999999999999999999"])
def test_a_text_that_is_no_version_is_refused(koordctl, text):
    assert "--kube-version: must be a release" in refusal(koordctl, [node("a")], "--kube-version", text, exit_code=2)


def test_a_release_that_no_scheduler_has_confirmed_says_so(koordctl):
    result = simulate(koordctl, [kubelet("v1.37.1"), pod("p")])
    assert codes(result, "assumption") == ["release-unconfirmed"]
    assert "no real scheduler has confirmed" in result["assumptions"][0]


@pytest.mark.parametrize("version, names_taint", [("1.34.1", True), ("1.34.2", False)])
def test_a_patch_number_counts(koordctl, version, names_taint):
    tainted = node("a", taints=[{"key": "spot", "value": "yes", "effect": "NoSchedule"}])
    result = simulate(koordctl, [tainted, pod("p")], "--kube-version", version, exit_code=1)
    assert ("untolerated taint {spot: yes}" in messages(result)) == names_taint


def test_a_taint_that_the_run_adds_is_named_too(koordctl):
    objects = [kubelet("v1.33.4"), workload("Deployment", "web", 1)]
    result = simulate(koordctl, objects, "--drain", "a", "--loss", "unreachable", exit_code=1)
    assert "untolerated taint {node.kubernetes.io/unreachable: }" in messages(result)


def test_an_old_server_drops_pod_level_resources_unless_its_gate_is_on(koordctl):
    result = simulate(koordctl, [kubelet("v1.30.3"), large_as_a_whole()])
    assert (placements(result), codes(result, "warning")) == ({"p": "a"}, ["feature-off"])
    simulate(koordctl, [kubelet("v1.33.4"), large_as_a_whole()], "--feature-gates", "PodLevelResources=true",
             exit_code=1)
    simulate(koordctl, [node("a"), large_as_a_whole()], "--feature-gates", "PodLevelResources=false")


def test_a_stored_field_shows_that_its_gate_is_on(koordctl):
    objects = [kubelet("v1.33.4"), dumped(large_as_a_whole())]
    assert codes(simulate(koordctl, objects, exit_code=1), "assumption") == ["feature-gate-inferred", "fixed-nodes"]
    simulate(koordctl, objects, "--feature-gates", "PodLevelResources=false")


@pytest.mark.parametrize("version, gate, message", [
    ("1.31", "SchedulerAsyncPreemption=false", "kube-scheduler 1.31 has no feature gate"),
    ("1.35", "DynamicResourceAllocation=false", "locked to true in 1.35"),
    ("1.37", "VolumeCapacityPriority=true", "kube-scheduler 1.37 has no feature gate")])
def test_feature_gates_are_those_of_the_release(koordctl, version, gate, message):
    assert message in refusal(koordctl, [node("a")], "--kube-version", version, "--feature-gates", gate, exit_code=2)


def test_a_gate_that_may_be_new_in_the_newest_release_is_a_gap(koordctl):
    assert "[feature-gate]" in refusal(koordctl, [kubelet("v1.37.0"), pod("p")], "--feature-gates", "Novelty=true",
                                       exit_code=3)


def enabling(*names):
    return config(plugins={"multiPoint": {"enabled": [{"name": name} for name in names]}})


@pytest.mark.parametrize("written, good, bad", [
    (enabling("EBSLimits", "GCEPDLimits", "AzureDiskLimits"), "1.30", "1.31"),
    (enabling("NodeDeclaredFeatures"), "1.36", "1.35"),
    (config(plugins={"score": {"enabled": [{"name": "DynamicResources", "weight": 2}]}}), "1.35", "1.34"),
    (config(pluginConfig=[{"name": "DynamicResources", "args": {"bindingTimeout": "10m"}}]), "1.36", "1.35"),
    (config(pluginConfig=[{"name": "VolumeBinding", "args": {"shape": [
        {"utilization": 0, "score": 10}, {"utilization": 100, "score": 0}]}}]), "1.37", "1.36")])
def test_a_configuration_is_held_against_its_release(koordctl, saved, written, good, bad):
    assert placements(simulate(koordctl, [kubelet(f"v{good}.3"), pod("p"), written])) == {"p": "a"}
    refusal(koordctl, [kubelet(f"v{bad}.3"), pod("p"), written], exit_code=2)
    assert koordctl.json("simulate", "config", saved(written), "--kube-version", good)["kubernetesVersion"] == good


def test_batching_is_an_assumption_only_where_it_could_act(koordctl):
    unspread = config(pluginConfig=[{"name": "PodTopologySpread", "args": {"defaultingType": "List"}}])
    assert "batching-not-modelled" in codes(simulate(koordctl, [kubelet("v1.35.0"), pod("p"), unspread]), "assumption")
    assert "batching-not-modelled" not in codes(simulate(koordctl, [kubelet("v1.35.0"), pod("p")]), "assumption")


def test_a_node_must_have_a_driver_that_insists(koordctl):
    def cluster(*drivers):
        storage = "storage.k8s.io/v1"
        return [kubelet("v1.37.1"),
                manifest(storage, "CSIDriver", "disk.example.com", spec={"preventPodSchedulingIfMissing": True}),
                manifest(storage, "CSINode", "a",
                         spec={"drivers": [{"name": each, "nodeID": "a"} for each in drivers]}),
                manifest(storage, "StorageClass", "disk", provisioner="disk.example.com",
                         volumeBindingMode="WaitForFirstConsumer"),
                manifest("v1", "PersistentVolumeClaim", "data", "default", spec={
                    "accessModes": ["ReadWriteOnce"], "storageClassName": "disk",
                    "resources": {"requests": {"storage": "1Gi"}}}),
                pod("p", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])]

    result = simulate(koordctl, cluster(), exit_code=1)
    assert "1 disk.example.com CSI driver is not installed on the node" in messages(result)
    simulate(koordctl, cluster("disk.example.com"))
    simulate(koordctl, cluster(), "--kube-version", "1.36")


def test_a_stored_field_shows_that_the_control_plane_is_newer_than_its_nodes(koordctl):
    restarting = dumped(pod("p", restartPolicy="Never"))
    restarting["spec"]["containers"][0] |= {"restartPolicy": "Never", "restartPolicyRules": [
        {"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [42]}}]}
    result = simulate(koordctl, [kubelet("v1.34.3"), restarting], exit_code=1)
    assert result["kubernetesVersion"] == "1.36"
    assert "1 node(s) didn't match Pod's required features" in messages(result)
    newer = kubelet("v1.36.3", "b", declaredFeatures=["RestartAllContainersOnContainerExits"])
    assert placements(simulate(koordctl, [kubelet("v1.34.3"), newer, restarting])) == {"p": "b"}


def test_a_pod_holds_the_amounts_of_its_pod_level_status(koordctl):
    resizing = dumped(bound(pod("old", cpu="0", resources={"requests": {"cpu": "1"}}), "a"))
    resizing["status"] = {"allocatedResources": {"cpu": "3"}, "resources": {"requests": {"cpu": "3"}}}
    objects = [kubelet("v1.36.3", declaredFeatures=["InPlacePodLevelResourcesVerticalScaling"]), resizing,
               pod("p", "2")]
    assert simulate(koordctl, objects, exit_code=1)["warnings"] == []
    simulate(koordctl, objects, "--kube-version", "1.35")


@pytest.mark.parametrize("version, exit_code", [("1.36", 1), ("1.37", 0)])
def test_a_resize_that_moves_cpu_between_containers(koordctl, version, exit_code):
    resizing = dumped(bound(pod("old", cpu="2"), "a"))
    resizing["spec"]["containers"].append({"name": "other", "image": "app:1", "resources": {"requests": {"cpu": "1"}}})
    resizing["status"] = {"containerStatuses": [
        {"name": name, "allocatedResources": {"cpu": cpu}, "resources": {"requests": {"cpu": cpu}}}
        for name, cpu in (("main", "1"), ("other", "2"))]}
    simulate(koordctl, [kubelet(f"v{version}.0"), resizing, pod("p")], exit_code=exit_code)


@pytest.mark.parametrize("version, exit_code", [("1.36", 1), ("1.37", 0)])
def test_pod_level_requests_are_filled_in_after_a_limit_range(koordctl, version, exit_code):
    limited = pod("p", resources={"limits": {"cpu": "6"}})
    limited["spec"]["containers"][0]["resources"] = {}
    defaults = manifest("v1", "LimitRange", "defaults", "default",
                        spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": "1"}}]})
    simulate(koordctl, [kubelet(f"v{version}.0"), defaults, limited], exit_code=exit_code)


@pytest.mark.parametrize("version, score", [("1.34", 0), ("1.35", 0), ("1.36", 48), ("1.37", 24)])
def test_an_image_volume_draws_a_pod_to_its_image(koordctl, version, score):
    holder = kubelet(f"v{version}.0", images=[{"names": ["model:1"], "sizeBytes": 1000 << 20}])
    reader = pod("p", volumes=[{"name": "v", "image": {"reference": "model:1"}}])
    result = simulate(koordctl, [holder, node("b"), reader], "--explain", "all")
    assert result["pods"][0]["scores"]["a"]["ImageLocality"] == score


@pytest.mark.parametrize("field", [{"workloadRef": {"name": "w", "podGroup": "g"}},
                                   {"schedulingGroup": {"podGroupName": "g"}},
                                   {"tolerations": [{"key": "sla", "operator": "Gt", "value": "900"}]}],
                         ids=lambda field: next(iter(field)))
def test_an_alpha_field_is_a_gap_only_for_a_pod_that_is_to_be_placed(koordctl, field):
    assert "not modelled" in refusal(koordctl, [kubelet("v1.36.3"), dumped(pod("p", **field))], exit_code=3)
    simulate(koordctl, [kubelet("v1.36.3"), dumped(bound(pod("old", **field), "a")), pod("p")])


def test_a_manifest_may_not_compare_a_taint_while_that_gate_is_off(koordctl):
    comparing = pod("p", tolerations=[{"key": "sla", "operator": "Gt", "value": "900"}])
    assert "must be Equal or Exists" in refusal(koordctl, [kubelet("v1.36.3"), comparing], exit_code=2)


def test_selecting_pods_by_the_labels_of_their_nodes_is_a_gap(koordctl):
    term = {"labelSelector": {"matchLabels": {ZONE: "a"}}, "topologyKey": ZONE}
    shy = pod("p", affinity={"podAntiAffinity": {REQUIRED: [term]}})
    assert "[topology-labels]" in refusal(koordctl, [kubelet("v1.35.0"), shy], exit_code=3)
    simulate(koordctl, [kubelet("v1.34.0"), shy])


@pytest.mark.parametrize("version, exit_code", [("1.33", 0), ("1.34", 1)])
def test_pod_security_has_the_standards_of_its_release(koordctl, version, exit_code):
    namespace = manifest("v1", "Namespace", "default")
    namespace["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "baseline"}
    probed = pod("p")
    probed["spec"]["containers"][0]["livenessProbe"] = {"tcpSocket": {"host": "10.0.0.1", "port": 80}}
    simulate(koordctl, [kubelet(f"v{version}.0"), namespace, probed], exit_code=exit_code)


@pytest.mark.parametrize("version, at_once", [("1.36", 1), ("1.37", 2)])
def test_a_stateful_set_heeds_max_unavailable(ask, running, version, at_once):
    database = workload("StatefulSet", "db", 4, cpu="100m")
    database["spec"] |= {"podManagementPolicy": "Parallel", "updateStrategy": {"rollingUpdate": {"maxUnavailable": 2}}}
    state = running([kubelet(f"v{version}.0"), database])
    rollout = ask([state, [changed(database)]])["rollouts"][0]
    assert (rollout["maxUnavailable"], max(step["removed"] for step in rollout["steps"])) == (at_once, at_once)


def test_a_written_state_keeps_the_release(koordctl, saved):
    state = saved("")
    simulate(koordctl, [node("a"), pod("p")], "--kube-version", "1.31.7", "--write-state", state)
    assert koordctl.json("simulate", "-f", state)["kubernetesPatchVersion"] == "1.31.7"


def upgrade(koordctl, objects, version, *options, exit_code):
    return koordctl.json("simulate", "diff", "-f", "-", "--against-version", version, *options,
                         stdin=text_of(objects), exit_code=exit_code)


def test_an_upgrade_names_the_behaviour_behind_each_change(koordctl):
    sidecar = {"name": "proxy", "image": "proxy:1", "restartPolicy": "Always",
               "ports": [{"containerPort": 80, "hostPort": 80}]}
    objects = [kubelet("v1.32.3"), *(pod(name, initContainers=[sidecar]) for name in ("first", "second")),
               large_as_a_whole(), pod("plain")]
    result = upgrade(koordctl, objects, "1.34", exit_code=1)
    assert {change["name"]: (change["change"], change["behaviour"]) for change in result["changes"]} == {
        "second": ("fails", "sidecar-host-ports"), "p": ("fails", "pod-level-resources")}
    assert (result["before"], result["after"]) == ("Kubernetes 1.32.3", "1.34.3")
    behaviours = {each["name"]: (each["change"], each["pods"]) for each in result["behaviours"]}
    assert behaviours["sidecar-host-ports"] == ("gained", 1)
    assert behaviours["taint-named-in-message"] == ("lost", 0)
    assert "balance-scores-the-change" not in behaviours


def test_an_upgrade_that_changes_a_score_moves_a_pod(koordctl):
    # The pod evens out node b, which stays less even than node a.
    objects = [kubelet("v1.35.6"), kubelet("v1.35.6", "b"), bound(pod("even", "1", "2Gi"), "a"),
               bound(pod("uneven", "2", "0"), "b"), pod("p", "0", "1Gi")]
    result = upgrade(koordctl, objects, "1.36", exit_code=1)
    assert [(change["from"], change["to"], change["behaviour"], change["knockOn"]) for change in result["changes"]] == [
        ("a", "b", "balance-scores-the-change", False)]
    upgrade(koordctl, objects, "1.36", "--fail-on", "harm", exit_code=0)


@pytest.mark.parametrize("version", RELEASES)
def test_ties_are_no_change_in_an_upgrade(koordctl, version):
    objects = [*(kubelet("v1.30.3", f"n{i}") for i in range(9)), workload("Deployment", "web", 7)]
    assert upgrade(koordctl, objects, version, exit_code=0)["changes"] == []


def test_an_upgrade_places_the_running_pods_if_none_is_pending(koordctl, running):
    state = running([kubelet("v1.33.4"), workload("Deployment", "web", 2)])
    result = koordctl.json("simulate", "diff", "-f", state, "--against-version", "1.34")
    assert "placed-afresh" in codes(result, "assumption")


def test_an_upgrade_stops_at_a_configuration_that_the_new_release_refuses(koordctl):
    done = koordctl("simulate", "diff", "-f", "-", "--against-version", "1.31", exit_code=2,
                    stdin=text_of([kubelet("v1.30.3"), pod("p"), enabling("EBSLimits")]))
    assert "this plugin was removed from Kubernetes" in done.stderr


def test_the_docs_list_every_behaviour():
    table = (PROJECT / "libkoord/kube/release/behaviour_table.cpp").read_text()
    names = set(re.findall(r'\{\w+, "([a-z-]+)",', table))
    members = (PROJECT / "libkoord/kube/release/behaviour.hpp").read_text().split("enum class")[1].split("};")[0]
    assert names == {member.replace("_", "-") for member in re.findall(r"(?m)^  (\w+),", members)}
    assert names == set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (PROJECT / "docs/versions.md").read_text()))
