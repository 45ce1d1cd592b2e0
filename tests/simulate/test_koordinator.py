"""The example from manifest to cgroup value, and what is refused rather than answered wrongly."""
import pytest

from manifests import manifest
from simulate.koordinator_objects import EXAMPLE, K, NODE, SCHEDULING, config, gpu_node, marked, pod, topology
from simulate.objects import node, placements, priority_class, simulate, text_of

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


def quota(name, namespace="default", maximum="4"):
    return manifest("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", name, namespace, spec={"max": {"cpu": maximum}})


def reservation(phase):
    return manifest(SCHEDULING + "v1alpha1", "Reservation", "r", status={"phase": phase})


def annotated(key, value="{}", **rest):
    return [*gpu_node("a"), *gpu_node("b"), pod("p", annotations={key: value}, **rest)]


def offering(resource):
    obj = node("a")
    obj["status"]["allocatable"][resource] = 100
    return obj


def crowded(priority):
    return [node("a"), pod("old", "4", nodeName="a"), priority_class("given", priority),
            pod("p", priorityClassName="given")]


JOB_PREEMPTION = {"Coscheduling": {"enablePreemption": True}}
METRIC = manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", "a", status={"updateTime": "2026-01-01T00:00:00Z"})
GPU_LOAD = {"LoadAwareScheduling": {"usageThresholds": {K + "gpu-core": 50}}}
NUMA_NODE = node("numa", labels={NODE + "numa-topology-policy": "SingleNUMANode"})
GANG = "gang.scheduling.koordinator.sh/"
TEMPLATES = {"DeviceShare": {"gpuSharedResourceTemplatesConfig": {"matchedResources": [K + "gpu-core"]}}}
RESERVING_NODE = marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0"}})


def gpu_node_without_core():
    objects = gpu_node("a")
    del objects[1]["spec"]["devices"][0]["resources"][K + "gpu-core"]
    return objects


# The gap's code after "koordinator-", words of its message, the objects, and the plugins' args.
NEEDS = [
    ("reservation", "Reservation r", [node("a"), reservation("Available"), pod("p")], {}),
    ("reservation", "Reservation plugin", annotated(SCHEDULING + "reservation-affinity"), {}),
    ("quota", "quota team", [node("a"), quota("team"), pod("p", labels={QUOTA + "name": "team"})], {}),
    ("quota", "quota default", [node("a"), quota("default"), pod("p")], {}),
    ("quota", "quota team",
     [node("a"), marked(quota("team", "x"), {}, {QUOTA + "namespaces": ["default"]}), pod("p")], {}),
    ("quota", "quota koordinator-default", [node("a"), pod("p")],
     {"ElasticQuota": {"defaultQuotaGroupMax": {"cpu": 4}}}),
    ("scheduling-hint", "SchedulingHint", annotated(SCHEDULING + "scheduling-hint"), {}),
    ("preemption", "Coscheduling's preemption", crowded(100), JOB_PREEMPTION),
    ("preemption", "Reservation plugin's preemption", crowded(100), {"Reservation": {"enablePreemption": True}}),
    ("network-topology", "network topology", annotated(SCHEDULING + "network-topology-selector"), {}),
    ("network-topology", "network topology", [node("a"), pod("p", annotations={
        GANG + key: "1" for key in ("name", "min-available", "network-topology-spec")})], {}),
    ("numa-policy", "NUMA topology policy", [NUMA_NODE, pod("p")], {}),
    ("numa-policy", "NUMA topology policy",
     [node("a"), topology("a") | {"topologyPolicies": ["Restricted"]}, pod("p")], {}),
    ("numa-policy", "NUMA topology policy",
     annotated(SCHEDULING + "numa-topology-spec", {"numaTopologyPolicy": "Restricted"}), {}),
    ("cpu-amplification", "amplification",
     [marked(node("a"), {}, {NODE + "resource-amplification-ratio": {"cpu": 2}}), pod("p")], {}),
    ("node-reservation", "node reservation", [RESERVING_NODE, pod("p")], {}),
    ("device-type", K + "rdma", [offering(K + "rdma"), pod("p", limits={K + "rdma": 100})], {}),
    ("device-hint", "allocation hint", annotated(SCHEDULING + "device-allocate-hint", limits={K + "gpu": 100}), {}),
    ("gpu-template", "template", [*gpu_node("a"), pod("p", limits={K + "gpu": 50})], TEMPLATES),
    ("many-gpus", "more than 64", [*gpu_node("a", 65), pod("p", limits={K + "gpu": 100})], {}),
    ("gpu-without-resource", K + "gpu-core", [*gpu_node_without_core(), pod("p", limits={K + "gpu": 100})], {}),
    ("deprecated-resource", "deprecated", [offering(K + "batch-cpu"), pod("p", limits={K + "batch-cpu": 100})], {}),
    ("scheduler-label", "by label", [node("a"), pod("p", labels={SCHEDULING + "scheduler-name": "other"})], {}),
    ("load-setting", "LoadAwareScheduling", [node("a"), METRIC, pod("p")], GPU_LOAD),
    ("load-estimate", "own estimate",
     [node("a"), METRIC, pod("p", annotations={SCHEDULING + "load-estimated-scaling-factors": {"cpu": 50}})],
     {"LoadAwareScheduling": {"allowCustomizeEstimation": True}}),
]


