#!/usr/bin/env python3
"""Takes charts through install, upgrade and a drain with Helm on the real control plane. See docs/dev/real-installs.md.

PLAN is a YAML list. Each entry has a `name`, the directory of a `chart`, its `values`, and those that the `upgrade`
adds. Each chart gets a roomy and a tight cluster, and each of its steps becomes one line of FILE.
"""

import argparse
import json
import math
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import idleness
import yaml
from control_plane import object_path
from live_cluster import LiveCluster, live_cluster
from manifests import HOST, ZONE, Json, manifest
from observer import condition, owner_kind
from record_dump import KINDS
from rounds import CONTROLLERS
from stand_ins import has_ended, now, unless_outdated
from story_cluster import STORAGE, csi_node

# Longer than kubectl waits between two evictions of a pod, twice over.
STUCK_AFTER_S = 12
# Without a cluster to ask, some charts fall back on versions that no server has any longer.
CAPABILITIES = ["--kube-version=1.34", "--api-versions=policy/v1/PodDisruptionBudget,batch/v1/CronJob"]


def millicores(pod: Json) -> int:
    texts = [str(((each.get("resources") or {}).get("requests") or {}).get("cpu", 0)) for each in pod["containers"]]
    return sum(int(text[:-1]) if text.endswith("m") else round(1000 * float(text)) for text in texts)


def tight_size(rendered: str) -> int:
    """The millicores of each of three nodes that hold the release with a fifth to spare."""
    daemons, pods = 0, [0]
    for obj in yaml.load_all(rendered, yaml.CSafeLoader):
        if obj and obj["kind"] == "DaemonSet":
            daemons += millicores(obj["spec"]["template"]["spec"])
        elif obj and obj["kind"] in ("Deployment", "StatefulSet"):
            pods += [millicores(obj["spec"]["template"]["spec"])] * int(obj["spec"].get("replicas") or 2)
    return math.ceil(1.2 * (daemons + max(max(pods), sum(pods) / 3)))


