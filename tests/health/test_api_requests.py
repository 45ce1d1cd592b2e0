"""What health asks of an API server and a kubelet, counted at a scripted one. tests/system has the real ones."""
import json
import subprocess

import pytest

from health.fake_api_server import NODE_PATH


def test_a_change_of_the_verdict_takes_four_requests_if_no_taints_are_counted(health, tree, api_server):
    tree.set_free_memory(1)
    health("--only", "freeMemory", *api_server.options(), "--publish", "--taint", "--state", tree.state,
           "--unhealthy-after", "1", "--max-tainted", "100%", exit_code=1)
    assert [(request.method, request.path) for request in api_server.requests] == [
        ("GET", NODE_PATH), ("PATCH", f"{NODE_PATH}/status"), ("POST", "/api/v1/namespaces/default/events"),
        ("PATCH", NODE_PATH)]
    assert api_server.node["spec"]["taints"] == [{"key": "koordctl.koordinator.sh/unhealthy", "effect": "NoSchedule"}]


def test_a_taint_that_someone_else_adds_meanwhile_is_kept(health, tree, api_server):
    theirs = {"key": "example.com/theirs", "effect": "NoSchedule"}

    def change_the_node(request):
        api_server.node["spec"]["taints"] = [theirs]
        api_server.node["metadata"]["resourceVersion"] = "77"
        return request.body

    api_server.script["/api/v1/namespaces/default/events"] = change_the_node
    tree.set_free_memory(1)
    health("--only", "freeMemory", *api_server.options(), "--publish", "--taint", "--state", tree.state,
           "--unhealthy-after", "1", exit_code=1)
    assert [taint["key"] for taint in api_server.node["spec"]["taints"]] == [
        theirs["key"], "koordctl.koordinator.sh/unhealthy"]


def test_the_verdict_is_published_though_its_report_cannot_be_written(health, tree, api_server):
    tree.set_free_memory(1)
    health("--only", "freeMemory", *api_server.options(), "--publish", "--output-file", tree.root / "proc/stat/report",
           exit_code=3)
    assert api_server.condition()["reason"] == "HealthCritical"


def test_a_run_that_cannot_save_its_state_publishes_what_it_sees(health, tree, api_server):
    tree.set_free_memory(1)
    health("--only", "freeMemory", *api_server.options(), "--publish", "--state", tree.root / "proc/stat/state",
           exit_code=1)
    assert api_server.condition()["reason"] == "HealthCritical"


def test_a_refused_taint_names_node_restriction(health, tree, api_server):
    api_server.script[NODE_PATH] = lambda request: (403, {}) if request.method == "PATCH" else api_server.node
    tree.set_free_memory(1)
    done = health("--only", "freeMemory", *api_server.options(), "--publish", "--taint", "--state", tree.state,
                  "--unhealthy-after", "1", exit_code=1)
    assert "NodeRestriction" in done.stderr


@pytest.mark.parametrize("reply, status", [(None, "ok"), ((429, {}, ("Retry-After", "3000")), "unknown"),
                                           ((403, {}), "unknown")])
def test_a_daemon_does_not_ask_at_every_sweep(koordctl, tree, api_server, reply, status):
    if reply:
        api_server.script[NODE_PATH] = lambda request: reply
    command = [koordctl.path, "health", *tree.options(), "--only", "podNum", *api_server.options(), "--watch",
               "--interval", "1ms", "-o", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        statuses = {json.loads(watch.stdout.readline())["status"] for _ in range(50)}
        watch.terminate()
        watch.communicate()
    assert statuses == {status}
    # On a slow machine, the first pause may have run out.
    assert sum(request.path == NODE_PATH for request in api_server.requests) <= 2


@pytest.mark.parametrize("status, hint", [(403, "nodes/configz"), (404, "secure port")])
def test_the_hint_for_configz_names_the_cause(check, api_server, status, hint):
    api_server.script["/configz"] = lambda request: (status, {})
    result = check("podNum", "--kubelet-url", api_server.url)
    assert result["status"] == "unknown" and hint in result["message"]
