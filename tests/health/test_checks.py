"""Checks that need one look at the node, on trees."""
import os
import shutil
import subprocess

import pytest

from health.node_tree import FOURTEEN, by_name, stat_line

UID = "11111111-2222-3333-4444-555555555555"


def verdict(result):
    return result["status"], result["value"]


def test_a_healthy_node_passes_and_what_does_not_apply_says_why(koordctl, tree):
    report = koordctl.json("health", *tree.options())
    assert report["status"] == "ok"
    assert list(by_name(report))[:14] == FOURTEEN
    assert all(result["message"] for result in report["checks"])
    assert verdict(by_name(report)["cpuRequest"]) == ("skipped", None)


@pytest.mark.parametrize("load, expected", [(8, ("ok", 2)), (9, ("warning", 2.25)), (17, ("critical", 4.25))])
def test_load_is_per_cpu(check, tree, load, expected):
    tree.set_load(load)
    assert verdict(check("load5")) == expected


def test_load_counts_the_cpus_that_are_online(check, tree):
    tree.write("sys/devices/system/cpu/online", "0-3,8\n")
    assert check("load5")["value"] == 0.2


def test_low_memory_names_the_largest_process(check, tree):
    tree.set_free_memory(4)
    tree.add_process(70, "java", pages=200000)
    result = check("freeMemory")
    assert verdict(result) == ("critical", 4)
    assert "java (pid 70)" in result["message"]


def test_huge_pages_are_no_part_of_the_memory_that_could_be_available(check, tree):
    tree.write("proc/meminfo", f"MemTotal: {256 << 20} kB\nMemAvailable: {8 << 20} kB\nHugetlb: {240 << 20} kB\n")
    result = check("freeMemory")
    assert (result["value"], result["message"]) == (50, "8Gi of 16Gi available, beside 240Gi of huge pages")


@pytest.mark.parametrize("cache_mib, status", [(4096, "ok"), (300, "critical"), (10, "critical")])
def test_the_cache_that_zfs_would_give_up_is_available(check, tree, cache_mib, status):
    tree.write("proc/meminfo", f"MemTotal: {8 << 20} kB\nMemAvailable: {100 << 10} kB\n")
    tree.write("proc/spl/kstat/zfs/arcstats", "9 1 0x01 147 39984 5 6\nname type data\n"
               f"c_min 4 {256 << 20}\nc_max 4 {6 << 30}\nsize 4 {cache_mib << 20}\nl2_size 4 {99 << 30}\n")
    assert check("freeMemory")["status"] == status


def test_memory_is_not_guessed_without_memavailable(check, tree):
    tree.write("proc/meminfo", "MemTotal: 1000 kB\nMemFree: 900 kB\n")
    assert verdict(check("freeMemory")) == ("unknown", None)


@pytest.mark.parametrize("limit", ["pid_max", "threads-max"])
def test_threads_count_against_the_lower_limit(check, tree, limit):
    tree.write(f"proc/sys/kernel/{limit}", "320\n")
    tree.add_process(9, "bomb", threads=290)
    result = check("processNum")
    assert verdict(result) == ("critical", 93.75)
    assert limit in result["message"] and "290 of bomb" in result["message"]


@pytest.mark.parametrize("most, expected", [(1000, ("critical", 95)), (2 ** 63 - 1, ("ok", 0))])
def test_open_files(check, tree, most, expected):
    tree.write("proc/sys/fs/file-nr", f"950\t0\t{most}\n")
    assert verdict(check("fileDescriptor")) == expected


def test_a_name_cannot_pass_for_a_state(check, tree):
    tree.add_process(7, "a) Z (b")
    tree.add_process(8, "a) D\n(b")
    tree.add_process(9, "idle", state="I")
    tree.add_process(10, "left early", state="Z", threads=2)
    assert (check("zProcessNum")["value"], check("dProcessNum")["value"]) == (0, 0)


def test_blocked_threads_are_found_behind_a_sleeping_leader(check, tree):
    tree.add_process(20, "database", threads=13)
    for thread in range(20, 33):
        tree.write(f"proc/20/task/{thread}/stat", stat_line(thread, "worker", "S" if thread == 20 else "D"))
    result = check("dProcessNum")
    assert verdict(result) == ("warning", 12)
    assert "12 of database (pid 20)" in result["message"]
    assert check("dProcessNum", settings={"exclude": "data*"})["value"] == 0


def test_a_process_that_exits_during_the_scan_is_passed_over(health, check, tree):
    (tree.root / "proc/50").mkdir()
    tree.write("proc/51/stat", "")
    tree.add_process(52, "dead", state="Z")
    assert verdict(check("zProcessNum")) == ("ok", 1)
    assert health().stderr == ""


def test_cmdline_is_never_opened(health, tree):
    tree.add_process(30, "stuck", state="D")
    os.mkfifo(tree.root / "proc/30/cmdline")
    # Any opening of the pipe, even one that does not block, would let its writer go on.
    with subprocess.Popen(["sh", "-c", ": > cmdline"], cwd=tree.root / "proc/30") as writer:
        try:
            assert "stuck (pid 30)" in health("--config", tree.configure({"dProcessNum": {"warning": 0}})).stdout
            with pytest.raises(subprocess.TimeoutExpired):
                writer.wait(0.2)
        finally:
            writer.kill()


