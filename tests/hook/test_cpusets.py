"""CPUSetAllocator, and the pools that it hands out."""
import json
import shutil

import pytest

from mocks import nri
from mocks.objects import (BATCH_SPEC, RESERVATION, RESOURCE_STATUS, SYSTEM_CPUS, as_text, batch, koordlet_pod, node,
                           pinned_pod, pod)

NEIGHBOURS = [node({RESERVATION: {"reservedCPUs": "0"}, SYSTEM_CPUS: {"cpuset": "1"}}),
              pinned_pod("lsr", "2-3"), pinned_pod("lse", "8-9", "LSE")]
UNTOUCHED = "0-15"


def on_numa(*nodes, resource="cpu"):
    return {RESOURCE_STATUS: {"numaNodeResources": [{"node": numa, "resources": {resource: "2"}} for numa in nodes]}}


def topology(pools):
    annotations = as_text({"node.koordinator.sh/cpu-shared-pools": pools})
    return {"apiVersion": "topology.node.k8s.io/v1alpha1", "kind": "NodeResourceTopology",
            "metadata": {"name": "node1", "annotations": annotations}}


def set_static_policy(tree, entries):
    tree.put("/var/lib/kubelet/cpu_manager_state", json.dumps({"policyName": "static", "entries": entries}))


