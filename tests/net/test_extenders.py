"""HTTP extenders: replies read as kube-scheduler reads them, and no verdict where one could not be asked."""
import json

import pytest

from net.loopback import Proxy, Server
from net.objects import CLUSTER, FULL_CLUSTER, node, pod

ONLY_BUSY = {"NodeNames": ["busy"]}
BUSY_IS_BEST = [{"Host": "busy", "Score": 10}]
FILTER = {"filterVerb": "filter", "nodeCacheCapable": True}
PRIORITIZE = {"prioritizeVerb": "prioritize", "weight": 5, "nodeCacheCapable": True}
PREEMPT = {"preemptVerb": "preempt", "nodeCacheCapable": True}
URGENT = pod("new", priorityClassName="high")


@pytest.fixture
def extender():
    with Server() as server:
        yield server


@pytest.fixture
def place(simulate):
    """The result for the pod called "new", and the standard error."""
    def run(url, config, *arguments, objects=(*CLUSTER, pod("new")), **options):
        done = simulate(objects, [{"urlPrefix": url} | config], "-o", "json", *arguments, **options)
        pods = json.loads(done.stdout)["pods"] if done.returncode < 2 else []
        return next((entry for entry in pods if entry["name"] == "new"), None), done.stderr

    return run


# kube-scheduler 1.34.3 gave the same node, or none, for each of these.
ODD_FILTER_REPLIES = [
    (b'{"NodeNames": ["busy"]} and more {', "busy"),
    (b'\n {"NodeNames": ["busy"]}{"NodeNames": ["idle"]}', "busy"),
    (b'{"note": "}\\"]", "NodeNames": ["busy"]}]', "busy"),
    (b'{"NodeNames": ["busy"], "FailedNodes": {"idle": "caf\xe9 \\ud800 \\ud83d\\ude00"}}', "busy"),
    (b'{"NodeNames": ["idle"], "nodenames": ["busy"]}', "busy"),
    (b'{"nodenames": ["idle"], "NodeNames": ["busy"]}', "busy"),
    (b'{"NodeNames": ["busy"], "Nodes": null, "Error": null, "FailedNodes": {"idle": null}}', "busy"),
    (b'{"NodeNames": ["busy"], "Error": "no", "error": ""}', "busy"),
    (b'{"NodeNames": ["busy"], "Error": "no", "error": null}', None),
    (b'{"NodeNames": ["busy"], "nodenames": null}', None),
    (b'{"nodenames": 7, "NodeNames": ["busy"]}', None),
    (b'{"NodeNames": ["busy"], "Nodes": []}', None),
    (b'{"NodeNames": ["busy"], "Nodes": {"items": [7]}}', None),
    (b'{"NodeNames": ["busy"], "FailedNodes": []}', None),
    (b'{"NodeNames": ["busy"], "FailedNodes": {"other": 7}}', None),
    (b'{"NodeNames": ["busy"], "Error": false}', None),
    (b'{"NodeNames": ["busy", null]}', None),
    (b'{"NodeNames": ["busy", "other"]}', None),
    (b'{"NodeNames": ["busy"],}', None),
    (b'{"NodeNames": ["busy"]', None),
    (b'\xef\xbb\xbf{"NodeNames": ["busy"]}', None),
    (b"NodeNames: [busy]", None),
    (b"null", None),
    (b"[]", None),
    (b"", None),
]
ODD_SCORES = [
    (b'[{"Host": "busy", "Score": 10}]', "busy"),
    (b'[{"host": "busy", "score": 10}, null, {"Host": "other", "Score": 3}] more', "busy"),
    (b'[{"Host": "busy", "Score": 0, "SCORE": 10, "score": null}]', "busy"),
    (b'[{"Host": "busy", "Score": 10.0}]', "idle"),
    (b'[{"Host": "busy", "Score": 1e1}]', "idle"),
    (b'[{"Host": "busy", "Score": "10"}]', "idle"),
    (b'[{"Host": "busy", "Score": 10}, {"Host": "other", "Score": 0.5}]', "idle"),
    (b'[{"Host": "busy", "Score": 10}, {"Host": "idle", "Score": 9223372036854775808}]', "idle"),
    (b'{"Host": "busy", "Score": 10}', "idle"),
]


