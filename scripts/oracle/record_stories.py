#!/usr/bin/env python3
"""Records random stories on the real control plane, each in DIRECTORY/SEED. See docs/dev/stories.md."""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import idleness
from control_plane import ApiError, ControlPlane, add_version_option, collection_path, object_path, wait_for
from manifests import Json, manifest, write_list
from observer import AUDIT_POLICY, Observer, owner_kind
from random_stories import Author, Step
from record_dump import KINDS, OLDER_KINDS
from rounds import Restless, Rounds
from stand_ins import unless_outdated
from story_cluster import STORAGE, csi_node
from story_file import NAME, seed_range, write_story
from story_outcome import outcome

EVICTION_RETRY_S = 5.1
OUT_OF_SERVICE = [{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"},
                  {"key": "node.kubernetes.io/unreachable", "effect": "NoExecute"},
                  {"key": "node.kubernetes.io/out-of-service", "value": "nodeshutdown", "effect": "NoExecute"}]
PRUNED_KINDS = ["apps/v1/Deployment", "apps/v1/StatefulSet", "apps/v1/DaemonSet", "apps/v1/ReplicaSet", "batch/v1/Job"]
# Owners come before what they would make again.
WIPED_KINDS = [("apps/v1", "Deployment"), ("apps/v1", "StatefulSet"), ("apps/v1", "DaemonSet"), ("batch/v1", "Job"),
               ("apps/v1", "ReplicaSet"), ("apps/v1", "ControllerRevision"), ("policy/v1", "PodDisruptionBudget"),
               ("v1", "ResourceQuota"), ("v1", "LimitRange"), ("v1", "Pod"), ("v1", "PersistentVolumeClaim")]


def node_arguments(nodes: str) -> list[str]:
    return ["--selector", nodes] if "=" in nodes else [nodes]


def object_arguments(reference: str) -> list[str]:
    kind, namespace, name = reference.split("/")
    return ["--namespace", namespace, f"{kind.lower()}/{name}"]


class Recorder:
    def __init__(self, plane: ControlPlane, audit_log: Path) -> None:
        self.plane = plane
        self.seen = Observer(plane, audit_log)
        self.rounds = Rounds(plane, self.seen)
        self.is_held = False
        self.foundation: list[Json] = []
        for obj in STORAGE:
            plane.create(obj)
        # The quota controller and the garbage collector start last, when they have discovered the API.
        log = plane.log("kube-controller-manager")
        wait_for("the controllers", lambda: all(
            any("Caches are synced" in line and name in line for line in log.read_text().splitlines())
            for name in ("garbage collector", "resource quota")), step=0.3)

    def record(self, seed: int) -> list[Json]:
        author = Author(seed, self.seen)
        release = author.first_release()
        foundation = author.foundation()
        foundation += [csi_node(obj) for obj in foundation if obj["kind"] == "Node"]
        for obj in foundation:
            if obj["kind"] == "Node":
                obj["status"]["nodeInfo"] = {"kubeletVersion": f"v{self.plane.version()}"}
            self.plane.create(obj)
        if not self.is_held:
            self.rounds.brake.hold()
            self.is_held = True
        with self.rounds.controllers_running():
            pass
        self.apply(release)
        self.rounds.run_to_rest(retry_pending=False)
        policies, stuck = author.late_policies(), author.stuck_rollout()
        if stuck:
            self.apply(stuck.manifests)
            self.rounds.run_to_rest(retry_pending=False)
        if policies:
            self.apply(policies)
        self.rounds.run_to_rest()

        steps = []
        count = author.random.randint(2, 4)
        for number in range(1, count + 1):
            kinds = KINDS if self.plane.is_at_least(34) else OLDER_KINDS
            dump = json.loads(self.plane.kubectl("get", f"{kinds},controllerrevisions", "-A", "-o", "json"))
            step = author.step(is_last=number == count)
            steps.append({"dump": dump, "step": {"name": ", ".join(step.names)} | step.keys,
                          "manifests": step.manifests, "rest": self.take(step)})
        self.foundation = foundation
        return steps

    def take(self, step: Step) -> Json:
        self.seen.begin_step()
        keys, facts = step.keys, {}
        if step.manifests and (errors := self.apply(step.manifests, keys.get("prune"))):
            if "is invalid" in errors:
                return {"invalid": errors}
            facts["refusedObjects"] = errors.splitlines()
        for reference in keys.get("delete", []):
            self.plane.kubectl("delete", "--wait=false", *object_arguments(reference))
        for reference, replicas in (each.split("=") for each in keys.get("scale", [])):
            self.plane.kubectl("scale", f"--replicas={replicas}", *object_arguments(reference))
        for reference in keys.get("restart", []):
            # The annotation that a restart sets counts whole seconds.
            time.sleep(1)
            self.plane.kubectl("rollout", "restart", *object_arguments(reference))
        for verb in ("cordon", "uncordon"):
            for nodes in keys.get(verb, []):
                self.plane.kubectl(verb, *node_arguments(nodes))
        if taint := keys.get("taint"):
            self.plane.kubectl("taint", "nodes", *node_arguments(taint["nodes"]), *taint.get("add", []),
                               *(f"{key}-" for key in taint.get("remove", [])))
        if "loss" in keys:
            self.lose(keys["drain"][0], keys["loss"])
        elif "drain" in keys:
            facts |= self.drain(keys["drain"][0])
        self.rounds.run_to_rest()
        return outcome(self.seen, self.rounds.refusals) | facts

    def apply(self, manifests: list[Json], prune: str | None = None) -> str:
        """Returns kubectl's errors, which may only be refusals by validation or by a quota."""
        path = self.plane.dir / "release.json"
        write_list(path, manifests)
        # Reading the OpenAPI documents would be most of kubectl's work, and built-in kinds do not need them.
        options = ["--validate=false", "--openapi-patch=false"]
        if prune:
            options += ["--prune", "--selector", prune, *(f"--prune-allowlist={kind}" for kind in PRUNED_KINDS)]
        run = subprocess.run(self.plane.kubectl_command("apply", "-f", str(path), *options),
                             capture_output=True, text=True)
        if run.returncode == 0:
            return ""
        if "is invalid" not in run.stderr and "exceeded quota" not in run.stderr:
            raise RuntimeError(run.stderr)
        return "\n".join(line for line in run.stderr.splitlines() if not line.startswith("Warning"))

    def nodes_of(self, nodes: str) -> list[Json]:
        key, _, value = nodes.rpartition("=")
        return [node for node in self.seen.all("Node")
                if node["metadata"]["labels"][key or "kubernetes.io/hostname"] == value]

    def pods_on(self, nodes: list[Json]) -> list[Json]:
        names = {node["metadata"]["name"] for node in nodes}
        return [pod for pod in self.seen.all("Pod") if pod["spec"].get("nodeName") in names]

    def lose(self, selector: str, loss: str) -> None:
        self.rounds.await_idle()
        nodes = self.nodes_of(selector)
        for node in nodes:
            if loss == "removed":
                self.plane.call("DELETE", object_path(node))
                continue
            self.plane.set_status(node, {"conditions": [{"type": "Ready", "status": "Unknown"}]})
            taints = [taint for taint in node["spec"].get("taints", []) if taint not in OUT_OF_SERVICE]
            self.plane.call("PATCH", object_path(node), {"spec": {"taints": taints + OUT_OF_SERVICE}})
        for pod in self.pods_on(nodes):
            self.rounds.stand_ins.force_delete(pod)
        self.rounds.await_idle()

    def drain(self, nodes: str) -> Json:
        """kubectl gets a turn whenever the cluster is at rest. It is stopped for good when a turn evicts nothing."""
        command = self.plane.kubectl_command(
            "drain", *node_arguments(nodes), "--ignore-daemonsets", "--delete-emptydir-data", "--force")
        with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stdout=log, stderr=log) as kubectl:
            try:
                self.give_turns(kubectl, nodes)
                finished = kubectl.poll() == 0
            finally:
                kubectl.kill()
            log.seek(0)
            return {"drainFinished": finished, "drainLog": log.read().splitlines()}

    def give_turns(self, kubectl: subprocess.Popen[bytes], nodes: str) -> None:
        is_first = True
        while True:
            before = self.seen.progress
            self.await_kubectl(kubectl)
            if kubectl.poll() is not None or (self.seen.progress == before and not is_first):
                return
            is_first = False
            kubectl.send_signal(signal.SIGSTOP)
            next_try = time.monotonic() + EVICTION_RETRY_S
            remaining = {pod["metadata"]["uid"] for pod in self.pods_on(self.nodes_of(nodes))}
            self.rounds.run_to_rest(retry_pending=False)
            if self.is_blocked(nodes, remaining):
                return
            time.sleep(max(0, next_try - time.monotonic()))
            kubectl.send_signal(signal.SIGCONT)

    def await_kubectl(self, kubectl: subprocess.Popen[bytes]) -> None:
        """Until it has ended, or only waits. Its short waits are for its own rate limit, of five requests a second."""
        before = None
        while before != self.seen.progress and kubectl.poll() is None:
            before = self.seen.progress
            self.rounds.await_idle(kubectl.pid)
            with contextlib.suppress(subprocess.TimeoutExpired):
                kubectl.wait(0.5)
            if kubectl.returncode is None:
                self.rounds.await_idle(kubectl.pid)
        self.rounds.await_idle()

    def is_blocked(self, nodes: str, remaining: set[str]) -> bool:
        """Whether kubectl's next turn would be in vain: all its pods are still there, and none may be evicted."""
        pods = self.pods_on(self.nodes_of(nodes))
        if remaining != {pod["metadata"]["uid"] for pod in pods}:
            return False
        for pod in pods:
            if owner_kind(pod) != "DaemonSet":
                eviction = manifest("policy/v1", "Eviction", pod["metadata"]["name"], pod["metadata"]["namespace"])
                with contextlib.suppress(ApiError):
                    self.plane.call("POST", object_path(pod) + "/eviction?dryRun=All", eviction)
                    return False
        return True

    def wipe(self) -> None:
        """Removes the last story's cluster."""
        namespaces = [obj for obj in self.foundation if obj["kind"] == "Namespace"]
        for namespace in namespaces:
            for version, kind in WIPED_KINDS:
                path = collection_path(manifest(version, kind, "", namespace["metadata"]["name"]))
                self.plane.call("DELETE", path + "?propagationPolicy=Background")
        with self.rounds.controllers_running():
            self.rounds.await_condition("an empty cluster", lambda: not any(
                map(self.seen.all, ("Pod", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment"))))
        self.plane.call("DELETE", "/api/v1/nodes")
        self.plane.call("DELETE", "/apis/storage.k8s.io/v1/csinodes")
        for obj in self.foundation:
            if obj["kind"] in ("Namespace", "PriorityClass"):
                deleted = self.plane.call("DELETE", object_path(obj))
            if obj["kind"] == "Namespace":
                with unless_outdated():
                    self.plane.call("PUT", object_path(obj) + "/finalize", deleted | {"spec": {"finalizers": []}})
        with self.rounds.controllers_running():
            self.rounds.forget()

    def cpu_seconds(self) -> float:
        running = sum(idleness.cpu_time(process.pid) for process in self.plane.processes.values())
        return running / 1e9 + sum(os.times()[:4])


@contextlib.contextmanager
def new_recorder(kube_version: str) -> Iterator[Recorder]:
    with tempfile.TemporaryDirectory() as scratch:
        policy, log = Path(scratch, "policy.json"), Path(scratch, "audit.log")
        policy.write_text(json.dumps(AUDIT_POLICY))
        flags = [f"--audit-policy-file={policy}", f"--audit-log-path={log}", "--audit-log-maxsize=10000",
                 "--allow-privileged", "--watch-cache=false"]
        with ControlPlane(*flags, disabled_admission=["ServiceAccount", "TaintNodesByCondition"],
                          kube_version=kube_version) as plane:
            yield Recorder(plane, log)


def main(seeds: list[range], directory: Path, kube_version: str) -> int:
    todo = [seed for each in seeds for seed in each if not (directory / str(seed) / NAME).exists()]
    failures = 0
    while todo:
        with new_recorder(kube_version) as recorder:
            while todo:
                seed, started, cpu = todo.pop(0), time.monotonic(), recorder.cpu_seconds()
                try:
                    steps = recorder.record(seed)
                except Restless as error:
                    print(f"{seed}: not recorded: {error}", flush=True)
                    failures += 1
                    break
                write_story(directory / str(seed), steps)
                print(f"{seed}: {time.monotonic() - started:.0f} s, {recorder.cpu_seconds() - cpu:.1f} s of CPU:",
                      "; ".join(each["step"]["name"] for each in steps), flush=True)
                try:
                    recorder.wipe()
                except Restless as error:
                    print(f"starting a new control plane: {error}", flush=True)
                    break
    return 1 if failures else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 1-40; a story that is already there is kept")
    parser.add_argument("directory", type=Path)
    add_version_option(parser)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # The Go programs use less CPU time with one thread each, and if they collect garbage less often.
    os.environ.update(GOMAXPROCS="1", GOGC="800")
    sys.exit(main(**vars(parser.parse_args())))
