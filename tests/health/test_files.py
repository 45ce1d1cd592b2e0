"""The state file and the report's file: what they keep, and what they never replace."""
import json
import os
import stat

import pytest


def test_saved_state_spares_the_wait(koordctl, health, tree):
    health("--state", tree.state)
    koordctl("health", "--root", tree.root, "--state", tree.state, "--sample", "1h", "--timeout", "2h", timeout=60)


def test_a_reboot_voids_the_state(check, tree):
    check("oomKills", "--state", tree.state)
    tree.write("proc/sys/kernel/random/boot_id", "second-boot\n")
    tree.write("proc/vmstat", "oom_kill 9\n")
    assert check("oomKills", "--state", tree.state)["value"] == 0


def test_only_its_owner_can_read_the_state(health, tree):
    for _ in ("a new file", "one that others could read"):
        health("--state", tree.state, umask=0)
        assert stat.S_IMODE(tree.state.stat().st_mode) == 0o600
        tree.state.chmod(0o644)


def test_the_states_directories_are_made(health, tmp_path):
    assert health("--state", tmp_path / "run/koordctl/cron/health.json").stderr == ""
    assert (tmp_path / "run/koordctl/cron/health.json").exists()


@pytest.mark.parametrize("damage", [lambda whole: b"", lambda whole: whole[:20], lambda whole: whole[:100],
                                    lambda whole: bytes(len(whole))], ids=["empty", "20", "100", "zeroed"])
def test_a_damaged_state_is_replaced(health, tree, damage):
    health("--state", tree.state)
    tree.state.write_bytes(damage(tree.state.read_bytes()))
    health("--state", tree.state)
    assert json.loads(tree.state.read_text())["kind"] == "HealthState"


@pytest.mark.parametrize("text, size", [
    ("root:x:0:0\n", None), ("[1]", None), ('{"apiVersion": "koordctl/v2", "kind": "HealthState"}', None),
    ("a line of a log\n", 65 << 20), ("", 1 << 20)])
def test_another_file_is_not_taken_for_a_state(health, tree, text, size):
    tree.state.write_text(text)
    if size:
        os.truncate(tree.state, size)
    before = tree.state.stat()
    assert "left alone" in health("--state", tree.state, exit_code=2).stderr
    assert (tree.state.stat().st_ino, tree.state.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("path", ["-", "/dev/stdout", "pipe", "."])
def test_a_state_is_a_regular_file(health, tmp_path, path):
    os.mkfifo(tmp_path / "pipe")
    assert health("--state", path, cwd=tmp_path, exit_code=2).stdout == ""


def test_a_file_that_cannot_be_read_is_not_replaced_by_a_state(koordctl, tree, jail):
    jail.run("sh", "-ec", "echo theirs > /run/log; chmod 0 /run/log")
    done = jail.run("setpriv", "--bounding-set=-dac_override,-dac_read_search", koordctl.path, "health",
                    "--only", "processNum", "--state", "/run/log")
    assert "OK: " in done.stdout and "left alone" in done.stderr
    assert jail.path("/run/log").read_text() == "theirs\n"


def test_a_state_that_cannot_be_saved_does_not_cost_the_verdict(health, tree):
    done = health("--state", tree.root / "proc/loadavg/state.json")
    assert "OK: " in done.stdout and "not saved" in done.stderr


@pytest.mark.parametrize("output", ["--state", "--output-file"])
@pytest.mark.parametrize("option", ["--config", "-f", "--kubeconfig", "--kubelet-ca"])
def test_no_output_replaces_an_input(health, api_server, tmp_path, output, option):
    # An empty file would pass for a damaged state.
    (tmp_path / "input").touch()
    (tmp_path / "link").symlink_to("input")
    kubelet = ["--kubelet-url", api_server.url] if option == "--kubelet-ca" else []
    done = health(option, tmp_path / "input", output, tmp_path / "link", *kubelet, exit_code=2)
    assert "is an input" in done.stderr
    assert (tmp_path / "input").read_text() == ""


def test_the_report_does_not_replace_a_check_command(health, tree, tmp_path):
    (tmp_path / "check_raid").write_text("#!/bin/sh\n")
    config = tree.configure({"commands": {"raid": {"command": [str(tmp_path / "check_raid")]}}})
    health("--config", config, "--output-file", tmp_path / "check_raid", exit_code=2)
    assert (tmp_path / "check_raid").read_text() == "#!/bin/sh\n"


def test_the_state_and_the_report_cannot_share_a_file(health, tmp_path):
    done = health("--state", tmp_path / "both", "--output-file", f"{tmp_path}/./both", exit_code=2)
    assert "two outputs" in done.stderr and not (tmp_path / "both").exists()


def test_a_renewed_report_keeps_the_owner_and_group_that_its_collector_needs(koordctl, tree, jail):
    jail.run("sh", "-ec", "touch /run/health.prom; chown 1234:4321 /run/health.prom; chmod 640 /run/health.prom")
    jail.run(koordctl.path, "health", *tree.options(), "-o", "prometheus", "--output-file", "/run/health.prom")
    file = jail.path("/run/health.prom")
    assert (file.stat().st_uid, file.stat().st_gid, stat.S_IMODE(file.stat().st_mode)) == (1234, 4321, 0o640)
    assert "koordctl_health_status" in file.read_text()
