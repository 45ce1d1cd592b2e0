#!/usr/bin/env python3
"""Records the real control plane's answer to a capacity or a drain question about a random cluster."""

import argparse
import copy
import itertools
import json
import time
from pathlib import Path

import controllers
from control_plane import ControlPlane, wait_for
from manifests import HOST, REQUIRED, ZONE, Json, is_pending, manifest, write_case, write_expected
from random_cluster import Generator
from record import running_cluster

DUMPED_KINDS = "nodes,namespaces,priorityclasses,pods,deployments,replicasets,statefulsets,daemonsets,jobs"


def own_rules(style: int, app: str) -> Json:
    """Rules about an application's own pods only, so that how many fit does not depend on ties or on retries."""
    own = {"labelSelector": {"matchLabels": {"app": app}}}
    return [
        {},
        {"topologySpreadConstraints": [
            own | {"maxSkew": 2, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}]},
        {"affinity": {"podAntiAffinity": {REQUIRED: [own | {"topologyKey": HOST}]}}}][style % 3]


def record_capacity(seed: int, case: Path) -> None:
    generator = Generator({"resources", "nodes", "affinity"}, f"capacity/{seed}")
    objects, config = [obj for obj in generator.cluster() if not is_pending(obj)], generator.config()
    template = manifest("v1", "Pod", "copy", "default", spec=own_rules(seed, "copy") | {
        "containers": [{"name": "main", "image": "app", "resources": {"requests": {"cpu": "700m", "memory": "1Gi"}}}],
        "tolerations": [{"key": "spot", "operator": "Exists"}]})
    template["metadata"]["labels"] = {"app": "copy"}
    with running_cluster(objects, config) as recorder:
        for copies in itertools.count():
            pod = copy.deepcopy(template)
            pod["metadata"]["name"] = f"copy-{copies}"
            if not next(recorder.admit(pod))["node"]:
                break
    write_case(case, objects, config)
    (case / "copy.json").write_text(json.dumps(template, indent=1) + "\n")
    write_expected(case, {"copies": copies})
    print(f"{case.name}: {copies} copies fit")


def workloads(generator: Generator) -> list[Json]:
    """Each has a priority of its own, which fixes the order in which their new pods are tried."""
    objects = []
    for i, kind in enumerate(["DaemonSet", "Pod", "Job", *["Deployment", "StatefulSet", "ReplicaSet"] * 2]):
        name = f"{kind.lower()}{i}"
        cpu = "100m" if kind == "DaemonSet" else generator.pick(["900m", "1700m", "2600m"])
        template: Json = {"metadata": {"labels": {"app": name}}, "spec": own_rules(i // 2, name) | {
            "priorityClassName": name, "terminationGracePeriodSeconds": 0, "containers": [
                {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpu, "memory": "1Gi"}}}]}}
        spec: Json = {"template": template, "selector": {"matchLabels": {"app": name}}}
        if kind == "Pod":
            spec = template["spec"] | {"nodeSelector": {ZONE: "a"}}
        elif kind == "Job":
            template["spec"]["restartPolicy"] = "Never"
            spec = {"template": template, "parallelism": 4}
        elif kind != "DaemonSet":
            spec["replicas"] = generator.rng.randint(5, 12)
        if kind == "StatefulSet":
            spec["podManagementPolicy"] = "Parallel"
        objects += [manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=100 - i, preemptionPolicy="Never"),
                    manifest({"Pod": "v1", "Job": "batch/v1"}.get(kind, "apps/v1"), kind, name, "default", spec=spec)]
    return objects


def all_pods(plane: ControlPlane) -> list[Json]:
    return [pod | {"apiVersion": "v1", "kind": "Pod"} for pod in plane.call("GET", "/api/v1/pods")["items"]]


def schedule_all(plane: ControlPlane, config: Json) -> None:
    """The scheduler runs only meanwhile, so that it finds every pod in its queue from the start."""
    plane.start_scheduler(config)
    wait_for("verdicts", lambda: all(pod["status"].get("conditions") for pod in all_pods(plane)), step=0.5)
    time.sleep(3)
    plane.stop("kube-scheduler")


def record_drain(seed: int, case: Path) -> None:
    generator = Generator(set(), f"drain/{seed}")
    config, selector = generator.config(), [f"{ZONE}=a", "disk=hdd", f"{ZONE} in (a,b)"][seed % 3]
    with ControlPlane() as plane:
        plane.start_controllers(controllers.CONTROLLERS)
        for obj in [*map(generator.node, generator.node_names), *workloads(generator)]:
            stored = plane.create(obj)
            if "template" in obj.get("spec", {}):
                wait_for(obj["metadata"]["name"], lambda: controllers.has_made_its_pods(plane, stored))
        schedule_all(plane, config)
        before = all_pods(plane)
        if any(map(is_pending, before)):
            raise SystemExit("some pods do not fit even before the drain: take another seed")
        for pod in before:
            plane.set_status(pod, {"phase": "Running"})
        dump = json.loads(plane.kubectl("get", DUMPED_KINDS, "-A", "-o", "json"))

        plane.kubectl("drain", "--selector", selector, "--ignore-daemonsets", "--force")
        plane.kubectl("delete", "nodes", "--selector", selector)
        for obj in dump["items"]:
            if obj["kind"] in ("ReplicaSet", "StatefulSet", "Job"):
                wanted = obj["spec"].get("replicas") or obj["spec"]["parallelism"]
                wait_for("new pods", lambda: len(controllers.pods_of(plane, obj)) == wanted, step=0.5)
        new = {pod["metadata"]["uid"] for pod in all_pods(plane) if is_pending(pod)}
        schedule_all(plane, config)
        nodes: dict[str, list[str | None]] = {}
        for pod in all_pods(plane):
            if pod["metadata"]["uid"] in new:
                nodes.setdefault(pod["metadata"]["labels"]["app"], []).append(pod["spec"].get("nodeName"))
    write_case(case, dump["items"], config)
    write_expected(case, {"drain": selector, "nodes": nodes})
    print(f"{case.name}: {len(new)} new pods, {sum(each.count(None) for each in nodes.values())} without a node")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["capacity", "drain"])
    parser.add_argument("seed", type=int)
    parser.add_argument("case", type=Path, help="the directory to write")
    arguments = parser.parse_args()
    (record_capacity if arguments.question == "capacity" else record_drain)(arguments.seed, arguments.case)
