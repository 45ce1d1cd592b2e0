"""kernelLog and oomKills: which messages count, for whom, and for how long."""
import json
from pathlib import Path

import pytest

from health.node_tree import UPTIME
from testbed import wait_for

UID = "11111111-2222-3333-4444-555555555555"
IO_ERROR = "I/O error, dev sdc, sector 2048 op 0x1:(WRITE) flags 0x0 phys_seg 1 prio class 0"
LOST_GPU = "NVRM: Xid (PCI:0000:18:00): 79, pid=1, GPU has fallen off the bus."
LINES = Path(__file__).with_name("kernel_messages.txt").read_text().splitlines()
# Pairs of a status and a text.
MESSAGES = [tuple(line.split(" ", 2)[::2]) for line in LINES if line and not line.startswith("#")]


class Log:
    """The tree's kernel log, and its clock."""

    def __init__(self, tree):
        self.tree, self.records, self.count, self.now, self.lag = tree, [], 0, UPTIME, 0

    def add(self, text, age=10, priority=3):
        self.add_all([text], age, priority)

    def add_all(self, texts, age=10, priority=3):
        stamp = (self.now - age - self.lag) * 10 ** 6
        for text in texts:
            self.count += 1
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


def test_which_messages_count_and_which_of_them_last(koordctl, tree, log):
    def status(age):
        log.records.clear()
        log.add(text, age)
        done = koordctl("health", *tree.options(), "--only", "kernelLog", "-o", "json", exit_code=None)
        [result] = json.loads(done.stdout)["checks"]
        assert (text in result["message"]) == (result["status"] != "ok")
        return result["status"]

    found = []
    for _, text in MESSAGES:
        recent = status(age=10)
        found.append(("lasting" if recent == "critical" and status(age=3600) == "critical" else recent, text))
    assert found == MESSAGES


def test_what_the_kernel_quotes_never_counts(check, log):
    faults = [text for status, text in MESSAGES if status != "ok"]
    names = {text[:length] for text in faults for length in range(1, 16)}
    names |= {"Oops:  [#1] SMP", "a 0000 [#1] SMP", "XFS (\\x01\\x01\\x01): "}
    after_name = ["[9]: segfault at 0 ip 1 sp 2 error 4 in Shutting down filesystem [#1] SMP[1000+1000]",
                  " invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0",
                  " (9): /proc/9/oom_adj is deprecated, please use /proc/9/oom_score_adj instead.",
                  ": page allocation failure: order:4, mode:0x40cc0(GFP_KERNEL|__GFP_COMP), nodemask=(null)",
                  " (9) used greatest stack depth: 10 bytes left", "/9: reached RLIMIT_SIGPENDING, dropped signal 34"]
    texts = [name + rest for name in sorted(names) for rest in after_name]
    texts += [quoting.format(text) for text in faults for quoting in [
        "process '{}' started with executable stack", "overlayfs: failed to resolve '{}': -2",
        'audit: type=1400 audit(1.1:2): apparmor="DENIED" name="{}"']]
    log.add_all(texts)
    result = check("kernelLog")
    assert result["status"] == "ok", result["message"]


def test_a_single_run_looks_back_so_far_and_at_the_kernels_messages_alone(check, log):
    log.add(IO_ERROR, age=400)
    log.add(IO_ERROR, priority=14)  # written by a program
    assert check("kernelLog")["status"] == "ok"
    assert check("kernelLog", settings={"lookback": "10m"})["status"] == "critical"
    assert check("kernelLog", settings={"lookback": "10m", "ignore": "dev sdc"})["status"] == "ok"


def test_a_first_look_goes_back_to_the_boot_for_lasting_faults_unless_told_how_far(check, log):
    log.add(LOST_GPU, age=9000)
    assert check("kernelLog")["status"] == "critical"
    assert check("kernelLog", settings={"lookback": "1h"})["status"] == "ok"


def test_messages_that_came_and_went_between_two_runs_may_have_held_a_fault(check, tree, sweep, log):
    log.add("eth0: link up")
    assert sweep() == "ok"
    log.add_all([IO_ERROR] * 3)
    log.overflow()
    result = check("kernelLog", "--state", tree.state)
    assert (result["status"], result["message"][:24]) == ("unknown", "3 messages came and went")
    assert sweep() == "ok"


@pytest.mark.parametrize("text", ["INFO: task train:77 blocked for more than 120 seconds.",
                                  "watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [train:77]",
                                  "NVRM: Xid (PCI:0000:18:00): 94, pid=77, name=train, Contained: SM (0x1)"])