def nodes(count: int, millicores_each: int) -> list[Json]:
    made = []
    for number in range(count):
        size = {"cpu": f"{millicores_each}m", "memory": "64Gi", "pods": "110"}
        node = manifest("v1", "Node", f"n{number + 1}", status={
            "capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]})
        node["metadata"] |= {
            "labels": {HOST: f"n{number + 1}", ZONE: "abc"[number % 3], "kubernetes.io/os": "linux"},
            "annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}}
        made += [node, csi_node(node)]
    return made


def is_rolled_out(workload: Json) -> bool:
    spec, status = workload["spec"], workload["status"]
    if workload["kind"] == "DaemonSet":
        wanted, ready, updated = (status.get(key, 0) for key in
                                  ("desiredNumberScheduled", "numberReady", "updatedNumberScheduled"))
    else:
        wanted, ready, updated = spec["replicas"], status.get("readyReplicas", 0), status.get("updatedReplicas", 0)
    if status.get("replicas", wanted) != wanted:
        return False
    return bool(ready == wanted and (updated == wanted or spec.get("updateStrategy", {}).get("type") == "OnDelete"))


class ChartRun:
    def __init__(self, cluster: LiveCluster, entry: Json, room: str) -> None:
        self.cluster = cluster
        self.entry = entry
        self.room = room
        self.namespace = f"{entry['name']}-{room}"

    def kubelets(self) -> None:
        """A Job's pod succeeds as soon as it has started, and a deleted pod ends at once."""
        stand_ins = self.cluster.stand_ins
        for pod in self.cluster.seen.all("Pod"):
            if "deletionTimestamp" in pod["metadata"]:
                stand_ins.force_delete(pod)
            elif owner_kind(pod) == "Job" and condition(pod, "Ready") and not has_ended(pod):
                with unless_outdated():
                    self.cluster.plane.set_status(pod, {"phase": "Succeeded", "conditions": [
                        {"type": "Ready", "status": "False", "lastTransitionTime": now()}]})
        with unless_outdated():
            stand_ins.respond()
        stand_ins.start_pods()

    def play(self, command: list[str]) -> bool:
        """Runs a client beside the kubelets, until the cluster is at rest. Returns whether the client ended."""
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as client:
            waited = 0.0
            while client.poll() is None and waited < STUCK_AFTER_S:
                before = self.cluster.seen.progress
                self.kubelets()
                self.cluster.await_idle()
                time.sleep(0.3)
                if self.cluster.seen.progress != before:
                    waited = 0
                elif idleness.are_asleep([client.pid]):
                    waited += 0.3
            code = client.poll()
            client.kill()
        if code:
            raise RuntimeError(f"{command[2]} ended with {code}")
        for _ in range(2):
            self.cluster.run_to_rest(self.kubelets, lambda: True)
        return code == 0

    def step(self, name: str, command: list[str], manifests: str, options: list[str]) -> Json:
        dump = self.cluster.dump(f"{KINDS},horizontalpodautoscalers,mutatingwebhookconfigurations")
        has_finished = self.play(command)
        workloads = [obj for kind in ("Deployment", "StatefulSet", "DaemonSet") for obj in self.cluster.seen.all(kind)]
        faults = [f"{pod['metadata']['name']} is pending" for pod in self.cluster.pending_pods()]
        faults += [f"{obj['metadata']['name']} is not rolled out" for obj in workloads if not is_rolled_out(obj)]
        return {"version": 1, "name": f"{self.entry['name']}, {self.room}, {name}", "dump": dump,
                "manifests": manifests, "options": options, "finished": has_finished,
                "faults": [faults + ([] if has_finished else [f"the {name} never ends"])]}

    def helm_step(self, verb: str, *values: str) -> Json:
        arguments = self.helm_arguments(*values)
        rendered = self.cluster.helm("template", *arguments, *CAPABILITIES,
                                     *(["--is-upgrade"] if verb == "upgrade" else []))
        # The definitions of custom resources would be most of the API server's work.
        command = self.cluster.helm_command(verb, *arguments, "--skip-crds", "--disable-openapi-validation")
        return self.step(verb, command, rendered, ["-n", self.namespace])

    def helm_arguments(self, *values: str) -> list[str]:
        arguments = [self.entry["name"], self.entry["chart"], "--namespace", self.namespace]
        for key in values:
            path = self.cluster.plane.dir / f"{key}.json"
            path.write_text(json.dumps(self.entry[key]))
            arguments += ["--values", str(path)]
        return arguments

    def steps(self) -> Iterator[Json]:
        plane = self.cluster.plane
        is_tight = self.room == "tight"
        size = tight_size(self.cluster.helm("template", *self.helm_arguments("values"))) if is_tight else 16000
        for obj in [manifest("v1", "Namespace", self.namespace), *nodes(3 if is_tight else 6, size)]:
            plane.create(obj)
        self.cluster.await_idle()
        install = self.helm_step("install", "values")
        yield install
        # Helm does not upgrade a release whose install it has not seen through.
        if install["finished"]:
            yield self.helm_step("upgrade", "values", "upgrade")
        used = [pod["spec"].get("nodeName") for pod in self.cluster.seen.all("Pod") if not has_ended(pod)]
        node = max(sorted(set(filter(None, used))), key=used.count, default="n1")
        drain = plane.kubectl_command("drain", node, "--ignore-daemonsets", "--delete-emptydir-data", "--force")
        yield self.step("drain", drain, "", ["--drain", node])

    def wipe(self) -> None:
        self.cluster.helm("uninstall", self.entry["name"], "--namespace", self.namespace, "--no-hooks")
        for kind in ("Job", "PersistentVolumeClaim", "Pod"):
            for obj in self.cluster.seen.all(kind):
                with unless_outdated():
                    self.cluster.plane.call("DELETE", object_path(obj) + "?propagationPolicy=Background")
        self.cluster.run_to_rest(self.kubelets, lambda: bool(self.cluster.seen.all("PersistentVolume")))
        self.cluster.plane.call("DELETE", "/api/v1/nodes")
        self.cluster.plane.call("DELETE", "/apis/storage.k8s.io/v1/csinodes")


def main(plan: Path, file: Path, only: str) -> None:
    with live_cluster([*CONTROLLERS, "horizontal-pod-autoscaler"]) as cluster, file.open("a") as out:
        for obj in STORAGE:
            cluster.plane.create(obj)
        cluster.plane.call("PATCH", "/apis/storage.k8s.io/v1/storageclasses/zonal",
                           {"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}})
        for entry in yaml.safe_load(plan.read_text()):
            for room in ("roomy", "tight") if re.search(only, entry["name"]) else ():
                run = ChartRun(cluster, entry, room)
                for step in run.steps():
                    print(json.dumps(step, separators=(",", ":")), file=out, flush=True)
                    print(f"{step['name']}: {'; '.join(step['faults'][0]) or 'good'}", flush=True)
                run.wipe()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path, metavar="PLAN")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--only", default="", metavar="PATTERN", help="take only the charts with such a name")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # The Go programs use less CPU time if they collect garbage less often.
    os.environ.update(GOGC="800")
    main(**vars(parser.parse_args()))
