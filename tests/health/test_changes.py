"""--on-change and `health history`."""
import json
import os
import random
import subprocess

import pytest

FREE_MEMORY = {"ok": 50, "warning": 8, "critical": 2}
LOAD = {"ok": 1, "warning": 10, "critical": 99}


@pytest.fixture
def cron(health, tree):
    """One run from cron, which gives what it printed."""
    return lambda *arguments: health("--only", "freeMemory,load5", "--state", tree.state, *arguments,
                                     exit_code=(0, 1)).stdout


@pytest.fixture
def history(koordctl, tree):
    return lambda: json.loads(koordctl("health", "history", "--state", tree.state, "-o", "json").stdout)["changes"]


def steps(changes):
    return [(change["check"], change["was"], change["status"]) for change in changes]


def news_in(output):
    return json.loads(output)["changes"] if output else []


def test_a_fault_is_printed_when_it_starts_and_when_it_ends(cron, health, tree):
    assert cron("--on-change") == ""
    tree.set_free_memory(2)
    heading, row, _, headline, verdict = cron("--on-change").splitlines()
    assert row.split()[1:4] == ["freeMemory", "ok", "critical"]
    assert headline.startswith("Unfit for new pods: freeMemory: ") and verdict == "CRITICAL: 1 critical, 1 ok"
    tree.set_free_memory(1)
    assert health("--only", "freeMemory,load5", "--state", tree.state, "--on-change", exit_code=1).stdout == ""
    tree.set_free_memory(50)
    assert cron("--on-change", "--quiet").splitlines()[1].split()[1:4] == ["freeMemory", "critical", "ok"]
    assert cron("--on-change") == ""


@pytest.mark.parametrize("seed", range(2))
def test_random_days_give_the_changes_that_were_made(koordctl, cron, history, tree, seed):
    chance = random.Random(seed)
    status = {"freeMemory": "ok", "load5": "ok"}
    told, made, silenced, unheard = dict(status), [], set(), set()
    cron()
    for _ in range(25):
        before = dict(status)
        status[chance.choice(list(status))] = chance.choice(list(LOAD))
        tree.set_free_memory(FREE_MEMORY[status["freeMemory"]] + chance.randrange(2))
        tree.set_load(LOAD[status["load5"]] + chance.randrange(2))
        made += [(check, before[check], status[check]) for check in status if before[check] != status[check]]
        if chance.random() < 0.25:
            check = chance.choice(list(status))
            verb = ["unsilence"] if check in silenced else ["silence", "--for=1h", "--reason=repair"]
            koordctl("health", *verb, check, "--state", tree.state)
            silenced ^= {check}
        if chance.random() < 0.2:
            cron()  # by hand, which takes nothing from the next mail
            continue
        expected = []
        for check, now in status.items():
            if check in silenced and now != "ok":
                unheard.add(check)
                continue
            if told[check] != now or (check in unheard and now != "ok"):
                expected.append((check, told[check], now))
            told[check] = now
            unheard.discard(check)
        assert sorted(steps(news_in(cron("--on-change", "-o", "json")))) == expected
    assert [step for step in steps(history()) if step[1] != step[2]] == made


def test_another_subject_is_a_change_and_is_named(health, tree):
    def news_with(count):
        tree.write("proc/1/mountinfo", "20 1 8:1 / / ro - ext4 /dev/sda1 ro\n" + "".join(
            f"{30 + n} 1 8:{2 + n} / /data{n} rw - ext4 /dev/sda{2 + n} rw,emergency_ro\n" for n in range(count)))
        done = health("--only", "readOnlyMounts", "--state", tree.state, "--on-change", "-o", "json", exit_code=1)
        return news_in(done.stdout)

    news_with(5)
    [sixth] = news_with(6)
    assert (sixth["was"], sixth["status"]) == ("critical", "critical")
    assert "/data5" in sixth["message"] and "/data0" not in sixth["message"]
    assert news_with(6) == []
    assert news_with(5)[0]["message"].startswith("no longer /data5; ")


def test_the_fault_that_closes_the_node_comes_first(health, tree):
    tree.set_load(99)
    tree.write("proc/loadavg", "0.50 99 0.25 2/32000 4321\n")
    done = health("--only", "load5,processNum", "--state", tree.state, "--on-change", "-o", "json", exit_code=1)
    assert [(change["check"], change["closesNode"]) for change in news_in(done.stdout)] == [
        ("processNum", True), ("load5", False)]


