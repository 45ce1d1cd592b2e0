#!/usr/bin/env python3
"""Replays recorded timed stories, and compares each start with the real one's. See docs/dev/timed-stories.md."""

import argparse
import copy
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from manifests import Json

RUNS_FOR = "koordctl.koordinator.sh/runs-for"
JOINS_AT = "koordctl.koordinator.sh/joins-at"
FIRST_STEP = 1_767_225_600
# They decide ties between nodes, which the real scheduler leaves to chance.
SEEDS = range(4)


def manifests_of(story: Json) -> list[Json]:
    objects = list(story["cluster"])
    for task in story["tasks"]:
        obj = copy.deepcopy(task["manifest"])
        arrival = time.gmtime(FIRST_STEP + task["arrival"] * story["stepSeconds"])
        obj["metadata"]["creationTimestamp"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", arrival)
        if obj["kind"] == "Node":
            obj["metadata"]["annotations"] = {JOINS_AT: obj["metadata"]["creationTimestamp"]}
        if task["runTime"] is not None:
            obj["metadata"]["annotations"] = {RUNS_FOR: f"{task['runTime'] * story['stepSeconds']}s"}
        objects.append(obj)
    return objects


def is_repeated(story: Json) -> bool:
    """Whether the real one did the same in both plays, and was never left to choose between two events."""
    first, second = story["plays"]
    return bool(first == second and not first["twoEventsAtOnce"])


def real_starts(story: Json) -> list[Json]:
    """A pod that replaces an evicted one stands for both, as it does in a replay."""
    starts = story["plays"][0]["starts"]
    return [[step, task, node] for step, task, node, was_evicted in starts
            if not was_evicted or not any(later[1] == task and later[0] > step for later in starts)]


def replayed_starts(koordctl: str, story: Json, seed: int, *options: str) -> list[Json]:
    command = [koordctl, "simulate", "replay", "-f", "-", "-o", "json", "--seed", str(seed),
               "--kube-version", story["kubernetes"], *options]
    done = subprocess.run(command, input=json.dumps(manifests_of(story)), text=True, capture_output=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    starts = [[int(pod["startSeconds"] // story["stepSeconds"]), pod["workload"].rpartition("/")[2], pod["node"]]
              for pod in json.loads(done.stdout)["pods"] if pod["startSeconds"] is not None]
    return sorted(start for start in starts if start[0] < story["steps"])


def verdict_on(koordctl: str, story: Json) -> str:
    if not is_repeated(story):
        return "not repeated"
    agrees = any(replayed_starts(koordctl, story, seed) == real_starts(story) for seed in SEEDS)
    return "agrees" if agrees else "differs"


def main(koordctl: str, files: list[Path]) -> int:
    verdicts: Counter[str] = Counter()
    for file in files:
        story = json.loads(file.read_text())
        verdict = verdict_on(koordctl, story)
        verdicts[verdict] += 1
        if verdict == "differs":
            print(f"{file}:\n  real:   {real_starts(story)}\n  replay: {replayed_starts(koordctl, story, 0)}")
    print(", ".join(f"{verdict}: {count}" for verdict, count in sorted(verdicts.items())))
    return 1 if verdicts["differs"] else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("files", nargs="+", type=Path)
    sys.exit(main(**vars(parser.parse_args())))
