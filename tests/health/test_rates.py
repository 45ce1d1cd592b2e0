"""Checks that compare two samples."""
import json

import pytest


def net_dev(**interfaces):
    rows = [f"{name}:{received}{' 0' * 7} {sent}{' 0' * 7}\n" for name, (received, sent) in interfaces.items()]
    return "Inter-| Receive | Transmit\n face |bytes|bytes\n" + "".join(rows)


def disk(name="sda", completed=0, in_flight=0, weighted=0, columns=14):
    return f"8 0 {name} {completed} 0 0 0 0 0 0 0 {in_flight} 0 {weighted}{' 0' * (columns - 14)}\n"


@pytest.fixture
def change(check, tree):
    """A check's result when `path` changes between two runs, and the seconds between its samples."""
    def run(name, path, before, after):
        times = []
        for text in (before, after):
            tree.write(path, text)
            result = check(name, "--state", tree.state)
            times.append(json.loads(tree.state.read_text())["samples"][name]["nanosecondsSinceBoot"] / 1e9)
        return result, times[1] - times[0]

    return run


def test_idle_time_includes_iowait_but_not_steal_and_guests_count_once(change):
    result, _ = change("cpuIdleTime", "proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\n", "cpu  60 0 10 3 2 0 0 25 50 0\n")
    assert (result["status"], result["value"]) == ("warning", 5)


def test_a_counter_that_falls_adds_nothing(change):
    result, _ = change("cpuIdleTime", "proc/stat", "cpu  0 0 0 0 1000 0 0 0\n", "cpu  99 0 0 1 999 0 0 0\n")
    assert (result["status"], result["value"]) == ("critical", 1)


@pytest.mark.parametrize("columns", [14, 18, 20, 23])
def test_disk_queue(change, columns):
    result, seconds = change("deviceIo", "proc/diskstats", disk(columns=columns),
                             disk(completed=9, weighted=10 ** 7, columns=columns))
    assert (result["status"], result["value"]) == ("warning", pytest.approx(10 ** 4 / seconds, rel=1e-4))
    assert result["message"].startswith("sda ")


def test_disk_times_wrap_at_32_bits(change):
    result, seconds = change("deviceIo", "proc/diskstats", disk(weighted=2 ** 32 - 4000), disk(weighted=6000))
    assert result["value"] == pytest.approx(10 / seconds, rel=1e-3)


def test_a_stalled_disk(change):
    result, _ = change("deviceIo", "proc/diskstats", disk(in_flight=3), disk(in_flight=4))
    assert result["status"] == "warning" and "sda is stalled" in result["message"]


def test_only_whole_disks_that_are_in_both_samples_count(change, tree):
    tree.write("sys/class/block/nvme0n1p1/partition", "1\n")
    both = "".join(map(disk, ["nvme0n1", "nvme0n1p1", "nvme0n1p2", "nvme0n11", "loop0", "dm-0"]))
    result, _ = change("deviceIo", "proc/diskstats", both + disk("sda"), both + disk("sdb", weighted=10 ** 9))
    assert [reading["subject"] for reading in result["readings"]] == ["nvme0n1", "nvme0n11"]


def test_bandwidth_takes_the_busier_direction(change):
    result, seconds = change("bandWidth", "proc/1/net/dev", net_dev(eth0=(0, 0), veth1=(0, 0), lo=(0, 0)),
                             net_dev(eth0=(5, 10 ** 11), veth1=(10 ** 13, 0), lo=(10 ** 13, 0)))
    assert (result["status"], result["value"]) == ("critical", pytest.approx(100 * 800 / seconds, rel=1e-4))
    assert [reading["subject"] for reading in result["readings"]] == ["eth0"]


@pytest.mark.parametrize("speed", [-1, 0, 65535, 4294967295])
def test_a_card_of_unknown_speed_has_a_rate_and_no_percentage(change, tree, speed):
    tree.write("sys/class/net/eth0/speed", f"{speed}\n")
    result, seconds = change("bandWidth", "proc/1/net/dev", net_dev(eth0=(0, 0)), net_dev(eth0=(10 ** 9, 0)))
    assert (result["status"], result["value"]) == ("ok", None)
    assert float(result["message"].split()[2]) == pytest.approx(8000 / seconds, rel=1e-3)


def test_oom_kills_between_runs(change):
    result, _ = change("oomKills", "proc/vmstat", "oom_kill 2\n", "oom_kill 5\n")
    assert (result["status"], result["value"]) == ("warning", 3)