def test_a_change_that_could_not_be_printed_is_printed_next_time(koordctl, cron, tree):
    tree.set_free_memory(2)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([koordctl.path, "health", *tree.options(), "--only", "freeMemory,load5", "--on-change",
                           "--state", tree.state], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 3 and tree.state.exists()
    assert "freeMemory" in cron("--on-change")


def test_a_check_that_is_turned_off_ends_its_fault(cron, health, tree):
    tree.set_free_memory(2)
    cron("--on-change")
    done = health("--only", "load5", "--state", tree.state, "--on-change", "-o", "json")
    assert steps(news_in(done.stdout)) == [("freeMemory", "critical", "skipped")]


def test_a_reboot_loses_neither_the_history_nor_what_was_printed(cron, history, tree):
    tree.set_free_memory(2)
    cron("--on-change")
    tree.write("proc/sys/kernel/random/boot_id", "second-boot\n")
    tree.set_free_memory(50)
    assert steps(news_in(cron("--on-change", "-o", "json"))) == [("freeMemory", "critical", "ok")]
    assert steps(history()) == [("freeMemory", "ok", "critical"), ("freeMemory", "critical", "ok")]


def test_a_check_that_flaps_fills_no_disk_and_pushes_out_no_other(koordctl, history, tree, tmp_path):
    flapper = ["sh", "-c", 'printf "%01000d" 7; if rm "$0" 2>/dev/null; then exit 0; fi; : >"$0"; exit 1',
               str(tmp_path / "flag")]
    tree.set_free_memory(2)
    command = [koordctl.path, "health", *tree.options(), "--only", "freeMemory,flapper", "--state", tree.state,
               "--config", tree.configure({"commands": {"flapper": {"command": flapper}}}),
               "--watch", "--interval", "1ms", "--on-change", "-o", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        printed = [json.loads(watch.stdout.readline())["changes"] for _ in range(110)]
        watch.terminate()
        watch.communicate()
    assert [len(changes) for changes in printed] == [2] + [1] * 109
    changes = history()
    assert len(changes) == 100 and steps(changes)[0] == ("freeMemory", "ok", "critical")
    assert max(len(change["message"]) for change in changes) == 300


def test_the_history_as_text(koordctl, cron, tree):
    assert "no state here" in koordctl("health", "history", "--state", tree.state, exit_code=2).stderr
    cron()
    assert koordctl("health", "history", "--state", tree.state).stdout == "no change has been recorded\n"
    tree.set_free_memory(8)
    cron()
    rows = [line.split() for line in koordctl("health", "history", "--state", tree.state).stdout.splitlines()]
    assert [row[1:4] for row in rows] == [["CHECK", "WAS", "STATUS"], ["freeMemory", "ok", "warning"]]


def test_only_a_change_touches_the_history_and_only_its_owner_reads_it(cron, tree):
    file = tree.state.with_name("state.json.history")
    cron()
    assert not file.exists()
    tree.set_free_memory(2)
    cron()
    before = file.stat()
    cron()
    assert (file.stat().st_ino, file.stat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)
    assert before.st_mode & 0o777 == 0o600


@pytest.mark.parametrize("text, is_replaced", [
    ("", True), ("\0" * 99, True), ('{"apiVersion":"koordctl/v1","kind":"HealthHistory","cha', True),
    ("ls -l\n", False), ('{"apiVersion":"koordctl/v2","kind":"HealthHistory"}', False)],
    ids=["empty", "zeroed", "cut", "another", "later"])
def test_only_a_damaged_history_is_replaced(koordctl, health, history, tree, text, is_replaced):
    file = tree.state.with_name("state.json.history")
    file.write_text(text)
    tree.set_free_memory(2)
    done = health("--only", "freeMemory", "--state", tree.state, exit_code=1)
    if is_replaced:
        assert steps(history()) == [("freeMemory", "ok", "critical")]
    else:
        assert "left alone" in done.stderr and file.read_text() == text
        koordctl("health", "history", "--state", tree.state, exit_code=2)


@pytest.mark.parametrize("arguments, words", [
    ([], "needs --state or --watch"), (["--watch", "-o", "prometheus"], "--also"),
    (["--watch", "--output-file", "/dev/null"], "--also")])
def test_on_change_is_refused_where_it_could_not_work(health, arguments, words):
    assert words in health("--on-change", *arguments, exit_code=2).stderr
