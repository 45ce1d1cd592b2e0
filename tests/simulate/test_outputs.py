"""An output goes where its path leads, and replaces no input, no other output and no stranger's file."""
import json
import os
import stat
import subprocess

import pytest

from simulate.objects import node, pod, text_of

STRANGER = 54321
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


@pytest.fixture
def run(koordctl, tmp_path):
    (tmp_path / "release").mkdir()
    (tmp_path / "release/pod.json").write_text(text_of([pod("web")]))
    (tmp_path / "nodes.json").write_text(text_of([node("a")]))
    (tmp_path / "expect.yaml").write_text("expect: [{maxNodes: 1}]\n")
    return lambda *options, **more: koordctl("simulate", "-f", "nodes.json", "-f", "release", "--expect", "expect.yaml",
                                             "-o", "json", *options, cwd=tmp_path, **more)


def files_under(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def is_result(path):
    return json.loads(path.read_text())["kind"] == "SimulationResult"


@pytest.mark.parametrize("options", [
    "--output-file nodes.json", "--output-file release/../nodes.json", "--output-file soft", "--output-file hard",
    "--output-file release/pod.json", "--output-file expect.yaml", "--write-state expect.yaml",
    "--write-state release/pod.json", "--write-state new --output-file ./new", "--write-state new --output-file ahead",
    "--write-state nodes.json --output-file hard", "--write-state /dev/fd/1",
])
def test_a_clash_changes_nothing(run, tmp_path, options):
    (tmp_path / "soft").symlink_to("nodes.json")
    (tmp_path / "ahead").symlink_to("new")
    os.link(tmp_path / "nodes.json", tmp_path / "hard")
    before = files_under(tmp_path)
    assert run(*options.split(), exit_code=2).stdout == ""
    assert files_under(tmp_path) == before


def test_a_state_may_replace_the_file_that_it_was_read_from(run, tmp_path):
    run("--write-state", "./nodes.json")
    assert "Pod" in [item["kind"] for item in json.loads((tmp_path / "nodes.json").read_text())["items"]]


def test_links_are_followed_to_a_file_that_is_not_there_yet(run, tmp_path):
    (tmp_path / "first").symlink_to("release/.second")
    (tmp_path / "release/.second").symlink_to("../target.txt")
    run("--output-file", "first")
    assert (tmp_path / "first").is_symlink() and is_result(tmp_path / "target.txt")


def test_a_loop_of_links_is_refused_with_a_code(run, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert run("--output-file", "loop", exit_code=3).stderr.endswith("[cannot-write]\n")
    assert (tmp_path / "loop").is_symlink()


@pytest.mark.parametrize("path, exit_code", [("/dev/fd/1", 0), ("/proc/self/fd/1", 0), ("to-stdout", 0), ("log", 2)])
def test_the_callers_log_keeps_its_lines(koordctl, tmp_path, path, exit_code):
    (tmp_path / "to-stdout").symlink_to("/proc/self/fd/1")
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        done = subprocess.run([koordctl.path, "simulate", "-f", "-", "-o", "json", "--output-file", path], stdout=log,
                              input=text_of([node("a")]), text=True, cwd=tmp_path)
        log.write("later\n")
    text = (tmp_path / "log").read_text()
    assert done.returncode == exit_code
    assert text.startswith("earlier\n") and text.endswith("later\n")
    assert ("SimulationResult" in text) == (exit_code == 0)


def test_a_descriptor_that_was_not_passed_is_refused(run):
    run("--output-file", "/dev/fd/3", exit_code=3)


@needs_root
def test_a_replaced_file_keeps_its_owner_group_and_mode(run, tmp_path):
    report = tmp_path / "report"
    report.touch()
    report.chmod(0o640)
    os.chown(report, STRANGER, STRANGER + 1)
    run("--output-file", "report")
    after = report.stat()
    assert is_result(report)
    assert (after.st_uid, after.st_gid, stat.S_IMODE(after.st_mode)) == (STRANGER, STRANGER + 1, 0o640)


@needs_root
@pytest.mark.parametrize("name", ["link", "file"])
def test_what_a_stranger_put_in_a_shared_directory_is_left_alone(run, tmp_path, name):
    shared = tmp_path / "shared"
    shared.mkdir()
    shared.chmod(0o1777)
    (tmp_path / "precious").write_text("ours")
    (shared / "link").symlink_to("../precious")
    (shared / "file").write_text("theirs")
    os.lchown(shared / name, STRANGER, STRANGER)
    assert "another user" in run("--output-file", shared / name, exit_code=2).stderr
    assert ((tmp_path / "precious").read_text(), (shared / "file").read_text()) == ("ours", "theirs")


@pytest.mark.parametrize("command", [
    "simulate", "simulate capacity", "simulate diff", "simulate drill",
    *(pytest.param(command, marks=pytest.mark.needs("hook")) for command in ("hook plan", "hook undo")),
    pytest.param("health", marks=pytest.mark.needs("health")),
])
def test_no_option_takes_an_empty_value(koordctl, tmp_path, command):
    rows = [line.split("\t") for line in koordctl(*command.split(), "--list-options").stdout.splitlines()]
    options = [name for name, value, _ in rows if name.startswith("--") and value != "-"]
    assert options
    # Were one taken, the command would find nothing to act on, and ask no server.
    harmless = {"simulate": [], "hook": [("--root", tmp_path), ("--state-dir", tmp_path)],
                "health": [("--root", tmp_path), ("--only", "load5")]}[command.split()[0]]
    for option in options:
        others = [word for pair in harmless if pair[0] != option for word in pair]
        for words in ([option, ""], [f"{option}=", "--help"]):
            message = koordctl(*command.split(), *others, *words, exit_code=2).stderr
            assert f"{option}: the value is empty" in message or f'{option}: "" is not one of' in message
