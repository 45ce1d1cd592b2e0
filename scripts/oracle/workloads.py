#!/usr/bin/env python3
"""Writes a benchmark workload as a case directory."""

import argparse
import csv
import os
import random
from collections.abc import Callable, Iterable
from pathlib import Path

from dump import as_dumped
from manifests import DEFAULT_CONFIG, GPU, HOST, PREFERRED, REQUIRED, ZONE, Json, manifest, node_selector, write_case
from shapes import SHAPES, config_of, objects_of, without_controllers

MODEL = "example.com/gpu-model"
TRACE_VARIABLE = "OPENB_TRACE"
KOORD_SCHEDULER = "koord-scheduler"


def node(name: str, room: Json, labels: Json) -> Json:
    room = room | {"pods": "110"}
    obj = manifest("v1", "Node", name, status={"capacity": room, "allocatable": room})
    obj["metadata"]["labels"] = {HOST: name} | labels
    return obj


def pod(name: str, app: str, amounts: Json, **spec: Json) -> Json:
    resources = {"requests": amounts} | ({"limits": {GPU: amounts[GPU]}} if GPU in amounts else {})
    obj = manifest("v1", "Pod", name, "default", spec=spec | {
        "containers": [{"name": "main", "image": "example.com/app:1", "resources": resources}]})
    obj["metadata"]["labels"] = {"app": app}
    return obj


