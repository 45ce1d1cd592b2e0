"""The hooks under a real systemd, with crun. scripts/hook_judge runs the same on random pods."""
import json
import os
import subprocess

import pytest

from hook_judge.cgroups import INNER, SANDBOX, UNLIMITED, Cgroups
from hook_judge.rules import in_whole_percents
from mocks.objects import BATCH_SPEC, QOS, RESOURCE_STATUS, as_text, batch
from testbed import pod_manifest, wait_for

KUBELET = "--kubelet-url=http://127.0.0.1:10255"
JOB = as_text({BATCH_SPEC: {"containers": {"main": batch(500, 333, "64Mi")}}})
LAST_CPU = max(os.sched_getaffinity(0))


@pytest.mark.parametrize("place", ["host", pytest.param("guest", marks=pytest.mark.vm)])
def test_values_and_their_undoing_survive_a_daemon_reload_and_are_no_drift(start_testbed, koordctl, place):
    bed = start_testbed(systemd=True, runtime="crun")
    pods = []

    def start(name, qos, annotations, resources=None):
        bed.create_pod(pod_manifest(name, {QOS: qos}, annotations, resources))
        pods.append(bed.wait_running(name))

    def values():
        return Cgroups(bed).snapshot(pods)

    def after_reload():
        bed.run("systemctl", "daemon-reload")
        bed.run("systemctl", "is-active", "multi-user.target")
        return in_whole_percents(values())

    def of_pod(pod):
        return {part: found for (name, part), found in values().items() if name == f"{pod}-node1"}

    def limits(pod):
        return {(found.quota, found.memory) for part, found in of_pod(pod).items() if not part.startswith(SANDBOX)}

    bed.start("hook", koordctl.path, "hook", "serve", KUBELET, "--enable-runtime-proxy-hook=false",
              "--status-address=9000")
    wait_for("the hooks", lambda: bed.http("GET", 9000, "/readyz")[0] == 200)
    start("db", "LSE", as_text({RESOURCE_STATUS: {"cpuset": str(LAST_CPU)}}), {"limits": {"cpu": "500m"}})
    start("served", "BE", JOB)
    # On v1, the pod has room for what a runtime asks of systemd.
    batch_limits = {(33300, 64 << 20), (33300 if Cgroups(bed).is_v2 else 34000, 64 << 20)}
    wait_for("the limits", lambda: (limits("served"), limits("db")) == (batch_limits, {(UNLIMITED, UNLIMITED)}))
    bed.stop("hook")
    checks = json.loads(bed.run(koordctl.path, "hook", "doctor", "-o", "json").stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "systemd"] == ["ok"]
    assert "drift" not in bed.log("hook"), bed.log("hook")

    start("applied", "BE", JOB)
    untouched = of_pod("applied")
    bed.run(koordctl.path, "hook", "apply", KUBELET)
    assert of_pod("applied") == of_pod("served")
    assert of_pod("db")["main" + INNER].cpus == {LAST_CPU} and LAST_CPU not in of_pod("served")["main" + INNER].cpus
    expected = in_whole_percents(values())
    assert after_reload() == expected

    bed.run(koordctl.path, "hook", "undo")
    assert of_pod("applied") == of_pod("served") == untouched and limits("db") == {(50000, UNLIMITED)}
    expected = values()
    assert after_reload() == expected


def test_a_quota_fits_its_period_after_a_reload_has_reset_that(start_testbed, koordctl):
    bed = start_testbed(systemd=True, kubelet_config={"featureGates": {"CustomCPUCFSQuotaPeriod": True},
                                                      "cpuCFSQuotaPeriod": "50ms"})
    bed.create_pod(pod_manifest("job", {QOS: "BE"}, JOB))
    pod = bed.wait_running("job")
    for _ in range(2):
        bed.run(koordctl.path, "hook", "apply", KUBELET)
        found = Cgroups(bed).snapshot([pod])["job-node1", "main"]
        assert found.quota * 1000 == 333 * found.period
        bed.run(koordctl.path, "hook", "undo")
        bed.run("systemctl", "daemon-reload")
        bed.run("systemctl", "is-active", "multi-user.target")


@pytest.fixture
def nsdelegate():
    """For the guest: the kernel then lets no process write the files at the root of its own cgroup namespace."""
    remount = ["mount", "--options-mode=ignore", "/sys/fs/cgroup", "-o"]
    subprocess.run([*remount, "remount,nsdelegate"], check=True)
    yield
    subprocess.run([*remount, "remount"], check=True)


@pytest.mark.vm
def test_systemd_sets_the_values_of_the_container_that_the_hooks_run_in(nsdelegate, start_testbed, koordctl):
    bed = start_testbed(systemd=True)
    bed.create_pod(pod_manifest("own", {QOS: "BE"}, JOB))
    container_id = bed.wait_running("own")["status"]["containerStatuses"][0]["containerID"].split("://")[1]
    cgroup = bed.run("find", "/sys/fs/cgroup", "-name", f"*{container_id}.scope").stdout.strip()

    def run_inside(*command):
        return bed.run("sh", "-c", 'echo 0 > "$0/cgroup.procs"; exec unshare --cgroup "$@"', cgroup, *command,
                       check=False)

    assert run_inside("sh", "-c", f"echo 5 > {cgroup}/cpu.weight").returncode != 0
    done = run_inside(koordctl.path, "hook", "apply", KUBELET)
    assert done.returncode == 0, done.stdout + done.stderr
    assert bed.path(f"{cgroup}/memory.max").read_text() == f"{64 << 20}\n"
    assert run_inside(koordctl.path, "hook", "plan", "--check", KUBELET).returncode == 0
