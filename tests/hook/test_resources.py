"""BatchResource and CPUNormalization."""
import pytest

from mocks.objects import BATCH_SPEC, RATIO, batch, batch_pod, cpu_limit, koordlet_pod, node, node_slo, pod

NORMALIZE = "CPUNormalization=true"
QUOTA = "cpu.cfs_quota_us"


def two_jobs(**others):
    return batch_pod("p", **{"a": batch(500, 1000, "1Gi"), "b": batch(250, 500, "512Mi")} | others)


def quotas(tree, job, containers=("", "a", "b")):
    return [int(tree.value(job, container, QUOTA)) for container in containers]


@pytest.mark.parametrize("amount, shares, quota", [
    (None, 2, -1), (0, 2, -1), (1, 2, 1000), (100, 102, 10000), ("1k", 1024, 100000), ("500m", 2, 1000),
    (300000, 262144, 30000000), ("9E", 262144, -1)])
def test_batch_cpu_counts_millicores(v1, amount, shares, quota):
    job = v1.start(batch_pod("p", a=batch(amount, amount, "1Gi")))
    v1.write(v1.cgroup(job, "a"), QUOTA, 77777)
    v1.apply(job)
    assert (v1.value(job, "a", "cpu.shares"), v1.value(job, "a", QUOTA)) == (str(shares), str(quota))


@pytest.mark.parametrize("request_, linear, quadratic", [
    (0, 1, 1), (300000, 10000, 10000), (100, 4, 17), (1000, 39, 100), (2000, 79, 174)])
def test_a_weight_from_either_formula_is_not_drift(v2, request_, linear, quadratic):
    job = v2.start(batch_pod("p", a=batch(request_), b=batch(request_)))
    v2.write(v2.cgroup(job, "a"), "cpu.weight", 555)
    v2.write(v2.cgroup(job, "b"), "cpu.weight", quadratic)
    v2.apply(job)
    assert [int(v2.value(job, name, "cpu.weight")) for name in "ab"] == [linear, quadratic]


@pytest.mark.parametrize("source", ["spec", "annotation"])
def test_a_pod_gets_the_sums_and_a_container_without_batch_resources_is_left_alone(v1, source):
    job = two_jobs(plain={})
    if source == "spec":
        job["metadata"]["annotations"] = {}
    else:
        job["spec"]["containers"] = [{"name": container["name"]} for container in job["spec"]["containers"]]
    changes = v1.apply(job)["changes"]
    assert [v1.value(job, "", file) for file in ("cpu.shares", QUOTA, "memory.limit_in_bytes")] == [
        "768", "150000", "1610612736"]
    assert {change["subject"] for change in changes} == {
        "pod default/p", "pod default/p, container a", "pod default/p, container b"}


def test_the_ratio_applies_to_batch_pods_without_the_normalization_gate(v2):
    job = two_jobs()
    v2.apply(job, node({RATIO: "1.2"}))
    assert (v2.value(job, "", "cpu.weight"), v2.value(job, "", "cpu.max")) == ("30", "125000")


def test_one_unlimited_container_makes_the_pod_unlimited(v1):
    v1.apply(two_jobs())
    job = two_jobs(b=batch(250))
    v1.apply(job)
    assert quotas(v1, job) == [-1, 100000, -1]
    assert [v1.value(job, name, "memory.limit_in_bytes") for name in ("", "a", "b")] == ["-1", "1073741824", "-1"]


SUPPRESSION = node_slo({"resourceUsedThresholdWithBE": {"enable": True, "cpuSuppressPolicy": "cfsQuota"}})


def test_suppression_by_quota_lifts_the_pods_own_while_koordlet_runs(v1):
    job = two_jobs()
    v1.apply(job)
    v1.apply(job, SUPPRESSION, koordlet_pod())
    assert quotas(v1, job) == [-1, -1, -1]


def test_no_limit_is_lifted_for_a_suppression_that_nobody_performs(v1):
    job = two_jobs()
    slo = node_slo(SUPPRESSION["spec"] | {"cpuBurstStrategy": {"policy": "auto"}, "resourceQOSStrategy": {
        "beClass": {"memoryQOS": {"enable": True}, "resctrlQOS": {"enable": False}}}})
    [note] = v1.apply(job, slo, exit_code=1)["notes"]
    assert "resourceUsedThresholdWithBE, cpuBurstStrategy, beClass.memoryQOS, and" in note["message"]
    assert quotas(v1, job) == [150000, 100000, 50000]


