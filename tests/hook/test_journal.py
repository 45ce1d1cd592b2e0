"""undo, and what it can rely on however apply ends."""
import collections
import json
import random
import resource
import shutil
import signal
import subprocess

import pytest

from mocks.objects import RATIO, batch, batch_pod, cpu_limit, cpu_qos, node, pinned_pod, pod

JOB, OTHER = (batch_pod(name, main=batch(500, 1000, "1Gi")) for name in ("job", "job2"))
WRITING_CALLS = "write,ftruncate,fsync,linkat,rename,renameat,renameat2,unlink,unlinkat"
GATES = "CPUNormalization=true,TerwayQoS=true"


def test_undo_goes_back_to_before_the_first_apply(v2):
    v2.start(JOB)
    before = v2.snapshot()
    v2.apply(JOB)
    v2.apply(JOB, node({RATIO: "2"}))
    assert len(v2.json("undo", "--dry-run")["changes"]) == 6 and v2.snapshot() != before
    v2.run("undo")
    assert v2.snapshot() == before and not v2.journal.exists()
    assert v2.json("undo")["changes"] == []


def test_undo_leaves_alone_what_someone_else_has_changed(v1):
    v1.apply(JOB)
    v1.write(v1.cgroup(JOB), "cpu.shares", 7)
    assert "changed by someone else" in v1.run("undo").stderr
    assert [v1.value(JOB, name, "cpu.shares") for name in ("", "main")] == ["7", "1024"]


def test_undo_forgets_pods_that_are_gone(v1):
    v1.apply(JOB)
    v1.remove_cgroup(v1.cgroup(JOB))
    assert v1.json("undo")["changes"] == [] and not v1.journal.exists()


def test_undo_of_one_pod(v1):
    v1.apply(JOB, OTHER)
    v1.run("undo", "--pod", "job")
    assert [v1.value(item, "", "cpu.shares") for item in (JOB, OTHER)] == ["1024", "512"]
    assert len(v1.json("undo")["changes"]) == 7


@pytest.mark.parametrize("name", ["", "/", "default/", "jbo", "default/jo", "other/job", "default/job,"])
def test_undo_of_a_name_that_is_no_pods_is_refused(v1, name):
    v1.apply(JOB)
    before = v1.snapshot()
    v1.run("undo", "--pod", name, exit_code=2)
    assert v1.snapshot() == before


def test_undo_of_a_pod_that_the_hooks_never_changed_is_no_error(v1):
    v1.put("/var/log/pods/shop_web_1f0c/main/0.log", "")
    assert v1.json("undo", "--pod", "shop/web")["changes"] == []


def test_the_first_releases_journal_is_migrated(koordctl, v2):
    release = koordctl.project / "tests/released/ea182fd/root"
    v2.root = shutil.copytree(release, v2.root.with_name("released"))
    journal = v2.path("/var/lib/koordctl/hook-journal.json")
    earlier = json.loads(journal.read_text())
    assert earlier["apiVersion"] == "koordctl/v1"
    v2.run("undo", "--pod", "default/b", exit_code=2)
    assert len(v2.json("undo", "--pod", "default/a", "--dry-run")["changes"]) == 6
    assert json.loads(journal.read_text()) == earlier

    v2.apply(JOB)
    later = json.loads(journal.read_text())
    assert later["apiVersion"] == "koordctl/v2"
    assert later["entries"][:6] == [entry | {"pod": "default/a"} for entry in earlier["entries"]]
    assert {change["subject"] for change in v2.json("undo", "--pod", "default/a")["changes"]} == {
        "pod default/a", "pod default/a, container c"}
    assert {entry["pod"] for entry in json.loads(journal.read_text())["entries"]} == {"default/job"}


def test_only_our_own_leftovers_are_removed_from_the_state_directory(v1):
    for name in ("hook-notes.tmp", "hook-journal.json.x1.tmp"):
        v1.put(f"/var/lib/koordctl/{name}", "")
    v1.apply(JOB)
    assert [path.name for path in v1.journal.parent.glob("*.tmp")] == ["hook-notes.tmp"]


