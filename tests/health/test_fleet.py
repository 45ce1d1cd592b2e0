"""`health fleet` on files. tests/system has it against the API server."""
import datetime
import json

import pytest


def node(name, truth=None, reason="HealthOK", minutes_ago=1, tainted=False):
    heard = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(minutes=minutes_ago)
    condition = {"type": "HealthProblem", "status": truth, "reason": reason, "message": "what \x1b[2J it said",
                 "lastHeartbeatTime": heard.strftime("%Y-%m-%dT%H:%M:%SZ")}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
            "spec": {"taints": [{"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}] * tainted},
            "status": {"conditions": [{"type": "Ready", "status": "True"}, *([condition] if truth else [])]}}


@pytest.fixture
def fleet(koordctl):
    return lambda nodes, *arguments, **options: koordctl(
        "health", "fleet", "-f", "-", *arguments, stdin=json.dumps({"kind": "List", "items": nodes}), **options).stdout


def test_it_lists_what_needs_attention_worst_first(fleet):
    nodes = [node("well", "False"), node("forgotten", "False", tainted=True), node("tight", "False", "HealthWarning"),
             node("blind", "Unknown"), node("new"), node("gone", "False", minutes_ago=31), node("sick", "True")]
    report = json.loads(fleet(nodes, "-o", "json", exit_code=1))
    assert [(row["name"], row["status"]) for row in report["nodes"]] == [
        ("sick", "critical"), ("gone", "silent"), ("new", "silent"), ("blind", "unknown"), ("tight", "warning"),
        ("forgotten", "ok")]
    table = fleet(nodes, exit_code=1)
    assert table.endswith("7 nodes: 1 critical, 2 silent, 1 unknown, 1 warning, 2 ok\n") and "\x1b" not in table


@pytest.mark.parametrize("said, arguments, code", [
    (["False", "HealthWarning"], [], 0), (["False", "HealthWarning"], ["--fail-on", "warning"], 1),
    (["False"], ["--silent-after", "30s"], 1), (["Unknown"], [], 3)])
def test_exit_codes(fleet, said, arguments, code):
    assert "1 node: " in fleet([node("a", *said)], *arguments, exit_code=code)


@pytest.mark.parametrize("text", ["", '{"kind": "List", "items": []}',
                                  '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}'])
def test_input_without_a_node_is_no_healthy_fleet(koordctl, text):
    assert koordctl("health", "fleet", "-f", "-", stdin=text, exit_code=2).stdout == ""


def test_a_selector_that_matches_no_node_fails(koordctl, api_server):
    api_server.script["/api/v1/nodes"] = lambda request: {"kind": "NodeList", "items": []}
    done = koordctl("health", "fleet", "--kubeconfig", api_server.kubeconfig, "-l", "pool=gpus", exit_code=2)
    assert "--selector: no Node has these labels" in done.stderr
