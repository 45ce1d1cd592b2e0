"""Health and the device plugin with the real kubelet, API server and kube-scheduler."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from health.node_tree import by_name
from testbed import NODE, pod_manifest, wait_for
from testbed.configs import TOKEN

RESOURCE = "koordctl.koordinator.sh/health"
TAINT = {"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}
NODE_PATH = f"/api/v1/nodes/{NODE}"


@pytest.fixture(scope="module")
def bed(start_testbed):
    bed = start_testbed(scheduler=True, kubelet_config={
        "nodeStatusUpdateFrequency": "1s", "healthzPort": 10248, "kubeReserved": {"cpu": "300m", "memory": "100Mi"},
        "evictionHard": {"memory.available": "1%"}})
    bed.run("sh", "-ec", "mkdir /run/data; mount -t tmpfs -o size=4k none /run/data")
    bed.path("/run/health.yaml").write_text("mountpointStorage: {include: /run/data}\n")
    return bed


@pytest.fixture
def filler(bed):
    """Writing to this file fills the disk that is watched."""
    yield bed.path("/run/data/filler")
    bed.path("/run/data/filler").unlink(missing_ok=True)


def health(bed, koordctl, *arguments):
    done = bed.run(koordctl.path, "health", *arguments, "-o", "json", check=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


WATCHING = ["--config", "/run/health.yaml", "--only", "mountpointStorage", "--interval", "100ms"]


def wait_for_allocatable(bed, count):
    wait_for(f"{count} allocatable", lambda: bed.api("GET", NODE_PATH)["status"]["allocatable"].get(RESOURCE) == count)


def conditions(bed, path=NODE_PATH):
    return {condition["type"]: condition for condition in bed.api("GET", path)["status"].get("conditions", [])}


def ask_for_health(bed, name):
    bed.create_pod(pod_manifest(name, nodeName=None, resources={"limits": {RESOURCE: "1"}}))


def test_the_resource_follows_the_node_and_outlives_a_restart_of_the_kubelet(bed, koordctl, filler):
    bed.start("device-plugin", koordctl.path, "device-plugin", "serve", *WATCHING)
    wait_for_allocatable(bed, "1k")
    ask_for_health(bed, "early")
    pid = bed.container_pid("early")

    filler.write_text("x")
    wait_for_allocatable(bed, "0")
    assert "Unhealthy: mountpointStorage: /run/data " in bed.log("device-plugin")
    ask_for_health(bed, "late")
    late = "/api/v1/namespaces/default/pods/late"
    assert f"Insufficient {RESOURCE}" in wait_for("a refusal", lambda: conditions(bed, late))["PodScheduled"]["message"]
    assert bed.api("GET", late)["status"]["phase"] == "Pending"

    filler.unlink()
    bed.wait_running("late")

    bed.stop("kubelet")
    bed.api("PATCH", f"{NODE_PATH}/status", {"status": {"allocatable": {RESOURCE: "0"}}})
    bed.start("kubelet")
    wait_for_allocatable(bed, "1k")
    ask_for_health(bed, "after")
    bed.wait_running("after")
    assert bed.container_pid("early") == pid
    assert bed.stop("device-plugin") == 0


def test_the_resource_outlives_an_upgrade_in_which_two_instances_overlap(bed, koordctl):
    serve = [koordctl.path, "device-plugin", "serve", *WATCHING, "--devices"]
    bed.start("old", *serve, "10")
    wait_for_allocatable(bed, "10")
    bed.start("new", *serve, "20")
    wait_for("the old one to stand by", lambda: "standing by" in bed.log("old"))
    assert bed.stop("old") == 0
    wait_for("the new one to notice", lambda: re.search("older instance has stopped.*registered", bed.log("new"), re.S))
    wait_for_allocatable(bed, "20")
    ask_for_health(bed, "upgraded")
    bed.wait_running("upgraded")
    bed.stop("new")


def test_every_source_of_pods_gives_the_same_requests(bed, koordctl):
    bed.create_pod(pod_manifest("sized", resources={"requests": {"cpu": "170m", "memory": "64Mi"}}))
    bed.wait_running("sized")
    bed.path("/run/dump.json").write_text(bed.kubectl("get", "nodes,pods", "-o", "json"))
    bed.path("/run/token").write_text(TOKEN)
    only = ["--only", "cpuRequest,memRequest,podNum", "--timeout", "60s"]
    from_file = health(bed, koordctl, *only, "-f", "/run/dump.json")["checks"]
    assert re.fullmatch(r"170m of \d*700m CPUs taken, 170m by default/sized", from_file[0]["message"])
    for source in (["--kube-api"], ["--kube-api", "--kubelet-url", "https://127.0.0.1:10250"],
                   ["--kubelet-url", "https://127.0.0.1:10250", "--kubelet-ca", bed.dir / "ca.crt",
                    "--kubelet-token-file", "/run/token"]):
        assert health(bed, koordctl, *only, *source)["checks"] == from_file


def test_the_kubelet_is_checked_by_default(bed, koordctl):
    def status():
        return by_name(health(bed, koordctl, "--sample", "1ms"))["kubelet"]["status"]

    wait_for("a healthy kubelet", lambda: status() == "ok")
    bed.stop("kubelet")
    try:
        assert status() == "critical"
    finally:
        bed.start("kubelet")


def test_the_verdict_is_published_on_change(bed, koordctl, filler):
    others = {"key": "example.com/other", "effect": "PreferNoSchedule"}
    bed.api("PATCH", NODE_PATH, {"spec": {"taints": [others]}})
    bed.start("watch", koordctl.path, "health", "--watch", "--quiet", *WATCHING, "--kube-api", "--publish", "--taint")

    def taints():
        return bed.api("GET", NODE_PATH)["spec"]["taints"]

    first = wait_for("the condition", lambda: conditions(bed).get("HealthProblem"))
    assert (first["status"], first["reason"]) == ("False", "HealthOK")
    time.sleep(1.5)  # a dozen sweeps, and a new second for any heartbeat to show
    assert conditions(bed)["HealthProblem"] == first

    filler.write_text("x")
    wait_for("the taint", lambda: taints() == [others, TAINT])
    assert (conditions(bed)["HealthProblem"]["status"], "Ready" in conditions(bed)) == ("True", True)
    [row] = health(bed, koordctl, "fleet")["nodes"]
    assert (row["name"], row["status"], row["tainted"]) == (NODE, "critical", True)
    assert "/run/data" in row["message"]

    filler.unlink()
    wait_for("the taint to go", lambda: taints() == [others])
    events = re.findall(r"(\w+) +(Health\w+) +\S+ +koordctl-health", bed.kubectl("describe", "node", NODE))
    assert sorted(events) == [("Normal", "HealthOK"), ("Warning", "HealthCritical")]
    assert health(bed, koordctl, "fleet")["counts"] == {"ok": 1}
    assert bed.stop("watch") == 0


def test_runs_from_cron_write_only_when_the_heartbeat_is_due(bed, koordctl):
    def heard_after_run(*arguments):
        bed.run(koordctl.path, "health", *WATCHING, "--kube-api", "--publish", *arguments)
        return conditions(bed)["HealthProblem"]["lastHeartbeatTime"]

    first = heard_after_run()
    time.sleep(1.1)
    assert heard_after_run() == first
    assert heard_after_run("--heartbeat", "1s") > first


def test_a_refused_write_is_an_error_after_the_report(bed, koordctl):
    done = bed.run(koordctl.path, "health", *WATCHING, "--kube-api", "--publish", "--kube-node", "absent", check=False)
    assert done.returncode == 3 and "OK: " in done.stdout and "cannot publish" in done.stderr


def test_a_fleet_of_5000(start_testbed, koordctl):
    bed = start_testbed(api=True, node=False)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

    def node(number):
        condition = {"type": "HealthProblem", "status": str(number % 100 == 0), "lastHeartbeatTime": now}
        return {"metadata": {"name": f"n{number}", "labels": {"rack": str(number % 10)}},
                "status": {"conditions": [] if number % 1000 == 1 else [condition]}}

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda first: bed.create_many("/api/v1/nodes", map(node, range(first, 5000, 4))), range(4)))
    report = health(bed, koordctl, "fleet")
    assert report["counts"] == {"critical": 50, "silent": 5, "ok": 4945}
    assert len(report["nodes"]) == 55
    assert health(bed, koordctl, "fleet", "-l", "rack=1")["counts"] == {"silent": 5, "ok": 495}