@pytest.mark.parametrize("subject, gates, cpus", [
    (pod("p", "LS"), "", "4-7,10-15"),
    (pod("p", "LS", annotations=on_numa(1)), "", "10-15"),
    (pod("p", "SYSTEM"), "", "1"),
    (pod("p"), "", "4-7,10-15"),
    (pod("p", "LS", kube_qos="BestEffort"), "", "4-7,10-15"),
    (pod("p", "BE", annotations=on_numa(0, resource="kubernetes.io/batch-cpu")), "", "0-7,10-15"),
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
    assert [v1.value(item, "main", "cpuset.cpus") for item in (unlabelled, web)] == ["0-1,4-7,10-15", "4-7,10-13"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_best_effort_pod_borrows_an_lsr_pods_cpus_and_leaves_an_lse_pods_until_they_are_free(make_node, version):
    tree, job = make_node(version=version), pod("job", "BE")
    lsr, lse = pinned_pod("lsr", "2-3"), pinned_pod("lse", "8-9", "LSE")
    assert not [change for change in tree.apply(job, lsr)["changes"] if "job" in change["subject"]]
    tree.apply(job, lsr, lse)
    assert [tree.value(job, name, "cpuset.cpus") for name in ("sandbox", "main")] == ["0-7,10-15"] * 2
    lse["status"]["phase"] = "Succeeded"
    tree.apply(job, lsr, lse)
    assert tree.value(job, "main", "cpuset.cpus") == "0-15"


def test_a_best_effort_cpuset_that_someone_else_narrowed_is_never_widened(v1):
    job, lse = v1.start(pod("job", "BE")), pinned_pod("lse", "8-9", "LSE")
    v1.write(v1.cgroup(job, "main"), "cpuset.cpus", "6-11")
    v1.apply(job, lse)
    assert v1.value(job, "main", "cpuset.cpus") == "6-7,10-11"
    lse["status"]["phase"] = "Succeeded"
    v1.apply(job, lse)
    assert v1.value(job, "main", "cpuset.cpus") == "6-11"


def test_best_effort_cpusets_are_left_to_a_koordlet_that_runs(v1):
    job = pod("job", "BE")
    v1.apply(job, pinned_pod("lse", "8-9", "LSE"), koordlet_pod())
    assert v1.value(job, "main", "cpuset.cpus") == UNTOUCHED


@pytest.mark.parametrize("qos, quota", [("LSR", -1), ("LS", -1), ("SYSTEM", -1), ("BE", 100000)])
def test_nri_and_apply_give_a_pod_with_its_own_cpus_the_same_quota(v1, qos, quota):
    item = pod("p", qos, annotations={RESOURCE_STATUS: {"cpuset": "2-3"},
                                      BATCH_SPEC: {"containers": {"main": batch(500, 1000)}}})
    v1.write(v1.cgroup(v1.start(item), "main"), "cpu.cfs_quota_us", 200000)
    v1.apply(item)
    runtime = nri.Runtime(v1)
    v1.serve(nri=True)
    link = runtime.accept()
    link.shake_hands()
    answer = nri.values(link.create(nri.sandbox(v1, item), nri.container(v1, item, quota=200000))[6][2])
    assert int(v1.value(item, "main", "cpu.cfs_quota_us")) == answer["quota"] == quota


def test_undo_keeps_a_container_off_cpus_that_the_kubelet_has_pinned_since(v1):
    web = pod("web", "LS")
    v1.apply(web, pinned_pod("db", "2-3"))
    v1.put("/var/lib/kubelet/cpu_manager_state",
           json.dumps({"policyName": "static", "defaultCpuSet": "0-13", "entries": {"new-uid": {"main": "14-15"}}}))
    v1.run("undo")
    assert [v1.value(web, name, "cpuset.cpus") for name in ("sandbox", "main")] == ["0-15", "0-13"]


def test_a_reservation_by_amount_takes_whole_cores_first(v1):
    web = pod("web", "LS")
    v1.apply(web, node({RESERVATION: {"resources": {"cpu": "2500m"}}}))
    assert v1.value(web, "main", "cpuset.cpus") == "3-15"


def test_a_topology_object_decides_the_pools_and_an_empty_one_leaves_no_stray_comma(v1):
    web = pod("web", "LS")
    v1.apply(web, topology([{"node": 0, "cpuset": ""}, {"node": 1, "cpuset": "12-15"}]))
    assert v1.value(web, "main", "cpuset.cpus") == "12-15"


@pytest.mark.parametrize("cpus, blamed", [("0-15", "web"), ("14-17", "db")])
def test_cpus_that_cannot_be_kept_exclusive_are_a_bad_verdict(v1, cpus, blamed):
    web = pod("web", "LS")
    notes = v1.apply(web, pinned_pod("db", cpus), exit_code=1)["notes"]
    assert v1.value(web, "main", "cpuset.cpus") == UNTOUCHED
    assert [(note["kind"], note["subject"]) for note in notes] == [("problem", f"pod default/{blamed}")]


def test_a_missing_cpuset_controller_counts_only_once_a_pod_has_cpus_of_its_own(v1):
    web, db = v1.start(pod("web", "LS")), v1.start(pinned_pod("db", "2-3"))
    shutil.rmtree(v1.path("/sys/fs/cgroup/cpuset"))
    for pods, exit_code in (([web], 0), ([web, db], 1)):
        v1.give(*pods)
        v1.run("apply", exit_code=exit_code)


def test_a_stale_topology_objects_pools_lose_the_pods_own_cpus(v1):
    web = pod("web", "LS")
    v1.apply(web, pinned_pod("lsr", "2-3"), topology([{"node": 0, "cpuset": "0-7"}]))
    assert v1.value(web, "main", "cpuset.cpus") == "0-1,4-7"


def test_a_finished_pods_cpus_return_to_the_pool(v1):
    web, db = pod("web", "LS"), pinned_pod("db", "2-3")
    v1.apply(web, db)
    db["status"]["phase"] = "Succeeded"
    v1.apply(web, db)
    assert v1.value(web, "main", "cpuset.cpus") == "0-15"


@pytest.mark.parametrize("mishap", ["left out", "malformed"])
def test_no_cpuset_is_widened_onto_a_pod_whose_cpus_are_not_known(v1, mishap):
    web, db, gone = pod("web", "LS"), pinned_pod("db", "2-3"), pinned_pod("gone", "4-5")
    v1.apply(web, db, gone)
    v1.remove_cgroup(v1.cgroup(gone))
    db["metadata"]["annotations"][RESOURCE_STATUS] = "{"
    others = [db] if mishap == "malformed" else []
    v1.apply(web, pinned_pod("new", "8"), *others, exit_code=len(others))
    assert v1.value(web, "main", "cpuset.cpus") == "0-1,4-7,9-15"


def test_cpusets_only_narrow_while_the_kubelets_state_cannot_be_read(v1):
    web = pod("web", "LS")
    set_static_policy(v1, {"kubelets-uid": {"main": "14-15"}})
    v1.apply(web)
    v1.put("/var/lib/kubelet/cpu_manager_state", '{"policyName": "sta')
    v1.apply(web, pinned_pod("db", "0-1"), exit_code=1)
    assert v1.value(web, "main", "cpuset.cpus") == "2-13"
    v1.run("apply", gates="CPUSetAllocator=false")


def test_the_kubelets_strict_reservation_is_in_no_pool(v1):
    web = pod("web", "LS")
    v1.put("/var/lib/kubelet/cpu_manager_state",
           json.dumps({"policyName": "static", "defaultCpuSet": "2-13", "entries": {"web-uid": {"main": "14-15"}}}))
    v1.apply(web)
    assert v1.value(web, "main", "cpuset.cpus") == "2-15"


def test_another_nodes_node_does_not_stand_for_this_ones(v1):
    web = v1.start(pod("web", "LS"))
    web["spec"]["nodeName"] = "node1"
    v1.give(web, node(name="node2"))
    assert "none of the input's Nodes is node1" in v1.run("apply", "--node=node1", exit_code=2).stderr


def test_an_ephemeral_container_gets_its_pods_cpus(v1):
    web = v1.start(pod("web", "LS"))
    web["status"]["ephemeralContainerStatuses"] = [{"name": "debugger", "containerID": "containerd://web-debugger"}]
    v1.make_cgroup(v1.cgroup(web, "debugger"))
    v1.apply(web, pinned_pod("db", "0-3"))
    assert [v1.value(web, name, "cpuset.cpus") for name in ("sandbox", "main", "debugger")] == ["4-15"] * 3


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
