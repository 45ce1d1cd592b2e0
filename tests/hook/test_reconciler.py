"""hook serve's passes, its inputs, and how it holds up over time."""
import json
import signal

import pytest

from mocks import nri
from mocks.objects import RATIO, RESOURCE_STATUS, batch, batch_pod, cpu_qos, node, pinned_pod, pod
from testbed import wait_for

JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))
QUOTA = "cpu.cfs_quota_us"


def wait_for_quota(tree, quota, subject=JOB):
    wait_for(f"a quota of {quota}", lambda: tree.value(subject, "main", QUOTA) == str(quota), 60)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_drift_is_repaired_and_reported_and_the_values_outlast_the_daemon(v1, ending):
    v1.give(v1.start(JOB))
    daemon = v1.serve()
    daemon.wait_for_passes()
    v1.write(v1.cgroup(JOB, "main"), QUOTA, -1)
    daemon.wait_for_log("drift repaired: pod default/job, container main: .*: -1 -> 100000")
    assert (daemon.metric("changes_total"), daemon.metric("drifts_total")) == (8, 1)
    assert "hook serve is running" in v1.run("undo", "--dry-run").stderr
    daemon.process.send_signal(ending)
    assert daemon.process.wait(60) == 0 and v1.value(JOB, "main", QUOTA) == "100000"


def test_a_changed_file_takes_effect_and_a_broken_one_does_not(v1):
    v1.give(v1.start(JOB))
    daemon = v1.serve(interval="1h")
    wait_for_quota(v1, 100000)
    v1.give(JOB, node({RATIO: "2"}))
    wait_for_quota(v1, 50000)
    v1.give(JOB, node({RATIO: "fast"}))
    daemon.wait_for_log("what was read last still holds.*cpu-normalization-ratio")
    assert v1.value(JOB, "main", QUOTA) == "50000"
    v1.give(JOB, node({RATIO: "4"}))
    wait_for_quota(v1, 25000)


@pytest.mark.parametrize("text", ["", '{"apiVersion": "v1", "kind": "List", "items": []}'])
def test_a_file_that_has_lost_the_node_does_not_take_effect(v1, text):
    file = v1.input.with_name("node.json")
    file.write_text(json.dumps(node({RATIO: "2"})))
    v1.give(v1.start(JOB))
    daemon = v1.serve("-f", file)
    wait_for_quota(v1, 50000)
    file.write_text(text)
    daemon.wait_for_log("what was read last still holds")
    daemon.wait_for_passes()
    assert v1.value(JOB, "main", QUOTA) == "50000"


def test_undo_beside_the_daemon_lasts_or_is_refused(v1):
    v1.give(v1.start(JOB))
    daemon = v1.serve()
    daemon.wait_for_passes()
    assert "stop it first" in v1.run("undo", exit_code=3).stderr and v1.value(JOB, "main", QUOTA) == "100000"
    assert "also pauses default/job" in v1.run("undo", "--pod", "job").stderr
    daemon.wait_for_passes()
    assert v1.value(JOB, "main", QUOTA) == "-1"
    v1.run("resume", "job")
    wait_for_quota(v1, 100000)


def test_a_paused_pod_is_not_reverted_until_it_is_resumed(v1):
    v1.give(v1.start(JOB))
    daemon = v1.serve()
    daemon.wait_for_passes()
    v1.run("pause", "job")
    v1.write(v1.cgroup(JOB, "main"), QUOTA, 900000)
    daemon.wait_for_passes()
    assert v1.value(JOB, "main", QUOTA) == "900000"
    v1.run("resume", "job")
    wait_for_quota(v1, 100000)


def test_a_file_that_refuses_is_warned_of_once_and_tried_less_often(v1):
    v1.give(v1.start(JOB), v1.start(pod("odd", annotations={RESOURCE_STATUS: "{"})))
    target = v1.refuse_writes(v1.cgroup(JOB, "main"), QUOTA)
    daemon = v1.serve()
    daemon.wait_for_passes(40)
    assert daemon.log().count("refused") == daemon.log().count("pod default/odd") == 1
    assert 2 <= daemon.metric("refused_writes_total") <= 12
    assert [daemon.metric(name) for name in ("changes_total", "pending_changes", "problems")] == [6, 1, 1]
    target.rename(v1.path(v1.host_path(v1.cgroup(JOB, "main"), QUOTA)))
    wait_for_quota(v1, 100000)


def test_nothing_is_written_while_the_journal_is_damaged(v1):
    v1.give(v1.start(JOB))
    v1.put("/var/lib/koordctl/hook-journal.json", "{")
    daemon = v1.serve()
    wait_for("the verdict", lambda: "hook-journal.json" in daemon.get("/readyz")[1])
    assert v1.value(JOB, "main", QUOTA) == "-1"
    v1.journal.unlink()
    wait_for_quota(v1, 100000)


