#!/usr/bin/env python3
"""Plays random timed stories twice on the real control plane, each into DIRECTORY/SEED.json.

See docs/dev/timed-stories.md. Several of these may run side by side, as a story mostly waits.
"""

import argparse
import copy
import json
import os
import signal
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from control_plane import ControlPlane, add_version_option, object_path, wait_for
from manifests import DEFAULT_CONFIG, Json, manifest
from observer import Observer, app_of
from random_timed_stories import PRIORITY_CLASSES, TimedAuthor
from stand_ins import has_ended, now, unless_outdated
from story_file import seed_range

MOST_STEPS = 26
# The scheduler rounds backoffs to the seconds of the wall clock. So each play has its steps elsewhere in the second.
PHASES_S = (0.05, 0.25)


@dataclass
class Task:
    manifest: Json
    arrival: int | None = None
    # In steps. Without it, the task never ends.
    run_time: int | None = None


@dataclass
class Play:
    """One play of a story, with stand-in kubelets. The first one chooses the times, so that no step has two events."""

    plane: ControlPlane
    seen: Observer
    namespace: str
    tasks: dict[str, Task]
    step_seconds: int
    starts: dict[str, Json] = field(default_factory=dict)
    stopped: set[str] = field(default_factory=set)
    has_two_events_at_once: bool = False

    def pods(self) -> list[Json]:
        return [pod for pod in self.seen.all("Pod") if pod["metadata"]["namespace"] == self.namespace]

    def running(self) -> list[Json]:
        return [pod for pod in self.pods()
                if pod["metadata"]["uid"] in self.starts and pod["metadata"]["uid"] not in self.stopped]

    def stop(self, pod: Json, phase: str) -> None:
        self.stopped.add(pod["metadata"]["uid"])
        state = {"terminated": {"exitCode": 0 if phase == "Succeeded" else 137, "finishedAt": now()}}
        with unless_outdated():
            self.plane.set_status(pod, {"phase": phase, "containerStatuses": [
                {"name": "main", "image": "task", "state": state}]})
        if phase == "Succeeded":
            self.starts[pod["metadata"]["uid"]]["completed"] = True

    def act_as_kubelets(self, step: int) -> None:
        for pod in self.pods():
            meta = pod["metadata"]
            if "nodeName" not in pod["spec"] or has_ended(pod) or meta["uid"] in self.stopped:
                continue
            if "deletionTimestamp" in meta:
                self.stop(pod, "Failed")
            elif meta["uid"] not in self.starts:
                self.starts[meta["uid"]] = {"task": app_of(pod), "step": step, "node": pod["spec"]["nodeName"]}
                with unless_outdated():
                    self.plane.set_status(pod, {"phase": "Running", "startTime": now()})

    def create(self, task: Task) -> None:
        obj = copy.deepcopy(task.manifest)
        if obj["kind"] != "Node":
            obj["metadata"]["namespace"] = self.namespace
        self.plane.create(obj)

    def play_what_is_due(self, step: int) -> int:
        """Returns the number of events."""
        ending = [pod for pod in self.running()
                  if self.tasks[app_of(pod)].run_time == step - self.starts[pod["metadata"]["uid"]]["step"]]
        arriving = [task for task in self.tasks.values() if task.arrival == step]
        for pod in ending:
            self.stop(pod, "Succeeded")
        for task in arriving:
            self.create(task)
        self.has_two_events_at_once |= len(ending) + len(arriving) > 1
        return len(ending) + len(arriving)

    def improvise(self, step: int, author: TimedAuthor) -> None:
        to_come = [task for task in self.tasks.values() if task.arrival is None]
        may_end = [pod for pod in self.running() if self.tasks[app_of(pod)].run_time is None]
        if to_come and (not may_end or author.random.random() < 0.8):
            to_come[0].arrival = step
            self.create(to_come[0])
        elif may_end:
            pod = author.random.choice(sorted(may_end, key=app_of))
            self.tasks[app_of(pod)].run_time = step - self.starts[pod["metadata"]["uid"]]["step"]
            self.stop(pod, "Succeeded")

    def is_over(self) -> bool:
        jobs = [job for job in self.seen.all("Job") if job["metadata"]["namespace"] == self.namespace]
        return (all(task.arrival is not None for task in self.tasks.values()) and not self.running() and
                all(job["status"].get("active") or job["status"].get("conditions") for job in jobs))

    def run(self, phase_s: float, author: TimedAuthor | None, steps: int) -> int:
        """Returns the number of steps that it took."""
        self.plane.create(manifest("v1", "Namespace", self.namespace))
        first_step = int(time.time()) + 2 + phase_s
        time.sleep(first_step - time.time())
        for step in range(steps):
            if self.play_what_is_due(step) == 0 and author:
                self.improvise(step, author)
            while (time_left := first_step + (step + 1) * self.step_seconds - time.time()) > 0:
                self.act_as_kubelets(step)
                time.sleep(min(0.1, time_left))
            if author and self.is_over():
                return step + 1
        return steps

    def outcome(self) -> Json:
        running = {pod["metadata"]["uid"] for pod in self.running()}
        starts = [start | {"evicted": not start.get("completed") and uid not in running}
                  for uid, start in self.starts.items()]
        return {"twoEventsAtOnce": self.has_two_events_at_once, "starts": sorted(
            [start["step"], start["task"], start["node"], start["evicted"]] for start in starts)}

    def wipe(self) -> None:
        self.plane.call("DELETE", f"/apis/batch/v1/namespaces/{self.namespace}/jobs?propagationPolicy=Background")

        def has_no_pods() -> bool:
            for pod in self.pods():
                with unless_outdated():
                    self.plane.call("PATCH", object_path(pod), {"metadata": {"finalizers": None}})
                    self.plane.call("DELETE", object_path(pod) + "?gracePeriodSeconds=0")
            return not self.pods()
        wait_for("the pods to go", has_no_pods, step=0.2)
        self.plane.call("DELETE", "/api/v1/nodes")


