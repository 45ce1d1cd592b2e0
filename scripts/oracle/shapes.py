#!/usr/bin/env python3
"""Writes a cluster of an ordinary shape, at any size, as a case directory. A number names a random mix of shapes."""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from manifests import DEFAULT_CONFIG, HOST, ZONE, Json, manifest, write_case
from shape_traits import KOORDINATOR_ROOM, SUPPLIES, TRAITS, App, node_name

NODE_MILLICORES = 32000
KOORDINATOR_PLUGINS = {
    "preEnqueue": "Coscheduling",
    "preFilter": "Coscheduling NodeNUMAResource DeviceShare",
    "filter": "LoadAwareScheduling NodeNUMAResource DeviceShare",
    "postFilter": "Coscheduling DefaultPreemption",
    "score": "LoadAwareScheduling NodeNUMAResource DeviceShare",
    "reserve": "LoadAwareScheduling NodeNUMAResource DeviceShare Coscheduling",
    "permit": "Coscheduling",
    "preBind": "NodeNUMAResource DeviceShare",
    "postBind": "Coscheduling",
}


@dataclass(frozen=True)
class Tenant:
    """Applications that are made alike. There are `apps` of them for each node, with `replicas` pods each."""
    apps: float
    replicas: float
    traits: str = ""
    kind: str = "Deployment"
    # By default it differs from one application to the next, and is half a core on average.
    millicores: int | None = None
    # It is then the replicas that are counted for each node, and the applications in all.
    grows_in_replicas: bool = False


@dataclass(frozen=True)
class Running:
    """Pods that fill each node, in applications of ten."""
    per_node: int = 20
    # The others have a high priority.
    low_per_node: int = 20
    # The maxUnavailable of each application's budget.
    budget: int | None = None


@dataclass(frozen=True)
class Shape:
    tenants: list[Tenant]
    running: Running | None = None
    # Every tenth node is tainted, and nodes report images.
    has_varied_nodes: bool = False

    def has(self, trait: str) -> bool:
        return any(trait in tenant.traits.split() for tenant in self.tenants)


def large(apps: int, replicas: float, traits: str = "") -> Tenant:
    return Tenant(apps, replicas, traits, millicores=200, grows_in_replicas=True)


def daemons(count: int, traits: str = "") -> Tenant:
    return Tenant(count, 1, traits, "DaemonSet", millicores=50, grows_in_replicas=True)


URGENT = Tenant(0.1, 10, "urgent", millicores=3000)
SHAPES = {
    "base": Shape([Tenant(2, 10)]),
    "small_apps": Shape([Tenant(7, 3, "service")]),
    "hard_anti": Shape([Tenant(7, 3, "hard-anti-affinity")]),
    "soft_anti": Shape([Tenant(7, 3, "soft-anti-affinity")]),
    "expr_anti": Shape([Tenant(7, 3, "expression-anti-affinity")]),
    "helm_labels": Shape([Tenant(7, 3, "chart-labels service soft-anti-affinity")]),
    "spread_each": Shape([Tenant(7, 3, "spread")]),
    "namespaces": Shape([Tenant(6, 3, "own-namespace quota service budget soft-anti-affinity")]),
    "ns_selector": Shape([Tenant(2, 10, "own-namespace team-anti-affinity")]),
    "daemonsets": Shape([daemons(20)]),
    "daemonsets_full": Shape([daemons(2)], Running(4, 0)),
    "daemonsets_preempt": Shape([daemons(2, "urgent")], Running(4, 4)),
    "sts_csi": Shape([Tenant(2, 3, "csi-disk", "StatefulSet")]),
    "sts_capacity": Shape([Tenant(1, 3, "counted-disk", "StatefulSet")]),
    "sts_local": Shape([Tenant(1, 3, "local-disk", "StatefulSet")]),
    "sts_zonal": Shape([Tenant(1, 3, "zonal-disk", "StatefulSet")]),
    "preempt": Shape([URGENT], Running()),
    "preempt_pdb": Shape([URGENT], Running(budget=1)),
    "preempt_pdb0": Shape([URGENT], Running(budget=0)),
    "preempt_anti": Shape([replace(URGENT, traits="urgent hard-anti-affinity")], Running()),
    "backlog": Shape([Tenant(5, 2, "own-size", millicores=5500)]),
    "backlog_prio": Shape([replace(URGENT, traits="urgent own-size unmet-affinity", millicores=32000)], Running()),
    "backlog_mixed": Shape([replace(URGENT, millicores=16000)], Running(low_per_node=5)),
    "dra": Shape([Tenant(1, 8, "device")]),
    "dra_over": Shape([Tenant(1, 4, "matched-devices")]),
    "koord_load": Shape([Tenant(2, 10, "koordinator")]),
    "koord_numa": Shape([Tenant(2, 4, "koordinator whole-cpus")]),
    "koord_gpu": Shape([Tenant(2, 5, "koordinator gpu-share")]),
    "koord_gang": Shape([Tenant(1.2, 8, "koordinator gang")]),
    "koord_biggang": Shape([large(1, 8, "koordinator gang")]),
    "one_big": Shape([large(1, 20)]),
    "one_big_anti": Shape([large(1, 2, "hard-anti-affinity")]),
    "one_big_spread": Shape([large(1, 20, "hard-host-spread soft-anti-affinity")]),
    "hostports": Shape([large(40, 0.5, "host-port")]),
    "pinned": Shape([Tenant(20, 1, "one-node", "Pod")]),
    "jobs": Shape([Tenant(5, 4, kind="Job")]),
    "services": Shape([Tenant(0.5, 10, "service budget"), Tenant(0.5, 10, "budget spread"),
                       Tenant(1, 3, "budget hard-anti-affinity"), daemons(2)]),
}

