"""The hooks under a real systemd, with crun. scripts/hook_judge runs the same on random pods."""
import os

import pytest

from hook_judge.cgroups import INNER, POD, UNLIMITED, Cgroups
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

    start("early", "BE", JOB)
    start("db", "LSE", as_text({RESOURCE_STATUS: {"cpuset": str(LAST_CPU)}}), {"limits": {"cpu": "500m"}})
    without = values()
    bed.run(koordctl.path, "hook", "apply", KUBELET)
    applied = values()
    for part in (POD, "main", "main" + INNER):
        assert (applied["early-node1", part].quota, applied["early-node1", part].memory) == (33300, 64 << 20)
        assert applied["db-node1", part].quota == UNLIMITED
    assert applied["db-node1", "main" + INNER].cpus == {LAST_CPU}
    assert LAST_CPU not in applied["early-node1", "main" + INNER].cpus
    assert after_reload() == in_whole_percents(applied)

    bed.start("hook", koordctl.path, "hook", "serve", KUBELET, "--enable-runtime-proxy-hook=false",
              "--status-address=9000")
    wait_for("the hooks", lambda: bed.http("GET", 9000, "/readyz")[0] == 200)
    start("late", "BE", JOB)
    expected = applied | {("late-node1", part): found for (pod, part), found in applied.items() if pod == "early-node1"}
    wait_for("the same values", lambda: values() == expected)
    bed.stop("hook")
    assert "drift" not in bed.log("hook")
    assert after_reload() == in_whole_percents(expected)

    bed.run(koordctl.path, "hook", "undo")
    expected = without | {("late-node1", part): found for (pod, part), found in without.items() if pod == "early-node1"}
    assert values() == expected
    assert after_reload() == expected
