"""kernelLog and oomKills: which messages count, for whom, and for how long."""
import json

import pytest

from health.node_tree import UPTIME
from testbed import wait_for

UID = "11111111-2222-3333-4444-555555555555"
IO_ERROR = "I/O error, dev sdc, sector 2048 op 0x1:(WRITE) flags 0x0 phys_seg 1 prio class 0"
LOST_GPU = "NVRM: Xid (PCI:0000:18:00): 79, pid=1, GPU has fallen off the bus."


class Log:
    """The tree's kernel log, and its clock."""

    def __init__(self, tree):
        self.tree, self.records, self.count, self.now, self.lag = tree, [], 0, UPTIME, 0

    def add(self, text, age=10, priority=3):
        self.count += 1
        stamp = (self.now - age - self.lag) * 10 ** 6
        self.records.append(f"{priority},{self.count},{stamp},-;{text}\n SUBSYSTEM=block\n")
        self.tree.write("dev/kmsg", "".join(self.records))

    def overflow(self):
        self.records.clear()
        self.add("eth0: link up", age=0)

    def wait(self, seconds):
        self.now += seconds
        self.tree.write("proc/uptime", f"{self.now}.00 0.00\n")


@pytest.fixture
def log(tree):
    return Log(tree)


@pytest.fixture
def sweep(check, tree):
    """The status of kernelLog in a run with a state."""
    return lambda **settings: check("kernelLog", "--state", tree.state, settings=settings)["status"]


@pytest.mark.parametrize("status, text", [("warning", text) for text in [
    "INFO: task jbd2/sda1-8:312 blocked for more than 120 seconds.",
    "INFO: task dd:77 blocked in I/O wait for more than 122 seconds.",
    "watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [java:9]",
    "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:",
    "unregister_netdevice: waiting for eth0 to become free. Usage count = 1",
    "NETDEV WATCHDOG: eth0 (mlx5_core): transmit queue 3 timed out",
    "ice 0000:3b:00.0 ens1f0: NETDEV WATCHDOG: CPU: 4: transmit queue 3 timed out 5120 ms",
    "mce: [Hardware Error]: Machine check events logged",
    "EDAC MC1: 2 CE memory read error on CPU_SrcID#0_MC#1_Chan#0_DIMM#0 (channel:0 slot:0)",
    "nvme nvme0: controller is down; will reset: CSTS=0xffffffff, PCI_STATUS=0x10",
    "md/raid1:md0: Disk failure on sdb1, disabling device.",
    "NVRM: Xid (PCI:0000:18:00): 94, pid=7, name=train, Contained: SM (0x1). RST: No, D-RST: No",
]] + [("critical", text) for text in [
    "{1}[Hardware Error]: event severity: fatal",
    "EDAC MC0: 1 UE memory scrubbing error on DIMM_A1 (channel:1 slot:0)",
    "mce: Uncorrected hardware memory error in user-access at 7f00",
    IO_ERROR,
    "blk_update_request: critical medium error, dev sdb, sector 8",
    "critical target error, dev sda, sector 8 op 0x1:(WRITE) flags 0x0 phys_seg 1 prio class 0",
    "timeout error, dev nvme0n1, sector 8 op 0x1:(WRITE) flags 0x0 phys_seg 1 prio class 0",
    "Buffer I/O error on dev sdb1, logical block 0, async page read",
    "EXT4-fs error (device sda1): ext4_lookup:1701: inode #2: comm ls: deleted inode referenced",
    "EXT4-fs (sda1): Remounting filesystem read-only",
    "Aborting journal on device dm-3-8.",
    "XFS (sdc): Log I/O Error (0x2) detected at xlog_ioend_work.  Shutting down filesystem.",
    "XFS (dm-2): Filesystem has been shut down due to log error (0x2).",
    "XFS (sda1): Metadata corruption detected at xfs_dinode_verify+0x1a0/0x6a0, inode 0x83 dinode",
    "BTRFS info (device sdd): forced readonly",
    "BTRFS info (device sdd state EA): forced readonly",
    "BUG: kernel NULL pointer dereference, address: 0000000000000008",
    "kernel BUG at mm/slub.c:408!",
    "general protection fault, probably for non-canonical address 0xdead000000000100: 0000 [#1] SMP NOPTI",
    "Oops: invalid opcode: 0000 [#2] PREEMPT SMP PTI",
    "Internal error: Oops: 0000000096000004 [#1]  SMP",
    "watchdog: CPU3: Watchdog detected hard LOCKUP on cpu 3",
    LOST_GPU,
    "NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.",
    "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 24007, Fatal, Link 28 sourcetrack timeout error",
]] + [("ok", text) for text in [
    "NVRM: Xid (PCI:0000:18:00): 31, pid=1, MMU Fault",
    "I/O error, dev sr0, sector 0 op 0x0:(READ)",
    "operation not supported error, dev sda, sector 8 op 0x9:(WRITE_ZEROES) flags 0x0 phys_seg 0 prio class 0",
    "eth0: link up",
    # The names of processes and files that these quote are anyone's choice.
    "NVRM: Xid (:): [9]: segfault at 0 ip 1 sp 2 error 4 in NULL pointer dereference[1000+1000]",
    "XFS (sda): [9]: segfault at 0 ip 1 sp 2 error 4 in Shutting down filesystem[1000+1000]",
    "EXT4-fs error ( invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0",
    "process '/tests/BUG: kernel NULL pointer dereference' started with executable stack",
    "overlayfs: failed to resolve '/a/Oops: 0000 [#1] SMP/[Hardware Error]: event severity: fatal': -2"]])
