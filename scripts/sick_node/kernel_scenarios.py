"""Faults of block devices, filesystems, pids and memory. They run only in the guest."""

import ctypes
import fcntl
import mmap
import os
import re
import struct
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from testbed import wait_for

from .guest_node import GuestNode, Owner, shell
from .scenario import Finding, Scenario

Findings = Iterator[Sequence[Finding]]
DATA = "/var/lib/data"
SECTORS = 320 * 2048  # mkfs.xfs makes nothing under 300 MiB
MAKE = {"ext4": "mkfs.ext4 -q -e remount-ro -N 512 -E lazy_itable_init=1,lazy_journal_init=1,nodiscard -J size=4",
        "xfs": "mkfs.xfs -q -K"}


@contextmanager
def _loop_device(sectors: int = SECTORS) -> Iterator[str]:
    device = shell(f"file=$(mktemp); truncate -s {512 * sectors} $file; losetup --find --show $file; rm $file")
    try:
        yield device
    finally:
        shell(f"losetup --detach {device}")


@contextmanager
def _filesystem(kind: str, point: str, name: str = "disk") -> Iterator[None]:
    """On a mapped device, which can be made to fail or to hang."""
    with _loop_device() as device:
        shell(f"dmsetup create --noudevsync {name} --table '0 {SECTORS} linear {device} 0'; dmsetup mknodes; "
              f"{MAKE[kind]} /dev/mapper/{name}; mkdir -p {point}; mount /dev/mapper/{name} {point}")
        try:
            yield
        finally:
            shell(f"umount {point} || true; dmsetup remove --noudevsync --retry {name}; dmsetup mknodes")


def _fail_device(point: str, name: str = "disk") -> None:
    shell(f"dmsetup wipe_table --noudevsync --force --nolockfs {name}")
    shell(f"for n in 1 2 3; do dd if=/dev/zero of={point}/$n bs=4k count=1 conv=fsync || true; done; sync", check=False)


def _logged(text: str) -> int:
    return shell("dmesg").count(text)


@contextmanager
def _setting(path: str, value: int) -> Iterator[None]:
    before = Path(path).read_text()
    Path(path).write_text(str(value))
    try:
        yield
    finally:
        Path(path).write_text(before)


@contextmanager
def _running(owner: Owner, script: str) -> Iterator[None]:
    process = owner.start(script)
    try:
        yield
    finally:
        owner.kill()
        process.wait()
        wait_for("its processes to go", lambda: not (owner.cgroup / "cgroup.procs").read_text())


@contextmanager
def node_disk_fails(kind: str, node: GuestNode) -> Findings:
    with _filesystem(kind, DATA):
        _fail_device(DATA)
        # XFS stays up until it next writes its log.
        stopped = [Finding("readOnlyMounts", "critical", [DATA])] if kind == "ext4" else []
        yield [Finding("kernelLog", "critical", ["error", "dm-"]), *stopped]


@contextmanager
def shut_down(kind: str, node: GuestNode) -> Findings:
    going_down, without_flush = 0x8004587D, 2  # XFS_IOC_GOINGDOWN, which ext4 shares
    with _filesystem(kind, DATA):
        directory = os.open(DATA, os.O_RDONLY)
        fcntl.ioctl(directory, going_down, struct.pack("I", without_flush))
        os.close(directory)
        # An ext4 that was told to shut down has had no error, so only the log tells.
        stopped = [Finding("readOnlyMounts", "critical", [DATA])] if kind == "xfs" else []
        yield [Finding("kernelLog", "critical", ["filesystem error"]), *stopped]


@contextmanager
def pod_volume_fails(kind: str, node: GuestNode) -> Findings:
    pod = node.new_pod()
    with _filesystem(kind, pod.volume):
        _fail_device(pod.volume)
        yield [Finding("kernelLog", "warning", [f"error on a pod's volume in {pod.label}"])]


@contextmanager
def pod_volume_fails_and_goes(node: GuestNode) -> Findings:
    pod = node.new_pod()
    with _filesystem("ext4", DATA, "own"):
        # A number that no pod's volume has had, as the state remembers those.
        with _filesystem("ext4", "/var/lib/spacer", "spacer"), _filesystem("ext4", pod.volume):
            _fail_device(pod.volume)
        yield [Finding("kernelLog", "warning", ["error on an unused device"])]