def test_it_waits_for_the_first_list_and_keeps_the_last_through_errors(make_node, kubelet):
    tree = make_node(bvt=True)
    tree.give(cpu_qos("be"))
    daemon = tree.serve(kubelet.flag)
    wait_for("failed reads", lambda: daemon.metric("input_errors_total") > 2)
    assert (daemon.metric("changes_total"), daemon.get("/readyz")[0]) == (0, 503)
    kubelet.pods = [tree.start(JOB), pod("odd", containers={"main": {"limits": {"cpu": "many"}}})]
    wait_for_quota(tree, 100000)
    for kubelet.pods in (None, []):
        errors = daemon.metric("input_errors_total")
        wait_for("another read", lambda: kubelet.pods == [] or daemon.metric("input_errors_total") > errors)
        daemon.wait_for_passes(10)
        tree.write(tree.cgroup(JOB, "main"), QUOTA, -1)
        wait_for_quota(tree, 100000)


def test_it_waits_for_the_kubelets_cgroups(v1):
    v1.remove_cgroup("kubepods")
    v1.give(JOB)
    daemon = v1.serve()
    daemon.wait_for_log("no kubepods cgroup")
    v1.start(JOB)
    wait_for_quota(v1, 100000)


@pytest.mark.needs("grpc")
def test_the_log_never_goes_into_an_input(v1):
    v1.give(v1.start(JOB))
    text = v1.input.read_text()
    assert "is an input" in v1.run("serve", "--log-file", v1.input, exit_code=2, timeout=60).stderr
    assert v1.input.read_text() == text


def test_a_node_name_that_is_not_the_kubelets_is_refused(v1, kubelet):
    kubelet.pods = [v1.start(JOB) | {"spec": JOB["spec"] | {"nodeName": "node1"}}]
    assert "pods are on node1" in v1.run("apply", kubelet.flag, "--node=node2", exit_code=2).stderr
    assert len(v1.json("apply", kubelet.flag, "--node=node1")["changes"]) == 7


def test_one_daemon_at_a_time(v1):
    v1.serve().wait_for_passes()
    second = v1.serve()
    assert second.process.wait(60) == 3 and "another hook serve" in second.log()


@pytest.mark.parametrize("flag", [
    "--runtime-hooks-failure-policy=ignore", "--runtime-hooks-disable-stages=PreCreate", "--file=-",
    "--runtime-hooks-nri-plugin-index=1", "--runtime-hooks-nri-plugin-name=a/b", "--runtime-hooks-network=tcp",
    "--runtime-hooks-reconcile-interval=0", "--runtime-hooks-nri-backoff-factor=0.5", "--feature-gates=Nope=true"])
@pytest.mark.needs("grpc")
def test_a_bad_flag_stops_it_before_anything_is_touched(v1, flag):
    v1.run("serve", flag, exit_code=2, timeout=60)
    assert not v1.path("/var").exists()


@pytest.mark.needs("no-sanitizer")
def test_memory_and_descriptors_stay_flat_through_10000_events_and_100_restarts(v1):
    runtime = nri.Runtime(v1)
    daemon = v1.serve("--runtime-hooks-nri-backoff-cap=1ms", nri=True, proxy=True, interval="50ms")

    def restarts(numbers):
        for number in numbers:
            link = runtime.accept()
            link.shake_hands()
            for index in range(17):
                name = f"p{number}-{index}"
                subject = pinned_pod(name, str(index % 16)) if index % 2 else batch_pod(name, main=batch(500, 1000))
                fields = nri.sandbox(v1, v1.start(subject) if index == 0 else subject), nri.container(v1, subject)
                link.event(nri.RUN_SANDBOX, fields[0])
                link.create(*fields)
                link.event(nri.POST_START, *fields)
                link.update(*fields, shares=2)
                link.event(nri.REMOVE_CONTAINER, *fields)
                # Every other pod ends unseen, while the runtime is down.
                link.event(nri.REMOVE_SANDBOX, fields[0]) if index % 4 < 2 else link.create(*fields)
                if index == 0:
                    v1.remove_cgroup(v1.cgroup(subject))
            link.close()

    def at_rest():
        link = runtime.accept()
        link.shake_hands()
        daemon.wait_for_passes(3)
        usage = daemon.status_kib("RssAnon"), min(daemon.descriptors() for _ in range(200))
        link.close()
        return usage

    restarts(range(10))
    memory, descriptors = at_rest()
    restarts(range(10, 110))
    later_memory, later_descriptors = at_rest()
    print(f"KiB {memory} -> {later_memory}, descriptors {descriptors} -> {later_descriptors}")
    assert daemon.metric("nri_connections_total") == 112 and daemon.metric("pods") == 0
    # A pass holds a few files for a moment. A leak would be one for each of the hundred restarts.
    assert later_memory - memory < 256 and later_descriptors - descriptors < 10
    assert not v1.journal.exists() or len(json.loads(v1.journal.read_text())["entries"]) < 10