@pytest.mark.parametrize("reply, expected", ODD_FILTER_REPLIES)
def test_a_filter_reply_is_read_as_go_reads_it(place, extender, reply, expected):
    extender.usual = reply
    assert place(extender.url, FILTER, exit_code=0 if expected else 1)[0]["node"] == expected


@pytest.mark.parametrize("reply, expected", ODD_SCORES)
def test_scores_are_read_as_go_reads_them(place, extender, reply, expected):
    extender.usual = reply
    result, log = place(extender.url, PRIORITIZE)
    assert (result["node"], "cannot decode" in log) == (expected, expected == "idle")


@pytest.mark.parametrize("violations, chosen", [(0, "b"), (0.0, None)])
def test_an_extender_chooses_the_victim(place, extender, violations, chosen):
    extender.usual = {"NodeNameToMetaVictims": {"b": {"Pods": [{"UID": "uid-on-b"}], "NumPDBViolations": violations}}}
    result, _ = place(extender.url, PREEMPT, objects=[*FULL_CLUSTER, URGENT], exit_code=1)
    assert result["node"] == chosen


@pytest.mark.parametrize("code, method", [(307, "POST"), (308, "POST"), (301, "GET"), (302, "GET"), (303, "GET")])
def test_a_redirect_is_followed(place, extender, code, method):
    extender.replies = {"/filter": [(code, "", ("Location", "/filter/"))], "/filter/": [ONLY_BUSY]}
    assert place(extender.url, FILTER)[0]["node"] == "busy"
    first, second = extender.requests
    assert (second.method, second.body) == (method, first.body if method == "POST" else b"")


def test_a_password_in_the_url_is_sent_as_basic_authentication(place, extender):
    extender.usual = ONLY_BUSY
    place(extender.url.replace("//", "//ci:pw@"), FILTER)
    assert extender.requests[0].headers["Authorization"] == "Basic Y2k6cHc="


def test_an_extender_is_reached_through_the_environments_proxy(place, extender):
    extender.usual = ONLY_BUSY
    with Proxy(extender) as proxy:
        assert place("http://extender.localhost:1", FILTER, env={"HTTP_PROXY": proxy.url})[0]["node"] == "busy"
    assert proxy.requests == [("http", "extender.localhost", None)]


@pytest.mark.parametrize("question, arguments", [
    ([], []),
    ([], ["--seeds", "3", "--expect", "expect.json"]),
    ([], ["--drain", "kubernetes.io/hostname=busy"]),
    (["capacity"], ["--copies-of", "pod.json"]),
    (["capacity"], ["--add-node", "node.json"]),
    (["drill"], ["--each", "kubernetes.io/hostname"]),
    (["diff"], ["--against", "scheduler.json"]),
])
@pytest.mark.parametrize("allow, code", [(True, "extender-failed"), (False, "extender-not-called")])
def test_no_question_is_answered_without_a_needed_extender(simulate, closed_port, tmp_path, question, arguments, allow,
                                                           code):
    (tmp_path / "pod.json").write_text(json.dumps(pod("copy")))
    (tmp_path / "node.json").write_text(json.dumps(node("added")))
    (tmp_path / "expect.json").write_text(json.dumps(
        {"apiVersion": "koordctl/v1", "kind": "Expectations", "expect": [{"allPlaced": True}]}))

    def ask(*more, **options):
        return simulate([*CLUSTER, pod("new")], [{"urlPrefix": f"http://127.0.0.1:{closed_port}"} | FILTER],
                        *arguments, *more, question=question, allow=allow, **options)

    assert f"--assume {code}" in ask(exit_code=3).stderr
    assert code in ask("--assume", code, "-o", "json", exit_code=(0, 1)).stdout


@pytest.mark.parametrize("fault", ["close", "reset", "cut", "hang", (503, ""), (404, "")])
def test_a_failed_call_is_no_verdict_unless_the_scheduler_would_go_on(place, extender, fault):
    extender.usual = fault
    brief = {"httpTimeout": "100ms" if fault == "hang" else "1m"}
    assert "extender-failed" in place(extender.url, FILTER | brief, exit_code=3)[1]
    assert "extender-failed" in place(extender.url, PREEMPT | brief, objects=[*FULL_CLUSTER, URGENT], exit_code=3)[1]
    for config in (FILTER | {"ignorable": True}, PRIORITIZE):
        result, log = place(extender.url, config | brief)
        assert result["node"] == "idle" and extender.url in log


