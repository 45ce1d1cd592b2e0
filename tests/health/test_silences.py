"""Silences, from `health silence` and from the config."""
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from health.node_tree import FOURTEEN, by_name
from testbed import wait_for

FUTURE = "2999-01-01T00:00:00Z"


@pytest.fixture
def sweep(health, tree):
    return lambda *arguments, **options: health("--only", "freeMemory,load5", "--state", tree.state, *arguments,
                                                **options)


@pytest.fixture
def silence(koordctl, sweep, tree):
    """Runs `health silence` on the state of a node that has since run out of memory."""
    sweep()
    tree.set_free_memory(2)
    return lambda *arguments, **options: koordctl("health", "silence", "--state", tree.state, *arguments, **options)


def test_a_silenced_fault_is_shown_and_alerts_nobody(silence, sweep):
    assert silence("freeMemory", "--for", "2h", "--reason", "DIMM\x1b swap").stdout.startswith("freeMemory: silenced ")
    table = sweep().stdout
    assert "critical" in table and r"DIMM\x1b swap)" in table and table.endswith("\n\nOK: 1 ok, 1 silenced\n")
    assert sweep("--quiet", "--fail-on", "warning").stdout + sweep("--on-change").stdout == ""
    assert sweep("-o", "nagios").stdout.startswith("HEALTH OK: 1 ok, 1 silenced | freeMemory=2%")
    assert sweep("-o", "npd").stdout == "1 ok, 1 silenced\n"
    assert 'check_silence_end_timestamp_seconds{check="freeMemory"}' in sweep("-o", "prometheus").stdout
    report = json.loads(sweep("-o", "json").stdout)
    memory = by_name(report)["freeMemory"]
    assert (report["status"], memory["status"], memory["closesNode"]) == ("ok", "critical", True)
    assert memory["silence"]["reason"] == r"DIMM\x1b swap"


def test_other_checks_still_alert(silence, sweep, tree):
    silence("freeMemory", "--for", "2h", "--reason", "known")
    tree.set_load(99)
    assert sweep("-o", "npd", exit_code=1).stdout.startswith("load5: ")


def test_a_silence_outlasts_a_reboot_and_can_be_ended(koordctl, silence, sweep, tree):
    silence("freeMemory,load5", "--for", "2h", "--reason", "known")
    tree.write("proc/sys/kernel/random/boot_id", "second-boot\n")
    sweep()
    koordctl("health", "unsilence", "freeMemory", "--state", tree.state)
    sweep(exit_code=1)
    koordctl("health", "unsilence", "freeMemory", "--state", tree.state, exit_code=1)
    assert list(json.loads(tree.state.read_text())["silences"]) == ["load5"]


def test_a_fault_is_news_again_when_its_silence_runs_out(silence, sweep, tree):
    sweep("--on-change", exit_code=1)
    silence("freeMemory", "--for", "2h", "--reason", "known")
    assert sweep("--on-change").stdout == ""
    state = json.loads(tree.state.read_text())
    state["silences"]["freeMemory"]["until"] = "2020-01-01T00:00:00Z"
    tree.state.write_text(json.dumps(state))
    assert "freeMemory" in sweep("--on-change", exit_code=1).stdout
    assert "silences" not in json.loads(tree.state.read_text())


@pytest.mark.parametrize("until, code", [(FUTURE, 0), ("2020-01-01 00:00:00+01:00", 1)])
def test_a_silence_in_the_config(health, tree, until, code):
    tree.set_free_memory(2)
    config = tree.configure(f"freeMemory:\n  silence: {{until: {until}, reason: 0123}}\n")
    assert (f"{FUTURE}: 0123)" in health("--config", config, "--only", "freeMemory", exit_code=code).stdout) != code


@pytest.mark.parametrize("entry, words", [
    ({"until": FUTURE}, "silence.reason: is missing"), ({"reason": "x"}, "silence.until: is missing"),
    ({"until": "monday", "reason": "x"}, "is not a time"), ({"until": FUTURE, "reason": " "}, "must say why"),
    ({"untill": FUTURE, "reason": "x"}, 'did you mean "until"'), (True, "expected an object")])
def test_a_bad_silence_in_the_config(health, tree, entry, words):
    assert words in health("--config", tree.configure({"load5": {"silence": entry}}), exit_code=2).stderr


@pytest.mark.parametrize("arguments, words", [
    (["freeMemroy", "--for=1h", "--reason=x"], 'did you mean "freeMemory"'),
    (["load5", "conntrack", "--for=1h", "--reason=x"], "it runs freeMemory, load5"),
    (["load5", "--for=1h"], "--reason"), (["load5", "--reason=x"], "--for"),
    (["load5", "--for=1h", "--reason", "x" * 201], "at most 200"), (["load5", "--for=9000h", "--reason=x"], "a year"),
    (["load5", "--until=2020-01-01T00:00:00Z", "--reason=x"], "in the future"),
    (["load5", "--until=monday", "--reason=x"], "is not a time")])
def test_bad_usage_changes_nothing(silence, tree, arguments, words):
    before = tree.state.read_bytes()
    assert words in silence(*arguments, exit_code=2).stderr
    assert tree.state.read_bytes() == before


@pytest.mark.parametrize("check, flags, reason, is_tainted", [
    ("freeMemory", [], "HealthCritical", True), ("freeMemory", ["--reopen"], "HealthOK", False),
    ("load5", [], "HealthOK", False)])
def test_a_silence_reopens_the_node_only_if_told_to(silence, sweep, tree, api_server, check, flags, reason, is_tainted):
    if check == "load5":
        tree.set_free_memory(50)
        tree.set_load(99)
    publish = [*api_server.options(), "--publish", "--taint", "--unhealthy-after", "1"]
    sweep(*publish, exit_code=1)
    silence(check, "--for", "2h", "--reason", "known", *flags)
    sweep(*publish)
    assert (api_server.condition()["reason"], bool(api_server.node["spec"].get("taints"))) == (reason, is_tainted)
    message = api_server.condition()["message"]
    assert message.startswith(f"{check} critical (silenced): ") and message.endswith(": known)")


def test_no_silence_is_lost_to_a_daemon_or_to_another_silence(koordctl, tree):
    command = [koordctl.path, "health", *tree.options(), "--state", tree.state, "--watch", "--interval", "1ms",
               "--config", tree.configure(dict.fromkeys(FOURTEEN, True)), "-o", "json"]
    latest = tree.root / "latest.json"

    def silence(check):
        koordctl("health", "silence", check, "--for=1h", "--reason=x", "--state", tree.state)

    with subprocess.Popen([*command, "--output-file", latest]) as watch:
        try:
            wait_for("the state", tree.state.exists)
            with ThreadPoolExecutor(7) as pool:
                list(pool.map(silence, FOURTEEN))
            wait_for("every silence", lambda: all("silence" in row for row in json.loads(latest.read_text())["checks"]))
        finally:
            watch.terminate()
