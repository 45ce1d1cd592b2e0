"""The user's own check commands, and the kubelet's health endpoint."""
import http.server
import json
import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from testbed import wait_for

CHECK_DUMMY = Path("/usr/lib/nagios/plugins/check_dummy")


@pytest.fixture
def run(health, tree):
    def run(*command, **fields):
        config = tree.configure({"commands": {"mine": {"command": command} | fields}})
        done = health("--config", config, "--only", "mine", "-o", "json", exit_code=None)
        return json.loads(done.stdout)["checks"][0]

    return run


def has_ended(pid_file):
    try:
        return ") Z " in Path(f"/proc/{int(pid_file.read_text())}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.needs("monitoring-plugins")
@pytest.mark.parametrize("code, status", enumerate(["ok", "warning", "critical", "unknown"]))
def test_a_real_monitoring_plugin(run, code, status):
    result = run(str(CHECK_DUMMY), code, "as told | 'the heat'=71.5C;70;80")
    assert (result["status"], result["value"], result["message"]) == (status, 71.5, f"{status.upper()}: as told")


@pytest.mark.parametrize("command, words", [
    (["/no/such/plugin"], "cannot run /no/such/plugin"), (["sh", "-c", "exit 127"], "exited with 127"),
    (["sh", "-c", "kill -9 $$"], "signal 9")])
def test_a_command_that_fails_is_unknown(run, command, words):
    result = run(*command)
    assert result["status"] == "unknown" and words in result["message"]


def test_numbers_in_the_config_mean_what_was_typed(health, tree, tmp_path):
    config = tmp_path / "typed.yaml"
    config.write_text("commands:\n  mine:\n    command: [echo, 0644, 1.10, 1e3, +5, 0x1F, 1_000, 10]\n"
                      "freeMemory: {warning: 070, critical: 1_0}\n")
    done = health("--config", config, "--only", "mine,freeMemory", "-o", "json", exit_code=None)
    memory, mine = json.loads(done.stdout)["checks"]
    assert mine["message"] == "0644 1.10 1e3 +5 0x1F 1_000 10"
    assert (memory["readings"][0]["warning"], memory["readings"][0]["critical"]) == (70, 10)


def test_a_commands_figure_keeps_its_digits_and_its_unit(health, tree):
    config = tree.configure({"commands": {"ping": {"command": ["echo", "OK | time=0.00001234567s;1;2 size=9B"]}}})

    def report(form):
        return health("--config", config, "--only", "ping", "-o", form).stdout

    assert report("nagios").endswith("| ping=0.00001234567s\n")
    assert " 0.00001234567s " in report("text")
    assert [json.loads(report("json"))["checks"][0][key] for key in ("value", "unit")] == [0.00001234567, "s"]
    assert 'value{check="ping",subject=""} 1.234567e-05\n' in report("prometheus")


def test_a_parent_that_ignores_sigchld_does_not_cost_the_exit_code(health, tree):
    config = tree.configure({"commands": {"raid": {"command": ["sh", "-c", "echo degraded; exit 2"]}}})
    done = health("--config", config, "--only", "raid", exit_code=1,
                  preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert "degraded" in done.stdout


def test_endless_output_is_cut(run):
    assert len(run("head", "-c", "1000000", "/dev/zero")["message"]) <= 4096


def test_a_slow_command_is_killed_with_its_children(run, tmp_path):
    result = run("sh", "-c", f"sleep 600 & echo $! > {tmp_path}/pid; wait", timeout="1s")
    assert result["status"] == "unknown" and "took too long" in result["message"]
    wait_for("the child to end", lambda: has_ended(tmp_path / "pid"))


def test_a_command_that_the_runs_deadline_cuts_short_says_so(koordctl, tree):
    config = tree.configure({"commands": {"slow": {"command": ["sleep", "600"], "timeout": "1h"}}})
    done = koordctl("health", "--config", config, "--only", "slow", "--timeout", "3s", exit_code=3)
    assert "at the deadline of --timeout" in done.stdout


def test_ctrl_c_leaves_no_command_and_no_file(koordctl, tree, tmp_path):
    config = tree.configure({"commands": {"slow": {"command": ["sh", "-c", f"echo $$ > {tmp_path}/pid; sleep 600"]}}})
    (tmp_path / "out").mkdir()
    command = [koordctl.path, "health", *tree.options(), "--config", config, "--output-file", tmp_path / "out/report"]
    with subprocess.Popen(["env", "--default-signal=INT", *command]) as process:
        wait_for("the command", (tmp_path / "pid").read_text)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    wait_for("the command to end", lambda: has_ended(tmp_path / "pid"))
    assert list((tmp_path / "out").iterdir()) == []


class Healthz(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/healthz" else 500)
        self.end_headers()
        self.wfile.write(b"[+]ping ok\n[-]syncloop failed: reason withheld\n")


@pytest.mark.needs("curl")
def test_the_kubelets_answer(check):
    with http.server.HTTPServer(("127.0.0.1", 0), Healthz) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        good, bad = (check("kubelet", settings={"url": f"http://127.0.0.1:{server.server_port}/{path}"})
                     for path in ("healthz", "failing"))
        server.shutdown()
    assert (good["status"], bad["status"]) == ("ok", "critical")
    assert bad["message"].endswith("answers 500, syncloop failed: reason withheld")


@pytest.mark.needs("curl")
@pytest.mark.parametrize("listens, words", [(True, "timed out"), (False, "refused")])
def test_a_kubelet_that_is_silent_or_gone(koordctl, tree, listens, words):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        config = tree.configure({"kubelet": {"url": f"http://127.0.0.1:{server.getsockname()[1]}/healthz"}})
        report = koordctl.json("health", "--config", config, "--only", "kubelet", "--timeout", "2s", exit_code=1)
    assert words in report["checks"][0]["message"]


@pytest.mark.needs("curl", "no-sanitizer")
def test_a_sweep_answers_while_libcurl_is_stuck_loading(koordctl, tree, tmp_path):
    os.mkfifo(tmp_path / "libcurl.so.4")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        config = tree.configure({"kubelet": {"url": f"http://127.0.0.1:{server.getsockname()[1]}/healthz"}})
        report = koordctl.json("health", "--root", tree.root, "--config", config, "--only", "load5,kubelet,oomKills",
                               "--timeout", "2s", env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}, exit_code=3)
    assert [check["status"] for check in report["checks"][:2]] == ["ok", "unknown"]


@pytest.mark.needs("no-curl")
def test_without_libcurl_the_kubelet_is_not_blamed(check):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        result = check("kubelet", settings={"url": f"http://127.0.0.1:{server.getsockname()[1]}/healthz"})
    assert result["status"] == "unknown" and "curl" in result["message"]
