#!/usr/bin/python3
"""Records a build as a release, in a new folder beside this file. test_released.py then holds later builds to it."""
import argparse
import json
import shutil
import tempfile
from pathlib import Path

from promises import (HEALTH_SWEEP, HERE, HOOK_OPTIONS, MEANINGS, POD_CGROUP, answer, members_of, options_of,
                      quota_of_the_pod, run)

KOORDINATOR = ("-f examples/koordinator/cluster.yaml -f examples/koordinator/workloads.yaml"
               " --config examples/koordinator/scheduler.yaml")
# These write the stored files.
STORING_CALLS = [
    f"hook apply {HOOK_OPTIONS}",
    "hook pause default/a --state-dir paused",
    HEALTH_SWEEP,
    "simulate -f examples/shop -o json --output-file result.json",
    "simulate -f examples/shop/cluster.yaml -f examples/shop/storefront.yaml --write-state state.yaml",
    f"simulate {KOORDINATOR} --write-state koordinator-state.yaml",
]
# The JSON of these may gain members, and must lose none. Add a call for each new command or part of a result.
JSON_CALLS = [
    "simulate -f examples/shop --explain all",
    "simulate -f examples/shop --prefer result.json",
    "simulate -f examples/shop --expect examples/gate/expect.yaml --seeds 3",
    "simulate -f examples/shop --plugin examples/lua/overcommit.lua --explain shop/reindex-0",
    "simulate -f examples/shop --config examples/lua/config.yaml --plugin examples/lua/cheapest.lua"
    " --plugin examples/lua/all_or_none.lua",
    "simulate -f state.yaml --drain topology.kubernetes.io/zone=zone-c",
    "simulate -f state.yaml -f examples/rollout/checkout.yaml --rollout",
    "simulate -f state.yaml --afresh",
    "simulate diff -f examples/shop --against examples/diff/pack.yaml",
    "simulate capacity -f examples/shop --copies-of examples/capacity/worker.yaml",
    "simulate capacity -f examples/shop --add-node examples/capacity/node.yaml",
    "simulate drill -f examples/shop --each topology.kubernetes.io/zone",
    "simulate config examples/diff/pack.yaml",
    f"simulate {KOORDINATOR}",
    "hook plan -f koordinator-state.yaml --node gpu-1",
    f"hook plan {HOOK_OPTIONS}",
    "hook undo --root root",
    HEALTH_SWEEP,
    "health --root root --only freeMemory --config examples/health/thresholds.yaml",
    "health --root root --only freeMemory --config examples/health/booleans.json",
]


def write_node_tree(root):
    files = {
        "sys/fs/cgroup/cgroup.controllers": "cpuset cpu memory\n",
        "sys/devices/system/cpu/online": "0-3\n",
        "proc/meminfo": "MemTotal: 8000000 kB\nMemAvailable: 6000000 kB\n",
        "proc/loadavg": "0.1 0.1 0.1 1/9 9\n",
        "proc/sys/kernel/random/boot_id": "00000000-0000-4000-8000-000000000001\n",
    }
    untouched = {"cpu.max": "max 100000\n", "cpu.weight": "1\n", "memory.max": "max\n", "cpuset.cpus": "\n",
                 "cgroup.procs": ""}
    for cgroup in (POD_CGROUP.parents[1], POD_CGROUP.parent, POD_CGROUP, POD_CGROUP / "cri-containerd-aa.scope"):
        files |= {cgroup / name: value for name, value in untouched.items()}
    for name, value in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(value)


def batch_pod():
    amounts = {"kubernetes.io/batch-cpu": "2k", "kubernetes.io/batch-memory": "1Gi"}
    container = {"name": "c", "image": "i", "resources": {"requests": amounts, "limits": amounts}}
    running = {"name": "c", "containerID": "containerd://aa", "state": {"running": {}}}
    return {
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "a", "namespace": "default", "uid": "a-1", "labels": {"koordinator.sh/qosClass": "BE"}},
        "spec": {"nodeName": "n", "containers": [container]},
        "status": {"phase": "Running", "qosClass": "BestEffort", "containerStatuses": [running]},
    }


def all_options(program, command=""):
    found = {f"{command} {flag}" for flag in options_of(program, command)}
    for line in run(program, f"{command} --list-options", HERE).splitlines():
        if not line.startswith("-"):
            found |= all_options(program, f"{command} {line.split()[0]}".strip())
    return found


def offered_by(program, release):
    with tempfile.TemporaryDirectory() as scratch:
        def copy():
            return shutil.copytree(release, Path(tempfile.mkdtemp(dir=scratch)) / "release")

        return {
            "options": sorted(all_options(program)),
            "json": {call: sorted(members_of(answer(program, call, copy()))) for call in JSON_CALLS},
            "stored": {name: meaning(program, copy()) for name, meaning in MEANINGS.items()},
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl", type=Path, help="a build with all commands and features")
    parser.add_argument("snapshot", type=Path, help="what its `simulate snapshot` wrote for a test cluster with pods")
    arguments = parser.parse_args()
    program = arguments.koordctl.resolve()
    release = HERE / run(program, "--version", HERE).split()[1]
    if release.exists():
        parser.error(f"{release} exists, and a frozen release never changes")

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / "release"
        shutil.copytree(run(program, "--examples", HERE).strip(), draft / "examples")
        shutil.copyfile(arguments.snapshot, draft / "snapshot.json")
        write_node_tree(draft / "root")
        (draft / "batch.json").write_text(json.dumps(batch_pod()))
        for call in STORING_CALLS:
            run(program, call, draft)
        assert quota_of_the_pod(draft) == "200000", "the hook wrote nothing, so its journal would show nothing"
        (draft / "offered.json").write_text(json.dumps(offered_by(program, draft), indent=1) + "\n")
        shutil.copytree(draft, release)
    print(release)


if __name__ == "__main__":
    main()
