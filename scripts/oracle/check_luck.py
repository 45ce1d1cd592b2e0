#!/usr/bin/env python3
"""Holds koordctl's judgement of when one run is enough against many seeds. See docs/dev/real-installs.md.

Each random release has placement rules, and is installed, rolled out or drained on tight to plentiful room. Exits with
1 if koordctl passes one in a single run that fails with some seed.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import TypeVar

from manifests import HOST, REQUIRED, ZONE, Json, manifest, write_list
from random_devices import RESOURCE, device_class, resource_slice
from random_releases import NAMESPACE, pod_spec
from story_file import seed_range

WRONG = "passed in one run, and fails with some seed"
SERVED_RESOURCE = "example.com/accelerator"
Choice = TypeVar("Choice")


class Case:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(f"luck/{seed}")
        self.cluster = [self.node(number) for number in range(self.pick(2, 3, 4, 6, 9, 12, 20, 40))]
        self.cluster.append(manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=100))
        self.names = [f"app{number}" for number in range(self.random.randint(1, 5))]
        self.release = [self.workload(name) for name in self.names]
        if self.random.random() < 0.1:
            hard = {"pods": str(self.random.randint(3, 20))}
            self.cluster.append(manifest("v1", "ResourceQuota", "pods", NAMESPACE, spec={"hard": hard}))

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def node(self, number: int) -> Json:
        cpus = self.pick(2, 4, 8, 8, 16)
        size = {"cpu": str(cpus), "memory": f"{cpus * 4}Gi", "pods": self.pick("8", "110", "110")}
        node = manifest("v1", "Node", f"n{number}", status={"allocatable": size})
        node["metadata"]["labels"] = {HOST: f"n{number}", ZONE: "abc"[number % 3], "pool": self.pick("x", "y", "y")}
        if self.random.random() < 0.1:
            node["spec"] = {"taints": [{"key": "spot", "effect": self.pick("NoSchedule", "PreferNoSchedule")}]}
        return node

    def workload(self, name: str) -> Json:
        millicores = self.pick(100, 250, 500, 1000, 1000, 2000, 3000, 6000)
        pod = pod_spec(millicores, millicores * self.pick(1, 2, 4))
        for _ in range(self.pick(0, 1, 1, 2)):
            self.add_rule(pod, name)
        kind = self.pick("Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet")
        labels = {"app": name}
        spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        if kind == "DaemonSet":
            pod["containers"][0]["resources"]["requests"] = {"cpu": self.pick("100m", "500m")}
        replicas = {} if kind == "DaemonSet" else {"replicas": self.pick(1, 1, 2, 3, 3, 5, 8, 20)}
        return manifest("apps/v1", kind, name, NAMESPACE, spec=spec | replicas)

    def add_rule(self, pod: Json, name: str) -> None:
        pods = {"labelSelector": {"matchLabels": {"app": self.pick(name, name, *self.names)}}}
        term = pods | {"topologyKey": self.pick(HOST, HOST, ZONE)}
        side = self.pick("podAntiAffinity", "podAntiAffinity", "podAffinity")
        preferred = "preferredDuringSchedulingIgnoredDuringExecution"
        in_pool = {"matchExpressions": [{"key": "pool", "operator": "In", "values": [self.pick("x", "y")]}]}
        pod |= self.pick(
            {"affinity": {side: {REQUIRED: [term]}}}, {"affinity": {side: {REQUIRED: [term]}}},
            {"affinity": {side: {preferred: [{"weight": 100, "podAffinityTerm": term}]}}},
            {"affinity": {"nodeAffinity": {preferred: [{"weight": 100, "preference": in_pool}]}}},
            {"topologySpreadConstraints": [term | {"maxSkew": self.pick(1, 2), "whenUnsatisfiable": "DoNotSchedule"}]},
            {"nodeSelector": self.pick({"pool": "x"}, {"pool": "y"}, {ZONE: "a"}, {HOST: "n0"})},
            {"tolerations": [{"key": "spot", "operator": "Exists"}]}, {"priorityClassName": "high"},
            {"containers": [pod["containers"][0] | {"ports": [{"containerPort": 80, "hostPort": 80}]}]})


class DeviceCase(Case):
    """Most workloads claim GPUs too, of which the nodes have different kinds and numbers. In every third case the
    cluster runs 1.36, where a GPU may have a taint, and a pod may ask for one as an extended resource."""

    def __init__(self, seed: int) -> None:
        self.claims: list[Json] = []
        self.is_recent = seed % 3 == 0
        super().__init__(seed)
        nodes = [obj["metadata"]["name"] for obj in self.cluster if obj["kind"] == "Node"]
        gpu_class = device_class("gpu")
        if self.is_recent:
            gpu_class["spec"]["extendedResourceName"] = SERVED_RESOURCE
        self.cluster += [gpu_class, *(self.gpus(name, nodeName=name) for name in nodes)]
        if self.random.random() < 0.1:
            self.cluster.append(self.gpus("attached", allNodes=True))
        self.release += self.claims

    def node(self, number: int) -> Json:
        node = super().node(number)
        if self.is_recent:
            node["status"]["nodeInfo"] = {"kubeletVersion": "v1.36.0"}
        return node

    def gpus(self, pool: str, **reach: Json) -> Json:
        models = self.pick(["large"], ["large"], ["small"], ["large", "small"])
        devices: list[Json] = [
            {"name": f"gpu-{i}", "attributes": {"model": {"string": self.pick(*models)}, "numa": {"int": i % 2}}}
            for i in range(self.pick(0, 1, 2, 4, 8, 8))]
        for device in devices:
            if self.is_recent and self.random.random() < 0.2:
                device["taints"] = [{"key": "hot", "effect": "NoSchedule"}]
        return resource_slice("gpu", pool, devices, **reach)

    def wanted(self) -> Json:
        model = f"device.attributes['gpu.example.com'].model == '{self.pick('large', 'small')}'"
        toleration = {"key": "hot", "operator": "Exists"}
        tolerant: Json = self.pick({}, {"tolerations": [toleration]}) if self.is_recent else {}
        return ({"deviceClassName": "gpu"} | tolerant | self.pick({}, {"selectors": [{"cel": {"expression": model}}]})
                | self.pick(*[{}] * 6, {"count": 2}, {"count": 2}, {"count": 3}, {"allocationMode": "All"}))

    def claim_spec(self) -> Json:
        def request(name: str) -> Json:
            alternatives = [{"name": choice} | self.wanted() for choice in ("first", "second")]
            return {"name": name} | self.pick(*[{"exactly": self.wanted()}] * 4, {"firstAvailable": alternatives})
        constraints = self.pick([], [], [{"matchAttribute": "gpu.example.com/numa"}])
        return {"devices": {"requests": [request(name) for name in self.pick("a", "a", "a", "ab")],
                            "constraints": constraints}}

    def workload(self, name: str) -> Json:
        workload = super().workload(name)
        pod, roll = workload["spec"]["template"]["spec"], self.random.random()
        # Devices are to run out before CPUs do.
        pod["containers"][0]["resources"]["requests"] = {"cpu": self.pick("100m", "100m", "250m", "1")}
        if roll < 0.1:
            self.claims.append(manifest(RESOURCE, "ResourceClaim", name, NAMESPACE, spec=self.claim_spec()))
            pod["resourceClaims"] = [{"name": "gpu", "resourceClaimName": name}]
        elif roll < 0.8:
            spec = {"spec": self.claim_spec()}
            self.claims.append(manifest(RESOURCE, "ResourceClaimTemplate", name, NAMESPACE, spec=spec))
            pod["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": name}]
        if self.is_recent and roll > 0.65:
            pod["containers"][0]["resources"]["limits"] = {SERVED_RESOURCE: self.pick(1, 1, 2)}
        return workload


def simulate(koordctl: str, *options: str) -> tuple[bool, Json]:
    run = subprocess.run([koordctl, "simulate", *options, "-o", "json"], capture_output=True, text=True)
    if run.returncode > 1:
        raise SystemExit(run.stderr)
    return run.returncode == 0, json.loads(run.stdout)


def questions(koordctl: str, case: Case, scratch: Path) -> dict[str, list[str]]:
    """The options of each. Those about a running release are asked only if its install went well."""
    write_list(scratch / "cluster.json", case.cluster)
    write_list(scratch / "release.json", case.release)
    (scratch / "expect.json").write_text(json.dumps({"expect": [{"pods": "app=app0", "allPlaced": True}]}))
    install = ["-f", str(scratch / "cluster.json"), "-f", str(scratch / "release.json")]
    asked = {"install": install, "one workload": [*install, "--expect", str(scratch / "expect.json")]}
    state = str(scratch / "state.json")
    if simulate(koordctl, *install, "--seed", "0", "--write-state", state)[0]:
        restarts = [word for name in case.names for word in ("--restart", f"{NAMESPACE}/{name}")]
        asked |= {"rollout": ["-f", state, *restarts], "drain": ["-f", state, "--drain", case.pick("n0", f"{ZONE}=a")]}
    return asked


def outcome(koordctl: str, options: list[str], seeds: int) -> str:
    passes, result = simulate(koordctl, *options)
    if not passes:
        return "failed with other seeds" if "seeds" in result else "failed in one run"
    if "seeds" in result:
        return "passed on tight room"
    return "passed in one run, and with all seeds" if simulate(koordctl, *options, "--seeds", str(seeds))[0] else WRONG


def main(koordctl: str, cases: range, seeds: int, keep: Path | None, devices: bool = False) -> int:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for number in cases:
            case = DeviceCase(number) if devices else Case(number)
            for name, options in questions(koordctl, case, keep or Path(scratch)).items():
                kind = outcome(koordctl, options, seeds)
                counts[kind] += 1
                if kind == WRONG:
                    print(f"{number}, {name}: {kind}", flush=True)
    for kind, count in counts.most_common():
        print(f"{count:5} {kind}")
    return 1 if counts[WRONG] else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("cases", type=seed_range, help="such as 1-1000")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--devices", action="store_true", help="let the workloads claim devices")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="leave the last case's files there")
    sys.exit(main(**vars(parser.parse_args())))
