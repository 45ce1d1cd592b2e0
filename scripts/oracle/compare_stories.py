#!/usr/bin/env python3
"""Holds `koordctl simulate --steps` against recorded stories. See docs/dev/stories.md.

Prints a line for each disagreement, and exits 0 only if there is none.
"""

import argparse
import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dump_server import snapshot_of
from manifests import Json, key_of, write_list
from story_file import NAME, read_story, seed_range

SOURCES = ("dump", "snapshot")
TRIES = 24
# What comes before these words names a pod, whose name is random.
# Validation's own words are not compared.
REFUSAL = re.compile(r"(exceeded quota|failed quota|violates PodSecurity|(maximum|minimum) \w+ usage).*|is invalid")
COUNTS = ("ready", "pending", "starting", "created")

Facts = dict[str, Json]


def workload_facts(workloads: list[Json]) -> Facts:
    """A fact that is zero, false or null is left out, so a workload that is gone is like one without pods."""
    facts: Facts = {}
    for each in workloads:
        name = each["workload"]
        own = {count: each[count] for count in COUNTS} | {"failed": each.get("failed")}
        if name.split()[0] in ("Deployment", "StatefulSet", "DaemonSet"):
            own |= {"updated": each["updated"], "rolledOut": each["rolledOut"]}
        # koordctl's `refusal` is of a pod or a claim. A refused ReplicaSet shows as a rollout that does not start.
        if (refusal := each["refusal"]) and not refusal.startswith("replicasets.apps"):
            own["refusal"] = found[0] if (found := REFUSAL.search(refusal)) else refusal
        facts |= {f"{name} {key}": value for key, value in own.items() if value}
    return facts


def real_facts(recorded: Json) -> Facts:
    rest = recorded["rest"]
    if "invalid" in rest:
        return {"exit 2": True}
    facts = {"victims": rest["victims"], "lost": rest["lostBarePods"],
             "drain finished": "loss" in recorded["step"] or rest.get("drainFinished")}
    facts = workload_facts(rest["workloads"]) | {key: value for key, value in facts.items() if value}
    return comparable(facts | real_verdicts(rest), recorded)


def real_verdicts(rest: Json) -> Facts:
    """`finished` and `good`, each only if the state at rest leaves no doubt about it."""
    workloads = rest["workloads"]
    if rest.get("drainFinished") is False:
        return {"finished": False, "good": False}
    verdicts: Facts = {}
    if all(each["rolledOut"] is not False for each in workloads):
        verdicts["finished"] = True
    lacks_pods = any(each["pending"] or each["refusal"] for each in workloads)
    # A Job that loses a pod may give up its work, or a part of it, and then lacks no pod.
    jobs = tuple(each["workload"].partition("/")[2] + "-" for each in workloads if each["workload"].startswith("Job"))
    disturbs_a_job = any(line.startswith(jobs) for line in rest["deletedPods"])
    if lacks_pods or rest["lostBarePods"] or "refusedObjects" in rest:
        verdicts["good"] = False
    elif verdicts and not disturbs_a_job and all(line.endswith(" ready") for line in rest["pods"]):
        verdicts["good"] = True
    return verdicts


def simulated_facts(step: Json, bare_pods: set[str]) -> Facts:
    facts = {"victims": step["victims"], "lost": sorted(bare_pods.intersection(step["lost"])),
             "drain finished": step.get("drain") and step["drain"]["finished"]}
    verdicts = {key: step[key] for key in ("finished", "good")}
    return workload_facts(step["workloads"]) | {key: value for key, value in facts.items() if value} | verdicts


def has_passing_pods(recorded: Json) -> bool:
    """When nodes and workloads change at once, a controller may make a pod and delete it again, or see both in time.

    A loss is such a step too, as its nodes and their pods reach the controllers by separate watches.
    """
    keys = recorded["step"].keys()
    changes_workloads = keys & {"delete", "scale", "restart"} or any(
        obj["kind"] not in ("Node", "CSINode") for obj in recorded["manifests"])
    return bool("loss" in keys or (changes_workloads and keys & {"drain", "taint"}))