def record(plane: ControlPlane, seen: Observer, seed: int) -> Json:
    author = TimedAuthor(seed)
    nodes = author.nodes()
    tasks = {obj["metadata"]["name"]: Task(obj) for obj in author.tasks()}
    steps, outcomes = MOST_STEPS, []
    for number, phase_s in enumerate(PHASES_S):
        for node in nodes:
            plane.create(node)
        play = Play(plane, seen, f"story{seed}-{number}", tasks, author.step_seconds)
        steps = play.run(phase_s, author if number == 0 else None, steps)
        outcomes.append(play.outcome())
        play.wipe()
    return {"version": 1, "seed": seed, "kubernetes": plane.version(), "theme": author.theme, "steps": steps,
            "stepSeconds": author.step_seconds, "cluster": PRIORITY_CLASSES + nodes, "plays": outcomes,
            "tasks": [{"manifest": task.manifest, "arrival": task.arrival, "runTime": task.run_time}
                      for task in tasks.values() if task.arrival is not None]}


def main(seeds: list[range], directory: Path, kube_version: str) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    with ControlPlane(kube_version=kube_version) as plane:
        seen = Observer(plane, Path(os.devnull))
        for priority_class in PRIORITY_CLASSES:
            plane.create(priority_class)
        plane.start_controllers(["job"])
        plane.start_scheduler(DEFAULT_CONFIG, *plane.synchronous_preemption())
        log = plane.log("kube-controller-manager")
        wait_for("the controllers", lambda: "Caches are synced" in log.read_text(), step=0.3)
        for seed in (seed for each in seeds for seed in each):
            story = record(plane, seen, seed)
            (directory / f"{seed}.json").write_text(json.dumps(story, separators=(",", ":")) + "\n")
            print(f"{seed}: {story['theme']}, {story['steps']} steps", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 1-10")
    parser.add_argument("directory", type=Path)
    add_version_option(parser)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    os.environ.update(GOMAXPROCS="1", GOGC="400")
    main(**vars(parser.parse_args()))
