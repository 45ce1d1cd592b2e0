"""The random cluster of a story: its nodes, workloads and policies."""

import random
from collections.abc import Callable
from typing import TypeVar

from manifests import HOST, REQUIRED, ZONE, Json, manifest
from observer import Observer
from stand_ins import DRIVERS

T = TypeVar("T")
TAINT = "example.com/maintenance"
RANKS = 12
# Each story makes one of these likely, as even chances would seldom bring its parts together.
THEMES = ("plain", "preemption", "admission", "disks", "jobs", "budgets", "daemons")
RESTRICTED = {"allowPrivilegeEscalation": False, "runAsNonRoot": True, "capabilities": {"drop": ["ALL"]},
              "seccompProfile": {"type": "RuntimeDefault"}}
STORAGE = [
    *(manifest("storage.k8s.io/v1", "CSIDriver", name, spec={"attachRequired": True}) for name in DRIVERS.values()),
    *(manifest("storage.k8s.io/v1", "StorageClass", name, provisioner=DRIVERS[name], volumeBindingMode=mode)
      for name, mode in (("zonal", "WaitForFirstConsumer"), ("regional", "Immediate")))]


def container_of(workload: Json) -> Json:
    return workload["spec"]["template"]["spec"]["containers"][0]


def millicores(pod: Json) -> int:
    text = pod["spec"]["containers"][0]["resources"].get("requests", {}).get("cpu", "0")
    return int(text[:-1]) if text.endswith("m") else 1000 * int(text)


def csi_node(node: Json) -> Json:
    name = node["metadata"]["name"]
    return manifest("storage.k8s.io/v1", "CSINode", name, spec={"drivers": [
        {"name": DRIVERS["zonal"], "nodeID": name, "topologyKeys": [ZONE]},
        {"name": DRIVERS["regional"], "nodeID": name}]})