def test_a_file_that_blocks_costs_only_its_checks(koordctl, tree):
    (tree.root / "proc/60").mkdir()
    os.mkfifo(tree.root / "proc/60/stat")
    results = by_name(koordctl.json("health", "--root", tree.root, "--timeout", "2s", exit_code=3))
    assert (results["zProcessNum"]["status"], results["zProcessNum"]["message"]) == ("unknown", "no answer within 2s")
    assert results["freeMemory"]["status"] == results["readOnlyMounts"]["status"] == "ok"


@pytest.mark.parametrize("damage", [None, "", "what is this\n"])
@pytest.mark.parametrize("name, path", [
    ("load5", "loadavg"), ("freeMemory", "meminfo"), ("cpuIdleTime", "stat"), ("processNum", "sys/kernel/pid_max"),
    ("fileDescriptor", "sys/fs/file-nr"), ("bandWidth", "1/net/dev"), ("mountpointStorage", "1/mountinfo"),
    ("zProcessNum", "1/stat")])
def test_what_cannot_be_read_is_unknown(check, tree, name, path, damage):
    (tree.root / "proc" / path).unlink()
    if damage is not None:
        tree.write(f"proc/{path}", damage)
    result = check(name)
    assert verdict(result) == ("unknown", None)
    assert "/proc" in result["message"]


def test_an_empty_root_is_not_healthy(koordctl, tree):
    shutil.rmtree(tree.root)
    tree.root.mkdir()
    report = koordctl.json("health", *tree.options(), exit_code=3)
    assert {result["status"] for result in report["checks"]} == {"unknown", "skipped"}


@pytest.mark.parametrize("mount_options, super_options, status", [
    ("rw", "rw,emergency_ro", "critical"), ("rw", "ro,errors=remount-ro", "critical"),
    ("rw", "rw,shutdown", "critical"), ("rw", "rw,errors=remount-ro", "ok"), ("ro", "rw", "ok"), ("ro", "ro", "ok")])
def test_read_only_remounts(check, tree, mount_options, super_options, status):
    tree.write("proc/1/mountinfo", f"20 1 8:1 / /my\\040data {mount_options} - ext4 /dev/sda1 {super_options}\n")
    result = check("readOnlyMounts")
    assert result["status"] == status
    assert ("/my data (ext4 on /dev/sda1)" in result["message"]) == (status == "critical")


@pytest.mark.parametrize("release, failed_at, policy, status", [
    ("6.8.0", 0, "remount-ro", "ok"), ("6.8.0", 999, "remount-ro", "ok"), ("6.8.0", 1001, "remount-ro", "critical"),
    ("6.8.0", 1001, "continue", "warning"), ("6.15.0", 1001, "remount-ro", "ok")])
def test_an_ext4_that_has_failed_and_still_shows_as_writable(check, tree, release, failed_at, policy, status):
    tree.write("proc/sys/kernel/osrelease", f"{release}\n")
    tree.write("proc/stat", "btime 1000\n")
    tree.write("proc/1/mountinfo", "20 1 253:0 / / rw - ext4 /dev/mapper/root rw\n")
    tree.write("proc/fs/ext4/dm-0/options", f"rw\nerrors={policy}\ncommit=5\n")
    tree.write("sys/fs/ext4/dm-0/last_error_time", f"{failed_at}\n")
    (tree.root / "sys/dev/block").mkdir(parents=True)
    (tree.root / "sys/dev/block/253:0").symlink_to("../../devices/virtual/block/dm-0")
    assert check("readOnlyMounts")["status"] == status


def test_conntrack(check, tree):
    tree.write("proc/sys/net/netfilter/nf_conntrack_max", "1000\n")
    tree.write("proc/sys/net/netfilter/nf_conntrack_count", "910\n")
    assert verdict(check("conntrack")) == ("critical", 91)


def test_pressure(check, tree):
    line = "{} avg10=99.00 avg60={} avg300=0.00 total=1\n".format
    tree.write("proc/pressure/cpu", line("some", 50))
    tree.write("proc/pressure/io", line("some", 90) + line("full", 25))
    tree.write("proc/pressure/memory", line("some", 90) + line("full", 21))
    assert {reading["subject"]: verdict(reading) for reading in check("pressure")["readings"]} == {
        "cpu": ("ok", 50), "io": ("warning", 25), "memory": ("critical", 21)}


def test_a_fault_comes_before_load_in_the_headline_even_if_it_keeps_no_pods_away(health, tree):
    tree.set_load(99)
    config = tree.configure({"processNum": {"critical": 0, "closesNode": False}})
    assert health("--config", config, "-o", "npd", exit_code=1).stdout.startswith("processNum (+1 more): ")