def has_quota_race(recorded: Json) -> bool:
    """Whether a quota ran out while several controllers wanted pods. Their timers decide who gets the last of it."""
    rest = recorded["rest"]
    for refused in rest.get("workloads", []):
        if "exceeded quota" not in (refused["refusal"] or ""):
            continue
        namespace = refused["workload"].split()[1].partition("/")[0]
        makers = [each for each in rest["workloads"] if each["created"] and f" {namespace}/" in each["workload"]]
        # An old ReplicaSet that is robbed of a pod is a rival of the new one.
        is_own_rival = refused["workload"].startswith("Deployment") and bool(
            rest["victims"] or recorded["step"].keys() & {"drain", "taint"})
        if any(each is not refused or is_own_rival for each in makers):
            return True
    return False


def comparable(facts: Facts, recorded: Json) -> Facts:
    """Leaves out what this step's recording cannot decide."""
    if "invalid" in recorded["rest"]:
        return facts
    left_out = {"finished", "good"} - real_verdicts(recorded["rest"]).keys()
    if has_passing_pods(recorded):
        left_out |= {key for key in facts if key.endswith(" created")}
    return {key: value for key, value in facts.items() if key not in left_out}


def differences(real: Facts, simulated: Facts) -> list[str]:
    if "error" in simulated:
        return [simulated["error"]]
    return [f"{key}: real {real.get(key, 0)}, koordctl {simulated.get(key, 0)}"
            for key in sorted(real.keys() | simulated.keys()) if real.get(key) != simulated.get(key)]


@dataclass
class Check:
    """One step's outcome, predicted from the dump or the snapshot that was taken before step `start`."""

    source: str
    start: int
    step: int
    outcomes: list[Facts] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"step {self.step + 1} from {self.source} {self.start + 1}"


class Trial:
    """Writes a story's files into `scratch` as they are needed, and runs koordctl on them."""

    def __init__(self, koordctl: str, steps: list[Json], scratch: Path) -> None:
        self.koordctl = koordctl
        self.steps = steps
        self.scratch = scratch
        self._inputs = {("dump", number): each["dump"] for number, each in enumerate(steps)}
        self._runs: dict[tuple[str, ...], list[Facts]] = {}
        self._bare_pods = {key_of(obj["metadata"]) for obj in steps[0]["dump"]["items"]
                           if obj["kind"] == "Pod" and "ownerReferences" not in obj["metadata"]}

    def check(self, source: str, start: int, step: int, least: int = 1, most: int = TRIES) -> Check:
        """The real outcome must be, as a whole, that of one of the tries."""
        check, real = Check(source, start, step), real_facts(self.steps[step])
        for attempt in range(most):
            facts = comparable(self._facts(source, start, step, attempt), self.steps[step])
            if facts not in check.outcomes:
                check.outcomes.append(facts)
            if attempt + 1 >= least and (real in check.outcomes or "error" in facts and start == step):
                break
        check.faults = min((differences(real, each) for each in check.outcomes), key=len)
        return check

    def command(self, source: str, start: int, last: int, attempt: int) -> list[str]:
        """Each try has its own seed for the scheduler's ties, and its own order of the input for the races."""
        if (source, start) not in self._inputs:
            self._inputs[source, start] = snapshot_of(self.koordctl, self.steps[start]["dump"], self.scratch)
        cluster = self.scratch / f"{source}{start + 1}-try{attempt}.json"
        if not cluster.exists():
            whole = self._inputs[source, start]
            items = random.Random(attempt).sample(whole["items"], len(whole["items"])) if attempt else whole["items"]
            cluster.write_text(json.dumps(whole | {"items": items}))
        steps = self.scratch / f"steps{start + 1}-{last + 1}.json"
        steps.write_text(json.dumps({"apiVersion": "koordctl/v1", "kind": "Steps", "steps": [
            self._step_with_files(number) for number in range(start, last + 1)]}, indent=1))
        return [self.koordctl, "simulate", "-f", str(cluster), "--steps", str(steps), "--seed", str(attempt)]

    def _step_with_files(self, number: int) -> Json:
        recorded = self.steps[number]
        if not recorded["manifests"]:
            return recorded["step"]
        name = f"release{number + 1}.json"
        write_list(self.scratch / name, recorded["manifests"])
        return recorded["step"] | {"apply": [name]}

    def _facts(self, source: str, start: int, step: int, attempt: int) -> Facts:
        """One run of the whole story serves all its steps, but for an invalid update, which leaves no result."""
        last_valid = max((n for n, each in enumerate(self.steps) if "invalid" not in each["rest"]), default=0)
        last = max(step, last_valid) if start < step else step
        command = (*self.command(source, start, last, attempt), "-o", "json")
        if command not in self._runs:
            run = subprocess.run(command, capture_output=True, text=True, timeout=120)
            if run.returncode in (0, 1):
                self._runs[command] = [simulated_facts(each, self._bare_pods)
                                       for each in json.loads(run.stdout)["steps"]]
            else:
                is_expected = run.returncode == 2 and "invalid" in self.steps[last]["rest"]
                error = {"error": f"exit {run.returncode}: {' '.join(run.stderr.split())[-300:]}"}
                self._runs[command] = [{"exit 2": True} if is_expected else error] * (last - start + 1)
        return self._runs[command][step - start]