# A random tenant has at most one trait of each row.
TRAIT_CHOICES = [
    ["own-namespace", "own-namespace quota", "chart-labels"], ["service"], ["budget"],
    ["hard-anti-affinity", "soft-anti-affinity", "expression-anti-affinity", "zone-affinity"],
    ["spread", "hard-host-spread"], ["one-zone", "one-node"], ["tolerant"], ["urgent"], ["own-size"],
    ["host-port", "device", "matched-devices"],
]
DISKS = ["csi-disk", "counted-disk", "local-disk", "zonal-disk"]
KOORDINATOR_TRAITS = ["", "whole-cpus", "gpu-share", "gang"]


def random_tenant(rng: random.Random) -> Tenant:
    kind = rng.choice(["Deployment"] * 4 + ["StatefulSet"] * 2 + ["Job", "Pod", "DaemonSet"])
    if kind == "DaemonSet":
        return daemons(rng.randint(1, 4), rng.choice(["", "urgent", "tolerant", "host-port"]))
    traits = [rng.choice(row) for row in TRAIT_CHOICES if rng.random() < 0.25]
    if kind == "StatefulSet":
        traits += rng.sample(DISKS, rng.choice([0, 1, 1, 2]))
    if rng.random() < 0.1:
        traits += ["koordinator", rng.choice(KOORDINATOR_TRAITS)]
    pods_per_node, millicores = rng.choice([1, 2, 5]), rng.choice([None, None, 2000, 9000])
    if rng.random() < 0.25:
        apps = rng.choice([1, 3, 20])
        return Tenant(apps, pods_per_node / apps, " ".join(traits), kind, millicores, grows_in_replicas=True)
    replicas = rng.choice([1, 3, 10, 50])
    return Tenant(pods_per_node / replicas, replicas, " ".join(traits), kind, millicores)


def random_shape(seed: int) -> Shape:
    rng = random.Random(seed)
    tenants = [random_tenant(rng) for _ in range(rng.randint(1, 4))]
    per_node = rng.choice([4, 10, 20])
    running = Running(per_node, rng.randint(0, per_node), rng.choice([None, 0, 1]))
    return Shape(tenants, running if rng.random() < 0.3 else None, has_varied_nodes=rng.random() < 0.5)


def shape_named(name: str) -> Shape:
    return random_shape(int(name)) if name.isdigit() else SHAPES[name]


def node_of(shape: Shape, number: int) -> Json:
    room = {"cpu": f"{NODE_MILLICORES}m", "memory": "128Gi", "pods": "110"}
    room |= KOORDINATOR_ROOM if shape.has("koordinator") else {}
    node = manifest("v1", "Node", node_name(number), status={"capacity": room, "allocatable": room})
    node["metadata"]["labels"] = {HOST: node_name(number), ZONE: "abc"[number % 3]}
    if shape.has_varied_nodes:
        node["status"]["images"] = [{"names": [f"app:{number % 7}"], "sizeBytes": 500 << 20}]
        node["spec"] = {"taints": [{"key": "dedicated", "effect": "NoSchedule"}] if number % 10 == 9 else []}
    return node


def new_app(name: str, number: int, replicas: int, nodes: int, millicores: int) -> App:
    resources = {"requests": {"cpu": f"{millicores}m", "memory": "256Mi"}}
    containers = [{"name": "main", "image": f"app:{number % 11}", "resources": resources}]
    return App(name, number, replicas, nodes, {"app": name}, {"containers": containers})


def pod_of(app: App, name: str, **spec: Json) -> Json:
    pod = manifest("v1", "Pod", name, app.namespace, spec=app.spec | spec)
    pod["metadata"] |= {"labels": app.labels} | ({"annotations": app.annotations} if app.annotations else {})
    return pod


