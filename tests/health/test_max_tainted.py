"""--max-tainted, for one agent at a scripted server. tests/system has many at once, at a real one."""
import json
import subprocess

import pytest

from health.fake_api_server import LEASES_PATH, NODE_PATH
from testbed import wait_for

TAINT = {"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}
CLAIMS = "koordctl.koordinator.sh/taint-claims"
LEASE_PATH = f"{LEASES_PATH}/koordctl-health-taints"


def set_others(server, count, tainted=0):
    server.other_nodes = [{"metadata": {"name": f"other{number}", "resourceVersion": "5"},
                           "spec": {"taints": [TAINT] * (number < tainted)}} for number in range(count)]


def set_claims(server, nodes):
    claims = {"apiVersion": "koordctl/v1", "checkedAt": "2020-01-01T00:00:00Z", "nodes": nodes}
    server.lease = {"metadata": {"annotations": {CLAIMS: json.dumps(claims)}}}


def claimants(server):
    return sorted(json.loads(server.lease["metadata"]["annotations"][CLAIMS])["nodes"])


def is_tainted(server):
    return TAINT in server.node["spec"].get("taints", [])


def events(server):
    return [request.body["reason"] for request in server.requests if request.path.endswith("/events")]


@pytest.fixture
def options(tree, api_server):
    tree.set_free_memory(1)
    return ["--only", "freeMemory", *api_server.options(), "--publish", "--taint", "--state", tree.state,
            "--unhealthy-after", "1", "--healthy-after", "1"]


@pytest.mark.parametrize("limit, nodes, allowed", [
    (None, 1, 1), (None, 9, 1), (None, 10, 2), (None, 50, 10), ("50%", 7, 3), ("3", 50, 3), ("0", 5, 0), ("0%", 5, 0)])
def test_how_many_nodes_a_limit_allows(health, options, api_server, limit, nodes, allowed):
    for others_tainted in {max(allowed - 1, 0), min(allowed, nodes - 1)}:
        api_server.node["spec"], api_server.lease = {}, None
        set_others(api_server, nodes - 1, others_tainted)
        health(*options, *(["--max-tainted", limit] if limit else []), exit_code=1)
        assert is_tainted(api_server) == (others_tainted < allowed)


@pytest.mark.parametrize("limit", ["0.1", "101%", "-1", "half", "%"])
def test_a_bad_limit(health, options, limit):
    assert "--max-tainted: must be" in health(*options, f"--max-tainted={limit}", exit_code=2).stderr


def test_a_withheld_taint_is_told_once_and_set_when_there_is_room(health, options, api_server):
    set_others(api_server, 4, tainted=1)
    assert "--max-tainted allows 1 of 5 nodes" in health(*options, exit_code=1).stderr
    assert api_server.condition()["reason"] == "HealthCritical" and claimants(api_server) == ["other0"]
    assert health(*options, exit_code=1).stderr == ""
    set_others(api_server, 4)
    set_claims(api_server, {})
    health(*options, exit_code=1)
    assert is_tainted(api_server) and events(api_server) == ["HealthCritical", "TaintWithheld", "TaintAdded"]


@pytest.mark.parametrize("claim, holds", [({"other0": "5"}, True), ({"other0": "4"}, False), ({"gone": "5"}, False)])
def test_a_claim_counts_for_as_long_as_it_could_be_used(health, options, api_server, claim, holds):
    set_others(api_server, 4)
    set_claims(api_server, claim)
    health(*options, exit_code=1)
    assert (is_tainted(api_server), claimants(api_server)) == ((False, ["other0"]) if holds else (True, ["n1"]))


def test_recovery_frees_the_room_and_does_not_depend_on_the_lease(health, options, tree, api_server):
    for is_lease_refused in (False, True):
        tree.set_free_memory(1)
        health(*options, exit_code=1)
        assert is_tainted(api_server)
        if is_lease_refused:
            api_server.script[LEASE_PATH] = lambda request: (403, {})
        tree.set_free_memory(50)
        health(*options)
        assert not is_tainted(api_server) and claimants(api_server) == ["n1"] * is_lease_refused


@pytest.mark.parametrize("path", ["/api/v1/nodes", LEASE_PATH, LEASES_PATH])
def test_a_node_that_cannot_count_is_not_tainted(health, options, api_server, path):
    api_server.script[path] = lambda request: (403, {})
    assert "koordctl-kubernetes(7)" in health(*options, exit_code=1).stderr
    assert not is_tainted(api_server) and api_server.condition()["reason"] == "HealthCritical"


def test_a_node_that_may_not_taint_takes_no_room(health, options, api_server):
    api_server.script[NODE_PATH] = lambda request: (403, {}) if request.method == "PATCH" else api_server.node
    health(*options, exit_code=1)
    assert claimants(api_server) == []


@pytest.mark.parametrize("text", ["{", "[]", '{"apiVersion": "koordctl/v2"}'])
def test_claims_that_cannot_be_read_are_left_alone(health, options, api_server, text):
    api_server.lease = {"metadata": {"annotations": {CLAIMS: text}}}
    assert "remove its annotation" in health(*options, exit_code=1).stderr
    assert not is_tainted(api_server) and api_server.lease["metadata"]["annotations"][CLAIMS] == text


def test_a_daemon_follows_the_room_and_the_role(koordctl, options, tree, api_server):
    set_others(api_server, 4, tainted=1)
    command = [koordctl.path, "health", *tree.options(), *options, "--config", tree.configure({"freeMemory": {}}),
               "--watch", "--interval", "10ms", "--heartbeat", "200ms"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as watch:
        try:
            wait_for("a refusal", lambda: "TaintWithheld" in events(api_server))
            set_others(api_server, 9, tainted=1)
            wait_for("the taint", lambda: "TaintAdded" in events(api_server))
            tree.configure({"freeMemory": {"closesNode": False}})
            wait_for("the taint to go", lambda: "TaintRemoved" in events(api_server))
        finally:
            watch.terminate()
    assert events(api_server) == ["HealthCritical", "TaintWithheld", "TaintAdded", "TaintRemoved"]
    assert not is_tainted(api_server)
