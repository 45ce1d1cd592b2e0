"""`simulate snapshot --watch` against the real API server, with the rights of deploy/snapshot-reader."""

import json
import signal
import subprocess

import pytest

from simulate.objects import node, pod
from testbed import wait_for

PODS = "/api/v1/namespaces/default/pods"
OWN = "koordctl.koordinator.sh/"


def count_watches(bed):
    """Those of pods that have ended. No other client ends one."""
    lines = bed.http("GET", 443, "/metrics")[1].splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("apiserver_request_total{")
               and 'resource="pods"' in line and 'verb="WATCH"' in line)


def await_turns(bed, count=2):
    before = count_watches(bed)
    wait_for("the watch", lambda: count_watches(bed) >= before + count, gap=1)


def create(bed, name):
    obj = pod(name, "3", terminationGracePeriodSeconds=0)
    obj["spec"]["containers"][0] |= {"env": [{"name": "KEY", "value": "SECRET"}], "args": ["SECRET"]}
    obj["metadata"]["annotations"] = {"example.com/token": "SECRET"}
    bed.api("POST", PODS, obj)


def bind(bed, name):
    bed.api("POST", f"{PODS}/{name}/binding", {"metadata": {"name": name}, "target": {"name": "a"}})


@pytest.fixture(scope="module")
def bed(start_testbed, koordctl):
    bed = start_testbed(api=True, node=False)
    bed.kubectl("create", "serviceaccount", "ci")
    bed.kubectl("apply", "-k", koordctl.project / "deploy/snapshot-reader")
    bed.kubectl("create", "clusterrolebinding", "ci", "--clusterrole=koordctl-snapshot-reader",
                "--serviceaccount=default:ci")
    bed.api("POST", "/api/v1/nodes", node("a"))
    bed.api("PATCH", "/api/v1/nodes/a", {"spec": {"taints": None}})
    return bed


def test_a_recording_outlasts_a_restart_ends_at_ctrl_c_and_replays(bed, koordctl):
    config = bed.write_kubeconfig("ci", {"token": bed.kubectl("create", "token", "ci").strip()})
    create(bed, "old")
    bind(bed, "old")
    watch = bed.spawn(koordctl.path, "simulate", "snapshot", "--kubeconfig", config, "--watch", "1h",
                      stdout=subprocess.PIPE)
    await_turns(bed)
    create(bed, "first")
    await_turns(bed)
    bed.api("DELETE", f"{PODS}/old")
    bind(bed, "first")
    await_turns(bed)
    # The new server has no changes from before its start, so the watches of quiet kinds expire.
    bed.api("POST", "/api/v1/namespaces/default/configmaps", {"metadata": {"name": "moves-the-version-on"}})
    bed.kill("kube-apiserver")
    bed.start("kube-apiserver")
    bed.api("PATCH", f"{PODS}/first/status", {"status": {"phase": "Succeeded", "message": "SECRET"}})
    create(bed, "second")
    await_turns(bed, 3)
    watch.send_signal(signal.SIGINT)
    text = watch.communicate()[0]
    assert watch.returncode == 0 and "SECRET" not in text

    recording = json.loads(text)
    assert recording["apiVersion"] == "koordctl/v1" and recording["takenAt"] < recording["watchedUntil"]
    pods = {item["metadata"]["name"]: item for item in recording["items"] if item["kind"] == "Pod"}
    assert pods["old"]["metadata"]["annotations"].keys() == {OWN + "deleted-at"}
    assert pods["first"]["metadata"]["annotations"].keys() == {OWN + "runs-for"}
    first, second = koordctl.json("simulate", "replay", "-f", "-", stdin=text)["pods"]
    assert first["waitSeconds"] > 0 and first["endSeconds"] > first["startSeconds"]
    assert (second["name"], second["node"], second["endSeconds"]) == ("second", "a", None)