def fleet(count: int) -> list[Json]:
    return [node(f"node-{i:05}", {"cpu": str(32 << i % 2), "memory": f"{128 << i % 3}Gi"}, {ZONE: "abc"[i // 6 % 3]})
            for i in range(count)]


def small_nodes(count: int) -> list[Json]:
    """Each holds a little over 30 pods of the usual sizes."""
    return [node(f"node-{i:05}", {"cpu": "16", "memory": "64Gi"}, {ZONE: "abc"[i % 3]}) for i in range(count)]


def size_of(app: int) -> Json:
    return {"cpu": f"{100 + 50 * (app % 17)}m", "memory": f"{256 * (1 + app % 11)}Mi"}


def spread_rules(app: str) -> Json:
    return {"topologySpreadConstraints": [
        {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": action, "labelSelector": {"matchLabels": {"app": app}}}
        for key, action in ((ZONE, "DoNotSchedule"), (HOST, "ScheduleAnyway"))]}


def affinity_rules(app: str, friend: str) -> Json:
    return {"affinity": {
        "podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}]},
        "podAffinity": {PREFERRED: [{"weight": 50, "podAffinityTerm": {
            "topologyKey": ZONE, "labelSelector": {"matchLabels": {"app": friend}}}}]}}}


def replicas(count: int, styles: list[str]) -> list[Json]:
    """Applications of 50 replicas each, their pods shuffled; application i has style i modulo the list."""
    pods = []
    for i in range(count):
        number = i // 50
        app, friend = f"app-{number}", f"app-{number ^ 1}"
        rules = {"plain": {}, "spread": spread_rules(app), "affinity": affinity_rules(app, friend)}
        pods.append(pod(f"pod-{i:06}", app, size_of(number), **rules[styles[number % len(styles)]]))
    random.Random(1).shuffle(pods)
    return pods


def unique(count: int) -> list[Json]:
    """No two pods ask for the same amounts, so nothing can be reused between them."""
    return [pod(f"pod-{i:06}", f"job-{i}", {"cpu": f"{100 + i % 997}m", "memory": f"{262144 + 37 * i}Ki"})
            for i in range(count)]


def openb() -> list[Json]:
    """A task that shares a GPU takes a whole one, as it must under kube-scheduler: not all of them fit."""
    if TRACE_VARIABLE not in os.environ:
        raise SystemExit(f"openb: set {TRACE_VARIABLE} to a directory with nodes.csv and pods.csv (see docs/openb.md)")
    trace = Path(os.environ[TRACE_VARIABLE])

    def amounts(row: dict[str, str], gpus: str) -> Json:
        return {"cpu": f"{row['cpu_milli']}m", "memory": f"{row['memory_mib']}Mi"} | ({GPU: gpus} if int(gpus) else {})

    objects = [node(row["sn"], amounts(row, row["gpu"]), {MODEL: row["model"]} if row["model"] else {})
               for row in csv.DictReader((trace / "nodes.csv").open())]
    for row in csv.DictReader((trace / "pods.csv").open()):
        models = node_selector(MODEL, *row["gpu_spec"].split("|"))
        rules = {"affinity": {"nodeAffinity": {REQUIRED: models}}} if row["gpu_spec"] else {}
        objects.append(pod(row["name"], row["qos"].lower(), amounts(row, row["num_gpu"]), **rules))
    return objects


def filled(nodes: list[Json], spare_millicores: int, **spec: Json) -> list[Json]:
    """The nodes, and four running pods on each that leave only this much CPU."""
    pods = []
    for i, host in enumerate(nodes * 4):
        share = (int(host["status"]["allocatable"]["cpu"]) * 1000 - spare_millicores) // 4
        pods.append(pod(f"running-{i:06}", f"tenant-{i % 199}", {"cpu": f"{share}m", "memory": "4Gi"},
                        nodeName=host["metadata"]["name"], terminationGracePeriodSeconds=0, **spec))
    return nodes + pods


def storm(count: int) -> list[Json]:
    """As many urgent pods as nodes, and each must evict another to fit."""
    classes = [manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
               for name, value in (("low", 10), ("urgent", 1000))]
    return classes + filled(fleet(count), 0, priorityClassName="low") + [
        pod(f"pod-{i:06}", f"app-{i // 50}", size_of(i // 50) | {"cpu": str(5 + i // 50 % 4)},
            priorityClassName="urgent") for i in range(count)]


def owned(obj: Json) -> Json:
    """With a controller, so that it is made again when its node is lost."""
    name = obj["metadata"]["labels"]["app"]
    obj["metadata"]["ownerReferences"] = [
        {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "uid": name, "controller": True}]
    return obj


def deployments(count: int, size: int, styles: list[str], **spec: Json) -> list[Json]:
    """Each has `size` replicas, and a budget that lets one go at a time."""
    objects = []
    for number in range(count):
        app, friend = f"app-{number}", f"app-{number ^ 1}"
        rules = {"plain": {}, "spread": spread_rules(app), "affinity": affinity_rules(app, friend)}
        model = pod(app, app, size_of(number), **rules[styles[number % len(styles)]])
        selector = {"selector": {"matchLabels": {"app": app}}}
        template = {"metadata": {"labels": {"app": app}}, "spec": model["spec"]}
        objects += [
            manifest("apps/v1", "Deployment", app, "default",
                     spec=selector | {"replicas": size, "template": template} | spec),
            manifest("policy/v1", "PodDisruptionBudget", app, "default", spec=selector | {"maxUnavailable": 1})]
    return objects


def for_a_race(shape: str, count: int) -> Iterable[Json]:
    """No controller runs there, so pods are bare, and budgets come with a status."""
    for obj in objects_of(without_controllers(SHAPES[shape]), count):
        if obj["kind"] == "PodDisruptionBudget":
            obj["status"] = {"disruptionsAllowed": 1, "currentHealthy": 10, "desiredHealthy": 9, "expectedPods": 10}
        yield obj


def for_koordinator(count: int) -> list[Json]:
    objects = fleet(count) + replicas(2 * count, ["plain"])
    for obj in objects[count:]:
        obj["spec"]["schedulerName"] = KOORD_SCHEDULER
    return objects


def with_quotas_and_reservations(count: int) -> list[Json]:
    """Each application of `for_koordinator` has a quota that it borrows for, and two or three new Reservations."""
    label, version, apps = "quota.scheduling.koordinator.sh/", "scheduling.sigs.k8s.io/v1alpha1", count // 25

    def quota(name: str, labels: Json, least: int, most: int) -> Json:
        obj = manifest(version, "ElasticQuota", name, "default", spec={"min": {"cpu": least}, "max": {"cpu": most}})
        obj["metadata"]["labels"] = {label + key: value for key, value in labels.items()}
        return obj

    def reservation(number: int) -> Json:
        app = f"app-{number % apps}"
        room = pod(app, app, {"cpu": "4", "memory": "16Gi"}, schedulerName=KOORD_SCHEDULER)
        return manifest("scheduling.koordinator.sh/v1alpha1", "Reservation", f"room-{number}", spec={
            "allocateOnce": number % 2 == 0, "owners": [{"labelSelector": {"matchLabels": {"app": app}}}],
            "template": {"spec": room["spec"]}})

    objects = for_koordinator(count)
    for obj in objects[count:]:
        obj["metadata"]["labels"][label + "name"] = obj["metadata"]["labels"]["app"]
    objects += [quota(f"team-{i}", {"is-parent": "true"}, 100, 1000) for i in range(0, apps, 20)]
    objects += [quota(f"app-{i}", {"parent": f"team-{i - i % 20}"}, 4, 100) for i in range(apps)]
    return objects + [reservation(number) for number in range(count // 10)]


def koordinator_config() -> Json:
    config = config_of(SHAPES["koord_load"])
    plugins = config["profiles"][1]["plugins"]
    for point in ("preFilter", "filter", "postFilter", "preScore", "score", "reserve", "preBind"):
        enabled = plugins.setdefault(point, {"enabled": []})["enabled"]
        enabled.insert(0, {"name": "Reservation"} | ({"weight": 5000} if point == "score" else {}))
        if point in ("preFilter", "postFilter", "reserve"):
            enabled.append({"name": "ElasticQuota"})
    return config


ONE_AT_A_TIME = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
EVERY_STYLE = ["plain", "spread", "plain", "affinity"]
WORKLOADS: dict[str, Callable[[int], Iterable[Json]]] = {
    "openb": lambda _: openb(),
    "plain": lambda n: fleet(n) + replicas(2 * n, ["plain"]),
    "unique": lambda n: fleet(n) + unique(2 * n),
    "spread": lambda n: fleet(n) + replicas(2 * n, ["spread"]),
    "affinity": lambda n: fleet(n) + replicas(2 * n, ["affinity"]),
    "small_apps": lambda n: for_a_race("small_apps", n // 5),
    "sts_csi": lambda n: for_a_race("sts_csi", n // 5),
    "preempt_pdb": lambda n: for_a_race("preempt_pdb", n // 5),
    "dra": lambda n: for_a_race("dra", n // 5),
    "score-all": lambda n: fleet(n) + replicas(2 * n, ["plain"]),
    "storm": storm,
    "full": lambda n: filled(fleet(n), 240) + replicas(2 * n, EVERY_STYLE),
    "ceiling": lambda n: fleet(n) + replicas(30 * n, EVERY_STYLE),
    "ceiling-tenth": lambda n: fleet(n // 10) + replicas(3 * n, EVERY_STYLE),
    "drill": lambda n: fleet(n // 5) + [owned(obj) for obj in replicas(6 * n, EVERY_STYLE)],
    "rollout": lambda n: fleet(n // 5) + deployments(n * 4 // 50, 50, EVERY_STYLE),
    "slow-rollout": lambda n: fleet(n // 5) + deployments(1, 4 * n, ["spread"], strategy=ONE_AT_A_TIME),
    "upgrade": lambda n: fleet(n // 5) + deployments(n * 6 // 50, 50, EVERY_STYLE),
    "shrink": lambda n: fleet(n) + deployments(n * 30 // 50, 50, EVERY_STYLE),
    "scale-up": lambda n: small_nodes(n // 5) + deployments(n * 6 // 50, 50, EVERY_STYLE),
    "koord-plain": for_koordinator,
    "koord-quotas": with_quotas_and_reservations,
    "dump": lambda n: as_dumped(fleet(n), replicas(30 * n, EVERY_STYLE), pending=replicas(n // 5, EVERY_STYLE)),
}


def write_workload(name: str, case: Path, scale: float = 1) -> None:
    config = DEFAULT_CONFIG | ({"percentageOfNodesToScore": 100} if name == "score-all" else {})
    write_case(case, WORKLOADS[name](int(5000 * scale)), koordinator_config() if name.startswith("koord-") else config)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"openb reads the trace in ${TRACE_VARIABLE}.")
    parser.add_argument("name", choices=WORKLOADS)
    parser.add_argument("case", type=Path, help="the directory to write")
    parser.add_argument("scale", type=float, nargs="?", default=1, help="multiplies the nodes and pods (not of openb)")
    write_workload(**vars(parser.parse_args()))
