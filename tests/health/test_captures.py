"""The checks on captures of /proc: of the running kernel, judged by other means than ours, and of larger machines,
written out in the formats of kernels from 4.18 on."""
import ctypes
import os
import socket
import subprocess
from pathlib import Path

import pytest

from health.node_tree import by_name

CAPTURED = ["proc/loadavg", "proc/stat", "proc/meminfo", "proc/vmstat", "proc/uptime", "proc/diskstats",
            "proc/self/net/dev", "proc/self/mountinfo", "proc/sys/fs/file-nr", "proc/sys/kernel/pid_max",
            "proc/sys/kernel/threads-max", "sys/devices/system/cpu/online"]


class SysInfo(ctypes.Structure):
    _fields_ = [("uptime", ctypes.c_long), ("loads", ctypes.c_ulong * 3), ("total_ram", ctypes.c_ulong),
                ("other_memory", ctypes.c_ulong * 5), ("threads", ctypes.c_ushort), ("high_memory", ctypes.c_ulong * 2),
                ("memory_unit", ctypes.c_uint), ("padding", ctypes.c_char * 64)]


def sysinfo():
    info = SysInfo()
    assert ctypes.CDLL(None).sysinfo(ctypes.byref(info)) == 0
    return info


def capture(root, paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(Path("/", path).read_bytes())


@pytest.fixture
def this_kernel(koordctl, tmp_path):
    """Captures the running kernel's files, and gives one check's result on them."""
    def run(name, more_paths=(), *arguments):
        capture(tmp_path, [*CAPTURED, *more_paths])
        report = koordctl.json("health", "--root", tmp_path, "--only", name, "--sample", "1ms", "--timeout", "60s",
                               *arguments, exit_code=None)
        return by_name(report)[name]

    return run


def subjects(result):
    return {reading["subject"] for reading in result["readings"]}


def test_load_is_that_of_sysinfo(this_kernel):
    before = sysinfo().loads[1] / 65536
    value = this_kernel("load5")["value"] * os.sysconf("SC_NPROCESSORS_ONLN")
    # The kernel renews it every five seconds, so it is one of the two, or between them.
    low, high = sorted([before, sysinfo().loads[1] / 65536])
    assert low - 0.02 <= value <= high + 0.02


def test_memory_is_a_share_of_what_sysinfo_has(this_kernel, tmp_path):
    result = this_kernel("freeMemory")
    kibibytes = subprocess.check_output(["awk", "/^MemAvailable:/ {print $2}", tmp_path / "proc/meminfo"])
    info = sysinfo()
    assert result["value"] == pytest.approx(100 * int(kibibytes) * 1024 / (info.total_ram * info.memory_unit), abs=0.01)


def test_threads_and_files_are_what_the_shells_tools_find(this_kernel, tmp_path):
    def awk(program, *paths):
        return float(subprocess.check_output(["awk", "-F", "[ \t/]+", program, *paths], cwd=tmp_path / "proc"))

    result = this_kernel("processNum")
    most = min(awk("{print $1}", f"sys/kernel/{name}") for name in ("pid_max", "threads-max"))
    assert result["value"] == pytest.approx(100 * awk("{print $5}", "loadavg") / most, abs=1e-4)
    result = this_kernel("fileDescriptor", ["proc/self/stat"])
    assert result["message"].startswith(f"{awk('{print $1 - $2}', 'sys/fs/file-nr'):.0f} open files")


def test_a_zombie_is_the_one_that_waitid_knows_of(this_kernel):
    with subprocess.Popen(["true"]) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        result = this_kernel("zProcessNum", [f"proc/{pid}/stat" for pid in (os.getpid(), child.pid)])
    assert result["value"] == 1 and f"(pid {os.getpid()})" in result["message"]


def test_interfaces_are_those_that_netlink_lists(this_kernel, tmp_path):
    (tmp_path / "config").write_text('bandWidth: {include: "*"}')
    result = this_kernel("bandWidth", [], "--config", tmp_path / "config")
    assert subjects(result) == {name for _, name in socket.if_nameindex()}


def test_disks_are_among_those_of_sysfs(this_kernel, tmp_path):
    (tmp_path / "config").write_text('deviceIo: {include: "*"}')
    names = subjects(this_kernel("deviceIo", [], "--config", tmp_path / "config")) - {""}
    listed = {path.name.replace("!", "/") for path in Path("/sys/class/block").glob("*")}
    assert names == {line.split()[2] for line in (tmp_path / "proc/diskstats").read_text().splitlines()}
    assert names <= listed


def test_the_root_filesystem_is_as_full_as_statvfs_says(koordctl, tmp_path):
    def used():
        counts = os.statvfs("/")
        return 100 * (counts.f_blocks - counts.f_bfree) / (counts.f_blocks - counts.f_bfree + counts.f_bavail)

    (tmp_path / "config").write_text("mountpointStorage: {include: /}")
    before = used()
    report = koordctl.json("health", "--only", "mountpointStorage", "--config", tmp_path / "config", "--timeout", "60s",
                           exit_code=None)
    # Other programs write meanwhile.
    assert report["checks"][0]["value"] == pytest.approx((before + used()) / 2, abs=1)


# block/genhd.c: 11 counters up to Linux 4.17, four more for discards from 4.18, and two for flushes from 5.5.
@pytest.mark.parametrize("counters", [15, 17])
def test_the_disks_of_a_storage_server(check, tree, counters):
    names = ["ram0", "loop0", "sda", "sda1", "sdaa", "sdaa1", "nvme0n1", "nvme0n1p1", "nvme0n10", "mmcblk0",
             "mmcblk0p2", "cciss/c0d0", "cciss/c0d0p1", "vda", "vda15", "md127", "dm-0", "sr0", "zram0"]
    tree.write("proc/diskstats", "".join(
        f"{259:4} {minor:7} {name} {2 ** 64 - 1 - minor}{' 0' * (counters - 1)}\n" for minor, name in enumerate(names)))
    assert subjects(check("deviceIo")) == {"sda", "sdaa", "nvme0n1", "nvme0n10", "mmcblk0", "cciss/c0d0", "vda"}


def test_the_interfaces_of_a_node_with_pods(check, tree):
    heading = ("Inter-|   Receive                                                |  Transmit\n"
               " face |bytes    packets errs drop fifo frame compressed multicast|"
               "bytes    packets errs drop fifo colls carrier compressed\n")
    names = ["lo", "eth0", "enp59s0f1np1", "eno1.100", "ib0", "bond0", "cni0", "flannel.1", "veth4a5b6c7d", "cali12ab"]
    tree.write("proc/1/net/dev", heading + "".join(f"{name:>6}: {2 ** 63:7}{'       0' * 15}\n" for name in names))
    assert subjects(check("bandWidth")) == {"eth0", "enp59s0f1np1", "ib0"}


def test_the_mounts_of_a_node_with_pods(check, tree):
    pod = "/var/lib/kubelet/pods/11111111-2222-3333-4444-555555555555"
    mounts = [
        "25 1 259:2 / / rw,relatime shared:1 - ext4 /dev/nvme0n1p2 rw,errors=remount-ro",
        "26 25 0:23 / /proc rw,nosuid,nodev,noexec,relatime shared:12 - proc proc rw",
        "27 25 0:24 / /sys rw,nosuid,nodev,noexec,relatime shared:2 - sysfs sysfs rw",
        "28 27 0:27 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate,memory_recursiveprot",
        "29 25 0:25 / /run rw,nosuid,nodev shared:5 - tmpfs tmpfs rw,size=1629852k,mode=755",
        "30 25 259:1 / /boot/efi rw,relatime shared:30 - vfat /dev/nvme0n1p1 rw,fmask=0077,dmask=0077",
        "31 25 7:0 / /snap/core/1 ro,nodev,relatime shared:31 - squashfs /dev/loop0 ro,errors=continue",
        "32 25 253:0 / /var/lib/containerd rw shared:32 master:7 - xfs /dev/mapper/data rw,attr2,prjquota",
        "33 25 253:0 /logs /var/log/pods/bound/here rw shared:32 - xfs /dev/mapper/data rw,attr2,prjquota",
        "34 29 0:60 / /run/containerd/io.containerd.runtime.v2.task/k8s.io/ab/rootfs rw - overlay overlay "
        'rw,context="system_u:object_r:container_file_t:s0:c1,c2",lowerdir=/a:/b,upperdir=/c,workdir=/d',
        "35 29 0:4 net:[4026532290] /run/netns/cni-1 rw shared:200 - nsfs nsfs rw",
        f"36 25 0:61 / {pod}/volumes/kubernetes.io~projected/token rw,relatime shared:210 - tmpfs tmpfs rw,size=4k",
        "37 25 0:62 / /home rw,relatime shared:40 - autofs systemd-1 rw,fd=50,pgrp=1,timeout=0,direct"]
    tree.write("proc/1/mountinfo", "\n".join(mounts) + "\n")
    for point in ("run", "boot/efi", "var/lib/containerd"):
        (tree.root / point).mkdir(parents=True)
    assert subjects(check("mountpointStorage")) == {"/", "/run", "/boot/efi", "/var/lib/containerd"}
    assert check("readOnlyMounts")["message"] == "0 of 3 filesystems turned read-only"


def test_the_figures_of_a_large_machine(koordctl, tree):
    tree.write("sys/devices/system/cpu/online", "0-95,128-223\n")
    tree.write("proc/loadavg", "401.17 96.00 50.55 212/1048576 4194303\n")
    tree.write("proc/sys/kernel/pid_max", "4194304\n")
    tree.write("proc/sys/kernel/threads-max", "16510245\n")
    tree.write("proc/sys/fs/file-nr", f"73856\t0\t{2 ** 63 - 1}\n")
    tree.write("proc/sys/net/netfilter/nf_conntrack_max", "6291456\n")
    tree.write("proc/sys/net/netfilter/nf_conntrack_count", "786432\n")
    tree.write("proc/meminfo", "MemTotal:       4294967296 kB\nMemFree:        1048576 kB\n"
                               "MemAvailable:   536870912 kB\nActive(anon):    1234 kB\n"
                               "VmallocTotal:   34359738367 kB\nHugePages_Total:       0\n")
    # The line "full" for CPUs came with Linux 5.13.
    tree.write("proc/pressure/cpu", "some avg10=1.10 avg60=3.25 avg300=0.30 total=18446744073709551615\n")
    results = by_name(koordctl.json("health", *tree.options()))
    assert {name: results[name]["value"] for name in (
        "load5", "processNum", "fileDescriptor", "conntrack", "freeMemory", "pressure")} == {
        "load5": 0.5, "processNum": 25, "fileDescriptor": 0, "conntrack": 12.5, "freeMemory": 12.5, "pressure": 3.25}
