"""The checks of sysfs, and serviceRestarts: what they count, and for how long."""
import random

import pytest

from health.node_tree import UPTIME, stat_line

MC = "sys/devices/system/edac/mc/mc0"
CARRIER = "sys/class/net/eth0/carrier_changes"
POD_CGROUP = "0::/kubepods/pod11111111-2222-3333-4444-555555555555/abc\n"


@pytest.fixture
def sweep(check, tree):
    """The result of a run with a state, `after` so many seconds."""
    now = [UPTIME]

    def run(name, after=10):
        now[0] += after
        tree.write("proc/uptime", f"{now[0]}.00 0.00\n")
        return check(name, "--state", tree.state)

    return run


def set_memory_errors(tree, corrected, uncorrected):
    for kind, count in (("ce", corrected), ("ue", uncorrected)):
        tree.write(f"{MC}/{kind}_count", f"{count}\n")
        tree.write(f"{MC}/dimm3/dimm_{kind}_count", f"{count}\n")
    tree.write(f"{MC}/dimm3/dimm_label", "DIMM_A1\n")


def test_corrected_memory_errors_count_for_a_day(tree, sweep):
    set_memory_errors(tree, 3, 0)
    assert sweep("memoryErrors")["status"] == "ok"
    set_memory_errors(tree, 500, 0)
    result = sweep("memoryErrors")
    assert (result["status"], result["value"]) == ("warning", 500) and result["message"].endswith("500 of DIMM_A1")
    assert [sweep("memoryErrors", after=50000)["status"] for _ in range(2)] == ["warning", "ok"]


def test_an_uncorrected_memory_error_lasts_until_it_is_acknowledged(koordctl, tree, sweep):
    set_memory_errors(tree, 0, 1)
    assert sweep("memoryErrors")["status"] == sweep("memoryErrors", after=10 ** 6)["status"] == "critical"
    done = koordctl("health", "ack", "--state", tree.state)
    assert done.stdout == "acknowledged: uncorrected memory errors of mc0\n"
    assert sweep("memoryErrors")["status"] == "ok"
    set_memory_errors(tree, 0, 2)
    assert sweep("memoryErrors")["message"].startswith("mc0 could not correct 1 memory error")


@pytest.mark.parametrize("files, status, says", [
    ({"degraded": 0}, "ok", "md0 (raid1) has all its disks"),
    ({"degraded": 1, "dev-sdb1/state": "faulty,write_error"}, "warning", "md0 (raid1) lacks 1 disk; faulty: sdb1"),
    ({"degraded": 1, "sync_action": "recover"}, "warning", "md0 (raid1) lacks 1 disk, and is rebuilding"),
    ({"array_state": "broken", "level": "raid0"}, "critical", "md0 (raid0) has failed"),
    ({"array_state": "inactive"}, "unknown", "no software RAID runs")])
def test_software_raid(check, tree, files, status, says):
    for name, text in ({"array_state": "clean", "level": "raid1", "dev-sda1/state": "in_sync"} | files).items():
        tree.write(f"sys/block/md0/md/{name}", f"{text}\n")
    result = check("softwareRaid")
    assert (result["status"], result["message"]) == (status, says)


def test_link_flaps_are_those_of_the_last_ten_minutes(tree, sweep):
    rng = random.Random(1)
    now, changes, flaps = 0, 2, []
    tree.write(CARRIER, "2\n")
    sweep("linkFlaps")
    for _ in range(15):
        gap, count = rng.choice([30, 100, 250, 590]), rng.choice([0, 0, 1, 5])
        now, changes = now + gap, changes + 2 * count
        flaps.append((now, count))
        tree.write(CARRIER, f"{changes}\n")
        recent = sum(count for at, count in flaps if now - at <= 600)
        result = sweep("linkFlaps", after=gap)
        assert (result["value"], result["status"]) == (recent, "warning" if recent > 3 else "ok")


@pytest.mark.parametrize("changes, status", [(40, "ok"), (4000, "warning")])
def test_a_first_run_spreads_a_counter_over_the_time_since_the_boot(check, tree, changes, status):
    tree.write(CARRIER, f"{changes}\n")
    assert check("linkFlaps")["status"] == status


def test_a_virtual_function_may_flap(check, tree):
    tree.write(CARRIER, "2\n")
    tree.write("sys/class/net/eth1/carrier_changes", "4000\n")
    tree.write("sys/class/net/eth1/device/physfn", "")
    assert check("linkFlaps")["status"] == "ok"


def test_thermal_throttling(tree, sweep):
    def set_counts(cpu, core, package):
        for name, count in (("core", core), ("package", package)):
            tree.write(f"sys/devices/system/cpu/cpu{cpu}/thermal_throttle/{name}_throttle_count", f"{count}\n")

    set_counts(0, 2, 3)
    set_counts(1, 0, 3)
    assert sweep("thermalThrottling")["status"] == "ok"
    set_counts(1, 40, 3)
    result = sweep("thermalThrottling")
    assert result["status"] == "warning"
    assert result["message"] == "heat has throttled 1 of 2 CPUs in the last 10m0s, cpu1 40 times"
    assert sweep("thermalThrottling", after=601)["status"] == "ok"


def start_process(tree, pid, name, at, cgroup="0::/system.slice/a.service\n"):
    tree.write(f"proc/{pid}/stat", stat_line(pid, name).replace(f" {pid} 4096", f" {100 * at} 4096"))
    tree.write(f"proc/{pid}/cgroup", cgroup)


def test_a_service_that_keeps_restarting_closes_the_node_until_it_stays_up(tree, sweep):
    statuses = []
    for restart in range(6):
        start_process(tree, 70, "kubelet", UPTIME + 10 * restart)
        statuses.append(sweep("serviceRestarts")["status"])
    assert statuses == ["ok", "ok", "ok", "warning", "warning", "critical"]
    (tree.root / "proc/70/stat").rename(tree.root / "stat")
    assert sweep("serviceRestarts")["message"] == "kubelet does not run, after 5 restarts in the last 20m0s"
    (tree.root / "stat").rename(tree.root / "proc/70/stat")
    assert [sweep("serviceRestarts", after)["status"] for after in (120, 1200)] == ["warning", "ok"]


def test_neither_a_pods_process_nor_a_brief_command_is_a_service(tree, sweep):
    start_process(tree, 70, "containerd", 5)
    for restart in range(6):
        start_process(tree, 60, "containerd", UPTIME + 10 * restart)
        start_process(tree, 80, "kubelet", UPTIME + 10 * restart, POD_CGROUP)
        result = sweep("serviceRestarts")
    assert [(reading["subject"], reading["value"]) for reading in result["readings"]] == [("containerd", 0)]
