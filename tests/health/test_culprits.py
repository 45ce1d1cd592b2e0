"""Findings name a pod or a unit from cgroups and the kubelet's log directories, and one pod does not close the node."""
import pytest

from testbed import wait_for

UIDS = [f"{digit * 8}-2222-3333-4444-555555555555" for digit in "12"]
UNIT = "system.slice/backup.service"


def pod_cgroup(uid, driver="cgroupfs"):
    if driver == "cgroupfs":
        return f"kubepods/burstable/pod{uid}"
    return f"kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{uid.replace('-', '_')}.slice"


@pytest.fixture(autouse=True)
def pod_logs(tree):
    for name, uid in zip(["web", "db"], UIDS):
        (tree.root / f"var/log/pods/shop_{name}_{uid}").mkdir(parents=True)


@pytest.mark.parametrize("driver", ["cgroupfs", "systemd"])
@pytest.mark.parametrize("version", [1, 2])
def test_who_holds_the_pids_and_the_memory(check, tree, driver, version):
    if version == 2:
        tree.write("sys/fs/cgroup/cgroup.controllers", "memory pids\n")
    pids, memory = ("", "") if version == 2 else ("pids", "memory")
    own, shared = ("anon", "shmem") if version == 2 else ("total_rss", "total_shmem")
    for cgroup, tasks, mib in ((pod_cgroup(UIDS[0], driver), 31000, 100), (UNIT, 40, 300)):
        tree.write(f"sys/fs/cgroup/{pids}/{cgroup}/pids.current", f"{tasks}\n")
        tree.write(f"sys/fs/cgroup/{memory}/{cgroup}/memory.stat", f"{own} {mib << 20}\n{shared} {mib << 20}\n")
    tree.write("proc/loadavg", "0.50 1.00 0.25 2/32000 4321\n")
    tree.set_free_memory(1)
    assert check("processNum")["message"].endswith("; 31000 of pod shop/web, 40 of unit backup.service")
    assert "; unit backup.service holds the most, 600Mi" in check("freeMemory")["message"]


def add_tasks(tree, state, counts):
    """For each cgroup, a parent and so many children."""
    pid = 100
    for cgroup, count in counts.items():
        parent = pid
        for pid in range(parent, parent + count + 1):
            tree.add_process(pid, "job", state="S" if pid == parent else state, parent=parent)
            tree.write(f"proc/{pid}/cgroup", f"0::/{cgroup}\n")
        pid += 1


WEB, DB = map(pod_cgroup, UIDS)


@pytest.mark.parametrize("name, state, counts, status", [
    ("zProcessNum", "Z", {WEB: 9, DB: 9}, "warning"), ("zProcessNum", "Z", {WEB: 9, UNIT: 6}, "critical"),
    ("dProcessNum", "D", {WEB: 9, UNIT: 1}, "warning"), ("dProcessNum", "D", {WEB: 9, DB: 6}, "critical")])
def test_a_pod_that_hurts_only_itself_is_a_warning(check, tree, name, state, counts, status):
    add_tasks(tree, state, counts)
    result = check(name, settings={"warning": 2, "critical": 5})
    assert (result["status"], result["value"]) == (status, sum(counts.values()))
    assert "in pod shop/web" in result["message"]


def test_who_is_busy(jail, live):
    cgroup = "/sys/fs/cgroup" if jail.path("/sys/fs/cgroup/cgroup.controllers").exists() else "/sys/fs/cgroup/cpuacct"
    jail.run("mkdir", "-p", f"{cgroup}/{WEB}", f"/var/log/pods/shop_web_{UIDS[0]}")
    jail.spawn("sh", "-c", f"echo 0 > {cgroup}/{WEB}/cgroup.procs; while :; do :; done")

    def message():
        return live({"cpuIdleTime": {"warning": 100}}, "--sample", "50ms")["cpuIdleTime"]["message"]

    wait_for("its name", lambda: "; pod shop/web is the busiest, on " in message())
