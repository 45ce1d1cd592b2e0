"""NUMA topology policies and CPU amplification. "upstream" marks the expected values of Koordinator's own tests."""
import pytest

from simulate.koordinator_objects import (K, NODE, SCHEDULING, marked, numa_node, pending_pod, running_pod, topology)
from simulate.objects import node

LSR = {"labels": {K + "qosClass": "LSR"}, "priority": 9999}


def holding(name, node_name, cpu, memory="0", zone=None, cpus=None):
    """A running pod, with what it has of one NUMA node, and its own CPUs."""
    status = {"cpuset": cpus} if cpus else {}
    if zone is not None:
        status["numaNodeResources"] = [{"node": zone, "resources": {"cpu": str(cpu), "memory": memory}}]
    return marked(running_pod(name, node_name, cpu, memory), {}, {SCHEDULING + "resource-status": status})


def with_policy(obj, policy, **rest):
    return marked(obj, {}, {SCHEDULING + "numa-topology-spec": {"numaTopologyPolicy": policy} | rest})


def shares(run, name="p"):
    return {entry["node"]: entry["resources"]["cpu"]
            for entry in run.annotation(name, "resource-status")["numaNodeResources"]}


def six_and_twelve_free(policy):
    return [*numa_node("a", policy), holding("x", "a", 10, zone=0), holding("y", "a", 4, zone=1)]


@pytest.mark.parametrize("policy, cpu, expected", [
    ("SingleNUMANode", "8", {1: "8"}), ("Restricted", "8", {1: "8"}), ("BestEffort", "8", {1: "8"}),
    ("Restricted", "14", {0: "6", 1: "8"}), ("BestEffort", "14", {0: "6", 1: "8"}),
    ("SingleNUMANode", "1500m", {1: "1500m"})])
def test_a_pod_gets_the_fewest_and_emptiest_numa_nodes(koord, policy, cpu, expected):
    assert shares(koord([*six_and_twelve_free(policy), pending_pod("p", cpu, "0")])) == expected


@pytest.mark.parametrize("cluster, new, words", [
    (six_and_twelve_free("SingleNUMANode"), pending_pod("p", "14", "0"),
     "Unaligned NUMA Hint cause cpu prefer [11] among [11]"),
    (numa_node("a", "Restricted"), with_policy(pending_pod("p"), "SingleNUMANode"),
     "node(s) NUMA Topology policy not match"),
    ([node("a")], with_policy(pending_pod("p"), "Restricted"), "node(s) missing NUMA resources"),
    ([node("a", "64", labels={NODE + "numa-topology-policy": "Restricted"}), numa_node("a", None)[1]],
     pending_pod("p", "40", "0"), "Unsatisfied NUMA cpu"),
    ([node("a", "64", labels={NODE + "numa-topology-policy": "BestEffort"}), numa_node("a", None)[1]],
     pending_pod("p", "40", "0"), "Insufficient NUMA cpu"),
])
def test_why_a_node_is_refused(koord, cluster, new, words):
    assert words in koord([*cluster, new], exit_code=1).pods["p"]["message"]


def test_the_kubelets_policy_counts_and_a_state_keeps_the_shares(koord):
    host, zones = numa_node("a", None)
    cluster = [host, zones | {"topologyPolicies": ["SingleNUMANodePodLevel"]}]
    first = koord([*cluster, pending_pod("p", "10", **LSR)])
    second = koord([*first.state, pending_pod("q", "10", **LSR)])
    cpusets = [second.annotation(name, "resource-status")["cpuset"] for name in "pq"]
    assert cpusets == ["0-9", "16-25"]
    koord([*second.state, pending_pod("r", "8")], exit_code=1)


@pytest.mark.parametrize("spec, exit_code", [({}, 1), ({"singleNUMANodeExclusive": "Preferred"}, 0)])
def test_a_pod_that_names_a_policy_does_not_span_a_numa_node_of_single_ones(koord, spec, exit_code):
    cluster = [*numa_node("a", None), holding("x", "a", 2, zone=0, cpus="0-1")]
    koord([*cluster, with_policy(pending_pod("p", "20"), "Restricted", **spec)], exit_code=exit_code)


def test_evictions_free_a_numa_node(chart):
    new = pending_pod("p", "14", "0", priority=100)
    run = chart([*six_and_twelve_free("SingleNUMANode"), new], exit_code=1)
    assert run.victims == {"y"} and shares(run) == {1: "14"}