def assert_is_a_gap(koordctl, code, words, objects):
    """It ends the run. Once it is accepted, the pod p is placed, though a bare victim is then lost."""
    done = koordctl("simulate", "-f", "-", stdin=text_of(objects), exit_code=3)
    assert words in done.stderr and f"--assume koordinator-{code} " in done.stderr and done.stdout == ""
    result = simulate(koordctl, objects, "--assume", f"koordinator-{code}", exit_code=int(code == "preemption"))
    assert placements(result)["p"]


@pytest.mark.parametrize("code, words, cluster, args", NEEDS, ids=[case[0] for case in NEEDS])
def test_what_is_needed_and_not_modelled_is_a_gap(koordctl, code, words, cluster, args):
    assert_is_a_gap(koordctl, code, words, [config(**args), *cluster])


def test_a_gang_needs_coscheduling_at_each_of_its_points(koordctl):
    partial = config()
    del partial["profiles"][0]["plugins"]["permit"]
    member = pod("p", annotations={GANG + "name": "pair", GANG + "min-available": "2"})
    assert_is_a_gap(koordctl, "partial-coscheduling", "preEnqueue", [partial, node("a"), member])


def test_with_no_pod_to_place_nothing_is_a_gap(koord):
    running = pod("old", limits={K + "batch-cpu": 100}, nodeName="a")
    assert koord([RESERVING_NODE, reservation("Available"), METRIC, running], **GPU_LOAD).pods == {}


@pytest.mark.parametrize("cluster, args", [
    ([node("a"), reservation("Succeeded"), pod("p")], {}),
    ([node("a"), quota("team"), quota("koordinator-default-quota", "x", str(2**63 // 5)), pod("p")], {}),
    (crowded(0), JOB_PREEMPTION),
    (crowded(100)[:-1] + [pod("p", "5", priorityClassName="given")], JOB_PREEMPTION),
    ([NUMA_NODE | {"spec": {"unschedulable": True}}, node("a"), pod("p")], {}),
    ([marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0", "applyPolicy": "ReservedCPUsOnly"}}),
      pod("p")], {}),
    ([node("a"), pod("p")], GPU_LOAD),
    ([*gpu_node("a", 65), pod("p")], {}),
    ([*gpu_node("a"), pod("p", limits={K + "gpu": 100})], TEMPLATES),
])
def test_what_nothing_needs_is_no_obstacle(koord, cluster, args):
    assert list(koord(cluster, exit_code=(0, 1), **args).pods) == ["p"]


def test_an_unmodelled_score_matters_only_if_there_is_a_choice(koordctl):
    scoring = config()
    scoring["profiles"][0]["plugins"]["score"]["enabled"].append({"name": "NodeResourcesFitPlus"})
    koordctl("simulate", "-f", "-", stdin=text_of([scoring, node("a"), pod("p")]))
    assert_is_a_gap(koordctl, "score", "NodeResourcesFitPlus", [scoring, node("a"), node("b"), pod("p")])


def test_a_malformed_annotation_is_named(koordctl):
    broken = pod("p", labels={K + "qosClass": "LSR"},
                 annotations={SCHEDULING + "resource-spec": {"preferredCPUBindPolicy": "FullCPUs"}})
    done = koordctl("simulate", "-f", "-", stdin=text_of([config(), node("a"), broken]), exit_code=2)
    assert "Pod default/p: annotation scheduling.koordinator.sh/resource-spec: preferredCPUBindPolicy" in done.stderr
