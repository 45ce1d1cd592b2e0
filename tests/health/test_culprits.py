"""Findings name a pod or a unit from cgroups and the kubelet's log directories, and one pod does not close the node."""
import subprocess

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

    tree.write(f"sys/fs/cgroup/{memory}/memory.stat", f"{own} {100 << 30}\n")
    assert "holds the most" not in check("freeMemory")["message"]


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


@pytest.mark.parametrize("file, line", [("{}/io.stat", "8:0 rbytes=7 wbytes=$n rios=1 wios=1"),
                                        ("blkio/{}/blkio.throttle.io_service_bytes_recursive", "Total $n")])
def test_who_keeps_the_disks_busy(check, tree, file, line):
    if file.endswith("io.stat"):
        tree.write("sys/fs/cgroup/cgroup.controllers", "io\n")
    tree.write("proc/pressure/io", "some avg10=0 avg60=90 avg300=0 total=0\nfull avg10=0 avg60=90 avg300=0 total=0\n")
    for cgroup, count in ((WEB, 0), (DB, 10 ** 12)):
        tree.write("sys/fs/cgroup/" + file.format(cgroup), line.replace("$n", str(count)))
    rising = tree.root / "sys/fs/cgroup" / file.format(WEB)
    script = f'n=0; while :; do n=$((n + 1)); echo "{line}" > "$1.next"; mv "$1.next" "$1"; sleep 0.01; done'
    with subprocess.Popen(["sh", "-c", script, "sh", rising]) as writer:
        try:
            wait_for("its name", lambda: check("pressure")["message"].endswith("shop/web reads and writes the most"))
        finally:
            writer.terminate()


@pytest.mark.parametrize("directory, is_named", [
    (f"/var/lib/kubelet/pods/{UIDS[1]}/volumes/kubernetes.io~empty-dir/cache/deep", True),
    ("/var/lib/containerd/snapshots/7/fs/tmp", True), ("/var/lib/containerd/images", False)])
def test_who_fills_the_disk(jail, live, directory, is_named):
    rootfs = "/run/containerd/io.containerd.runtime.v2.task/k8s.io/abc/rootfs"
    in_memory = f"/var/lib/kubelet/pods/{UIDS[0]}/volumes/kubernetes.io~empty-dir/shm"
    jail.run("sh", "-ec", f"""
        mount -t tmpfs -o size=1m none /var/lib; cd /var/lib
        mkdir -p {directory} {rootfs} {in_memory} lower containerd/snapshots/7/fs containerd/snapshots/7/work
        mkdir -p /var/log/containers /var/log/pods/shop_web_{UIDS[0]} /var/log/pods/shop_db_{UIDS[1]}
        touch /var/log/containers/db_shop_main-abc.log
        layer=/var/lib/containerd/snapshots/7
        mount -t overlay -o lowerdir=/var/lib/lower,upperdir=$layer/fs,workdir=$layer/work none {rootfs}
        mount -t tmpfs none {in_memory}; head -c 2M /dev/zero > {in_memory}/file; ln -s {in_memory} {in_memory}-link
        head -c 960K /dev/zero > {directory}/file""")
    message = live({"mountpointStorage": {"include": "/var/lib"}})["mountpointStorage"]["message"]
    assert message.partition("; ")[2] == ("pod shop/db takes at least 960Ki" if is_named else "")