@contextmanager
def bad_sector(node: GuestNode) -> Findings:
    shell("modprobe sd_mod; modprobe scsi_debug dev_size_mb=16")
    disk = wait_for("the disk", lambda: next(Path("/dev").glob("sd?"), None))
    shell(f"mkfs.ext4 -q {disk}; mount {disk} {DATA}")
    with _setting("/sys/bus/pseudo/drivers/scsi_debug/opts", 2):  # sector 0x1234 cannot be read
        shell(f"dd if={disk} of=/dev/null iflag=direct bs=512 skip={0x1234} count=1", check=False)
    yield [Finding("kernelLog", "critical", [f"critical medium error, dev {disk.name}"])]
    shell(f"umount {DATA}; modprobe -r scsi_debug")


@contextmanager
def disk_fills(node: GuestNode) -> Findings:
    with _filesystem("ext4", DATA):
        free = os.statvfs(DATA)
        shell(f"fallocate -l {free.f_bavail * free.f_frsize * node.random.randint(92, 99) // 100} {DATA}/filler")
        yield [Finding("mountpointStorage", "critical", [DATA])]


@contextmanager
def _hung_readers(point: str, owners: list[Owner], each: int) -> Iterator[None]:
    with _filesystem("ext4", point), _setting("/proc/sys/kernel/hung_task_timeout_secs", 2), \
            _setting("/proc/sys/kernel/hung_task_warnings", 1):
        reports = _logged("blocked for more than")
        shell("dmsetup suspend --noudevsync disk")
        script = f"for n in $(seq {each}); do : > {point}/$n & done; wait"
        writers = [owner.start(script) for owner in owners]
        try:
            wait_for("a report", lambda: _logged("blocked for more than") > reports)
            wait_for("blocked tasks", lambda: shell("busybox ps -o stat").count("D") >= each * len(owners))
            yield
        finally:
            shell("dmsetup resume --noudevsync disk")
            for writer in writers:
                writer.wait()


@contextmanager
def node_disk_hangs(node: GuestNode) -> Findings:
    with _hung_readers(DATA, [node.new_pod(), node.new_unit(), node.new_pod()], 28):
        yield [Finding("dProcessNum", "critical"), Finding("kernelLog", "warning", ["hung task in "])]


@contextmanager
def pod_volume_hangs(node: GuestNode) -> Findings:
    pod = node.new_pod()
    with _hung_readers(pod.volume, [pod], node.random.randint(55, 70)):
        yield [Finding("dProcessNum", "warning", [pod.label]), Finding("kernelLog", "warning", [f"in {pod.label}"])]


@contextmanager
def raid_loses_a_disk(node: GuestNode) -> Findings:
    with _loop_device(8192) as first, _loop_device(8192) as second:
        shell(f"""modprobe raid1; echo md7 > /sys/module/md_mod/parameters/new_array; cd /sys/block/md7/md
                  echo none > metadata_version; echo raid1 > level; echo 2 > raid_disks; slot=0
                  for disk in {Path(first).name} {Path(second).name}; do
                      cat /sys/block/$disk/dev > new_dev; echo $slot > dev-$disk/slot; slot=1
                  done
                  echo 4096 > component_size; echo none > resync_start; echo active > array_state
                  echo faulty > dev-{Path(second).name}/state""")
        yield [Finding("softwareRaid", "warning", ["md7 (raid1) lacks 1 disk", Path(second).name]),
               Finding("kernelLog", "warning", ["Disk failure"])]
        shell("echo clear > /sys/block/md7/md/array_state")


@contextmanager
def link_flaps(node: GuestNode) -> Findings:
    shell("ip link add uplink0 type veth peer name switch; ip link set uplink0 up; ip link set switch up")
    node.sweep()
    flaps = node.random.randint(4, 9)
    shell(f"for n in $(seq {flaps}); do ip link set switch down; ip link set switch up; done")
    yield [Finding("linkFlaps", "warning", ["uplink0 went down and up"])]


def _count_threads() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].split("/")[1])


@contextmanager
def out_of_pids(node: GuestNode) -> Findings:
    pod, most = node.new_pod(), 1000
    count = most - 60 - _count_threads()
    threads = f"import threading as t; [t.Thread(target=t.Event().wait).start() for _ in range({count})]"
    with _running(pod, f"exec /usr/bin/python3 -S -c '{threads}'"):
        wait_for("the threads", lambda: _count_threads() > most - 70)
        with _setting("/proc/sys/kernel/threads-max", most):
            yield [Finding("processNum", "critical", [f"of {pod.label}"])]


