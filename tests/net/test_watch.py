"""`simulate snapshot --watch`, with faults that a real API server does not have on demand."""
import json

import pytest

from net.loopback import status
from simulate.objects import bound, node, pod

PODS = "/api/v1/pods"
OWN = "koordctl.koordinator.sh/"
EXPIRED = {"type": "ERROR", "object": status("too old resource version") | {"code": 410}}


def stored(obj, version=1):
    obj["metadata"] |= {"uid": obj["metadata"]["name"], "resourceVersion": str(version)}
    return obj


@pytest.fixture
def record(server, snapshot, write_config, tmp_path):
    """The server has a node and the pod "old". Each turn of the pods' watch gets the next of `turns`."""
    def run(turns, later_pods=(), exit_code=0, seconds=2):
        lists = {"/api/v1/nodes": [stored(node("a"))], PODS: [stored(bound(pod("old"), "a"))]}

        def answer(request):
            if "watch" not in request.query:
                return {"kind": "List", "metadata": {"resourceVersion": "1"}, "items": lists.get(request.path, [])}
            if request.path != PODS or not turns:
                return ""
            lists[PODS] = list(later_pods)
            return turns.pop(0)

        server.replies["/apis"] = [{"kind": "APIGroupList", "groups": []}]
        server.usual = answer
        return snapshot("--kubeconfig", write_config(), "--watch", f"{seconds}s",
                        "--output-file", tmp_path / "out.json", exit_code=exit_code)
    return run


def recorded_pods(tmp_path):
    items = json.loads((tmp_path / "out.json").read_text())["items"]
    return {item["metadata"]["name"]: item for item in items if item["kind"] == "Pod"}


def test_a_watch_goes_on_from_its_last_change_after_a_fault(record, server, tmp_path):
    record([{"type": "ADDED", "object": stored(pod("new"), 7)}, (403, status("starting"))])
    versions = [request.query["resourceVersion"] for request in server.requests_for(PODS) if "watch" in request.query]
    assert versions[:3] == ["1", "7", "7"] and recorded_pods(tmp_path).keys() == {"old", "new"}


@pytest.mark.parametrize("expiry", [EXPIRED, (410, status("gone"))])
def test_a_watch_that_expires_catches_up_by_a_list(record, tmp_path, expiry):
    done = record([expiry], later_pods=[stored(bound(pod("new"), "a"))], seconds=1)
    pods = recorded_pods(tmp_path)
    assert OWN + "deleted-at" in pods["old"]["metadata"]["annotations"] and "nodeName" not in pods["new"]["spec"]
    assert "the watch of pods expired 1 time" in done.stderr


def test_a_recording_that_breaks_off_is_saved(record, tmp_path):
    done = record([{"type": "ADDED", "object": stored(pod("new"), 7)}, *["not JSON"] * 50], exit_code=3)
    assert "ends early" in done.stderr and recorded_pods(tmp_path).keys() == {"old", "new"}


def test_without_the_right_to_watch_the_file_stays(record, tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    assert "get the right to watch them" in record([(403, status("forbidden"))], exit_code=3, seconds=600).stderr
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_only_a_replay_takes_a_recording(record, koordctl, tmp_path):
    record([{"type": "ADDED", "object": stored(pod("new"), 7)}], seconds=1)
    assert "give it to simulate replay" in koordctl("simulate", "-f", tmp_path / "out.json", exit_code=2).stderr
    for option in ("-f", "--trace"):
        assert koordctl.json("simulate", "replay", option, tmp_path / "out.json")["pods"][0]["node"] == "a"
