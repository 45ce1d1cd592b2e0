import json
import os
import re
import signal
import subprocess

import pytest

from testbed import Unavailable, fetch, wait_for

ODD_NAME = 'a\x1b[2J|\n"\\\t\udcff'


@pytest.fixture
def odd_names(tree):
    """A zombie's parent and a failed mount, both named to upset a parser or a terminal."""
    tree.add_process(5, ODD_NAME)
    tree.add_process(6, "child", state="Z", parent=5)
    point = "/" + re.sub(r"[ \t\n\\]", lambda letter: f"\\{ord(letter[0]):03o}", ODD_NAME)
    tree.write("proc/1/mountinfo", f"20 1 8:1 / {point} rw - ext4 /dev/sda1 rw,emergency_ro\n")
    (tree.root / ODD_NAME).mkdir()
    return "--config", tree.configure({"zProcessNum": {"critical": 0}})


@pytest.mark.parametrize("free, plain, strict, nagios, npd", [
    (50, 0, 0, 0, 0), (8, 0, 1, 1, 0), (2, 1, 1, 2, 1), (None, 3, 3, 3, 2)])
def test_exit_codes(health, tree, free, plain, strict, nagios, npd):
    tree.set_free_memory(free) if free else tree.write("proc/meminfo", "")
    codes = [health(*arguments, exit_code=None).returncode
             for arguments in ([], ["--fail-on", "warning"], ["-o", "nagios"], ["-o", "npd"])]
    assert codes == [plain, strict, nagios, npd]


def test_an_unknown_check_does_not_hide_a_critical_one(health, tree):
    tree.write("proc/meminfo", "")
    tree.set_load(99)
    assert "CRITICAL: 1 critical, 1 unknown" in health(exit_code=1).stdout


@pytest.mark.parametrize("mistake", [["--only", "laod5"], ["--no-such-flag"]])
def test_a_monitoring_system_takes_bad_usage_for_unknown(health, mistake):
    assert health("-o", "nagios", *mistake, exit_code=3).stdout.startswith("HEALTH UNKNOWN: ")
    assert health("-o", "npd", *mistake, exit_code=2).stdout


def test_nagios(health, tree):
    tree.set_free_memory(8)
    first, second = health("-o", "nagios", "--only", "load5,freeMemory", exit_code=1).stdout.splitlines()
    assert re.fullmatch(r"HEALTH WARNING: freeMemory: [^|]+ \| freeMemory=8%;10:;5: load5=0.25;2;4", first)
    assert second.startswith("WARNING freeMemory: ")


def test_quiet_speaks_only_of_problems_but_keeps_the_file_fresh(health, tree, tmp_path):
    done = health("--quiet")
    assert done.stdout + done.stderr == ""
    health("--quiet", "--output-file", tmp_path / "report")
    assert "OK: " in (tmp_path / "report").read_text()
    tree.set_free_memory(8)
    assert "freeMemory" in health("--quiet").stdout


def test_the_headline_is_the_fault_that_closes_the_node(health, tree):
    tree.write("proc/loadavg", "0.50 99 0.25 2/32000 4321\n")
    both = ["--only", "load5,processNum"]
    assert health(*both, "-o", "npd", exit_code=1).stdout.startswith("processNum (+1 more): ")
    assert health(*both, "-o", "nagios", exit_code=2).stdout.startswith("HEALTH CRITICAL: processNum (+1 more): ")
    assert health(*both, exit_code=1).stdout.splitlines()[-2].startswith("Unfit for new pods: processNum: ")
    assert "Unfit" not in health("--only", "load5", exit_code=1).stdout


def test_one_sweep_is_written_in_every_form(health, tree, tmp_path):
    forms = ["text", "json", "nagios", "npd", "prometheus"]
    also = [f"--also={form}={tmp_path}/a={form}" for form in forms]
    tree.set_free_memory(8)
    for is_first in (True, False):
        assert bool(health("--only", "freeMemory", "--state", tree.state, "--on-change", *also).stdout) == is_first
    for form in forms:
        alone = health("--only", "freeMemory", "-o", form, exit_code=(0, 1)).stdout
        without_time = [re.sub(r'("time": |run_timestamp_seconds )\S+', "", text)
                        for text in (alone, (tmp_path / f"a={form}").read_text())]
        assert without_time[0] == without_time[1]


@pytest.mark.parametrize("free, form, code", [(50, "text", 3), (2, "text", 1), (2, "nagios", 2)])
def test_a_file_that_cannot_be_written_costs_no_other_and_hides_no_fault(health, tree, tmp_path, free, form, code):
    tree.set_free_memory(free)
    done = health("--only", "freeMemory", "-o", form, "--also", f"json={tmp_path}/absent/report",
                  "--also", f"npd={tmp_path}/line", exit_code=code)
    assert "freeMemory" in done.stdout and "UNKNOWN" not in done.stdout and "absent/report" in done.stderr
    assert (tmp_path / "line").read_text()


