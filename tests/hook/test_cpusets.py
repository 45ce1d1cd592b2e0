"""CPUSetAllocator, and the pools that it hands out."""
import json

import pytest

from mocks.objects import RESERVATION, RESOURCE_STATUS, SYSTEM_CPUS, as_text, node, pinned_pod, pod

NEIGHBOURS = [node({RESERVATION: {"reservedCPUs": "0"}, SYSTEM_CPUS: {"cpuset": "1"}}),
              pinned_pod("lsr", "2-3"), pinned_pod("lse", "8-9", "LSE")]
UNTOUCHED = "0-15"


def on_numa(*nodes, resource="cpu"):
    return {RESOURCE_STATUS: {"numaNodeResources": [{"node": numa, "resources": {resource: "2"}} for numa in nodes]}}


def topology(pools):
    annotations = as_text({"node.koordinator.sh/cpu-shared-pools": pools})
    return {"kind": "NodeResourceTopology", "metadata": {"name": "node1", "annotations": annotations}}


def set_static_policy(tree, entries):
    tree.put("/var/lib/kubelet/cpu_manager_state", json.dumps({"policyName": "static", "entries": entries}))


@pytest.mark.parametrize("subject, gates, cpus", [
    (pod("p", "LS"), "", "4-7,10-15"),
    (pod("p", "LS", annotations=on_numa(1)), "", "10-15"),
    (pod("p", "SYSTEM"), "", "1"),
    (pod("p"), "", "4-7,10-15"),
    (pod("p", "LS", kube_qos="BestEffort"), "", "4-7,10-15"),
    (pod("p", "BE", annotations=on_numa(0, resource="kubernetes.io/batch-cpu")), "", UNTOUCHED),
    (pod("p", "BE", annotations=on_numa(0, 1, resource="kubernetes.io/batch-cpu")), "BECPUManager=true", "2-7,10-15"),
    (pod("p", "LS"), "CPUSetAllocator=false", UNTOUCHED)])
def test_containers_and_the_sandbox_get_their_pool(v1, subject, gates, cpus):
    v1.apply(subject, *NEIGHBOURS, gates=gates)
    assert [v1.value(subject, name, "cpuset.cpus") for name in ("", "sandbox", "main")] == [UNTOUCHED, cpus, cpus]


@pytest.mark.parametrize("flags, quota", [([], "-1"), (["--disable-unset-cpu-quota"], "200000")])
def test_a_pinned_pod_gets_its_cpus_and_loses_its_quota(v1, flags, quota):
    pinned = v1.start(pinned_pod("lsr", "2-3"))
    for name in ("", "main"):
        v1.write(v1.cgroup(pinned, name), "cpu.cfs_quota_us", 200000)
    v1.apply(*NEIGHBOURS, flags=flags)
    assert v1.value(pinned, "main", "cpuset.cpus") == "2-3"
    assert [v1.value(pinned, name, "cpu.cfs_quota_us") for name in ("", "main")] == [quota, quota]


def test_the_kubelets_static_policy_keeps_its_pods_and_their_cpus(v1):
    set_static_policy(v1, {"kubelets-uid": {"main": "14-15"}, "web-uid": {"main": "12-13"}})
    unlabelled, web = pod("unlabelled"), pod("web", "LS")
    v1.apply(unlabelled, web, *NEIGHBOURS)
    assert [v1.value(item, "main", "cpuset.cpus") for item in (unlabelled, web)] == [UNTOUCHED, "4-7,10-13"]


def test_a_reservation_by_amount_takes_whole_cores_first(v1):
    web = pod("web", "LS")
    v1.apply(web, node({RESERVATION: {"resources": {"cpu": "2500m"}}}))
    assert v1.value(web, "main", "cpuset.cpus") == "3-15"


def test_a_topology_object_decides_the_pools_and_an_empty_one_leaves_no_stray_comma(v1):
    web = pod("web", "LS")
    v1.apply(web, topology([{"node": 0, "cpuset": ""}, {"node": 1, "cpuset": "12-15"}]))
    assert v1.value(web, "main", "cpuset.cpus") == "12-15"


def test_with_no_cpu_left_a_pod_is_left_alone_with_a_warning(v1):
    web = pod("web", "LS")
    notes = v1.apply(web, pinned_pod("all", "0-15"))["notes"]
    assert v1.value(web, "main", "cpuset.cpus") == UNTOUCHED
    assert [(note["kind"], note["subject"]) for note in notes] == [("warning", "pod default/web")]


def test_a_stale_topology_object_is_pointed_out(v1):
    notes = v1.apply(pinned_pod("lsr", "2-3"), topology([{"node": 0, "cpuset": "0-7"}]))["notes"]
    assert "overlap its cpuset 2-3" in notes[0]["message"]


def test_cpusets_compare_as_sets(v1):
    assert v1.apply(pinned_pod("all", "8-15,0,1-7"))["changes"] == []


@pytest.mark.parametrize("runtime", ["containerd", "docker", "cri-o"])
@pytest.mark.parametrize("version, kubepods", [
    (1, "kubepods"), (1, "kubepods.slice"), (2, "kubepods"), (2, "kubepods.slice"), (2, "k/kubepods"),
    (2, "kubelet.slice/kubelet-kubepods.slice")])
def test_every_layout_is_found(make_node, version, kubepods, runtime):
    tree = make_node(version=version, kubepods=kubepods)
    web = pod("web", annotations={RESOURCE_STATUS: {"cpuset": "5"}}, runtime=runtime)
    tree.apply(web)
    assert [tree.value(web, name, "cpuset.cpus") for name in ("sandbox", "main")] == ["5", "5"]


def test_a_systemd_path_spelt_out(v2):
    web = pinned_pod("web", "5")
    web["metadata"]["uid"], web["status"]["containerStatuses"][0]["containerID"] = "a-b", "containerd://c"
    v2.make_cgroup("kubepods.slice/kubepods-poda_b.slice")
    v2.make_cgroup("kubepods.slice/kubepods-poda_b.slice/cri-containerd-c.scope")
    assert [change["path"] for change in v2.apply(web)["changes"]] == [
        "/sys/fs/cgroup/kubepods.slice/kubepods-poda_b.slice/cri-containerd-c.scope/cpuset.cpus"]


def test_two_kubelets_need_choosing(v2):
    for cgroup in ("kubepods.slice/kubepods-podx.slice", "other-kubepods.slice/other-kubepods-pody.slice"):
        v2.make_cgroup(cgroup)
    assert "--kubelet-cgroup-root" in v2.run("show", exit_code=3).stderr