@pytest.mark.parametrize("init_containers, quota, mebibytes", [
    ([("init", 2000, "16Mi")], 200000, 32),
    ([("init", 100, "64Mi")], 50000, 64),
    ([("sidecar", 200, "256Mi")], 70000, 288),
    ([("sidecar", 200, "1Mi"), ("init", 1000, "1Mi")], 120000, 33),
    ([("init", 1000, "1Mi"), ("sidecar", 200, "1Mi")], 100000, 33)])
def test_a_batch_pod_has_room_for_its_init_containers_and_sidecars(v1, init_containers, quota, mebibytes):
    job = batch_pod("p", a=batch(500, 500, "32Mi"))
    job["spec"]["initContainers"] = [
        {"name": name, "resources": batch(cpu, cpu, memory)} | ({"restartPolicy": "Always"} if name != "init" else {})
        for name, cpu, memory in init_containers]
    v1.apply(job)
    assert [int(v1.value(job, "", file)) for file in (QUOTA, "memory.limit_in_bytes")] == [quota, mebibytes << 20]


@pytest.mark.parametrize("version, file", [(1, QUOTA), (2, "cpu.max")])
def test_each_quota_is_for_its_own_cgroups_period(make_node, version, file):
    tree = make_node(version=version)
    web = tree.enforce_limits(pod("web", "LS", {"a": cpu_limit("500m")}), "a", quota=5000, period=10000)
    job = tree.enforce_limits(batch_pod("job", a=batch(500, 500)), "a", quota=1000, period=10000)
    tree.make_cgroup(tree.cgroup(job))
    tree.apply(web, job, node({RATIO: "1.25"}), gates=NORMALIZE)
    assert [tree.value(item, name, file) for item in (web, job) for name in ("", "a")] == [
        "4000", "4000", "40000", "4000"]


def test_normalization_sets_no_quota_where_the_kubelet_enforces_none(v1):
    assert v1.apply(pod("web", "LS", {"a": cpu_limit(2)}), node({RATIO: "2"}), gates=NORMALIZE)["changes"] == []


@pytest.mark.parametrize("status", [{"conditions": [{"type": "PodResizePending", "reason": "Infeasible"}]},
                                    {"conditions": [{"type": "PodResizePending", "reason": "Deferred"}]},
                                    {"observedGeneration": 1}])
def test_a_resize_that_is_not_granted_raises_no_quota(v1, status):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(100)}), "a", quota=40000)
    web["metadata"]["generation"] = 2
    web["status"] |= status
    assert v1.apply(web, node({RATIO: "1.25"}), gates=NORMALIZE)["changes"] == []


@pytest.mark.parametrize("version, file", [(1, QUOTA), (2, "cpu.max")])
def test_cruns_inner_cgroup_is_written_too(make_node, version, file):
    tree = make_node(version=version, kubepods="kubepods.slice")
    job = tree.start(batch_pod("p", a=batch(500, 500)))
    inner = tree.cgroup(job, "a") + "/container"
    tree.make_cgroup(inner)
    before = tree.snapshot()
    tree.apply(job)
    assert tree.read(inner, file) == tree.value(job, "a", file) == "50000"
    tree.run("undo", "--pod", "p")
    assert tree.snapshot() == before


def test_an_annotation_with_no_containers_sets_no_memory_limit_of_zero(v1):
    assert v1.apply(pod("p", "BE", annotations={BATCH_SPEC: {"containers": {}}}))["changes"] == []


def test_batch_resources_count_only_under_the_be_label(v1):
    result = v1.apply(pod("p", "be", {"a": batch(500, 500)}, kube_qos="BestEffort"))
    assert result["changes"] == []
    assert '"be" is not' in result["notes"][0]["message"]