def strategy(kind):
    return {"NodeNUMAResource": {"scoringStrategy": {"type": kind, "resources": [
        {"name": "cpu", "weight": 1}, {"name": "memory", "weight": 1}]}}}


def large(name, policy="SingleNUMANode"):
    return numa_node(name, policy, 2, 26, 128)


def with_cpusets(name, cpu, memory):
    return [*large(name), holding(name + "-shared", name, cpu, memory, 0),
            holding(name + "-own", name, cpu, memory, 0, f"0-{cpu - 1}")]


# upstream: TestNUMANodeScore
NUMA_SCORES = [
    ([*large("a"), *numa_node("b", "SingleNUMANode", 1, 32, 128)], pending_pod("p", "21", "40Gi"), [35, 31]),
    ([*large("a", "Restricted"), *numa_node("b", "Restricted", 1, 32, 128)], pending_pod("p", "50", "40Gi"), [63, 54]),
    ([*large("a"), *large("b"), *large("c"), holding("x", "a", 4, "8Gi", 0), holding("y", "b", 8, "32Gi", 0),
      holding("z", "c", 32, "40Gi", 0)], pending_pod("p", "4", "40Gi"), [19, 19, 19]),
    ([*with_cpusets("a", 4, "8Gi"), *with_cpusets("b", 8, "32Gi"), *with_cpusets("c", 16, "40Gi")],
     pending_pod("p", "4", "40Gi", **LSR), [23, 27, 34]),
]


@pytest.mark.parametrize("cluster, new, scores", NUMA_SCORES)
def test_scores_under_a_policy_are_upstreams(koord, cluster, new, scores):
    run = koord([*cluster, new], "--explain", "default/p", **strategy("MostAllocated"))
    assert run.scores("p", "NodeNUMAResource") == dict(zip("abc", scores))


def amplified(name, cpus, ratio, memory="40Gi"):
    return [marked(node(name, cpus * ratio, memory), {}, {NODE + "resource-amplification-ratio": {"cpu": ratio}}),
            topology(name, cores=8)]


def resident(node_name, cpu, has_cpuset):
    return holding("on-" + node_name, node_name, cpu, "4Gi", cpus=f"0-{cpu - 1}" if has_cpuset else None)


@pytest.mark.parametrize("ratio, running, new, words", [
    (2, (4, False), pending_pod("p", "0", "0"), None), (2, (32, False), pending_pod("p", "32"), None),
    (2, (64, False), pending_pod("p", "32"), "Insufficient cpu"),
    (2, (32, True), pending_pod("p", "32"), "Insufficient amplified cpu"),
    (2, (32, False), pending_pod("p", "32", **LSR), "Insufficient amplified cpu"),
    (2, (32, True), pending_pod("p", "32", **LSR), "Insufficient amplified cpu"),
])
def test_cpusets_count_amplified(koord, ratio, running, new, words):
    """upstream: TestFilterWithAmplifiedCPUs. NodeResourcesFit comes first here, and words the plain lack of cpu."""
    new["spec"]["preemptionPolicy"] = "Never"
    entry = koord([*amplified("a", 32, ratio), resident("a", *running), new], exit_code=int(bool(words))).pods["p"]
    assert words in entry["message"] if words else entry["node"] == "a"


# upstream: TestScoreWithAmplifiedCPUs. Whether the running pods and the new one have cpusets.
@pytest.mark.parametrize("kind, running_have, new_has, scores", [
    ("MostAllocated", None, False, [32, 16, 26]), ("MostAllocated", None, True, [32, 19, 32]),
    ("MostAllocated", True, False, [68, 35]), ("MostAllocated", False, True, [68, 30]),
    ("MostAllocated", True, True, [68, 38]), ("LeastAllocated", False, False, [31, 72]),
    ("LeastAllocated", True, False, [31, 64]), ("LeastAllocated", False, True, [31, 68]),
    ("LeastAllocated", True, True, [31, 61]),
])
def test_amplified_scores_are_upstreams(koord, kind, running_have, new_has, scores):
    cluster = [*amplified("a", 32, 1), *amplified("b", 64, 2, "60Gi")]
    cluster += amplified("c", 32, 2) if running_have is None else [resident(name, 20, running_have) for name in "ab"]
    new = pending_pod("p", "8", "16Gi", **LSR if new_has else {})
    run = koord([*cluster, new], "--explain", "default/p", **strategy(kind))
    assert run.scores("p", "NodeNUMAResource") == dict(zip("abc", scores))