def test_further_files_are_written_though_the_first_cannot_be(health, tmp_path):
    health("--only", "load5", "--output-file", tmp_path / "absent/a", "--also", f"npd={tmp_path}/line", exit_code=3)
    assert (tmp_path / "line").read_text() == "1 ok\n"


@pytest.mark.parametrize("arguments, words", [
    (["--also=report.prom"], "FORMAT=FILE"), (["--also=json="], "FORMAT=FILE"), (["--also=prom=a"], "not one of"),
    (["--also=json=-"], "needs a file"), (["--also=json=/dev/stdout"], "two outputs"),
    (["--also=json=a", "--also=npd=./a"], "two outputs"), (["--also=json=a", "--state=a"], "two outputs"),
    (["--also=json=config.json", "--config=config.json"], "is an input")])
def test_a_bad_further_output(health, tree, tmp_path, arguments, words):
    tree.configure({"load5": True})
    done = health(*arguments, cwd=tmp_path, exit_code=2)
    assert words in done.stderr and done.stdout == "" and not (tmp_path / "a").exists()


@pytest.mark.parametrize("form", ["text", "json", "nagios", "npd", "prometheus"])
def test_names_stay_text(health, odd_names, form):
    text = health(*odd_names, "-o", form, exit_code=(1, 2)).stdout
    assert not re.search(r"[\x00-\x09\x0b-\x1f]", text)
    if form == "json":
        assert ODD_NAME.replace("\udcff", "\ufffd") in json.loads(text)["checks"][13]["message"]
    else:
        assert "x1b[2J" in text
    if form == "nagios":
        assert text.count("|") == 1
    if form == "npd":
        assert len(text.encode()) <= 80 and text.count("\n") == 1


def test_node_exporter_reads_the_prometheus_file(health, odd_names, jail, tmp_path):
    try:
        exporter = fetch.node_exporter()
    except Unavailable as reason:
        pytest.skip(str(reason))
    file = tmp_path / "health.prom"
    health(*odd_names, "-o", "prometheus", "--output-file", file, exit_code=1)
    jail.spawn(exporter, "--web.listen-address=127.0.0.1:9100", "--collector.disable-defaults", "--collector.textfile",
               f"--collector.textfile.directory={tmp_path}")
    page = wait_for("node_exporter", lambda: jail.run(
        "busybox", "wget", "-qO-", "-Yoff", "http://127.0.0.1:9100/metrics", check=False).stdout)

    def series(text):
        return {name: float(value) for name, value in re.findall(r"^(koordctl_.*) (\S+)$", text, re.MULTILINE)}

    assert "node_textfile_scrape_error 0\n" in page
    assert series(page) == series(file.read_text())
    assert series(page)['koordctl_health_check_value{check="freeMemory",subject=""}'] == 0.5
    assert series(page)['koordctl_health_check_status{check="zProcessNum",status="critical"}'] == 1


def test_watch_follows_the_node_until_interrupted(koordctl, tree):
    command = [koordctl.path, "health", *tree.options(), "--watch", "--interval", "20ms", "-o", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        def status():
            return json.loads(process.stdout.readline())["status"]

        first = status()
        tree.set_free_memory(1)
        try:
            wait_for("a critical report", lambda: status() == "critical")
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert (first, process.returncode) == ("ok", 0)


@pytest.mark.parametrize("arguments", [[], ["--watch"]])
def test_a_closed_pipe_ends_the_run(koordctl, tree, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([koordctl.path, "health", *tree.options(), *arguments], stdout=writer, stderr=subprocess.PIPE,
                          timeout=60)
    os.close(writer)
    assert done.returncode == 3 and b"Broken pipe" in done.stderr


def test_a_full_disk_leaves_the_old_files(koordctl, tree, jail):
    jail.run("sh", "-ec", "mkdir /run/out; mount -t tmpfs -o size=64k none /run/out")
    command = [koordctl.path, "health", *tree.options(), "--output-file", "/run/out/report",
               "--state", "/run/out/state"]
    jail.run(*command)
    jail.run("sh", "-c", "cat /dev/zero > /run/out/filler", check=False)
    before = {file.name: file.read_bytes() for file in jail.path("/run/out").iterdir()}
    tree.set_free_memory(1)
    done = jail.run(*command, check=False)
    assert done.returncode == 3 and "No space left" in done.stderr
    assert {file.name: file.read_bytes() for file in jail.path("/run/out").iterdir()} == before


@pytest.mark.needs("no-sanitizer")
def test_it_loads_neither_grpc_nor_curl(koordctl):
    libraries = subprocess.check_output(["ldd", koordctl.build / "tools/koordctl-health"], text=True)
    assert "libc.so" in libraries and not re.search("grpc|curl|protobuf|microhttpd", libraries)