@contextmanager
def pod_hits_its_limit_on_pids(node: GuestNode) -> Findings:
    pod = node.new_pod()
    (pod.cgroup / "pids.max").write_text("20")
    with _running(pod, "while :; do sleep 1000 & done"):
        wait_for("a refused fork", lambda: (pod.cgroup / "pids.events").read_text() != "max 0\n")
        yield [Finding("processNum", "ok"), Finding("kernelLog", "ok")]


def _memory_mib(figure: str) -> int:
    return int(re.findall(rf"{figure}: +(\d+)", Path("/proc/meminfo").read_text())[0]) >> 10


@contextmanager
def out_of_memory(node: GuestNode) -> Findings:
    pod = node.new_pod()
    shell("mount -o remount,size=100% /dev/shm")
    pod.start(f"fallocate -l {_memory_mib('MemAvailable') - _memory_mib('MemTotal') // 30}M /dev/shm/hoard").wait()
    try:
        yield [Finding("freeMemory", "critical", [f"{pod.label} holds the most"])]
    finally:
        Path("/dev/shm/hoard").unlink()


@contextmanager
def huge_pages_hold_the_memory(node: GuestNode) -> Findings:
    pages = (_memory_mib("MemAvailable") - _memory_mib("MemTotal") // 25) // _memory_mib("Hugepagesize")
    with _setting("/proc/sys/vm/nr_hugepages", pages):
        yield [Finding("freeMemory", "ok", ["of huge pages"])]


@contextmanager
def killed_for_memory(has_limit: bool, node: GuestNode) -> Findings:
    pod = node.new_pod()
    if has_limit:
        (pod.cgroup / "memory.max").write_text("16M")
    pod.start("echo 1000 > /proc/self/oom_score_adj; "
              f"exec dd if=/dev/zero of=/dev/null bs={_memory_mib('MemTotal')}M count=1").wait()
    yield [Finding("oomKills", "warning", [f"dd in {pod.label}"]), Finding("kernelLog", "ok")]


@contextmanager
def page_goes_bad(node: GuestNode) -> Findings:
    madv_hwpoison = 100
    page = mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
    page[0] = 1
    page.madvise(madv_hwpoison)
    page.close()
    yield [Finding("kernelLog", "warning", ["Memory failure"])]


@contextmanager
def programs_are_named_like_faults(node: GuestNode) -> Findings:
    """The kernel starts the report of a crash with the process's name."""
    names = ["EDAC MC0: 1 UE ", "Oops:  [#1] SMP", "[Hardware Error", "kernel BUG at a", "XFS (dm-0): "]
    crashes = _logged("segfault at")
    for name in names:
        if os.fork() == 0:
            ctypes.CDLL(None).prctl(15, name.encode())  # PR_SET_NAME
            ctypes.string_at(0)
        os.wait()
    assert _logged("segfault at") == crashes + len(names)
    Path("/dev/kmsg").write_text("kernel BUG at mm/slub.c:408!\n")
    yield [Finding("kernelLog", "ok")]


SCENARIOS = [
    *(Scenario(f"the disk under the node's {kind} fails", partial(node_disk_fails, kind), True) for kind in MAKE),
    *(Scenario(f"the node's {kind} shuts down", partial(shut_down, kind), True) for kind in MAKE),
    Scenario("a sector cannot be read", bad_sector, True),
    Scenario("an ext4 disk fills", disk_fills, True),
    Scenario("the node's disk hangs", node_disk_hangs, True),
    Scenario("the node runs out of pids", out_of_pids, True),
    Scenario("the node runs out of memory", out_of_memory, True),
    # The node goes on working through these.
    Scenario("the node's OOM killer ends a pod", partial(killed_for_memory, False), False),
    Scenario("a RAID loses a disk", raid_loses_a_disk, False),
    Scenario("a link flaps", link_flaps, False),
    Scenario("a page of memory goes bad", page_goes_bad, False),

    *(Scenario(f"a pod's {kind} volume fails", partial(pod_volume_fails, kind), False) for kind in MAKE),
    Scenario("a pod's volume fails and is detached before the sweep", pod_volume_fails_and_goes, False),
    Scenario("a pod's volume hangs", pod_volume_hangs, False),
    Scenario("a pod hits its limit on pids", pod_hits_its_limit_on_pids, False),
    Scenario("a pod hits its limit on memory", partial(killed_for_memory, True), False),
    Scenario("huge pages hold most of the memory", huge_pages_hold_the_memory, False),
    Scenario("programs are named like faults", programs_are_named_like_faults, False),
]
