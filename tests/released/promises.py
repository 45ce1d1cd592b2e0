"""Asks a build what a release promises: its options, the members of its JSON, and the meaning of its stored files.

Each folder here is one release: the files that it stored, and its own answers in offered.json.
"""
import json
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
POD_CGROUP = Path("sys/fs/cgroup/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-poda_1.slice")
HOOK_OPTIONS = "-f batch.json --root root --feature-gates CPUSetAllocator=false,GroupIdentity=false"
HEALTH_SWEEP = "health --root root --only freeMemory,load5 --state health-state.json"
# Members whose own keys are data, such as node names.
MAPS = {"scores", "rawScores", "filters", "annotations", "customResults", "nodes", "resources", "args"}


def run(program, call, folder):
    """A verdict may change between releases, but a call that had one must still get one."""
    done = subprocess.run([program, *call.split()], cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode in (0, 1), f"koordctl {call}: exit {done.returncode}\n{done.stderr}"
    return done.stdout


def answer(program, call, folder):
    return json.loads(run(program, f"{call} -o json", folder))


def options_of(program, command):
    text = run(program, f"{command} --help", HERE).partition("Examples:")[0]
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def members_of(value, path=""):
    """The path of every member in a JSON value, such as `.pods[].node`."""
    if isinstance(value, dict) and path.rpartition(".")[2] not in MAPS:
        return {path}.union(*(members_of(member, f"{path}.{key}") for key, member in value.items()))
    if isinstance(value, list):
        return {path}.union(*(members_of(item, f"{path}[]") for item in value))
    return {path}


def requested_in(name):
    def requested(program, folder):
        result = answer(program, f"simulate -f {name}", folder)
        return {entry["name"]: entry["requested"] for entry in result["resources"]}

    return requested


def preferred_nodes(program, folder):
    result = answer(program, "simulate -f examples/shop --seed 77 --prefer result.json", folder)
    return [pod["node"] for pod in result["pods"]]


def recent_verdicts(program, folder):
    """The stored state has one sweep, and this adds a second."""
    run(program, HEALTH_SWEEP, folder)
    return json.loads((folder / "health-state.json").read_text())["trends"]["load5"]["recent"]


def quota_of_the_pod(folder):
    return (folder / "root" / POD_CGROUP / "cpu.max").read_text().split()[0]


def quota_after_undo(program, folder):
    run(program, "hook undo --root root", folder)
    return quota_of_the_pod(folder)


def changes_while_paused(program, folder):
    # Once undone, the pod would have changes if it were not paused.
    run(program, "hook undo --root root", folder)
    return answer(program, f"hook plan {HOOK_OPTIONS} --state-dir paused", folder)["changes"]


# What a build takes from each stored file. Each function may change `folder`, which is a copy of the release's.
MEANINGS = {
    "state.yaml": requested_in("state.yaml"),
    "koordinator-state.yaml": requested_in("koordinator-state.yaml"),
    "snapshot.json": requested_in("snapshot.json"),
    "result.json": preferred_nodes,
    "health-state.json": recent_verdicts,
    "the hook journal": quota_after_undo,
    "the paused pods": changes_while_paused,
}