def test_which_messages_count(check, log, text, status):
    log.add(text)
    result = check("kernelLog")
    assert result["status"] == status
    assert (text in result["message"]) == (status != "ok")


def test_a_single_run_looks_back_so_far_and_at_the_kernels_messages_alone(check, log):
    fault = "kernel BUG at mm/slub.c:408!"
    log.add(fault, age=400)
    log.add(fault, priority=14)  # written by a program
    assert check("kernelLog")["status"] == "ok"
    assert check("kernelLog", settings={"lookback": "10m"})["status"] == "critical"
    assert check("kernelLog", settings={"lookback": "10m", "ignore": "slub.c"})["status"] == "ok"


@pytest.mark.parametrize("text", [["health compromised"], "health compromised\n"])
def test_the_users_texts(check, log, text):
    log.add("mlx5_core: health compromised")
    assert check("kernelLog", settings={"criticalTexts": text})["status"] == "critical"


def test_a_fault_between_two_runs_is_reported_once_however_late_the_second_is(sweep, log):
    assert sweep() == "ok"
    log.wait(3600)
    log.add(IO_ERROR, age=3500)
    assert [sweep(), sweep()] == ["critical", "ok"]


def test_a_log_whose_clock_lags_is_dated_by_the_runs(sweep, log):
    log.lag = 7200
    log.add(IO_ERROR, age=1000)
    assert sweep() == "ok"
    log.wait(60)
    log.add(IO_ERROR)
    assert sweep() == "critical"
    log.wait(60)
    assert sweep() == "critical"
    log.wait(300)
    assert sweep() == "ok"


def test_a_logged_fault_is_published_by_the_one_run_that_sees_it(health, tree, log, api_server):
    def run():
        health("--only", "kernelLog", "--state", tree.state, *api_server.options(), "--publish", exit_code=None)
        return api_server.condition()["reason"]

    assert run() == "HealthOK"
    log.wait(300)
    log.add(IO_ERROR, age=290)
    assert run() == "HealthCritical"


def test_a_lasting_fault_outlives_the_log_until_it_is_acknowledged(koordctl, check, tree, sweep, log):
    log.add(LOST_GPU)
    assert sweep() == "critical"
    log.wait(86400)
    log.overflow()
    assert check("kernelLog", "--state", tree.state)["message"] == f"GPU error 24h0m10s ago: {LOST_GPU}"
    assert koordctl("health", "ack", "--state", tree.state).stdout == f"acknowledged: {LOST_GPU}\n"
    assert sweep() == "ok"
    koordctl("health", "ack", "--state", tree.state, exit_code=1)
    log.add(LOST_GPU, age=0)
    assert sweep() == "critical"


def test_a_lasting_fault_ends_with_a_reboot(tree, sweep, log):
    log.add(LOST_GPU)
    assert sweep() == "critical"
    log.overflow()
    tree.write("proc/sys/kernel/random/boot_id", "second-boot\n")
    assert sweep() == "ok"