def test_an_extenders_own_error_is_a_verdict(place, extender):
    extender.usual = {"Error": "no licence is free"}
    assert "no licence is free" in place(extender.url, FILTER, exit_code=1)[0]["message"]


def test_a_silent_extender_is_not_waited_for_with_every_pod(simulate, extender):
    extender.usual = "hang"
    config = {"urlPrefix": extender.url, "ignorable": True, "httpTimeout": "100ms"} | FILTER
    done = simulate([*CLUSTER, *(pod(f"p{number}") for number in range(8))], [config])
    assert len(extender.requests) <= 3 and "3 calls in a row" in done.stderr


@pytest.mark.parametrize("config, objects, exit_code", [
    (FILTER, [*CLUSTER, pod("new")], 3),
    (FILTER | {"ignorable": True}, [*CLUSTER, pod("new")], 3),
    (FILTER, CLUSTER, 0),
    (FILTER, [*CLUSTER, pod("new", "9")], 1),
    (FILTER | {"managedResources": [{"name": "example.com/gpu", "ignoredByScheduler": True}]},
     [*CLUSTER, pod("new")], 0),
    (FILTER | {"managedResources": [{"name": "example.com/gpu", "ignoredByScheduler": True}]},
     [*CLUSTER, pod("new", limits={"example.com/gpu": 1})], 3),
    (PRIORITIZE, [*CLUSTER, pod("new")], 3),
    (PRIORITIZE, [*CLUSTER, pod("new", "3")], 0),
    (PREEMPT, [*CLUSTER, pod("new")], 0),
    (PREEMPT, [*FULL_CLUSTER, URGENT], 3),
    ({"bindVerb": "bind"}, [*CLUSTER, pod("new")], 0),
])
def test_an_extender_that_is_not_allowed_matters_once_a_pod_reaches_it(place, extender, config, objects, exit_code):
    _, log = place(extender.url, config, objects=objects, allow=False, exit_code=exit_code)
    assert ("--allow-extenders" in log) == (exit_code == 3)
    if exit_code == 3:
        accepted, _ = place(extender.url, config, "--assume", "extender-not-called", objects=objects, allow=False,
                            exit_code=int(URGENT in objects))
        assert accepted["node"]
    assert extender.requests == []


@pytest.mark.parametrize("config", [FILTER, FILTER | {"ignorable": True}, PRIORITIZE])
def test_no_pod_goes_to_a_server_that_is_not_verified(place, server, certificates, config):
    server.usual = BUSY_IS_BEST if config == PRIORITIZE else ONLY_BUSY
    config = config | {"enableHTTPS": True}
    assert "extender-unverified" in place(server.url, config, exit_code=3)[1]
    assert place(server.url, config, "--assume", "extender-unverified")[0]["node"] == "idle"
    assert server.requests == []
    for tls in ({"insecure": True}, {"caFile": str(certificates / "ca.crt")}):
        assert place(server.url, config | {"tlsConfig": tls})[0]["node"] == "busy"


def test_no_pod_follows_a_redirect_to_plain_http(place, server, extender):
    server.usual = (307, "", ("Location", extender.url))
    assert "extender-unverified" in place(server.url, PRIORITIZE | {"tlsConfig": {"insecure": True}}, exit_code=3)[1]
    assert extender.requests == []


def test_a_node_that_comes_back_changed_is_a_gap(place, extender):
    def relabel(request):
        busy = next(item for item in json.loads(request.body)["Nodes"]["items"] if item["metadata"]["name"] == "busy")
        busy["metadata"]["labels"]["zone"] = "a"
        return {"Nodes": {"items": [busy]}}

    extender.usual = relabel
    assert "extender-changes-nodes" in place(extender.url, {"filterVerb": "filter"}, exit_code=3)[1]
    assert place(extender.url, {"filterVerb": "filter"}, "--assume", "extender-changes-nodes")[0]["node"] == "busy"