@pytest.mark.parametrize("name, is_named", [("train", True), ("a-later-process", False)])
def test_a_fault_of_a_task_names_its_pod(check, tree, log, text, name, is_named):
    tree.write("proc/77/comm", f"{name}\n")
    tree.write("proc/77/cgroup", f"0::/kubepods/pod{UID}/abc\n")
    (tree.root / f"var/log/pods/shop_web_{UID}").mkdir(parents=True)
    log.add(text)
    assert (" in pod shop/web " in check("kernelLog")["message"]) == is_named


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


def link(tree, path, target):
    (tree.root / path).parent.mkdir(parents=True, exist_ok=True)
    (tree.root / path).symlink_to(tree.root / target)


@pytest.fixture
def known_root_disk(tree):
    tree.write("sys/devices/block/sda/sda1/partition", "1\n")
    link(tree, "sys/dev/block/8:1", "sys/devices/block/sda/sda1")


@pytest.mark.parametrize("mount", [
    f"8:32 / {POD_VOLUME} rw - ext4 /dev/sdc rw",
    f"0:5 /sdc /var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/pvc-1/dev/{UID} rw - devtmpfs udev rw",
    f"8:32 / /mnt/disks/a rw - ext4 /dev/sdc rw\n22 20 8:32 / {POD_VOLUME} rw - ext4 /dev/sdc rw"])
def test_a_fault_of_a_pods_volume_names_the_pod(check, tree, log, mount):
    tree.write("proc/1/mountinfo", f"{ROOT_MOUNT}21 20 {mount}\n")
    (tree.root / f"var/log/pods/shop_web_{UID}").mkdir(parents=True)
    log.add(IO_ERROR)
    assert check("kernelLog")["message"] == f"error on a pod's volume in pod shop/web 10s ago: {IO_ERROR}"


def test_the_runtimes_disk_is_the_nodes_even_if_a_pod_has_it_as_its_volume(check, tree, log):
    tree.write("proc/1/mountinfo", f"{ROOT_MOUNT}21 20 8:32 / /var/lib/containerd rw - ext4 /dev/sdc rw\n"
                                   f"22 20 8:32 / {POD_VOLUME} rw - ext4 /dev/sdc rw\n")
    log.add(IO_ERROR)
    assert check("kernelLog")["status"] == "critical"


@pytest.mark.parametrize("path, text, status", [
    ("proc/swaps", "Filename Type\n", "warning"),
    ("proc/swaps", "Filename Type\n/dev/sdc partition\n", "critical"),
    ("proc/1/mountinfo", f"{ROOT_MOUNT}21 20 0:40 / /tank rw - zfs tank rw\n", "critical")])
def test_a_disk_without_a_mount_is_the_nodes_only_if_it_may_be_in_use(check, tree, log, known_root_disk, path, text,
                                                                      status):
    tree.write(path, text)
    log.add(IO_ERROR)
    assert check("kernelLog")["status"] == status


@pytest.mark.parametrize("second_disk, status", [("sdb", "warning"), ("sdc", "critical")])
def test_the_disks_of_a_node_on_an_overlay_and_btrfs_are_known(check, tree, log, second_disk, status):
    tree.write("proc/1/mountinfo", "20 1 0:30 / / ro - overlay composefs ro\n"
                                   "21 20 0:31 / /var rw - btrfs /dev/mapper/crypt rw\n")
    tree.write("sys/devices/block/dm-0/dm/name", "crypt\n")
    tree.write(f"sys/devices/block/{second_disk}/size", "1\n")
    for name in ("dm-0", second_disk):
        link(tree, f"sys/fs/btrfs/0a1b/devices/{name}", f"sys/devices/block/{name}")
    log.add(IO_ERROR)
    assert check("kernelLog")["status"] == status


def test_a_lasting_fault_of_the_nodes_disk_outlives_its_mount(tree, sweep, log, known_root_disk):
    tree.write("proc/1/mountinfo", f"{ROOT_MOUNT}21 20 8:32 / /var/lib/containerd rw - ext4 /dev/sdc ro\n")
    log.add("EXT4-fs (sdc): Remounting filesystem read-only")
    assert sweep() == "critical"
    tree.write("proc/1/mountinfo", ROOT_MOUNT)
    assert [sweep(), sweep()] == ["critical", "critical"]


@pytest.mark.parametrize("root_disk, status", [("sda", "warning"), ("sdc", "critical")])
def test_a_disk_under_a_pods_logical_volume_is_the_nodes_if_it_has_the_nodes_data_too(
        check, tree, log, root_disk, status):
    for partition in (f"{root_disk}/{root_disk}1", "sdc/sdc2"):
        tree.write(f"sys/devices/block/{partition}/partition", "1\n")
    link(tree, "sys/devices/block/dm-0/slaves/sdc2", "sys/devices/block/sdc/sdc2")
    link(tree, "sys/dev/block/253:0", "sys/devices/block/dm-0")
    link(tree, "sys/dev/block/8:1", f"sys/devices/block/{root_disk}/{root_disk}1")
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