@pytest.mark.parametrize("release, pids, status", [
    ("6.14.0-1-generic", "4242\t1", "unknown"), ("7.0.1", "4242\t1", "unknown"), ("6.14.0", "4242", "ok"),
    ("6.8.0-1-generic", "4242\t1", "ok")])
def test_a_pid_namespace_hides_the_nodes_pid_max_from_linux_6_14(check, tree, release, pids, status):
    tree.write("proc/sys/kernel/osrelease", f"{release}\n")
    tree.write("proc/self/status", f"Name:\tkoordctl\nNSpid:\t{pids}\n")
    assert check("processNum")["status"] == status


@pytest.mark.parametrize("cgroup, owner", [
    (f"0::/kubepods/burstable/pod{UID}/abc", "pod shop/web"),
    (f"0::/a.service/kubepods-pod{UID.replace('-', '_')}.slice:cri-containerd:abc", "pod shop/web"),
    ("0::/system.slice/podman-compose@the-shops-staging.service", "unit podman-compose@the-shops-staging.service"),
    (f"0::/../../kubepods-besteffort.slice/kubepods-besteffort-pod{UID.replace('-', '_')}.slice/cri-abc.scope",
     "pod shop/web"),
    (f"3:misc:/system.slice/containerd.service\n2:memory:/kubepods/pod{UID}/abc", "pod shop/web"),
    (f"0::/kubepods/pod{'a' * 32}/abc", f"pod {'a' * 32}"), ("0::/system.slice/mysql.service", "unit mysql.service")])
def test_a_process_is_named_with_its_pod_or_unit(check, tree, cgroup, owner):
    (tree.root / f"var/log/pods/shop_web_{UID}").mkdir(parents=True)
    tree.set_free_memory(4)
    tree.add_process(70, "java", pages=200000, state="D")
    tree.add_process(71, "child", state="Z", parent=70)
    tree.write("proc/70/cgroup", f"{cgroup}\n")
    for name, settings in (("freeMemory", None), ("dProcessNum", {"warning": 0}), ("zProcessNum", {"warning": 0})):
        assert f"java (pid 70) in {owner}" in check(name, settings=settings)["message"]


@pytest.mark.parametrize("point", [
    "/var/snap/microk8s/common/run/containerd/io.containerd.grpc.v1.cri/sandboxes/0a1b/shm",
    "/data/containerd-state/io.containerd.runtime.v2.task/k8s.io/0a1b/rootfs",
    "/data/crio/overlay-containers/0a1b/userdata/shm", "/data/docker/containers/0a1b/mounts/shm",
    f"/data/k8s/pods/{UID}/volumes/kubernetes.io~empty-dir/cache", "/data/k8s/plugins/kubernetes.io/csi/d/globalmount"])
def test_a_pods_mount_is_not_the_nodes_wherever_it_is(check, tree, point):
    snapshots = "/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs"
    tree.write("proc/1/mountinfo", f"20 1 8:1 / {snapshots} rw - ext4 /dev/sda1 rw\n"
                                   f"21 1 0:61 / {point} rw - tmpfs shm rw\n")
    assert [reading["subject"] for reading in check("mountpointStorage")["readings"]] == [snapshots]


@pytest.mark.parametrize("directory, status", [("/data", "critical"), ("/data/", "critical"),
                                               ("/data/containerd", "critical"), ("/data/absent", "ok")])
def test_an_override_reaches_the_filesystem_of_its_directory(check, tree, directory, status):
    tree.write("proc/1/mountinfo", "20 1 8:1 / /data rw - ext4 /dev/sda1 rw\n")
    tree.write("data/containerd/file", "x")
    settings = {"warning": "none", "critical": "none", "overrides": [{"match": directory, "critical": 0}]}
    assert check("mountpointStorage", settings=settings)["status"] == status


@pytest.mark.parametrize("mounts, settings, status", [
    ({"/home": "0:50 nfs4"}, {}, "warning"), ({"/boot/efi": "8:2 vfat"}, {}, "warning"),
    ({"/mnt/disks/ssd0": "8:16 ext4"}, {}, "warning"), ({"/data": "8:16 ext4"}, {}, "critical"),
    ({"/var/lib": "0:50 nfs4"}, {}, "critical"),
    ({"/mnt/disks/a": "8:16 ext4", "/var/lib/kubelet": "8:16 ext4"}, {}, "critical"),
    ({"/home": "0:50 nfs4"}, {"include": "/home"}, "critical"),
    ({"/boot": "8:2 ext4"}, {"overrides": [{"match": "/boot"}]}, "critical")])
def test_a_full_filesystem_that_no_pod_needs_closes_the_node_only_if_singled_out(check, tree, mounts, settings, status):
    lines = ["20 1 8:1 / / ro - ext4 /dev/sda1 ro"]
    for number, (point, description) in enumerate(mounts.items(), 21):
        device, kind = description.split()
        lines.append(f"{number} 20 {device} / {point} rw - {kind} source rw")
        tree.write(f"{point[1:]}/file", "x")
    tree.write("proc/1/mountinfo", "\n".join(lines) + "\n")
    assert check("mountpointStorage", settings={"critical": 0} | settings)["status"] == status
