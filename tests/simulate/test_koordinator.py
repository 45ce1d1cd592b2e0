"""The example from manifest to cgroup value, and what is refused rather than answered wrongly."""
import pytest

from manifests import manifest
from simulate.koordinator_objects import (CHART, EXAMPLE, K, NODE, QUOTA, SCHEDULING, available, config, dumped,
                                          elastic_quota, gpu_node, marked, numa_node, pod, reservation)
from simulate.objects import node, placements, priority_class, simulate, text_of


@pytest.mark.needs("hook")
def test_the_hooks_apply_what_the_scheduler_allocated(koordctl, tmp_path):
    state = tmp_path / "state.yaml"
    koordctl("simulate", "--config", EXAMPLE / "scheduler.yaml", "-f", EXAMPLE / "cluster.yaml", "-f",
             EXAMPLE / "workloads.yaml", "--write-state", state, exit_code=1)
    plan = koordctl.json("hook", "plan", "-f", state, "--node=gpu-1", "--feature-gates=GPUEnvInject=true")
    cpusets = sorted(change["to"] for change in plan["changes"] if change["path"].endswith("cpuset.cpus"))
    assert set(cpusets) == {"0-1,4-5", "2-3,6-7"}
    assert [(entry["name"], entry["value"]) for entry in plan["environment"]] == [("NVIDIA_VISIBLE_DEVICES", "0")]


@pytest.mark.needs("hook")
def test_the_charts_configuration_takes_a_plain_deployment_to_its_cgroup(koordctl, tmp_path):
    state = tmp_path / "state.yaml"
    files = [f"--file={CHART / name}.yaml" for name in ("cluster", "policies", "workloads", "threshold-70")]
    result = koordctl.json("simulate", "--config", CHART / "scheduler.yaml", *files, "--write-state", state)
    assert result["summary"]["victims"] == 1 and result["reservations"][0]["pods"] == ["default/web-0", "default/web-1"]

    def planned(name, file):
        changes = koordctl.json("hook", "plan", "-f", state, "--node", name)["changes"]
        return {change["to"] for change in changes if change["path"].endswith(file)}

    assert planned("shared-1", "cpu.max") == {"200000"}
    assert planned("numa-1", "cpuset.cpus") == {"2,6"}


def with_host_port(obj):
    obj["spec"]["template"]["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return obj


def gpus_under_a_policy():
    return gpu_node("a", places=[(0, "0"), (1, "1")], labels={NODE + "numa-topology-policy": "Restricted"}) + [
        numa_node("a", None)[1], pod("p", limits={K + "gpu": 100})]


def annotated(key, value="{}", **rest):
    return [*gpu_node("a"), *gpu_node("b"), pod("p", annotations={key: value}, **rest)]


def offering(resource):
    obj = node("a")
    obj["status"]["allocatable"][resource] = 100
    return obj


def crowded(priority):
    return [node("a"), pod("old", "4", nodeName="a"), priority_class("given", priority),
            pod("p", priorityClassName="given")]


OWN_PREEMPTION = {"Reservation": {"enablePreemption": True}}
METRIC = manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", "a", status={"updateTime": "2026-01-01T00:00:00Z"})
GPU_LOAD = {"LoadAwareScheduling": {"usageThresholds": {K + "gpu-core": 50}}}
GANG = "gang.scheduling.koordinator.sh/"
TEMPLATES = {"DeviceShare": {"gpuSharedResourceTemplatesConfig": {"matchedResources": [K + "gpu-core"]}}}
RESERVING_NODE = marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0"}})


def gpu_node_without_core():
    objects = gpu_node("a")
    del objects[1]["spec"]["devices"][0]["resources"][K + "gpu-core"]
    return objects


# The gap's code after "koordinator-", words of its message, the objects, and the plugins' args.
NEEDS = [
    ("reservation", "host ports", [node("a"), with_host_port(reservation("r", "1")), pod("p")], {}),
    ("reservation", "preAllocation", [node("a"), reservation("r", "1", preAllocation=True), pod("p")], {}),
    ("reservation", "NUMA nodes", [*numa_node("a", "Restricted"), reservation("r", "1"), pod("p")], {}),
    ("reservation", "acts as", [node("a"), pod("p", labels={SCHEDULING + "operating-mode": "Reservation"})], {}),
    ("quota", "koordinator-default", [node("a"), pod("p")],
     {"ElasticQuota": {"defaultQuotaGroupMax": {"cpu": 4}}}),
    ("scheduling-hint", "SchedulingHint", annotated(SCHEDULING + "scheduling-hint"), {}),
    ("preemption", "Reservation plugin's preemption", crowded(100), OWN_PREEMPTION),
    ("network-topology", "network topology", annotated(SCHEDULING + "network-topology-selector"), {}),
    ("network-topology", "network topology", [node("a"), pod("p", annotations={
        GANG + key: "1" for key in ("name", "min-available", "network-topology-spec")})], {}),
    ("quota", "no ElasticQuota", [dumped(node("a")), pod("p", labels={QUOTA + "name": "team"})], {}),
    ("numa-policy", "aligning GPUs", gpus_under_a_policy(), {}),
    ("numa-policy", "more than 8", [*numa_node("a", "Restricted", 9), pod("p")], {}),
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
    reserved = with_host_port(available(reservation("r", "1"), "a"))
    assert koord([RESERVING_NODE, reserved, METRIC, running], **GPU_LOAD).pods == {}


@pytest.mark.parametrize("cluster, args", [
    ([node("a"), with_host_port(reservation("r", "1")) | {"status": {"phase": "Succeeded"}}, pod("p")], {}),
    ([node("a"), elastic_quota("koordinator-default-quota", maximum={"cpu": str(2**63 // 5)}), pod("p")], {}),
    (crowded(0), OWN_PREEMPTION),
    (crowded(100)[:-1] + [pod("p", "5", priorityClassName="given")], OWN_PREEMPTION),
    ([marked(node("a"), {}, {NODE + "reservation": {"reservedCPUs": "0", "applyPolicy": "ReservedCPUsOnly"}}),
      pod("p")], {}),
    ([node("a"), pod("p")], GPU_LOAD),
    ([*gpu_node("a", 65), pod("p")], {}),
    ([*gpu_node("a"), pod("p", limits={K + "gpu": 100})], TEMPLATES),
])
def test_what_nothing_needs_is_no_obstacle(koord, cluster, args):
    assert list(koord(cluster, exit_code=(0, 1), **args).pods) == ["p"]


def test_a_malformed_annotation_is_named(koordctl):
    broken = pod("p", labels={K + "qosClass": "LSR"},
                 annotations={SCHEDULING + "resource-spec": {"preferredCPUBindPolicy": "FullCPUs"}})
    done = koordctl("simulate", "-f", "-", stdin=text_of([config(), node("a"), broken]), exit_code=2)
    assert "Pod default/p: annotation scheduling.koordinator.sh/resource-spec: preferredCPUBindPolicy" in done.stderr
