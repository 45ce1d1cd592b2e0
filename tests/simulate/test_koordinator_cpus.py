"""NodeNUMAResource. The usual node has CPUs 0-7 on one socket and 8-15 on the other, two to a core."""
import pytest

from simulate.koordinator_objects import K, NODE, SCHEDULING, pod, topology
from simulate.objects import node, priority_class

SPREAD = {"preferredCPUBindPolicy": "SpreadByPCPUs"}
FULL_CORES_ONLY = {"requiredCPUBindPolicy": "FullPCPUs"}
PACK = {NODE + "numa-allocate-strategy": "MostAllocated"}


def machine(labels=None, **layout):
    return [node("a", "64", "64Gi", labels), topology("a", **layout)]


def pinned(name, cpu, spec=None, qos="LSR", **rest):
    return pod(name, str(cpu), labels={K + "qosClass": qos},
               annotations={SCHEDULING + "resource-spec": spec} if spec else {}, **rest)


def holder(cpus, spec=None, **rest):
    return pod("holder", nodeName="a", **rest, annotations={
        SCHEDULING + "resource-status": {"cpuset": cpus}, SCHEDULING + "resource-spec": spec or {}})


def cpuset(run, name="p"):
    return (run.annotation(name, "resource-status") or {}).get("cpuset")


@pytest.mark.parametrize("cluster, count, spec, expected", [
    (machine(), 4, None, "0-3"),
    (machine(), 3, None, "0-2"),
    (machine() + [holder("0-1")], 4, None, "8-11"),
    (machine(PACK) + [holder("8")], 4, None, "10-13"),
    (machine(PACK) + [holder("0-5")], 4, None, "8-11"),
    (machine(numa_nodes=2, cores=2) + [holder("0-1")], 4, None, "8-11"),
    (machine(numa_nodes=2, cores=2) + [holder("0-1")], 6, None, "8-13"),
    (machine() + [holder("0-1")], 12, None, "2-5,8-15"),
    (machine() + [holder("0")], 11, None, "1-3,8-15"),
    (machine() + [holder("0,2,4,6,8,10,12-15")], 3, None, "1,3,5"),
    (machine(), 4, SPREAD, "0,2,4,6"),
    (machine(), 6, SPREAD, "0-4,6"),
    (machine(numa_nodes=2, cores=2), 3, {"requiredCPUBindPolicy": "SpreadByPCPUs"}, "0,2,4"),
    (machine(threads=1), 3, SPREAD, "0-2"),
])
def test_cpus_are_chosen_by_topology(koord, cluster, count, spec, expected):
    assert cpuset(koord([*cluster, pinned("p", count, spec)])) == expected


@pytest.mark.parametrize("level, expected", [("None", "1-2"), ("PCPULevel", "2,4"), ("NUMANodeLevel", "8,10")])
def test_exclusive_pods_keep_apart(koord, level, expected):
    spec = SPREAD | {"preferredCPUExclusivePolicy": level}
    assert cpuset(koord([*machine(PACK), holder("0", spec), pinned("p", 2, spec)])) == expected


@pytest.mark.parametrize("key, value", [
    ("kubelet.koordinator.sh/cpu-manager-policy", {"policy": "static", "reservedCPUs": "0-1"}),
    (NODE + "reservation", {"reservedCPUs": "0-1"}),
    (NODE + "system-qos-resource", {"cpuset": "0-1"}),
    (NODE + "pod-cpu-allocs", [{"uid": "u", "cpuset": "0-1", "managedByKubelet": True}]),
])
def test_reserved_cpus_are_not_given(koord, key, value):
    assert cpuset(koord([*machine(PACK, annotations={key: value}), pinned("p", 2)])) == "2-3"


def test_only_prod_pods_of_class_lse_or_lsr_get_a_cpuset(koord):
    run = koord([*machine(), priority_class("mid", 7500), pinned("lse", 2, qos="LSE"), pinned("ls", 2, qos="LS"),
                 pod("plain"), pinned("mid", 2, priorityClassName="mid")])
    assert {name for name in run.placed if cpuset(run, name)} == {"lse"}
    assert run.annotation("lse", "resource-spec") == {"preferredCPUBindPolicy": "FullPCPUs"}


def test_a_node_may_demand_a_policy_of_every_pod(koord):
    run = koord([*machine({NODE + "cpu-bind-policy": "FullPCPUsOnly"}), pod("p", "2"), pod("part", "1500m")],
                exit_code=1)
    assert (cpuset(run), run.annotation("p", "resource-spec")) == ("0-1", FULL_CORES_ONLY)
    assert "1 the requested CPUs must be integer" in run.pods["part"]["message"]


@pytest.mark.parametrize("cluster, wanting, reason", [
    (machine(), pinned("p", "1500m"), "the requested CPUs must be integer"),
    ([node("a")], pinned("p", 2), "node(s) invalid CPU Topology"),
    (machine(), pinned("p", 3, FULL_CORES_ONLY), "node(s) requested cpus not multiple cpus per core"),
    (machine({NODE + "cpu-bind-policy": "SpreadByPCPUs"}), pinned("p", 2, FULL_CORES_ONLY), "policy conflicts"),
    (machine() + [holder("0,2,4,6,8,10,12")], pinned("p", 4, FULL_CORES_ONLY), "not enough cpus"),
    (machine() + [holder("0-13")], pinned("p", 4), "not enough cpus"),
])
def test_reasons(koord, cluster, wanting, reason):
    assert reason in koord([*cluster, wanting], exit_code=1).pods["p"]["message"]


def test_a_victims_cpus_go_to_its_preemptor(koord):
    run = koord([*machine(), priority_class("prod", 9500), holder("2-15"),
                 pinned("p", 4, FULL_CORES_ONLY, priorityClassName="prod")], exit_code=(0, 1))
    assert (run.pods["p"]["victims"], cpuset(run)) == (["default/holder"], "0-3")


def test_a_written_state_keeps_its_cpus_taken(koord):
    state = koord([*machine(PACK), pinned("first", 4)]).state
    assert cpuset(koord([item for item in state if "metadata" in item] + [pinned("p", 4)])) == "4-7"


@pytest.mark.parametrize("kind, expected", [("LeastAllocated", {"a": 75, "b": 87}),
                                            ("MostAllocated", {"a": 25, "b": 12})])
def test_score(koord, kind, expected):
    run = koord([node("a", "4"), node("b", "8"), pod("p")], "--explain=all",
                NodeNUMAResource={"scoringStrategy": {"type": kind, "resources": [{"name": "cpu", "weight": 1}]}})
    assert run.scores("p", "NodeNUMAResource") == expected