class StoryCluster:
    """Races are kept rare: most workloads have a priority of their own, and nodes differ in size."""

    def __init__(self, seed: int, seen: Observer) -> None:
        self.random = random.Random(f"story/{seed}")
        self.seen = seen
        # The API server remembers a namespace's limits and quotas for a while, so no two stories share a name.
        self.namespaces = [f"shop{seed}", f"data{seed}"]
        self.theme = THEMES[seed % len(THEMES)]
        self.zones = "abc"[:self.pick(2, 3, 3)]
        self.first_nodes = self.random.randint(3, 6)
        # How many times over the first nodes hold the first release.
        self.room = self.pick(0.9, 1.1, 1.3, 1.6, 2, 3)
        self.node_millicores = 0.0
        self.priorities = self.pick("none", "ordering", "ordering", "preempting", "preempting")
        if self.theme == "preemption":
            self.room, self.priorities = self.pick(0.9, 1.0, 1.1), "preempting"
        if self.theme in ("admission", "disks"):
            self.room = max(self.room, 1.6)
        if self.theme == "admission":
            self.namespaces.pop()
        self.ranks = self.random.sample(range(RANKS), RANKS)
        self.has_passing_tolerations = self.chance(0.4)
        self.node_count = 0
        self.workload_count = 0
        self.revision = 1
        self.workloads: dict[str, Json] = {}
        self.policies: list[Json] = []
        self.limits: list[Json] = []

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def chance(self, share: float, **share_by_theme: float) -> bool:
        return self.random.random() < share_by_theme.get(self.theme, share)

    def node(self) -> Json:
        self.node_count += 1
        name = f"n{self.node_count}"
        halves = max(3, round(self.node_millicores * self.random.uniform(0.8, 1.3) / 500))
        size = {"cpu": f"{halves * 500 + 400}m", "memory": f"{self.random.randint(12, 32)}Gi", "pods": "30"}
        node = manifest("v1", "Node", name, status={
            "capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]})
        node["metadata"] |= {
            "labels": {HOST: name, ZONE: self.zones[self.node_count % len(self.zones)], "kubernetes.io/os": "linux",
                       "pool": "main" if self.node_count < 3 else self.pick("main", "extra")},
            "annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}}
        return node

    def foundation(self) -> list[Json]:
        """Namespaces, priority classes, and nodes of a size to suit the first release, which must come first."""
        def demand(spec: Json) -> int:
            return int(millicores(spec["template"]) * spec.get("replicas", spec.get("parallelism", 1)))

        total = sum(demand(each["spec"]) for each in self.workloads.values())
        self.node_millicores = self.room * total / self.first_nodes
        objects = [self.node() for _ in range(self.first_nodes)]
        objects += [manifest("v1", "Namespace", name) for name in self.namespaces]
        for rank in range(RANKS if self.priorities != "none" else 0):
            preempts = self.priorities == "preempting" and self.chance(0.9)
            objects.append(manifest("scheduling.k8s.io/v1", "PriorityClass", f"rank{rank}", value=100 * (rank + 1),
                                    preemptionPolicy="PreemptLowerPriority" if preempts else "Never"))
        return objects

    def first_release(self) -> list[Json]:
        kinds = ["Deployment", self.pick("Deployment", "StatefulSet")]
        kinds += {"preemption": ["Deployment"], "disks": ["StatefulSet"], "admission": ["StatefulSet"],
                  "jobs": ["Job", "Job"], "daemons": ["DaemonSet"]}.get(self.theme, [])
        kinds += [kind for kind, share in (("StatefulSet", 0.4), ("DaemonSet", 0.35), ("Job", 0.25),
                                           ("ReplicaSet", 0.1), ("Pod", 0.35)) if self.chance(share)]
        return [obj for kind in kinds for obj in self.new_workload(kind)]

    def new_workload(self, kind: str) -> list[Json]:
        """The workload, and before it the claim and the budgets that go with it."""
        self.workload_count += 1
        word = {"Deployment": "web", "StatefulSet": "db", "DaemonSet": "agent", "Job": "batch", "ReplicaSet": "set",
                "Pod": "bare"}[kind]
        name = f"{word}{self.workload_count}"
        namespace = self.pick(*self.namespaces)
        labels = {"app": name, "release": namespace}
        template = {"metadata": {"labels": labels}, "spec": self.pod_spec(kind, name)}
        if kind == "Pod":
            pod = manifest("v1", "Pod", name, namespace, spec=template["spec"])
            pod["metadata"]["labels"] = {"app": name}
            return [pod]
        workload = manifest("batch/v1" if kind == "Job" else "apps/v1", kind, name, namespace,
                            spec={"template": template})
        workload["metadata"]["labels"] = dict(labels)
        if kind != "Job":
            workload["spec"]["selector"] = {"matchLabels": {"app": name}}
        shapes: dict[str, Callable[[Json], list[Json]]] = {
            "Deployment": self.shape_deployment, "StatefulSet": self.shape_stateful_set, "Job": self.shape_job,
            "DaemonSet": self.shape_daemon_set, "ReplicaSet": self.shape_replica_set}
        companions = shapes[kind](workload["spec"])
        if "replicas" in workload["spec"] and self.chance(0.85):
            workload["spec"]["replicas"] = min(workload["spec"]["replicas"], self.most_replicas(template["spec"]))
        if kind not in ("DaemonSet", "Job") and self.chance(0.35, budgets=0.9):
            companions += [self.budget(name, f"{name}-{i}") for i in range(2 if self.chance(0.07) else 1)]
        for obj in companions:
            obj["metadata"]["namespace"] = namespace
        self.policies += [obj for obj in companions if obj["kind"] == "PodDisruptionBudget"]
        self.workloads[name] = workload
        return [*companions, workload]

    def most_replicas(self, pod: Json) -> int:
        """How many the first nodes could take if size did not count."""
        rules = pod.get("affinity", {}).get("podAntiAffinity", {}).get(REQUIRED, [])
        if not rules and "ports" not in pod["containers"][0]:
            return 100
        if "nodeSelector" in pod:
            return 2
        return len(self.zones) if rules and rules[0]["topologyKey"] == ZONE else self.first_nodes

    def pod_spec(self, kind: str, app: str) -> Json:
        cpu = self.pick("100m", "200m", "400m") if kind == "DaemonSet" else self.pick("500m", "1", "1", "1500m")
        container: Json = {"name": "main", "image": "example.com/app:1", "env": [{"name": "MODE", "value": "1"}],
                           "resources": {"requests": {"cpu": cpu, "memory": self.pick("512Mi", "1Gi")}}}
        spec: Json = {"containers": [container], "terminationGracePeriodSeconds": 0}
        if self.priorities != "none":
            spec["priorityClassName"] = f"rank{self.ranks[self.workload_count % RANKS]}"
        if self.chance(0.6):
            container["securityContext"] = dict(RESTRICTED)
        if self.chance(0.4 if kind == "DaemonSet" else 0.08):
            container["ports"] = [{"containerPort": 80, "hostPort": 8000 + self.workload_count}]
        if self.chance(0.1):
            spec["nodeSelector"] = {"pool": "main"}
        if self.chance(0.15):
            spec["volumes"] = [{"name": "scratch", "emptyDir": {}}]
        if self.chance(0.3, daemons=0.5):
            spec["tolerations"] = [{"key": TAINT, "operator": "Exists"}]
            if kind == "DaemonSet" and self.chance(0.5):
                spec["tolerations"] = [{"operator": "Exists"}]
            elif kind != "DaemonSet" and self.has_passing_tolerations:
                spec["tolerations"][0] |= {"effect": "NoExecute", "tolerationSeconds": 2}
        if kind in ("Deployment", "StatefulSet", "ReplicaSet"):
            spec |= self.placement_rule(kind, app)
        return spec

    def placement_rule(self, kind: str, app: str) -> Json:
        own = {"labelSelector": {"matchLabels": {"app": app}}}
        if self.chance(0.6):
            return {}
        if self.chance(0.45):
            return {"affinity": {"podAntiAffinity": {REQUIRED: [own | {"topologyKey": self.pick(HOST, HOST, ZONE)}]}}}
        spread: Json = own | {"maxSkew": 1, "topologyKey": self.pick(ZONE, ZONE, HOST),
                              "whenUnsatisfiable": "DoNotSchedule"}
        if self.chance(0.3):
            spread["nodeTaintsPolicy"] = "Honor"
        if kind == "Deployment" and self.chance(0.3):
            spread["matchLabelKeys"] = ["pod-template-hash"]
        return {"topologySpreadConstraints": [spread]}

    def claim_spec(self, mode: str = "ReadWriteOnce") -> Json:
        return {"accessModes": [mode], "resources": {"requests": {"storage": self.pick("5Gi", "10Gi")}},
                "storageClassName": self.pick("zonal", "zonal", "regional") if mode == "ReadWriteOnce" else "regional"}

    def shape_replica_set(self, spec: Json) -> list[Json]:
        spec["replicas"] = self.random.randint(1, 3)
        return []

    def shape_deployment(self, spec: Json) -> list[Json]:
        if self.chance(0.9):
            spec["replicas"] = self.random.randint(1, 5)
        if self.chance(0.2):
            spec["strategy"] = {"type": "Recreate"}
        elif self.chance(0.7):
            surge, unavailable = self.pick((1, 0), (0, 1), (1, 1), (2, 0), (0, 2), ("50%", "50%"), ("100%", 0),
                                           (0, "10%"), ("10%", "34%"))
            spec["strategy"] = {"type": "RollingUpdate",
                                "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        pod, labels = spec["template"]["spec"], spec["selector"]["matchLabels"]
        if self.chance(0.05, disks=0.12):
            pod["volumes"] = [{"name": "data", "ephemeral": {"volumeClaimTemplate": {"spec": self.claim_spec()}}}]
        elif self.chance(0.1, disks=0.7):
            mode = self.pick("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadWriteMany")
            if mode == "ReadWriteOnce":
                spec["replicas"] = 1
            name = f"{labels['app']}-data"
            pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
            return [manifest("v1", "PersistentVolumeClaim", name, spec=self.claim_spec(mode))]
        return []

    def shape_stateful_set(self, spec: Json) -> list[Json]:
        spec |= {"replicas": self.random.randint(1, 3), "serviceName": "db"}
        if self.chance(0.4):
            spec["podManagementPolicy"] = "Parallel"
        if self.chance(0.4):
            spec["updateStrategy"] = self.pick({"type": "OnDelete"}, *(
                {"type": "RollingUpdate", "rollingUpdate": {"partition": first}} for first in (1, 2)))
        if self.chance(0.45, disks=1, admission=0.7):
            spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": self.claim_spec()}]
            if self.chance(0.4):
                spec["persistentVolumeClaimRetentionPolicy"] = {
                    when: self.pick("Delete", "Delete", "Retain") for when in ("whenScaled", "whenDeleted")}
        return []

    def shape_daemon_set(self, spec: Json) -> list[Json]:
        if self.chance(0.12):
            spec["updateStrategy"] = {"type": "OnDelete"}
        elif self.chance(0.7):
            surge, unavailable = self.pick((1, 0), (2, 0), ("50%", 0), (0, 2), (0, "50%"))
            spec["updateStrategy"] = {"type": "RollingUpdate",
                                      "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}
        return []

    def shape_job(self, spec: Json) -> list[Json]:
        spec["template"]["spec"]["restartPolicy"] = "Never"
        spec["parallelism"] = self.random.randint(1, 3)
        if self.chance(0.5):
            spec["completions"] = self.random.randint(2, 4)
        actions = ["Ignore", "Ignore", "FailJob", "Count"]
        if "completions" in spec and self.chance(0.5):
            spec |= {"completionMode": "Indexed", "backoffLimitPerIndex": self.pick(0, 1)}
            actions.append("FailIndex")
        elif self.chance(0.75):
            spec["backoffLimit"] = self.pick(0, 0, 1, 2)
        if self.chance(0.4):
            spec["podFailurePolicy"] = {"rules": [
                {"action": self.pick(*actions), "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}]}
        return []

    def budget(self, app: str, name: str) -> Json:
        limits: list[Json] = [{"maxUnavailable": each} for each in (0, 1, 1, 1, "34%")]
        limits += [{"minAvailable": each} for each in (1, 2, "50%", "100%")]
        spec = self.pick(*limits) | {"selector": {"matchLabels": {"app": app}}}
        if self.chance(0.2):
            spec["unhealthyPodEvictionPolicy"] = "AlwaysAllow"
        return manifest("policy/v1", "PodDisruptionBudget", name, spec=spec)

    def late_policies(self) -> list[Json]:
        """Rules that come after the pods, so that some running pods could not be made again."""
        objects = []
        if self.chance(0.25, admission=0.85):
            objects.append(self.quota(self.pick(*self.namespaces)))
            self.policies += objects
        if self.chance(0.12, admission=0.4):
            limits = self.pick({"type": "Container", "max": {"cpu": self.pick("1", "1500m")}},
                               {"type": "Container", "min": {"cpu": "600m"}},
                               {"type": "Container", "default": {"cpu": "2"}, "defaultRequest": {"cpu": "750m"}},
                               {"type": "PersistentVolumeClaim", "max": {"storage": "8Gi"}})
            objects.append(manifest("v1", "LimitRange", "limits", self.pick(*self.namespaces),
                                    spec={"limits": [limits]}))
        self.limits = list(objects)
        if self.chance(0.12, admission=0.25):
            objects.append(manifest("v1", "Namespace", self.pick(*self.namespaces)))
            objects[-1]["metadata"]["labels"] = {
                "pod-security.kubernetes.io/enforce": self.pick("baseline", "restricted")}
        return objects

    def quota(self, namespace: str) -> Json:
        """A quota near to what the namespace uses now."""
        def existing(kind: str) -> list[Json]:
            return [obj for obj in self.seen.all(kind) if obj["metadata"]["namespace"] == namespace]

        pods, claims, spare = existing("Pod"), existing("PersistentVolumeClaim"), self.pick(-1, 0, 0, 0, 1, 1)
        storage = sum(int(claim["spec"]["resources"]["requests"]["storage"][:-2]) for claim in claims)
        choices = [("pods", len(pods) + spare, ""), ("requests.cpu", sum(map(millicores, pods)) + 1000 * spare, "m")]
        choices += [("count/replicasets.apps", len(existing("ReplicaSet")), ""),
                    ("count/deployments.apps", len(existing("Deployment")), "")]
        if claims:
            choices += [("requests.storage", storage + 5 * spare, "Gi"),
                        ("persistentvolumeclaims", len(claims) + spare, "")]
        resource, amount, unit = self.pick(*choices)
        return manifest("v1", "ResourceQuota", "quota", namespace, spec={"hard": {resource: f"{max(amount, 0)}{unit}"}})
