"""A handful of the scenarios of scripts/judge-health, and what only a real node or systemd can show."""

import json
import os
import re
from pathlib import Path

import pytest

from health.node_tree import by_name
from health.test_real_processes import AS_NOBODY
from sick_node import kernel_scenarios, node_scenarios
from sick_node.guest_node import GuestNode
from sick_node.real_node import RealNode
from testbed import wait_for

# None of these waits for a timeout.
QUICK = ["containerd stops", "a disk fills", "a pod fills its /dev/shm and its emptyDir"]


@pytest.fixture(scope="module")
def node(start_testbed, koordctl):
    return RealNode(start_testbed(api=True), Path(koordctl.path), seed=1)


def sweep(bed, koordctl, *arguments, under=()):
    done = bed.run(*under, koordctl.path, "health", "--sample", "1ms", "--timeout", "60s", "-o", "json", *arguments,
                   check=False)
    return by_name(json.loads(done.stdout))


@pytest.mark.parametrize("name", QUICK)
def test_the_verdict_and_the_device_plugin(node, name):
    [scenario] = [scenario for scenario in node_scenarios.SCENARIOS if scenario.name == name]
    assert node.judge(scenario) == []


def test_a_user_other_than_root_sees_a_dead_kubelet_and_knows_what_it_cannot_see(node, koordctl):
    node.bed.stop("kubelet")
    try:
        results = sweep(node.bed, koordctl, under=AS_NOBODY)
    finally:
        node.bed.start("kubelet")
    assert results["kubelet"]["status"] == "critical"
    assert {results[name]["status"] for name in ("containerRuntime", "inotify", "certificateExpiry")} == {"unknown"}
    assert results["containerRuntime"]["message"].endswith("Permission denied")
    unsaved = node.bed.run(*AS_NOBODY, koordctl.path, "health", "--only", "load5", "--state", "/run/new/state",
                           check=False)
    assert "Permission denied" in unsaved.stderr


def test_a_pod_without_host_pid_never_takes_its_own_pid_max_for_the_nodes(node, koordctl):
    def result(*under):
        return sweep(node.bed, koordctl, "--only", "processNum", under=under)["processNum"]

    on_node, in_pod = result(), result("unshare", "--pid", "--fork")
    has_own_pid_max = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 14)
    assert in_pod["status"] == ("unknown" if has_own_pid_max else on_node["status"])
    assert ("a pod needs hostPID" in in_pod["message"]) == has_own_pid_max
    assert on_node["status"] != "unknown"


def test_restarts_that_no_sweep_saw_are_read_from_the_journal(start_testbed, koordctl):
    bed = start_testbed(node=False, systemd=True)
    node_scenarios.start_journal(bed)
    bed.path("/run/health.json").write_text(json.dumps({"serviceRestarts": {"services": "flaky"}}))

    def result(*under):
        return sweep(bed, koordctl, "--config", "/run/health.json", "--only", "serviceRestarts",
                     under=under)["serviceRestarts"]

    # While it fails, no process has the service's name.
    bed.run("systemd-run", "--unit=flaky", "--property=Restart=always", "--property=StartLimitIntervalSec=0",
            "--property=DefaultDependencies=no", "--property=StandardOutput=null", "/bin/sh", "-c", "exec /run/flaky")
    wait_for("five restarts", lambda: node_scenarios.count_restarts(bed, "flaky") >= 5)
    never_seen = result()
    assert never_seen["status"] == "critical" and never_seen["message"].startswith("flaky does not run, after")

    bed.run("sh", "-ec", "printf '#!/bin/sh\\ntouch /run/stays; sleep infinity; exit 1\\n' > /run/next; "
                         "chmod 755 /run/next; mv /run/next /run/flaky")
    wait_for("it to stay up", bed.path("/run/stays").exists)
    running = result()
    assert running["value"] >= 5 and running["message"].startswith("flaky has run for")
    assert result(*AS_NOBODY)["message"].endswith("and journalctl cannot tell its restarts")


@pytest.fixture(scope="module")
def guest(koordctl):
    return GuestNode(Path(koordctl.path), seed=1)


@pytest.mark.vm
@pytest.mark.parametrize("scenario", kernel_scenarios.SCENARIOS, ids=lambda scenario: scenario.name)
def test_the_kernels_faults(guest, scenario):
    assert guest.judge(scenario) == []