def checks(trial: Trial, source: str, least: int = 1, most: int = TRIES) -> Iterator[Check]:
    """Each step from the state just before it, and also from the first state until a step fails or has a race."""
    agrees = True
    for step, recorded in enumerate(trial.steps):
        if has_quota_race(recorded):
            agrees = False
            continue
        for start in (step, 0) if step and agrees else (step,):
            check = trial.check(source, start, step, least, most)
            yield check
            if check.faults:
                agrees = False
                break


def show(trial: Trial, check: Check) -> None:
    recorded = trial.steps[check.step]
    print("   ", shlex.join(trial.command(check.source, check.start, check.step, 0)))
    for facts in check.outcomes if check.faults else []:
        print("    an outcome:", *differences(real_facts(recorded), facts), sep="\n        ")


def tell(steps: list[Json]) -> None:
    print("before:", *(f"{obj['metadata']['name']}@{obj['spec'].get('nodeName')}"
                       for obj in steps[0]["dump"]["items"] if obj["kind"] == "Pod"))
    for number, recorded in enumerate(steps, 1):
        print(f"step {number}: {recorded['step']['name']}")
        for key, value in recorded["rest"].items():
            for line in value if isinstance(value, list) else [value]:
                print(f"    {key}:", " ".join(f"{k}={v}" for k, v in line.items()) if key == "workloads" else line)


def main(koordctl: str, directory: Path, seeds: list[range], source: list[str] | None, least: int, tries: int,
         detail: Path | None) -> int:
    stories = [seed for each in seeds for seed in each if (directory / str(seed) / NAME).exists()]
    wrong = set()
    made: list[Check] = []
    races = 0
    for seed in stories:
        steps = read_story(directory / str(seed))
        races += sum(map(has_quota_race, steps))
        if detail:
            (detail / str(seed)).mkdir(parents=True)
            tell(steps)
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(koordctl, steps, detail / str(seed) if detail else Path(scratch))
            # What is wrong from the dump would only be repeated from the snapshot.
            for check in (check for each in source or SOURCES if seed not in wrong
                          for check in checks(trial, each, least, tries)):
                made.append(check)
                if check.faults:
                    wrong.add(seed)
                    more = f" (and {len(check.faults) - 3} more)" if len(check.faults) > 3 else ""
                    print(f"{seed} {check} [{steps[check.step]['step']['name']}]: {'; '.join(check.faults[:3])}{more}",
                          flush=True)
                if detail and check.faults:
                    show(trial, check)
    print(f"{len(stories) - len(wrong)} of {len(stories)} stories agree with the real control plane")
    for label, is_single in (("of one step", True), ("of several steps", False)):
        some = [check for check in made if (check.start == check.step) == is_single]
        print(f"{len(some)} checks {label}: {sum(bool(check.faults) for check in some)} disagree, "
              f"{sum(len(check.outcomes) > 1 for check in some)} met more than one outcome")
    print(f"{races} steps are left out, as controllers raced for a quota")
    return 0 if stories and not wrong else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("directory", type=Path, help="where record_stories.py wrote")
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 7 or 1-40")
    parser.add_argument("--source", choices=SOURCES, action="append", help="only this one")
    parser.add_argument("--tries", type=int, default=TRIES, help="the most tries before a check fails")
    parser.add_argument("--least", type=int, default=1, help="the least tries, to count how often outcomes vary")
    parser.add_argument("--detail", type=Path, metavar="NEW_DIR", help="tell each story, and keep its files here")
    sys.exit(main(**vars(parser.parse_args())))
