"""simulate shrink, with right-sizing. tests/oracle holds its verdicts against the real cluster-autoscaler."""
import pytest

from manifests import HOST, manifest
from simulate.objects import bound, budget, node, pod, workload
from simulate.pool_objects import AUTOSCALER, added, codes, node_pools, pool, replica_set

NODES = [node(name, labels={"pool": "a"}) for name in "wxyz"]
HEADING = "NAMESPACE   POD     NAME   CPU(cores)   MEMORY(bytes)\n"


@pytest.fixture
def shrink(ask, saved):
    def result_of(objects, *options, limits=None, exit_code=0, **settings):
        pools = node_pools({"name": "a", "selector": "pool=a", "price": 0.5} | (limits or {})) | settings
        return ask([objects], "--autoscale", saved(pools), *options, command=["shrink"], exit_code=exit_code)
    return result_of


def reasons(result):
    return [entry.get("podReason", entry["reason"]) for entry in result["nodes"]]


def test_each_could_go_alone_but_not_all_together(shrink):
    result = shrink(NODES + replica_set("web", "wxyz", cpu="1500m"))
    removable = result["removable"]
    assert reasons(result) == [None] * 4 and len(removable["together"]) == 2
    assert {move["from"] for move in removable["moves"]} == set(removable["together"])
    assert {move["to"] for move in removable["moves"]} == set("wxyz") - set(removable["together"])
    assert removable["saving"] == {"hourly": 1, "monthly": 730} and result["cost"]["after"]["hourly"] == 1


def test_the_set_keeps_the_minimum(shrink):
    assert len(shrink(NODES, limits={"min": 3})["removable"]["together"]) == 1


def test_a_budget_makes_nodes_go_one_after_another(shrink):
    removable = shrink(NODES + replica_set("web", "wxyz") + [budget("web", "web", maxUnavailable=1)])["removable"]
    assert (len(removable["together"]), len(removable["later"])) == (1, 2)


def test_without_pools_all_nodes_are_candidates(ask):
    objects = [node("a"), node("b"), node("c"), bound(pod("debug"), "a"),
               *replica_set("web", "b", nodeSelector={HOST: "b"})]
    result = ask([objects], command=["shrink"])
    assert reasons(result) == ["NotReplicated", "NoPlaceToMovePods", None] and result["removable"]["saving"] is None
    assert [entry.get("pod") for entry in result["nodes"]] == ["default/debug", "default/web-0", None]
    assert "safe-to-evict" in result["nodes"][0]["remedy"] and "node affinity/selector" in result["nodes"][1]["message"]


def test_the_autoscalers_flags(shrink):
    objects = NODES + replica_set("cache", "w", volumes=[{"name": "v", "emptyDir": {}}])
    objects += replica_set("big", "x", cpu="2")
    assert reasons(shrink(objects))[:2] == ["LocalStorageRequested", "NotUnderutilized"]
    flags = {"skipNodesWithLocalStorage": False, "utilizationThreshold": 0.6}
    assert reasons(shrink(objects, scaleDown=flags)) == [None] * 4


def test_a_written_state_keeps_what_holds_a_node(koordctl, running):
    state = running(NODES[:3] + replica_set("a", "w", {AUTOSCALER + "safe-to-evict": "false"})
                    + replica_set("b", "x", volumes=[{"name": "v", "hostPath": {"path": "/x"}}])
                    + replica_set("c", "y", volumes=[{"name": "v", "emptyDir": {"medium": "Memory"}}]))
    assert reasons(koordctl.json("simulate", "shrink", "-f", state)) == [
        "NotSafeToEvictAnnotation", "LocalStorageRequested", None]


def test_a_dump_without_workloads_is_not_taken_for_one_of_orphans(shrink):
    result = shrink(NODES + replica_set("web", "w")[1:])
    assert reasons(result) == [None] * 4 and "controller-not-in-input" in codes(result)


def test_a_dump_gets_no_new_node(shrink):
    waiting = pod("big", cpu="9")
    waiting["metadata"]["uid"] = "1"
    result = shrink(NODES + [waiting], pools=[{"name": "a", "selector": "pool=a"}, pool("large", 16)])
    assert added(result) == {} and result["summary"]["unplaced"] == 1


