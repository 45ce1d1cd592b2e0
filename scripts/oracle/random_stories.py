"""The random cluster of a story, and its random steps. A step is chosen in view of what the cluster then holds."""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from manifests import HOST, REQUIRED, ZONE, Json, manifest
from observer import Observer, app_of, condition, owner_kind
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


@dataclass
class Step:
    """`keys` is an entry of a Steps file, but for `apply`, which is to name a file with `manifests`."""

    keys: Json = field(default_factory=dict)
    manifests: list[Json] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def reference(obj: Json) -> str:
    return f"{obj['kind']}/{obj['metadata']['namespace']}/{obj['metadata']['name']}"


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


class Author:
    """Writes one story. Races are kept rare: most workloads have a priority of their own, and nodes differ in size."""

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

    def stuck_rollout(self) -> Step | None:
        """Sometimes a change that cannot roll out, to be made before the first dump."""
        if not self.chance(0.2):
            return None
        workload = self.some_workload("Deployment", "StatefulSet", "DaemonSet")
        container_of(workload)["resources"]["requests"]["cpu"] = "20"
        return Step(manifests=[copy.deepcopy(workload)])

    def step(self, is_last: bool) -> Step:
        step = Step()
        if is_last and self.chance(0.05) and self.change_immutable_field(step):
            return step
        of_workloads = [self.change] * 8 + [self.scale, self.restart] * 2 + [
            self.apply_unchanged, self.add_workload, self.delete, self.delete_pod, self.prune, self.change_policy]
        of_nodes = [self.drain] * 5 + [self.lose] * 3 + [self.taint, self.uncordon] * 2 + [self.cordon, self.add_node]
        if self.theme == "admission":
            of_workloads += [self.meet_a_limit] * 16 + [self.change_policy] * 2
        elif self.theme == "preemption":
            of_workloads += [self.scale, self.add_workload] * 3
        elif self.theme == "disks":
            of_workloads += [self.scale, self.restart] * 2
        of_nodes += [self.drain] * 10 if self.theme == "budgets" else []
        groups = [of_nodes if self.chance(0.4, jobs=0.8, budgets=0.8, admission=0.25) else of_workloads]
        for actions in [of_workloads, of_nodes] if self.chance(0.12) else groups:
            for action in self.random.sample(actions, len(actions)):
                if action(step):
                    break
        step.manifests = copy.deepcopy(step.manifests)
        return step

    # Each action adds itself to the step and returns True, or returns False if the cluster gives it nothing to act on.

    def live(self, workload: Json) -> Json:
        return self.seen.find(workload["kind"], workload["metadata"]["name"], workload["metadata"]["namespace"])

    def some_workload(self, *kinds: str) -> Json:
        fitting = [each for each in self.workloads.values() if each["kind"] in kinds and self.live(each)]
        unfinished = [each for each in fitting if each["spec"].get("paused") or any(
            app_of(pod) == app_of(each) and not condition(pod, "Ready") for pod in self.seen.all("Pod"))]
        daemons = [each for each in fitting if each["kind"] == "DaemonSet" and self.theme == "daemons"]
        if self.theme == "preemption" and fitting and self.chance(0.7):
            return max(fitting, key=lambda each: int(each["spec"]["template"]["spec"]["priorityClassName"][4:]))
        return self.pick(*fitting, *unfinished, *daemons * 4) if fitting else None

    def change(self, step: Step) -> bool:
        if not (workload := self.some_workload("Deployment", "StatefulSet", "DaemonSet")):
            return False
        spec, container = workload["spec"], container_of(workload)
        requests = container["resources"]["requests"]
        self.revision += 1
        what = self.pick("env", "env", "env", "image", "cpu", "cpu", "replicas", "pause", "security")
        if requests["cpu"] == "20" and self.chance(0.6):
            what = "cpu"
        if spec.get("paused") and self.chance(0.7):
            what = "resume"
            spec["paused"] = False
        elif what == "cpu":
            sizes = ("100m", "300m", "900m") if workload["kind"] == "DaemonSet" else ("500m", "1", "1500m", "2", "3")
            requests["cpu"] = self.pick(*(size for size in sizes if size != requests["cpu"]))
        elif what == "replicas" and "replicas" in spec:
            what = "image and replicas"
            container["image"] = f"example.com/app:{self.revision}"
            spec["replicas"] = self.replicas_for(workload)
        elif what == "pause" and workload["kind"] == "Deployment":
            container["image"] = f"example.com/app:{self.revision}"
            spec["paused"] = True
        elif what == "security":
            container["securityContext"] = self.pick(dict(RESTRICTED), {"privileged": True})
        elif what == "image":
            container["image"] = f"example.com/app:{self.revision}"
        else:
            what = "env"
            container["env"][0]["value"] = str(self.revision)
        step.manifests += self.release_of(workload) if self.chance(0.25) else [workload]
        step.names.append(f"change {app_of(workload)} ({what})")
        return True

    def release_of(self, workload: Json) -> list[Json]:
        return [each for each in self.workloads.values()
                if each["metadata"]["namespace"] == workload["metadata"]["namespace"]]

    def change_immutable_field(self, step: Step) -> bool:
        if not (workload := copy.deepcopy(self.some_workload("Deployment", "StatefulSet", "DaemonSet", "Job"))):
            return False
        spec = workload["spec"]
        if workload["kind"] == "Job":
            container_of(workload)["env"][0]["value"] = "other"
        elif "volumeClaimTemplates" in spec:
            spec["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"] = "20Gi"
        else:
            spec["selector"]["matchLabels"] = spec["template"]["metadata"]["labels"]
        step.manifests.append(workload)
        step.names.append(f"change an immutable field of {app_of(workload)}")
        return True

    def apply_unchanged(self, step: Step) -> bool:
        step.manifests += self.workloads.values()
        step.names.append("apply unchanged")
        return bool(self.workloads)

    def add_workload(self, step: Step, *kinds: str) -> bool:
        kinds = kinds or ("Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job")
        step.manifests += self.new_workload(self.pick(*kinds))
        step.names.append(f"add {app_of(step.manifests[-1])}")
        return True

    def meet_a_limit(self, step: Step) -> bool:
        """Asks for more of what a quota or a limit range of the story restricts."""
        limits = str([obj["spec"] for obj in self.limits])
        if "deployments" in limits:
            return self.add_workload(step, "Deployment")
        if "replicasets" in limits:
            return self.restart(step, "Deployment")
        if "storage" in limits or "claims" in limits:
            workload = self.some_workload("StatefulSet")
            if not workload or "volumeClaimTemplates" not in workload["spec"] or self.chance(0.4):
                return self.add_workload(step, "StatefulSet")
            return self.add(step, "scale", f"{reference(workload)}={self.live(workload)['spec']['replicas'] + 2}")
        return self.scale(step) if self.chance(0.5) else self.restart(step)

    def change_policy(self, step: Step) -> bool:
        if not self.policies:
            return False
        old = self.pick(*self.policies)
        if old["kind"] == "ResourceQuota":
            old["spec"] = self.quota(old["metadata"]["namespace"])["spec"]
        else:
            old["spec"] = self.budget(old["spec"]["selector"]["matchLabels"]["app"], "")["spec"]
        step.manifests.append(old)
        step.names.append(f"change {reference(old)}")
        return True

    def prune(self, step: Step) -> bool:
        workload = self.some_workload("Deployment", "StatefulSet", "DaemonSet", "Job")
        if not workload or len(self.release_of(workload)) < 2:
            return False
        del self.workloads[app_of(workload)]
        step.manifests += self.release_of(workload)
        step.keys["prune"] = f"release={workload['metadata']['namespace']}"
        step.names.append(f"prune {app_of(workload)}")
        return True

    def delete(self, step: Step) -> bool:
        if not (workload := self.some_workload("Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet")):
            return False
        del self.workloads[app_of(workload)]
        return self.add(step, "delete", reference(workload))

    def delete_pod(self, step: Step) -> bool:
        """Only a pod whose name does not come by chance."""
        pods = [pod for pod in self.seen.all("Pod") if owner_kind(pod) in (None, "StatefulSet")]
        return bool(pods) and self.add(step, "delete", reference(self.pick(*pods)))

    def replicas_for(self, workload: Json) -> int:
        """Which of several pods gets a ReadWriteOnce disk is a race, so those that share a claim stay few."""
        volumes = workload["spec"]["template"]["spec"].get("volumes", [])
        most = 2 if any("persistentVolumeClaim" in volume for volume in volumes) else 6
        return self.pick(*(count for count in range(most + 1) if count != self.live(workload)["spec"]["replicas"]))

    def scale(self, step: Step) -> bool:
        workload = self.some_workload("Deployment", "StatefulSet", "ReplicaSet")
        return bool(workload) and self.add(step, "scale", f"{reference(workload)}={self.replicas_for(workload)}")

    def restart(self, step: Step, *kinds: str) -> bool:
        workload = self.some_workload(*kinds or ("Deployment", "StatefulSet", "DaemonSet"))
        return bool(workload) and not workload["spec"].get("paused") and self.add(step, "restart", reference(workload))

    def add(self, step: Step, key: str, value: str) -> bool:
        step.keys[key] = [value]
        step.names.append(f"{key} {value}")
        return True

    def live_nodes(self) -> list[Json]:
        return [node for node in self.seen.all("Node") if condition(node, "Ready")]

    def some_nodes(self) -> str:
        """A node's name, more likely a busy one's, or sometimes the selector of its zone."""
        nodes = self.live_nodes()
        busy = [node for node in nodes for pod in self.seen.all("Pod")
                if pod["spec"].get("nodeName") == node["metadata"]["name"] and owner_kind(pod) != "DaemonSet"]
        labels = self.pick(*nodes, *busy)["metadata"]["labels"]
        has_other_zones = any(node["metadata"]["labels"][ZONE] != labels[ZONE] for node in nodes)
        return f"{ZONE}={labels[ZONE]}" if has_other_zones and self.chance(0.2) else str(labels[HOST])

    def cordon(self, step: Step) -> bool:
        return self.add(step, "cordon", self.some_nodes())

    def uncordon(self, step: Step) -> bool:
        closed = [node["metadata"]["name"] for node in self.live_nodes() if node["spec"].get("unschedulable")]
        return bool(closed) and self.add(step, "uncordon", self.pick(*closed))

    def drain(self, step: Step) -> bool:
        """Not together with what changes a budget's status: the first evictions would race with its controller."""
        def moves_budgets(obj: Json) -> bool:
            live = self.live(obj)
            return obj["kind"] == "PodDisruptionBudget" or bool(
                live and obj["spec"].get("replicas") not in (None, live["spec"].get("replicas")))

        if step.keys.keys() & {"delete", "prune", "scale"} or any(map(moves_budgets, step.manifests)):
            return False
        return self.add(step, "drain", self.some_nodes())

    def lose(self, step: Step) -> bool:
        if len(self.live_nodes()) < 3:
            return False
        step.keys |= {"drain": [self.some_nodes()], "loss": self.pick("removed", "unreachable")}
        step.names.append(f"lose {step.keys['drain'][0]} ({step.keys['loss']})")
        return True

    def taint(self, step: Step) -> bool:
        tainted = [node["metadata"]["name"] for node in self.live_nodes()
                   if any(taint["key"] == TAINT for taint in node["spec"].get("taints", []))]
        if tainted:
            step.keys["taint"] = {"nodes": self.pick(*tainted), "remove": [TAINT]}
            step.names.append(f"untaint {step.keys['taint']['nodes']}")
        else:
            effects = self.pick(["NoExecute"], ["NoExecute"], ["NoSchedule"])
            # A pod that tolerates NoExecute for a while would be put back on the node, and evicted again, for ever.
            if self.has_passing_tolerations and "NoExecute" in effects:
                effects.append("NoSchedule")
            step.keys["taint"] = {"nodes": self.some_nodes(), "add": [f"{TAINT}=now:{each}" for each in effects]}
            step.names.append(f"taint {step.keys['taint']['nodes']} ({' and '.join(effects)})")
        return True

    def add_node(self, step: Step) -> bool:
        if "prune" in step.keys:
            return False
        node = self.node()
        step.manifests += [node, csi_node(node)]
        step.names.append(f"add node {node['metadata']['name']}")
        return True