def test_cores_given_as_batch_cpu_are_millicores_with_a_warning(v1):
    job = batch_pod("p", a=batch(8, 8))
    notes = v1.apply(job)["notes"]
    assert v1.value(job, "a", "cpu.shares") == "8"
    assert [(note["kind"], "8 millicores" in note["message"]) for note in notes] == [("warning", True)]


@pytest.mark.parametrize("limit, ratio, quota", [
    (2, "1.5", 133334), ("2300m", "1.15", 200001), ("10m", "1.5", 1000), (2, "0.8", 200000)])
def test_normalization_divides_the_quota_but_not_below_the_kernels_least(v1, limit, ratio, quota):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(limit)}), "a")
    v1.apply(web, node({RATIO: ratio}), gates=NORMALIZE)
    assert quotas(v1, web, ("", "a")) == [quota, quota]
    assert v1.apply(web, node({RATIO: ratio}), gates=NORMALIZE)["changes"] == []


def test_normalization_leaves_a_pod_with_an_unlimited_container_unlimited(v1):
    web = v1.start(pod("web", "LS", {"a": cpu_limit(2), "b": {}}))
    v1.write(v1.cgroup(web, "a"), QUOTA, 200000)
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    assert quotas(v1, web) == [-1, 100000, -1]


def test_normalization_counts_sidecars_init_containers_and_overhead(v1):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(1)}), "a", quota=220000)
    web["spec"] |= {"overhead": {"cpu": "200m"}, "initContainers": [
        {"name": "proxy", "restartPolicy": "Always", "resources": cpu_limit("500m")},
        {"name": "setup", "resources": cpu_limit("1500m")}]}
    v1.apply(web, node({RATIO: "1.1"}), gates=NORMALIZE)
    assert quotas(v1, web, [""]) == [200000]


def test_a_v1_pod_keeps_room_for_a_container_that_has_yet_to_start(v1):
    web = v1.start(pod("web", "LS", {"a": cpu_limit(2)}))
    v1.write(v1.cgroup(web), QUOTA, 200000)
    v1.remove_cgroup(v1.cgroup(web, "a"))
    v1.apply(web, node({RATIO: "1.2"}), gates=NORMALIZE)
    assert quotas(v1, web, [""]) == [200000]
    v1.enforce_limits(web, "a")
    v1.apply(web, node({RATIO: "1.2"}), gates=NORMALIZE)
    assert quotas(v1, web, ("", "a")) == [166667, 166667]


def test_quotas_tighten_from_below_and_loosen_from_above(v1):
    def order(limit):
        changes = v1.apply(batch_pod("p", a=batch(1000, limit)))["changes"]
        return [change["subject"] for change in changes if change["path"].endswith(QUOTA)]

    order(2000)
    assert order(1000) == ["pod default/p, container a", "pod default/p"]
    assert order(2000) == ["pod default/p", "pod default/p, container a"]


def test_a_burst_is_lowered_before_its_quota(v2):
    job = v2.start(batch_pod("p", a=batch(1000, 500)))
    v2.write(v2.cgroup(job, "a"), "cpu.max.burst", 80000)
    changes = [change for change in v2.apply(job)["changes"] if "container" in change["subject"]]
    assert [(change["path"].split("/")[-1], change["to"]) for change in changes] == [
        ("cpu.max.burst", "50000"), ("cpu.max", "50000")]


def test_no_weight_is_written_while_a_cgroup_is_idle(v2):
    job = v2.start(batch_pod("p", a=batch(500)))
    v2.write(v2.cgroup(job, "a"), "cpu.idle", 1)
    notes = v2.apply(job)["notes"]
    assert v2.value(job, "a", "cpu.weight") == "100"
    assert [(note["kind"], "cpu.idle is 1" in note["message"]) for note in notes] == [("skipped", True)]


def test_memory_and_swap_is_raised_before_memory(v1):
    job = v1.start(batch_pod("p", a=batch(memory="1Gi")))
    for file in ("memory.limit_in_bytes", "memory.memsw.limit_in_bytes"):
        v1.write(v1.cgroup(job, "a"), file, 1 << 20)
    files = [change["path"].split("/")[-1] for change in v1.apply(job)["changes"]
             if "memory" in change["path"] and "container" in change["subject"]]
    assert files == ["memory.memsw.limit_in_bytes", "memory.limit_in_bytes"]