def test_a_release_is_applied_first(shrink):
    assert reasons(shrink(NODES + [workload("Deployment", "web", 4, cpu="3")])) == ["NotUnderutilized"] * 4


def test_a_bad_time(koordctl, saved):
    assert "--now" in koordctl("simulate", "shrink", "-f", saved(NODES), "--now", "today", exit_code=2).stderr


OVERSIZED = NODES + replica_set("web", "wxyz", cpu="3")
VPA = manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", "default",
               spec={"targetRef": {"kind": "ReplicaSet", "name": "web"}},
               status={"recommendation": {"containerRecommendations": [
                   {"containerName": "main", "target": {"cpu": "500m", "memory": "104857600"}}]}})


@pytest.mark.parametrize("usage", [
    HEADING + "default web-0 main 500m 50Mi\ndefault web-1 main 20m 100Mi\nother gone main 9 9Gi\n",
    "\ufeffPOD NAME CPU(cores) MEMORY(bytes)\r\nweb-0 main 500m 1Mi\r\n\r\n" + HEADING + "default web-0 main 1m 100Mi",
    "default\tweb-3\tmain\t500m\t100Mi\n", VPA], ids=["top", "two samples from Windows", "no heading", "VPA"])
def test_requests_from_use_free_nodes(shrink, saved, usage):
    sizing = shrink(OVERSIZED, "--usage", saved(usage), "--margin", 20)["rightSizing"]
    assert sizing["containers"] == [{"workload": "ReplicaSet default/web", "container": "main", "pods": 4,
                                     "before": {"cpu": 3000, "memory": 2**30},
                                     "after": {"cpu": 600, "memory": 120 * 2**20}}]
    assert (sizing["nodesFreed"], sizing["moneyFreed"]["hourly"]) == (3, 1.5)


def test_use_above_the_requests_takes_nodes(shrink, saved):
    objects, usage = NODES[:1] + replica_set("web", "www"), saved(HEADING + "default web-0 main 3000m 1024Mi\n")
    assert shrink(objects, "--usage", usage)["rightSizing"]["nodesFreed"] == -2
    assert shrink(objects, "--usage", usage, limits={"max": 1}, exit_code=1)["summary"]["unplaced"] == 2


@pytest.mark.parametrize("usage, words", [
    ("NAME CPU(cores) MEMORY(bytes)\nweb-0 1m 1Mi\n", ":1: has no containers"),
    (HEADING + "default web-0 main 1m\n", ":2: is not a line"),
    (HEADING + "default web-0 main 1m 10", ":2: the memory of this line has no unit"),
    (HEADING + "default web-0 main lots 1Mi\n", ":2: the cpu of this line"),
    ("web-0 main 500m 100Mi 0Mi\n", ":1: the cpu of this line has a unit of memory"),
    ("$ kubectl top pods --containers\n" + HEADING, ":1: is no usage (this is a shell's prompt"),
    ("error: Metrics API not available\n", ":1: is no usage (this is the error message of a command"),
    (HEADING.replace(" ", "\u00a0"), "no-break space"),
    (HEADING + "default\u00a0web-0 main 1m 1Mi\n", ":2: is no usage (it has a no-break space"),
    (HEADING, "has no container's use"), (HEADING + "default other main 1m 1Mi\n", "tells of no container"),
    (pod("web"), "is no VerticalPodAutoscaler")])
def test_bad_usage(koordctl, saved, usage, words):
    assert words in koordctl("simulate", "shrink", "-f", saved(OVERSIZED), "--usage", saved(usage), exit_code=2).stderr


@pytest.mark.parametrize("form", ["text", "wide", "markdown", "html"])
def test_reports(koordctl, saved, form):
    pools = saved(node_pools({"name": "a", "selector": "pool=a", "price": 0.5}))
    dump = saved(NODES + [bound(pod("debug"), "w")])
    report = koordctl("simulate", "shrink", "-f", dump, "--autoscale", pools, "-o", form).stdout
    assert all(words in report for words in ("saves 1095.00 a month", "debug has no controller", "365.00 after"))