@pytest.mark.parametrize("damage, message", [
    (lambda text: text[:len(text) // 2], "hook-journal.json"),
    (lambda text: "", "hook-journal.json"),
    (lambda text: text.replace("koordctl/v2", "koordctl/v3"), "use the koordctl that wrote it"),
    (lambda text: text.replace("kubepods/", "../"), "never write"),
    (lambda text: text.replace("cpu.shares", "release_agent"), "never write")])
def test_a_damaged_journal_stops_apply_and_undo(v1, damage, message):
    v1.apply(JOB)
    v1.journal.write_text(damage(v1.journal.read_text()))
    v1.give(v1.start(OTHER))
    before = v1.snapshot()
    for verb in ("apply", "undo"):
        assert message in v1.run(verb, exit_code=2).stderr
    assert v1.snapshot() == before


def test_nothing_changes_if_the_journal_does_not_fit_on_the_disk(v1):
    v1.apply(JOB)
    v1.give(v1.start(OTHER))
    before, journal = v1.snapshot(), v1.journal.read_text()
    v1.run("apply", exit_code=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert (v1.snapshot(), v1.journal.read_text()) == (before, journal)
    assert sorted(path.name for path in v1.journal.parent.iterdir()) == ["hook-journal.json", "hook.lock"]


def test_runs_at_once_lose_nothing(koordctl, v1, tmp_path):
    commands = []
    for index in range(12):
        file = tmp_path / f"{index}.json"
        file.write_text(json.dumps([v1.start(JOB), v1.start(batch_pod(f"p{index}", a=batch(300))),
                                    node({RATIO: str(index + 1)})]))
        commands.append([koordctl.path, *v1.arguments("apply", "-f", file)])
    before = v1.snapshot()
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [run.wait() for run in runs] == [0] * 12 and v1.snapshot() != before
    v1.run("undo")
    assert v1.snapshot() == before


def random_objects(generator):
    slo = cpu_qos(*generator.sample(["lsr", "ls", "be"], 2))
    slo["spec"]["resourceQOSStrategy"]["policies"]["netQOSPolicy"] = generator.choice(["tc", "terway-qos"])
    return [batch_pod("job", main=batch(generator.randrange(100, 900), generator.choice([None, 1000, 3000]), "1Gi")),
            pinned_pod("db", generator.choice(["2-3", "4-7", "9"])), pod("web", "LS", {"main": cpu_limit(2)}),
            node({RATIO: generator.choice(["1", "1.25", "2"])}), slo]


class Interrupter:
    """Ends a command as it enters one of its system calls, and puts the tree back for the next try."""

    def __init__(self, tree, verb):
        self.tree = tree
        self.command = [tree.koordctl.path, *tree.arguments(verb, gates=GATES if verb == "apply" else "")]
        self.saved = self.files()

    def files(self):
        directories = [self.tree.path("/sys/fs"), self.tree.path("/var")]
        return {path: path.read_bytes() for top in directories for path in top.rglob("*") if path.is_file()}

    def restore(self):
        now = self.files()
        for path in now.keys() - self.saved.keys():
            path.unlink()
        for path, content in self.saved.items():
            if now.get(path) != content:
                path.write_bytes(content)

    def writes(self):
        trace = self.tree.input.with_name("trace")
        subprocess.run(["strace", "-o", trace, f"--trace={WRITING_CALLS}", *self.command], capture_output=True)
        counts = collections.Counter(line.split("(")[0] for line in trace.read_text().splitlines() if "(" in line)
        return [(call, number + 1) for call, count in counts.items() for number in range(count)]

    def interrupt(self, call, number, how):
        self.restore()
        done = subprocess.run(["strace", "-o/dev/null", f"--inject={call}:signal={how.name}:when={number}",
                               *self.command], capture_output=True)
        assert done.returncode == -how, (call, number, done.stderr)


def values(tree):
    # A file that is being shortened is padded with newlines, and Terway ignores what is not yet renamed.
    return {path: text.strip() for path, text in tree.snapshot().items() if not path.endswith(".tmp")}


@pytest.mark.needs("strace", "no-sanitizer")
@pytest.mark.parametrize("seed, verb", [(1, "apply"), (2, "apply"), (3, "apply"), (4, "undo")])
def test_ending_a_run_at_any_write_leaves_apply_and_undo_right(make_node, seed, verb):
    generator = random.Random(seed)
    tree = make_node(version=seed % 2 + 1, bvt=True)
    earlier, objects = random_objects(generator), random_objects(generator)
    for item in objects[:3]:
        tree.start(item)
    original = values(tree)
    if seed > 1:
        tree.apply(*earlier, gates=GATES)
    tree.give(*objects)
    interrupter = Interrupter(tree, verb)
    writes = interrupter.writes()
    wanted = values(tree)
    assert len(writes) > 15

    for call, number in writes:
        interrupter.interrupt(call, number, generator.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        if verb == "apply" and generator.random() < 0.5:
            tree.run("apply", gates=GATES)
            assert values(tree) == wanted, (call, number)
        tree.run("undo")
        assert values(tree) == original, (call, number)
        assert not tree.journal.exists()
