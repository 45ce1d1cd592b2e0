"""Other projects' captures of /proc, which are not kept here. KOORD_PROC_CAPTURES names a directory that holds
prometheus/procfs's test fixtures as procfs-lib, and node_exporter's as node-exporter."""
import os
from pathlib import Path

import pytest

from health.node_tree import by_name

CAPTURES = os.environ.get("KOORD_PROC_CAPTURES")
pytestmark = pytest.mark.skipif(not CAPTURES, reason="KOORD_PROC_CAPTURES is not set")


def read(koordctl, capture):
    return by_name(koordctl.json("health", "--root", Path(CAPTURES, capture), "--sample", "1ms", exit_code=None))


def subjects(result):
    return {reading["subject"] for reading in result["readings"]}


@pytest.mark.parametrize("capture, name, value", [
    ("node-exporter", "load5", 0.37 / 8), ("node-exporter", "processNum", 100 * 719 / 123),
    ("node-exporter", "fileDescriptor", 100 * 1024 / 1631329), ("node-exporter", "conntrack", 100 * 123 / 65536),
    ("node-exporter", "dProcessNum", 0), ("procfs-lib", "load5", 0.04 / 8), ("procfs-lib", "dProcessNum", 0),
    ("procfs-lib", "zProcessNum", 0), ("procfs-lib", "pressure", 3)])
def test_value(koordctl, capture, name, value):
    assert read(koordctl, capture)[name]["value"] == pytest.approx(value, abs=1e-4)


def test_subjects(koordctl):
    results = read(koordctl, "procfs-lib")
    assert subjects(results["bandWidth"]) == {"eth0"}
    assert subjects(results["deviceIo"]) == {"mmcblk0", "nvme0n1", "sda", "sdb", "sdc", "vda"}
    assert "estimated" in results["freeMemory"]["message"]
    assert {"/", "/boot"} <= subjects(read(koordctl, "node-exporter")["mountpointStorage"])
