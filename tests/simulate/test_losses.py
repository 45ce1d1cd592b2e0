"""--drain, simulate drill and --rollout."""
import pytest

from manifests import HOST, ZONE, manifest
from simulate.objects import bound, cautious, changed, node, placements, pod, priority_class, simulate, workload

ZONED = [node(name, labels={ZONE: name[0]}) for name in ("a1", "a2", "b1")]


def test_only_what_a_controller_makes_again_is_placed(koordctl, running):
    state = running(ZONED + [workload("DaemonSet", "agent", cpu="100m"), workload("Deployment", "web", 3),
                             bound(pod("bare"), "a1")])
    result = koordctl.json("simulate", "-f", state, "--drain", f"{ZONE}=a", exit_code=1)
    assert set(placements(result).values()) == {"b1"} and len(result["pods"]) == result["drain"]["displaced"]
    assert (result["drain"]["nodes"], result["drain"]["lost"]) == (["a1", "a2"], ["default/bare"])


@pytest.mark.parametrize("loss, nodes", [
    ("cordoned", {"a1", "a2", "b1"}), ("removed", {"a2"}), ("unreachable", {"a2"})])
def test_a_new_daemon_set_gets_a_pod_only_where_it_can_run(koordctl, loss, nodes):
    result = simulate(koordctl, ZONED + [workload("DaemonSet", "agent")],
                      "--drain", "a1", "--drain", "b1", "--loss", loss)
    assert set(placements(result).values()) == nodes


