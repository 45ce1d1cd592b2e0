"""The example from manifest to cgroup value, and what is refused rather than answered wrongly."""
import pytest

from manifests import manifest
from simulate.koordinator_objects import EXAMPLE, K, NODE, SCHEDULING, config, gpu_node, marked, pod, topology
from simulate.objects import node, priority_class, text_of

QUOTA = "quota.scheduling.koordinator.sh/"


@pytest.mark.needs("hook")
def test_the_hooks_apply_what_the_scheduler_allocated(koordctl, tmp_path):
    state = tmp_path / "state.yaml"
    koordctl("simulate", "--config", EXAMPLE / "scheduler.yaml", "-f", EXAMPLE / "cluster.yaml", "-f",
             EXAMPLE / "workloads.yaml", "--write-state", state, exit_code=1)
    plan = koordctl.json("hook", "plan", "-f", state, "--node=gpu-1", "--feature-gates=GPUEnvInject=true")
    cpusets = sorted(change["to"] for change in plan["changes"] if change["path"].endswith("cpuset.cpus"))
    assert set(cpusets) == {"0-1,4-5", "2-3,6-7"}
    assert [(entry["name"], entry["value"]) for entry in plan["environment"]] == [("NVIDIA_VISIBLE_DEVICES", "0")]


def quota(name, space="default", maximum="4"):
    return manifest("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", name, space, spec={"max": {"cpu": maximum}})


def reservation(phase):
    return manifest(SCHEDULING + "v1alpha1", "Reservation", "r", status={"phase": phase})


def annotated(key, value="{}", **rest):
    return [*gpu_node("a"), *gpu_node("b"), pod("p", annotations={key: value}, **rest)]


def crowded(priority):
    return [node("a"), pod("old", "4", nodeName="a"), priority_class("given", priority),
            pod("p", priorityClassName="given")]


JOB_PREEMPTION = {"Coscheduling": {"enablePreemption": True}}
METRIC = manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", "a")
GPU_LOAD = {"LoadAwareScheduling": {"usageThresholds": {K + "gpu-core": 50}}}
NUMA_NODE = node("numa", labels={NODE + "numa-topology-policy": "SingleNUMANode"})
NEEDS = [
    ("Reservation r", [node("a"), reservation("Available"), pod("p")], {}),
    ("Reservation plugin", annotated(SCHEDULING + "reservation-affinity"), {}),
    ("quota team", [node("a"), quota("team"), pod("p", labels={QUOTA + "name": "team"})], {}),
    ("quota default", [node("a"), quota("default"), pod("p")], {}),
    ("quota team", [node("a"), marked(quota("team", "x"), {}, {QUOTA + "namespaces": ["default"]}), pod("p")], {}),
    ("quota koordinator-default", [node("a"), pod("p")], {"ElasticQuota": {"defaultQuotaGroupMax": {"cpu": 4}}}),
    ("SchedulingHint", annotated(SCHEDULING + "scheduling-hint"), {}),
    ("Coscheduling's preemption", crowded(100), JOB_PREEMPTION),
    ("Reservation plugin's preemption", crowded(100), {"Reservation": {"enablePreemption": True}}),
    ("network topology", annotated(SCHEDULING + "network-topology-selector"), {}),
    ("network topology", [node("a"), pod("p", annotations={"gang.scheduling.koordinator.sh/" + key: "1" for key in (
        "name", "min-available", "network-topology-spec")})], {}),
    ("NUMA topology policy", [NUMA_NODE, pod("p")], {}),
    ("NUMA topology policy", [node("a"), topology("a") | {"topologyPolicies": ["Restricted"]}, pod("p")], {}),
    ("NUMA topology policy", annotated(SCHEDULING + "numa-topology-spec", {"numaTopologyPolicy": "Restricted"}), {}),
    ("amplification", [marked(node("a"), {}, {NODE + "resource-amplification-ratio": {"cpu": 2}}), pod("p")], {}),
    ("node reservation", [marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0"}}), pod("p")], {}),
    ("koordinator.sh/rdma", [node("a"), pod("p", limits={K + "rdma": 100})], {}),
    ("allocation hint", annotated(SCHEDULING + "device-allocate-hint", limits={K + "gpu": 100}), {}),
    ("deprecated", [node("a"), pod("p", limits={K + "batch-cpu": 100})], {}),
    ("by label", [node("a"), pod("p", labels={SCHEDULING + "scheduler-name": "other"})], {}),
    ("LoadAwareScheduling", [node("a"), METRIC, pod("p")], GPU_LOAD),
]


@pytest.mark.parametrize("named, cluster, args", NEEDS, ids=[case[0] for case in NEEDS])
def test_what_is_needed_and_not_modelled_exits_3(koordctl, named, cluster, args):
    done = koordctl("simulate", "-f", "-", stdin=text_of([config(**args), *cluster]), exit_code=3)
    assert named in done.stderr and "not modelled" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("cluster, args", [
    ([node("a"), reservation("Succeeded"), pod("p")], {}),
    ([node("a"), quota("team"), quota("koordinator-default-quota", "x", str(2**63 // 5)), pod("p")], {}),
    (crowded(0), JOB_PREEMPTION),
    (crowded(100)[:-1] + [pod("p", "5", priorityClassName="given")], JOB_PREEMPTION),
    ([NUMA_NODE | {"spec": {"unschedulable": True}}, node("a"), pod("p")], {}),
    ([marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0", "applyPolicy": "ReservedCPUsOnly"}}),
      pod("p")], {}),
    ([node("a"), pod("p")], GPU_LOAD),
])
def test_what_nothing_needs_is_no_obstacle(koord, cluster, args):
    assert list(koord(cluster, exit_code=(0, 1), **args).pods) == ["p"]


def test_an_unmodelled_score_matters_only_if_there_is_a_choice(koordctl):
    scoring = config()
    scoring["profiles"][0]["plugins"]["score"]["enabled"].append({"name": "NodeResourcesFitPlus"})
    koordctl("simulate", "-f", "-", stdin=text_of([scoring, node("a"), pod("p")]))
    done = koordctl("simulate", "-f", "-", stdin=text_of([scoring, node("a"), node("b"), pod("p")]), exit_code=3)
    assert "NodeResourcesFitPlus" in done.stderr


def test_a_malformed_annotation_is_named(koordctl):
    broken = pod("p", labels={K + "qosClass": "LSR"},
                 annotations={SCHEDULING + "resource-spec": {"preferredCPUBindPolicy": "FullCPUs"}})
    done = koordctl("simulate", "-f", "-", stdin=text_of([config(), node("a"), broken]), exit_code=2)
    assert "Pod default/p: annotation scheduling.koordinator.sh/resource-spec: preferredCPUBindPolicy" in done.stderr