def bare_pods(app: App) -> Iterator[Json]:
    """With the claims that controllers would make for them."""
    for replica in range(app.replicas):
        name = f"{app.name}-{replica}"
        spec: Json = {}
        for template in app.claim_templates:
            volume = template["metadata"]["name"]
            yield manifest("v1", "PersistentVolumeClaim", f"{volume}-{name}", app.namespace, spec=template["spec"])
            spec.setdefault("volumes", []).append(
                {"name": volume, "persistentVolumeClaim": {"claimName": f"{volume}-{name}"}})
        for companion in app.companions:
            if companion["kind"] == "ResourceClaimTemplate":
                yield manifest("resource.k8s.io/v1", "ResourceClaim", name, app.namespace, **companion["spec"])
                spec["resourceClaims"] = [{"name": "gpu", "resourceClaimName": name}]
        yield pod_of(app, name, **spec)


def workload_of(app: App, kind: str) -> Json:
    template = {"metadata": {"labels": app.labels, "annotations": app.annotations}, "spec": app.spec}
    if kind == "Job":
        template["spec"] = app.spec | {"restartPolicy": "Never"}
        return manifest("batch/v1", kind, app.name, app.namespace,
                        spec={"parallelism": app.replicas, "template": template})
    spec = {"selector": app.selector, "template": template}
    if kind != "DaemonSet":
        spec["replicas"] = app.replicas
    if kind == "StatefulSet":
        spec |= {"serviceName": app.name, "volumeClaimTemplates": app.claim_templates}
    return manifest("apps/v1", kind, app.name, app.namespace, spec=spec)


def tenant_objects(tenant: Tenant, prefix: str, nodes: int) -> Iterator[Json]:
    apps = tenant.apps * (1 if tenant.grows_in_replicas else nodes)
    replicas = tenant.replicas * (nodes if tenant.grows_in_replicas else 1)
    for number in range(max(1, round(apps))):
        millicores = tenant.millicores or 100 + 50 * (number % 17)
        app = new_app(f"{prefix}-{number}", number, max(1, round(replicas)), nodes, millicores)
        for trait, add in TRAITS.items():
            if trait in tenant.traits.split():
                add(app)
        yield from app.companions
        yield from bare_pods(app) if tenant.kind == "Pod" else [workload_of(app, tenant.kind)]


def running_objects(running: Running, nodes: int) -> Iterator[Json]:
    for number in range(running.per_node * nodes):
        app = new_app(f"old-{number // 10}", number // 10, 10, nodes, NODE_MILLICORES // running.per_node)
        priority = "low" if number // nodes < running.low_per_node else "high"
        yield pod_of(app, f"old-{number}", nodeName=node_name(number % nodes), priorityClassName=priority,
                     terminationGracePeriodSeconds=0)
        if running.budget is not None and number % 10 == 0:
            yield manifest("policy/v1", "PodDisruptionBudget", app.name, app.namespace,
                           spec={"selector": app.selector, "minAvailable": 10 - running.budget})


def objects_of(shape: Shape, nodes: int) -> Iterator[Json]:
    if shape.running or shape.has("urgent"):
        for name, value in (("low", 10), ("high", 1000)):
            yield manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
    yield from (node_of(shape, number) for number in range(nodes))
    for supply in dict.fromkeys(supply for trait, supply in SUPPLIES.items() if shape.has(trait)):
        yield from supply(nodes)
    if shape.running:
        yield from running_objects(shape.running, nodes)
    for letter, tenant in zip("abcdefgh", shape.tenants):
        yield from tenant_objects(tenant, f"app-{letter}", nodes)


def without_controllers(shape: Shape) -> Shape:
    """For a scheduler that runs alone."""
    return replace(shape, tenants=[replace(tenant, kind="Pod") for tenant in shape.tenants])


def config_of(shape: Shape) -> Json:
    if not shape.has("koordinator"):
        return DEFAULT_CONFIG
    plugins = {point: {"enabled": [{"name": name} for name in names.split()]}
               for point, names in KOORDINATOR_PLUGINS.items()}
    plugins["postFilter"]["disabled"] = [{"name": "*"}]
    return DEFAULT_CONFIG | {"profiles": [{"schedulerName": "default-scheduler"},
                                          {"schedulerName": "koord-scheduler", "plugins": plugins}]}


def write_shape(name: str, nodes: int, case: Path) -> None:
    shape = shape_named(name)
    write_case(case, objects_of(shape, nodes), config_of(shape))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The shapes are {', '.join(SHAPES)}.")
    parser.add_argument("name", help="a shape, or the seed of a mix")
    parser.add_argument("nodes", type=int)
    parser.add_argument("case", type=Path, help="the directory to write")
    write_shape(**vars(parser.parse_args()))
