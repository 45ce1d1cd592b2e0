#!/usr/bin/env python3
"""Holds koordctl against recorded kube-scheduler decisions.

Exits 0 only if every pod of every case has the recorded node, message, victims and scores.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import extender
from manifests import Json, key_of, read_json, read_objects, write_case

# What DynamicResources' PostFilter adds to a message says nothing about the pod, so it may be left out.
CHATTER = re.compile(r"no new claims to deallocate, |still not schedulable, |(?<=\.) not found$")


def release_options(recording: Json) -> list[str]:
    """A recording that names no release is of koordctl's default one."""
    options = {"kubeVersion": "--kube-version", "featureGates": "--feature-gates"}
    return [f"{option}={recording[member]}" for member, option in options.items() if member in recording]


def simulate(koordctl: str, case: Path, expected: list[Json], *options: str) -> dict[str, Json]:
    with tempfile.TemporaryDirectory() as scratch, extender.serving(read_json(case / "config.json")) as config:
        work = Path(scratch)
        write_case(work, read_objects(case), config)
        # The real scheduler breaks ties at random, so ties (and only ties) follow its choice.
        choices = [{field: pod[field] for field in ("namespace", "name", "node")} for pod in expected]
        (work / "prefer.json").write_text(json.dumps({"pods": choices}))
        run = subprocess.run(
            [koordctl, "simulate", "-f", f"{work}/cluster.json", "--config", f"{work}/config.json",
             "--arrival", "one-by-one", "--prefer", f"{work}/prefer.json", "--explain", "all", "-o", "json",
             *(["--allow-extenders"] if "extenders" in config else []), *options],
            capture_output=True, text=True, timeout=120)
    if run.returncode not in (0, 1) or not run.stdout:
        raise ValueError(f"exit {run.returncode}: {run.stderr.strip()[-300:]}")
    return {key_of(pod): pod for pod in json.loads(run.stdout)["pods"]}


def verdict(pod: Json) -> tuple[str | None, str, list[str]]:
    return pod["node"], CHATTER.sub("", pod.get("message", "")), sorted(pod.get("victims", []))


def difference(want: Json, got: Json) -> str | None:
    if got is None:
        return "missing from the result"
    want_scores, got_scores = want.get("scores", {}), got.get("scores", {})
    if want_scores and want_scores.keys() != got_scores.keys():
        return f"scored nodes differ: {sorted(want_scores.keys() ^ got_scores.keys())[:8]}"
    for node, plugins in want_scores.items():
        # An extender's score goes by its URL, which changes from run to run, so it is checked through the total.
        if plugins != {name: score for name, score in got_scores[node].items() if "://" not in name}:
            return f"scores on {node}: want {plugins}, got {got_scores[node]}"
    for node, total in want.get("totals", {}).items():
        if total != sum(got_scores[node].values()):
            return f"total on {node}: want {total}, got {got_scores[node]}"
    if verdict(want) != verdict(got):
        return f"want {verdict(want)}, got {verdict(got)}"
    return None


def differences(koordctl: str, case: Path, *options: str) -> list[str]:
    """A line for each pod that koordctl, given these options too, decides otherwise."""
    recording = read_json(case / "expected.json")
    expected = recording["pods"]
    result = simulate(koordctl, case, expected, *release_options(recording), *options)
    faults = [f"{key_of(pod)}: {fault}" for pod in expected
              if (fault := difference(pod, result.pop(key_of(pod), None)))]
    return faults + [f"{key}: placed, but no controller made it" for key, pod in result.items() if pod["node"]]


def main(koordctl: str, cases: list[Path]) -> int:
    agreed = total = 0
    for case in cases:
        decisions = len(read_json(case / "expected.json")["pods"])
        total += decisions
        try:
            faults = differences(koordctl, case)
        except (ValueError, KeyError, OSError, subprocess.TimeoutExpired) as error:
            print(f"{case.name}: {error}")
            continue
        agreed += max(0, decisions - len(faults))
        if faults:
            print(f"{case.name}: {len(faults)} differ; the first is {faults[0]}")
    print(f"{agreed} of {total} decisions agree with kube-scheduler")
    return 0 if total and agreed == total else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE_DIR")
    sys.exit(main(**vars(parser.parse_args())))