def test_a_running_device_plugin_takes_an_acknowledgement(koordctl, start, kubelet, tree, log):
    log.add(LOST_GPU)
    start("--only", "kernelLog", "--state", tree.state)
    wait_for("Unhealthy devices", lambda: kubelet.health() == {"Unhealthy"})

    def acknowledge():
        # Again and again, since this plugin saves its state fifty times a second, and may overwrite one.
        koordctl("health", "ack", "--state", tree.state, exit_code=None)
        return kubelet.health() == {"Healthy"}

    wait_for("Healthy devices", acknowledge)


def test_ack_makes_no_state_and_changes_no_other_file(koordctl, tree):
    koordctl("health", "ack", "--state", tree.state, exit_code=2)
    assert not tree.state.exists()
    tree.state.write_text("theirs")
    koordctl("health", "ack", "--state", tree.state, exit_code=2)
    assert tree.state.read_text() == "theirs"


ROOT_MOUNT = "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
POD_VOLUME = f"/var/lib/kubelet/pods/{UID}/volumes/kubernetes.io~csi/pvc-1/mount"


def test_a_fault_of_a_pods_volume_is_a_warning_even_once_it_is_detached(tree, sweep, log):
    tree.write("proc/1/mountinfo", f"{ROOT_MOUNT}21 20 8:32 / {POD_VOLUME} rw - ext4 /dev/sdc ro\n")
    log.add(IO_ERROR)
    log.add("EXT4-fs (sdc): Remounting filesystem read-only")
    assert sweep() == "warning"
    tree.write("proc/1/mountinfo", ROOT_MOUNT)
    assert sweep() == "warning"
    log.wait(600)
    assert sweep() == "ok"


@pytest.mark.parametrize("root_disk, status", [("sda", "warning"), ("sdc", "critical")])
def test_a_disk_under_a_pods_logical_volume_is_the_nodes_if_it_has_the_nodes_data_too(
        check, tree, log, root_disk, status):
    def link(path, target):
        (tree.root / path).parent.mkdir(parents=True, exist_ok=True)
        (tree.root / path).symlink_to(tree.root / target)

    for partition in (f"{root_disk}/{root_disk}1", "sdc/sdc2"):
        tree.write(f"sys/devices/block/{partition}/partition", "1\n")
    link("sys/devices/block/dm-0/slaves/sdc2", "sys/devices/block/sdc/sdc2")
    link("sys/dev/block/253:0", "sys/devices/block/dm-0")
    link("sys/dev/block/8:1", f"sys/devices/block/{root_disk}/{root_disk}1")
    tree.write("proc/1/mountinfo", "20 1 8:1 / / rw - ext4 /dev/root rw\n"
                                   f"21 20 253:0 / {POD_VOLUME} rw - xfs /dev/mapper/vg-pvc rw\n")
    log.add(IO_ERROR)
    assert check("kernelLog")["status"] == status


def test_oom_kills_name_the_victim(check, log):
    log.add("process '/Killed process 1 (forged) total-vm' started with executable stack")
    log.add("Out of memory: Killed process 812 (ja) va) total-vm:100kB, anon-rss:1kB")
    result = check("oomKills")
    assert (result["status"], result["value"]) == ("warning", 1)
    assert result["message"].endswith("1 of ja) va")


@pytest.mark.parametrize("source", ["logs", "file"])
def test_oom_kills_name_the_pod(check, tree, log, tmp_path, source):
    log.add(f"oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg=/kubepods/pod{UID},"
            f"task_memcg=/kubepods/pod{UID}/abc,task=sh,pid=7,uid=0")
    log.add("Memory cgroup out of memory: Killed process 7 (sh) total-vm:100kB, anon-rss:1kB")
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop", "uid": UID},
           "spec": {"nodeName": "n1", "containers": [{"name": "c", "image": "i"}]}}
    (tmp_path / "pod.json").write_text(json.dumps(pod))
    if source == "logs":
        (tree.root / f"var/log/pods/shop_web_{UID}").mkdir(parents=True)
    options = ["-f", tmp_path / "pod.json", "--kube-node", "n1"] if source == "file" else []
    assert check("oomKills", *options)["message"].endswith("1 of sh in pod shop/web")