def test_a_budget_that_would_hold_a_drain_up_is_named(koordctl, running):
    budget = manifest("policy/v1", "PodDisruptionBudget", "web", "default", spec={
        "maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}})
    result = koordctl.json("simulate", "-f", running(ZONED + [workload("Deployment", "web", 3), budget]),
                           "--drain", f"{ZONE}=a")
    assert result["drain"]["budgetsExceeded"] == [{"budget": "default/web", "allowed": 1, "disrupted": 2}]


@pytest.mark.parametrize("selector, words", [("rack=9", "no node matches"), ("a in (", "--drain"), (" ", "--drain")])
def test_a_selector_must_select(koordctl, saved, selector, words):
    assert words in koordctl("simulate", "-f", saved(ZONED), "--drain", selector, exit_code=2).stderr


def test_a_drill_ranks_the_worst_loss_first(koordctl, saved):
    result = koordctl.json("simulate", "drill", "-f", saved(ZONED + [workload("Deployment", "web", 6)]),
                           "--each", ZONE, exit_code=1)
    assert [(loss["value"], loss["harm"]) for loss in result["losses"]] == [("a", 2), ("b", 0)]


def test_a_drill_says_what_each_drain_says(koordctl, running):
    objects = [node(f"n{i}") for i in range(6)] + [priority_class("high", 10), workload("Deployment", "low", 11),
                                                   workload("Deployment", "db", 6, cpu="2", priorityClassName="high")]
    state = running(objects)
    losses = koordctl.json("simulate", "drill", "-f", state, "--each", HOST, exit_code=1)["losses"]
    assert len(losses) == 6 and any(loss["victims"] for loss in losses)
    for loss in losses:
        pods = koordctl.json("simulate", "-f", state, "--drain", loss["value"], exit_code=(0, 1))["pods"]
        assert [one["pod"] for one in loss["stranded"]] == [f"default/{p['name']}" for p in pods if not p["node"]]
        assert sorted(loss["victims"]) == sorted(victim for entry in pods for victim in entry.get("victims", []))


def test_a_volume_that_was_just_provisioned_does_not_follow_its_pod(koordctl, saved):
    storage = manifest("storage.k8s.io/v1", "StorageClass", "ssd", provisioner="csi.example.com",
                       volumeBindingMode="WaitForFirstConsumer")
    database = workload("StatefulSet", "db", 1)
    database["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": {
        "storageClassName": "ssd", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}]
    result = koordctl.json("simulate", "drill", "-f", saved(ZONED + [storage, database]), "--each", HOST, exit_code=1)
    assert [loss["harm"] for loss in result["losses"]] == [1, 0, 0]


def test_a_drill_suggests_the_whole_label(koordctl, saved):
    assert ZONE in koordctl("simulate", "drill", "-f", saved(ZONED), "--each", "zone", exit_code=2).stderr


@pytest.mark.parametrize("replicas, strategy, finished, surge_fits, created", [
    (2, {}, True, True, [1, 1]),
    (4, {}, True, False, [1, 1, 1, 1, 0]),
    (4, {"rollingUpdate": {"maxUnavailable": 0}}, False, False, [1]),
    (4, {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 2}}, True, True, [0, 2, 2]),
    (4, {"type": "Recreate"}, True, True, [0, 4]),
])
def test_a_rollout_step_by_step(koordctl, running, saved, replicas, strategy, finished, surge_fits, created):
    state, web = running([node("a"), workload("Deployment", "web", replicas)]), workload("Deployment", "web", replicas)
    web["spec"]["strategy"] = strategy
    result = koordctl.json("simulate", "-f", state, "-f", saved(changed(web)), exit_code=int(not finished))
    rollout, = result["rollouts"]
    assert (rollout["finished"], rollout["surgeFits"]) == (finished, surge_fits)
    assert [step["created"] for step in rollout["steps"]] == created


def test_a_restart_needs_no_manifest(koordctl, running):
    state = running([node("a"), workload("Deployment", "web", 2)])
    assert koordctl.json("simulate", "-f", state, "--restart", "web")["rollouts"][0]["steps"][-1]["newPods"] == 2
    assert "--restart" in koordctl("simulate", "-f", state, "--rollout", exit_code=2).stderr


@pytest.mark.parametrize("cpu, finished", [("4", False), ("5", True)])
def test_pods_that_a_drain_displaces_take_room_from_the_surge(koordctl, running, cpu, finished):
    state = running([node("a"), node("b", cpu), cautious(workload("Deployment", "web", 4))])
    result = koordctl.json("simulate", "-f", state, "--drain", "a", "--restart", "web", exit_code=int(not finished))
    assert result["rollouts"][0]["steps"][0]["placed"] == int(finished)


def test_an_old_pod_that_never_had_a_node_does_not_spoil_a_rollout(koordctl, saved, tmp_path):
    state = tmp_path / "state.yaml"
    simulate(koordctl, [node("a"), workload("Deployment", "web", 3, cpu="3")], "--write-state", state, exit_code=1)
    smaller = saved(cautious(workload("Deployment", "web", 3, cpu="250m")))
    assert koordctl.json("simulate", "-f", state, "-f", smaller, "--rollout")["summary"]["pending"] == 3


def test_a_template_that_names_its_node_is_not_placed_afresh(koordctl, running):
    state = running([node("a"), node("b"), workload("Deployment", "web", 2, nodeName="a")])
    assert koordctl.json("simulate", "-f", state, "--afresh")["pods"] == []


def test_a_changed_template_does_not_join_the_old_replica_set(koordctl, running, saved):
    def web(action):
        deployment = workload("Deployment", "web", 6, topologySpreadConstraints=[{
            "maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": action,
            "labelSelector": {"matchLabels": {"app": "web"}}}])
        deployment["spec"]["strategy"] = {"type": "Recreate"}
        return deployment
    state = running([node("a", "8"), node("b", "1"), web("ScheduleAnyway")])
    result = koordctl.json("simulate", "-f", state, "-f", saved(web("DoNotSchedule")), exit_code=1)
    assert result["summary"]["placed"] == 3


@pytest.mark.parametrize("dump_first", [True, False])
@pytest.mark.parametrize("replicas, wanted", [(None, 3), (1, 1)])
def test_a_manifest_without_replicas_keeps_the_running_number(koordctl, running, saved, dump_first, replicas, wanted):
    state = running([node("a"), workload("Deployment", "web", 3)])
    web = saved(changed(workload("Deployment", "web", replicas)))
    first, second = (state, web) if dump_first else (web, state)
    later = saved("")
    assert len(koordctl.json("simulate", "-f", first, "-f", second, "--write-state", later)["pods"]) == wanted
    assert len(koordctl.json("simulate", "-f", later, "--restart", "web")["pods"]) == wanted
