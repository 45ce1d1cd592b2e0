#!/usr/bin/env python3
"""Records what the real kube-scheduler decides for each case, in its expected.json.gz.

Pending pods and workloads arrive one by one, in file order; a pod that does not fit is withdrawn.
"""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import controllers
import extender
import idleness
from control_plane import KUBERNETES_VERSION, ControlPlane, add_version_option, object_path, wait_for
from manifests import WORKLOAD_KINDS, Json, is_pending, key_of, namespace_of, read_json, read_objects, write_expected
from scheduler_log import SchedulerLog
from volume_controller import claim_names, finish_bindings

# The scheduler watches each kind separately, so it may hear of a pod before a claim or an owner that is older.
WATCH_DELAY_S = 0.1
RETRY_DELAY_S = 4


def arrives(obj: Json) -> bool:
    return is_pending(obj) or obj["kind"] in WORKLOAD_KINDS


def store(plane: ControlPlane, obj: Json) -> None:
    plane.create(obj)
    if obj["kind"] == "PersistentVolume" and "status" not in obj and "claimRef" not in obj["spec"]:
        plane.set_status(obj, {"phase": "Available"})  # The volume controller does not run.
    if "deletionTimestamp" in obj["metadata"]:
        plane.call("DELETE", object_path(obj) + "?gracePeriodSeconds=3600")  # No kubelet runs, so the pod lingers.


class Recorder:
    def __init__(self, plane: ControlPlane, may_preempt: bool) -> None:
        self.plane = plane
        self.may_preempt = may_preempt
        self.log = SchedulerLog(plane.log("kube-scheduler"))

    def bound_pods(self) -> set[str]:
        if not self.may_preempt:
            return set()
        return {key_of(p["metadata"]) for p in self.plane.call("GET", "/api/v1/pods?fieldSelector=spec.nodeName!=")[
            "items"]}

    def verdict(self, pod: Json) -> Json:
        live = self.plane.call("GET", object_path(pod))
        self.log.catch_up()
        # Nothing provisions volumes here, so a pod that needs that keeps its node and waits in PreBind.
        if node := live["spec"].get("nodeName") or self.log.awaiting_volumes.get(key_of(pod["metadata"])):
            return {"node": node}
        if self.may_preempt and live["status"].get("nominatedNodeName"):
            return None  # Its victims are leaving.
        for condition in live["status"].get("conditions", []):
            outdated = condition.get("reason") == "SchedulingGated" and "schedulingGates" not in live["spec"]
            if condition["type"] == "PodScheduled" and condition["status"] == "False" and not outdated:
                return {"node": None, "message": condition["message"]}
        return None

    def outcome(self, name: str, pod: Json, bound_before: set[str]) -> Json:
        result = wait_for(name, lambda: self.verdict(pod), seconds=60)
        key = key_of(pod["metadata"])
        if key in self.log.awaiting_volumes:
            if len(set(claims := claim_names(pod))) < len(claims):
                # PreBind updates the claim twice and conflicts with itself. The retry has only the selected node.
                time.sleep(RETRY_DELAY_S)
            finish_bindings(self.plane, pod)
            time.sleep(WATCH_DELAY_S)
        if "timed out" in result.get("message", ""):
            raise SystemExit(f"{key}: the verdict depends on this machine's speed: {result['message']}")
        if result["node"] is None:
            self.plane.call("DELETE", object_path(pod))
        if victims := bound_before - self.bound_pods():
            result["victims"] = sorted(victims)
        time.sleep(0.02)
        return {"namespace": namespace_of(pod["metadata"]), "name": name, "logged_as": key} | result

    def admit(self, obj: Json) -> Iterator[Json]:
        """Lets a pod or a workload arrive, and gives the outcome for each pod."""
        if not controllers.needs_controllers(obj) and "status" not in obj:
            before = self.bound_pods()
            self.plane.create(obj)
            yield self.outcome(obj["metadata"]["name"], obj, before)
            return
        for name, pod in controllers.held_pods(self.plane, obj):
            before = self.bound_pods()
            time.sleep(WATCH_DELAY_S)
            controllers.release(self.plane, pod)
            yield self.outcome(name, pod, before)

    def add_scores(self, results: list[Json], with_totals: bool) -> None:
        time.sleep(1)
        self.log.catch_up()
        for result in results:
            key = result.pop("logged_as")
            if result["node"] and key in self.log.scores:
                result["scores"] = self.log.scores[key]
                if with_totals:
                    result["totals"] = self.log.totals[key]


@contextmanager
def running_cluster(objects: list[Json], config: Json, kube_version: str = KUBERNETES_VERSION,
                    feature_gates: str = "") -> Iterator[Recorder]:
    """A control plane that holds every object but those that arrive."""
    apis = sorted({obj["apiVersion"] for obj in objects if "alpha" in obj["apiVersion"] or "beta" in obj["apiVersion"]})
    serving = "--runtime-config=" + ",".join(f"{api}=true" for api in apis)
    with (ControlPlane(serving, kube_version=kube_version, feature_gates=feature_gates) as plane,
          extender.serving(config) as live_config):
        for obj in objects:
            if not arrives(obj):
                store(plane, obj)
        if any(map(controllers.needs_controllers, objects)):
            plane.start_controllers(controllers.CONTROLLERS)
        plane.start_scheduler(live_config, "-v=10", *plane.synchronous_preemption())
        # A scheduler before 1.34 answers its probe while its plugins are still hearing of the objects.
        pids = [process.pid for process in plane.processes.values()]
        wait_for("an idle scheduler", lambda: idleness.are_asleep(pids))
        yield Recorder(plane, may_preempt=any(obj["kind"] == "PriorityClass" for obj in objects))


def record(case: Path, kube_version: str, feature_gates: str) -> None:
    objects, config = read_objects(case), read_json(case / "config.json")
    with running_cluster(objects, config, kube_version, feature_gates) as recorder:
        results = [result for obj in filter(arrives, objects) for result in recorder.admit(obj)]
        recorder.add_scores(results, with_totals="extenders" in config)
        release = {"kubeVersion": recorder.plane.version()} | ({"featureGates": feature_gates} if feature_gates else {})
    write_expected(case, release | {"pods": results})
    placed = sum(1 for result in results if result["node"])
    preempting = sum(1 for result in results if "victims" in result)
    print(f"{case.name}: {placed} of {len(results)} placed, {preempting} by preemption")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE_DIR")
    add_version_option(parser)
    parser.add_argument("--feature-gates", default="", metavar="NAME=BOOL,...", help="for every component")
    options = parser.parse_args()
    # The Go programs use less CPU time with one thread each, and if they collect garbage less often.
    os.environ.update(GOMAXPROCS="1", GOGC="800")
    for directory in options.cases:
        record(directory, options.kube_version, options.feature_gates)
