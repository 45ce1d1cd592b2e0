"""What the daemon asks a runtime to set: it reaches the journal whenever the daemon ends, with the right old value."""
import json

import pytest

from mocks import nri
from mocks.nri import Runtime, container, sandbox, values
from mocks.objects import RATIO, batch, batch_pod, cpu_limit, node, pinned_pod, pod

JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))
WEB = pod("web", "LS", {"main": cpu_limit(2)})
QUOTA = "cpu.cfs_quota_us"
NORMALIZE = "CPUNormalization=true,CPUSetAllocator=false"


def connect(tree, runtime, pods=(), containers=(), **options):
    daemon = tree.serve(nri=True, interval="1h", **options)
    link = runtime.accept()
    return daemon, link, link.shake_hands(pods, containers)


def kill(daemon):
    daemon.process.kill()
    daemon.process.wait()


def answer_and_die(tree, runtime):
    """The container has no cgroup until the daemon is dead, so no pass can have entered its values."""
    tree.make_cgroup(tree.cgroup(JOB))
    daemon, link, _ = connect(tree, runtime)
    assert values(link.create(sandbox(tree, JOB), container(tree, JOB, shares=2))[6][2])["quota"] == 100000
    kill(daemon)
    tree.make_cgroup(tree.cgroup(JOB, "main"))
    for file, value in (("cpu.shares", 512), (QUOTA, 100000)):
        tree.write(tree.cgroup(JOB, "main"), file, value)
    return next(tree.path("/var/run").rglob("hook-handovers.jsonl"))


@pytest.mark.parametrize("then", ["undo", "a cut line", "serve"])
def test_an_answer_outlives_a_daemon_that_is_killed(v1, then):
    runtime = Runtime(v1)
    log = answer_and_die(v1, runtime)
    if then == "a cut line":
        log.write_text(log.read_text() + log.read_text()[:60])
    if then == "serve":
        daemon, _, _ = connect(v1, runtime)
        daemon.wait_for_log("set by the runtime")
        daemon.stop()
    planned = [change["path"] for change in v1.json("undo", "--dry-run")["changes"]]
    assert [change["path"] for change in v1.json("undo")["changes"]] == planned
    assert [v1.value(JOB, "main", file) for file in ("cpu.shares", QUOTA)] == ["2", "-1"]
    assert log.read_text() == "" and not v1.journal.exists()


@pytest.mark.parametrize("damage, message", [({"apiVersion": "koordctl/v9"}, "is not known to this release"),
                                             ({"podCgroup": "../outside"}, "names no cgroup")])
def test_a_log_that_is_not_ours_is_refused(v1, damage, message):
    log = answer_and_die(v1, Runtime(v1))
    log.write_text(json.dumps(json.loads(log.read_text()) | damage) + "\n")
    assert message in v1.run("undo", exit_code=2).stderr


def test_an_earlier_answer_in_the_runtimes_record_is_not_taken_for_the_kubelets_value(v1):
    v1.enforce_limits(WEB, "main")
    v1.apply(WEB, node({RATIO: "1.25"}), gates=NORMALIZE)
    daemon, _, updates = connect(v1, Runtime(v1), [sandbox(v1, WEB, quota=200000)], [container(v1, WEB, quota=100000)],
                                 gates=NORMALIZE)
    assert updates == {"web-main": {"quota": 160000}}
    daemon.wait_for_passes(0)
    daemon.stop()
    v1.run("undo")
    assert v1.value(WEB, "main", QUOTA) == "200000"


def test_a_batch_pod_makes_room_for_a_container_that_its_annotation_lacks(v1):
    _, link, _ = connect(v1, Runtime(v1))
    v1.make_cgroup(v1.cgroup(JOB))
    link.create(sandbox(v1, JOB), container(v1, JOB, "proxy", quota=300000, memory=1 << 30))
    assert [int(v1.value(JOB, "", file)) for file in (QUOTA, "memory.limit_in_bytes")] == [400000, 2 << 30]


def test_a_new_container_starts_off_exclusive_cpus(v1):
    v1.put("/var/lib/kubelet/cpu_manager_state", json.dumps({"policyName": "static", "defaultCpuSet": "0-15"}))
    _, link, _ = connect(v1, Runtime(v1))
    link.event(nri.RUN_SANDBOX, sandbox(v1, v1.start(pinned_pod("db", "2-3", "LSE"))))
    # The kubelet has pinned 14-15, and has yet to say so in its state.
    for subject in (WEB, pod("plain"), pod("batch", "BE")):
        answer = link.create(sandbox(v1, subject), container(v1, subject, cpus="0-13"))
        assert values(answer[6][2]) == {"cpus": "0-1,4-13"}


@pytest.mark.parametrize("runtime, quota", [("runc", -1), ("crun", 0)])
def test_crun_under_systemd_gets_no_quota_in_place_of_minus_one(v2, runtime, quota):
    db = v2.start(pinned_pod("db", "2-3"))
    if runtime == "crun":
        v2.make_cgroup(v2.cgroup(db, "sandbox") + "/container")
    _, link, _ = connect(v2, Runtime(v2))
    answer = link.create(sandbox(v2, db), container(v2, db, quota=200000))
    assert values(answer[6][2]) == {"cpus": "2-3", "quota": quota}


def report_resources_in_status(tree, cpu_policy="none"):
    """As a kubelet does since 1.33."""
    tree.put("/var/lib/kubelet/allocated_pods_state", json.dumps({"data": json.dumps({"entries": {}})}))
    tree.put("/var/lib/kubelet/cpu_manager_state", json.dumps({"policyName": cpu_policy, "defaultCpuSet": "0-15"}))


@pytest.mark.parametrize("cpu_policy, shares", [("none", 512), ("static", None)])
def test_batch_shares_stay_out_of_a_record_that_the_kubelet_will_read_as_a_request(v1, cpu_policy, shares):
    report_resources_in_status(v1, cpu_policy)
    _, link, _ = connect(v1, Runtime(v1))
    answer = values(link.create(sandbox(v1, JOB), container(v1, JOB, shares=2))[6][2])
    assert (answer.get("shares"), answer["quota"]) == (shares, 100000)


@pytest.mark.parametrize("recorded, answered", [(2, None), (512, 2)])
def test_an_update_gets_the_kubelets_shares_and_the_next_pass_writes_ours_without_drift(v1, recorded, answered):
    report_resources_in_status(v1, "static")
    v1.write(v1.cgroup(v1.start(JOB), "main"), "cpu.shares", 2)
    v1.apply(JOB)
    running = container(v1, JOB, shares=recorded)
    daemon, link, _ = connect(v1, Runtime(v1), [sandbox(v1, JOB)], [running])
    daemon.wait_for_passes(0)
    assert link.update(sandbox(v1, JOB), running, cpus="0-13")["job-main"].get("shares") == answered
    v1.write(v1.cgroup(JOB, "main"), "cpu.shares", 2)
    link.event(nri.POST_UPDATE, sandbox(v1, JOB), running)
    daemon.wait_for_log("cpu.shares: 2 -> 512")
    daemon.stop()
    assert v1.value(JOB, "main", "cpu.shares") == "512" and "drift" not in daemon.log()
    v1.run("undo")
    assert v1.value(JOB, "main", "cpu.shares") == "2"
