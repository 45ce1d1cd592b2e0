"""What an application of a benchmark shape may have, and what the cluster must then offer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from manifests import GPU, HOST, PREFERRED, REQUIRED, ZONE, Json, manifest, node_selector

CSI_DRIVER, CAPACITY_DRIVER, DEVICE_DRIVER = "ebs.csi.aws.com", "topolvm.io", "gpu.example.com"
TEAMS = 10


@dataclass
class App:
    name: str
    number: int
    replicas: int
    nodes: int
    labels: Json
    spec: Json
    namespace: str = "default"
    annotations: Json = field(default_factory=dict)
    claim_templates: list[Json] = field(default_factory=list)
    companions: list[Json] = field(default_factory=list)

    @property
    def selector(self) -> Json:
        return {"matchLabels": self.labels}

    @property
    def container(self) -> Json:
        return self.spec["containers"][0]

    def add_term(self, side: str, is_required: bool, key: str, **term: Json) -> None:
        term = {"topologyKey": key, "labelSelector": self.selector} | term
        terms = self.spec.setdefault("affinity", {}).setdefault(side, {})
        terms.setdefault(REQUIRED if is_required else PREFERRED, []).append(
            term if is_required else {"weight": 100, "podAffinityTerm": term})

    def add_spread(self, key: str, action: str) -> None:
        self.spec.setdefault("topologySpreadConstraints", []).append(
            {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": action, "labelSelector": self.selector})

    def add_companion(self, version: str, kind: str, **spec: Json) -> None:
        self.companions.append(manifest(version, kind, self.name, self.namespace, spec=spec))

    def add_disk(self, storage_class: str, **spec: Json) -> None:
        self.claim_templates.append({"metadata": {"name": f"data-{len(self.claim_templates)}"}, "spec": spec | {
            "storageClassName": storage_class, "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": f"{10 + self.number % 3}Gi"}}}})

    def add_devices(self, count: int, **devices: Json) -> None:
        wish = f"device.capacity['{DEVICE_DRIVER}'].memory.compareTo(quantity('40Gi')) >= 0"
        request = {"deviceClassName": "gpu", "count": count, "selectors": [{"cel": {"expression": wish}}]}
        self.add_companion("resource.k8s.io/v1", "ResourceClaimTemplate",
                           spec={"devices": {"requests": [{"name": "gpu", "exactly": request}]} | devices})
        self.spec["resourceClaims"] = [{"name": "gpu", "resourceClaimTemplateName": self.name}]

    def limit(self, amounts: Json) -> None:
        self.container["resources"].setdefault("limits", {}).update(amounts)


def node_name(number: int) -> str:
    return f"node-{number:05}"


def own_namespace(app: App) -> None:
    """Every tenant calls its application the same."""
    app.namespace, app.name, app.labels = app.name, "web", {"app": "web"}
    namespace = manifest("v1", "Namespace", app.namespace)
    namespace["metadata"]["labels"] = {"team": f"team-{app.number % TEAMS}"}
    app.companions.append(namespace)


def chart_labels(app: App) -> None:
    """Many releases of one chart."""
    app.labels = {f"app.kubernetes.io/{key}": value
                  for key, value in (("component", "primary"), ("instance", app.name), ("name", "redis"))}


def quota(app: App) -> None:
    app.add_companion("v1", "ResourceQuota", hard={"requests.cpu": "100000", "pods": "1000000"})
    app.add_companion("v1", "LimitRange", limits=[{"type": "Container", "default": {"ephemeral-storage": "0"}}])


def expression_anti_affinity(app: App) -> None:
    expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in app.labels.items()]
    app.add_term("podAntiAffinity", False, HOST, labelSelector={"matchExpressions": expressions})


def spread(app: App) -> None:
    app.add_spread(ZONE, "DoNotSchedule")
    app.add_spread(HOST, "ScheduleAnyway")


def host_port(app: App) -> None:
    app.container["ports"] = [{"containerPort": 1000 + app.number % 60000, "hostPort": 1000 + app.number % 60000}]


def whole_cpus(app: App) -> None:
    app.labels = app.labels | {"koordinator.sh/qosClass": "LSR"}
    app.container["resources"] = {side: {"cpu": "4", "memory": "1Gi"} for side in ("requests", "limits")}


def gang(app: App) -> None:
    app.limit({GPU: 1})
    app.annotations |= {"gang.scheduling.koordinator.sh/name": app.name,
                        "gang.scheduling.koordinator.sh/min-available": str(app.replicas)}


# An application gets its traits in this order, as those that name it must come first.
TRAITS: dict[str, Callable[[App], object]] = {
    "own-namespace": own_namespace,
    "chart-labels": chart_labels,
    "quota": quota,
    "service": lambda app: app.add_companion("v1", "Service", selector=app.labels, ports=[{"port": 80}]),
    "budget": lambda app: app.add_companion("policy/v1", "PodDisruptionBudget", selector=app.selector,
                                            maxUnavailable=1),
    "hard-anti-affinity": lambda app: app.add_term("podAntiAffinity", True, HOST),
    "soft-anti-affinity": lambda app: app.add_term("podAntiAffinity", False, HOST),
    "expression-anti-affinity": expression_anti_affinity,
    "team-anti-affinity": lambda app: app.add_term(
        "podAntiAffinity", False, HOST, namespaceSelector={"matchLabels": {"team": f"team-{app.number % TEAMS}"}}),
    "zone-affinity": lambda app: app.add_term("podAffinity", True, ZONE),
    "unmet-affinity": lambda app: app.add_term(
        "podAffinity", True, ZONE, labelSelector={"matchLabels": {"app": "absent"}}),
    "spread": spread,
    "hard-host-spread": lambda app: app.add_spread(HOST, "DoNotSchedule"),
    "one-zone": lambda app: app.spec.setdefault("affinity", {}).update(
        nodeAffinity={REQUIRED: node_selector(ZONE, "abc"[app.number % 3])}),
    "one-node": lambda app: app.spec.update(nodeSelector={HOST: node_name(app.number % app.nodes)}),
    "tolerant": lambda app: app.spec.update(tolerations=[{"key": "dedicated", "operator": "Exists"}]),
    "host-port": host_port,
    "urgent": lambda app: app.spec.update(priorityClassName="high"),
    "own-size": lambda app: app.container["resources"]["requests"].update(memory=f"{262144 + app.number}Ki"),
    "csi-disk": lambda app: app.add_disk("csi"),
    "counted-disk": lambda app: app.add_disk("counted"),
    "local-disk": lambda app: app.add_disk("local"),
    "zonal-disk": lambda app: app.add_disk("zonal"),
    "device": lambda app: app.add_devices(1),
    "matched-devices": lambda app: app.add_devices(3, constraints=[{"matchAttribute": f"{DEVICE_DRIVER}/numa"}]),
    "koordinator": lambda app: app.spec.update(schedulerName="koord-scheduler"),
    "whole-cpus": whole_cpus,
    "gpu-share": lambda app: app.limit({"koordinator.sh/gpu": 25 * (1 + app.number % 4)}),
    "gang": gang,
}


def storage_class(name: str, provisioner: str) -> Json:
    return manifest("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner,
                    volumeBindingMode="WaitForFirstConsumer")


def csi_storage(nodes: int) -> list[Json]:
    return [storage_class("csi", CSI_DRIVER)] + [
        manifest("storage.k8s.io/v1", "CSINode", node_name(i), spec={"drivers": [
            {"name": CSI_DRIVER, "nodeID": node_name(i), "allocatable": {"count": 25}, "topologyKeys": [ZONE]}]})
        for i in range(nodes)]


def counted_storage(nodes: int) -> list[Json]:
    return [storage_class("counted", CAPACITY_DRIVER),
            manifest("storage.k8s.io/v1", "CSIDriver", CAPACITY_DRIVER, spec={"storageCapacity": True})] + [
        manifest("storage.k8s.io/v1", "CSIStorageCapacity", node_name(i), "default", storageClassName="counted",
                 capacity="1Ti", nodeTopology={"matchLabels": {HOST: node_name(i)}}) for i in range(nodes)]


def static_volumes(name: str, key: str, values: list[str]) -> list[Json]:
    return [storage_class(name, "kubernetes.io/no-provisioner")] + [
        manifest("v1", "PersistentVolume", f"{name}-{i}", status={"phase": "Available"}, spec={
            "storageClassName": name, "capacity": {"storage": f"{11 + i % 7}Gi"}, "accessModes": ["ReadWriteOnce"],
            "local": {"path": "/mnt/disk"}, "nodeAffinity": {"required": node_selector(key, value)}})
        for i, value in enumerate(values)]


def devices(nodes: int) -> list[Json]:
    gpus = [{"name": f"gpu-{i}", "attributes": {"model": {"string": "h100"}, "numa": {"int": i // 4}},
             "capacity": {"memory": {"value": "80Gi"}}} for i in range(8)]
    selectors = [{"cel": {"expression": f"device.driver == '{DEVICE_DRIVER}'"}}]
    return [manifest("resource.k8s.io/v1", "DeviceClass", "gpu", spec={"selectors": selectors})] + [
        manifest("resource.k8s.io/v1", "ResourceSlice", node_name(i), spec={
            "driver": DEVICE_DRIVER, "nodeName": node_name(i), "devices": gpus,
            "pool": {"name": node_name(i), "generation": 1, "resourceSliceCount": 1}}) for i in range(nodes)]


KOORDINATOR_ROOM = {"cpu": "64", GPU: "8", "koordinator.sh/gpu": "800", "koordinator.sh/gpu-core": "800",
                    "koordinator.sh/gpu-memory": "640Gi", "koordinator.sh/gpu-memory-ratio": "800"}


def koordinator_objects(nodes: int) -> list[Json]:
    cpus = json.dumps({"detail": [{"id": i, "core": i % 32, "socket": i % 32 // 16, "node": i % 32 // 16}
                                  for i in range(64)]})
    whole_gpu = {"koordinator.sh/gpu-core": 100, "koordinator.sh/gpu-memory": "80Gi",
                 "koordinator.sh/gpu-memory-ratio": 100}
    gpus = [{"type": "gpu", "minor": minor, "health": True, "resources": whole_gpu} for minor in range(8)]
    objects = []
    for i in range(nodes):
        topology = manifest("topology.node.k8s.io/v1alpha1", "NodeResourceTopology", node_name(i),
                            topologyPolicies=["None"], zones=[])
        topology["metadata"]["annotations"] = {"node.koordinator.sh/cpu-topology": cpus}
        usage = {"nodeUsage": {"resources": {"cpu": 1 + i % 7, "memory": "10Gi"}}}
        objects += [
            topology, manifest("scheduling.koordinator.sh/v1alpha1", "Device", node_name(i), spec={"devices": gpus}),
            manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", node_name(i),
                     status={"updateTime": "2026-01-05T09:00:00Z", "nodeMetric": usage})]
    return objects


# By trait: the objects that a cluster of so many nodes has for it.
SUPPLIES: dict[str, Callable[[int], list[Json]]] = {
    "csi-disk": csi_storage,
    "counted-disk": counted_storage,
    "local-disk": lambda nodes: static_volumes("local", HOST, [node_name(i) for i in range(nodes)] * 4),
    "zonal-disk": lambda nodes: static_volumes("zonal", ZONE, list("abc") * nodes),
    "device": devices,
    "matched-devices": devices,
    "koordinator": koordinator_objects,
}
