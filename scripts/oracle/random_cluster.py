"""A random cluster of nodes, running pods and pending pods. Manifests are raw: nothing is defaulted."""

import json
import random
from collections.abc import Callable, Sequence

from manifests import DEFAULT_CONFIG, GPU, HOST, PREFERRED, RACK, REQUIRED, ZONE, Json, manifest

APPS = ["web", "db", "cache", "batch", "api"]
NAMESPACES = ["default", "shop", "ml"]
IMAGES = {"example.com/web:1": 180, "example.com/db:16": 640, "example.com/ml:latest": 4200, "example.com/tiny:2": 9}


class Generator:
    """Draws from the named features only. Subclasses add volumes, devices, workloads and extenders."""

    pending_pods = 110

    def __init__(self, features: set[str], seed: str) -> None:
        self.on = features
        self.rng = random.Random(seed)
        self.pick: Callable[[Sequence[Json]], Json] = self.rng.choice
        count = self.rng.randint(5, 9) if "preemption" in self.on else self.rng.randint(10, 28)
        if "sampling" in self.on:
            count = self.rng.randint(180, 320)
        self.node_names = [f"node-{i:02}" if count < 100 else f"node-{i:03}" for i in range(count)]
        self.claims: list[Json] = []

    def chance(self, feature: str, probability: float) -> bool:
        return feature in self.on and self.rng.random() < probability

    def names_of(self, kind: str, namespace: str) -> list[str]:
        return [claim["metadata"]["name"] for claim in self.claims
                if claim["kind"] == kind and claim["metadata"]["namespace"] == namespace]

    def node(self, name: str) -> Json:
        labels = {HOST: name, "disk": self.pick(["ssd", "hdd"]), "generation": str(self.rng.randint(3, 9))}
        if self.rng.random() < 0.92:
            labels[ZONE] = self.pick("abc")
        if self.rng.random() < 0.8:
            labels[RACK] = f"r{self.rng.randint(1, 5)}"
        room = {"cpu": self.pick(["3920m", "4", "7910m", "16"]), "pods": self.pick(["12", "30", "110"]),
                "memory": self.pick(["8Gi", "15032385536", "30720512Ki", "64G"]), "ephemeral-storage": "40Gi"}
        if self.chance("resources", 0.35):
            room[GPU] = self.pick(["1", "4", "8"])
        node = manifest("v1", "Node", name, spec={}, status={"capacity": room, "allocatable": room})
        node["metadata"]["labels"] = labels
        if self.chance("nodes", 0.4):
            node["spec"]["taints"] = [
                {"key": key, "value": self.pick(["x", "y"]),
                 "effect": self.pick(["NoSchedule", "NoExecute", "PreferNoSchedule", "PreferNoSchedule"])}
                for key in self.rng.sample(["dedicated", "spot", "maintenance"], self.rng.randint(1, 2))]
        if self.chance("nodes", 0.07):
            node["spec"]["unschedulable"] = True
        if self.chance("nodes", 0.7):
            node["status"]["images"] = [{"names": [image], "sizeBytes": IMAGES[image] << 20}
                                        for image in self.rng.sample(sorted(IMAGES), 2)]
        return node

    def container(self, name: str) -> Json:
        amounts = {"cpu": self.pick(["50m", "0.1", "250m", "500m", "1", "1.5"]),
                   "memory": self.pick(["64Mi", "129e6", "500M", "1Gi", "1.5Gi", "3Gi"])}
        if "preemption" in self.on:
            amounts["cpu"] = self.pick(["500m", "1", "1500m", "2", "3"])
        if self.chance("resources", 0.25):
            del amounts[self.pick(["cpu", "memory"])]
        if self.chance("resources", 0.12):
            amounts["ephemeral-storage"] = self.pick(["1Gi", "15Gi"])
        resources = {"limits" if self.chance("resources", 0.2) else "requests": amounts}
        if self.chance("resources", 0.12):
            resources = {}
        if self.chance("resources", 0.1):
            resources.setdefault("limits", {})[GPU] = self.pick([1, 2, 8])
        image = self.pick([*IMAGES, "example.com/ml"])
        return {"name": name, "image": image, "resources": resources}

    def node_term(self) -> Json:
        if self.rng.random() < 0.1:
            return {"matchFields": [{"key": "metadata.name", "operator": self.pick(["In", "NotIn"]),
                                     "values": [self.pick(self.node_names)]}]}
        return {"matchExpressions": self.rng.sample([
            {"key": ZONE, "operator": self.pick(["In", "NotIn"]), "values": self.rng.sample("abc", 2)},
            {"key": "disk", "operator": "In", "values": [self.pick(["ssd", "hdd"])]},
            {"key": RACK, "operator": self.pick(["Exists", "DoesNotExist"])},
            {"key": "generation", "operator": self.pick(["Gt", "Lt"]), "values": [str(self.rng.randint(4, 8))]},
        ], self.rng.randint(1, 2))}

    def selector(self, app: str) -> Json:
        return self.rng.choices([
            {"matchLabels": {"app": app}},
            {"matchLabels": {"app": self.pick(APPS)}},
            {"matchExpressions": [{"key": "app", "operator": self.pick(["In", "NotIn"]),
                                   "values": self.rng.sample(APPS, 2)}]},
            {}], [10, 5, 3, 1])[0]

    def pod_term(self, app: str) -> Json:
        term: Json = {"labelSelector": self.selector(app), "topologyKey": self.pick([HOST, HOST, ZONE, RACK])}
        return term | self.rng.choices([
            {}, {"namespaces": self.rng.sample(NAMESPACES, 2)}, {"namespaceSelector": {}},
            {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}},
            {"matchLabelKeys": ["version"]}, {"mismatchLabelKeys": ["version"]}], [8, 1, 1, 1, 1, 1])[0]

    def spread(self, app: str, key: str) -> Json:
        rule = {"maxSkew": self.pick([1, 1, 2, 3]), "topologyKey": key, "labelSelector": self.selector(app),
                "whenUnsatisfiable": self.pick(["DoNotSchedule", "ScheduleAnyway"])}
        if rule["whenUnsatisfiable"] == "DoNotSchedule" and self.rng.random() < 0.2:
            rule["minDomains"] = self.rng.randint(2, 5)
        for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            if self.rng.random() < 0.25:
                rule[policy] = self.pick(["Honor", "Ignore"])
        if self.rng.random() < 0.15:
            rule["matchLabelKeys"] = ["version"]
        return rule

    def template(self) -> Json:
        app = self.pick(APPS)
        spec: Json = {"terminationGracePeriodSeconds": 0, "containers": [self.container("main")]}
        self.add_resources(spec)
        self.add_node_rules(spec)
        self.add_pod_rules(spec, app)
        return {"metadata": {"namespace": self.pick(NAMESPACES + ["default"] * 2),
                             "labels": {"app": app, "version": self.pick(["v1", "v2"])}}, "spec": spec}

    def add_resources(self, spec: Json) -> None:
        if self.chance("resources", 0.3):
            spec["containers"].append(self.container("second"))
        if self.chance("resources", 0.35):
            spec["initContainers"] = [self.container(f"init-{i}") | self.pick([{}, {"restartPolicy": "Always"}])
                                      for i in range(self.rng.randint(1, 3))]
        if self.chance("resources", 0.1):
            spec["runtimeClassName"] = "sandboxed"

    def add_node_rules(self, spec: Json) -> None:
        rules: Json = {}
        if self.chance("nodes", 0.3):
            rules[REQUIRED] = {
                "nodeSelectorTerms": [self.node_term() for _ in range(self.rng.randint(1, 2))]}
        if self.chance("nodes", 0.35):
            rules[PREFERRED] = [
                {"weight": self.rng.randint(1, 100), "preference": self.node_term()}
                for _ in range(self.rng.randint(1, 3))]
        if rules:
            spec["affinity"] = {"nodeAffinity": rules}
        if self.chance("nodes", 0.15):
            spec["nodeSelector"] = {"disk": self.pick(["ssd", "hdd"])}
        if self.chance("nodes", 0.5):
            spec["tolerations"] = self.rng.sample([
                {"key": "dedicated", "value": "x"}, {"key": "spot", "operator": "Exists"},
                {"key": "maintenance", "operator": "Exists", "effect": "NoSchedule"},
                {"operator": "Exists", "effect": self.pick(["NoSchedule", "PreferNoSchedule"])}], 2)
        if self.chance("nodes", 0.2):
            port = {"containerPort": self.pick([53, 8080]), "protocol": self.pick(["TCP", "UDP"])}
            if self.rng.random() < 0.3:
                spec["hostNetwork"] = True
            else:
                port |= {"hostPort": port["containerPort"]} | self.pick([{}, {"hostIP": "127.0.0.2"}])
            spec["containers"][0]["ports"] = [port]

    def add_pod_rules(self, spec: Json, app: str) -> None:
        if self.chance("spread", 0.55):
            keys = self.rng.sample([HOST, ZONE, RACK], self.rng.randint(1, 2))
            spec["topologySpreadConstraints"] = [self.spread(app, key) for key in keys]
        for side in ("podAffinity", "podAntiAffinity"):
            rules = {}
            if self.chance("affinity", 0.15):
                rules[REQUIRED] = [
                    self.pod_term(app) for _ in range(self.pick([1, 1, 2]))]
            if self.chance("affinity", 0.3):
                rules[PREFERRED] = [
                    {"weight": self.rng.randint(1, 100), "podAffinityTerm": self.pod_term(app)}
                    for _ in range(self.pick([1, 2]))]
            if rules:
                spec.setdefault("affinity", {})[side] = rules

    def pod(self, template: Json, name: str) -> Json:
        pod = {"apiVersion": "v1", "kind": "Pod"} | json.loads(json.dumps(template))
        pod["metadata"]["name"] = name
        if name.startswith("pending") and self.chance("gates", 0.25):
            pod["spec"]["schedulingGates"] = [{"name": gate} for gate in ("example.com/quota", "review")[
                :self.pick([1, 2])]]
        return pod

    def surroundings(self) -> list[Json]:
        objects = [manifest("v1", "Namespace", name) for name in NAMESPACES[1:]]
        if "admin" in self.on:
            objects.append(manifest("v1", "Namespace", "default"))
            for namespace in objects:
                namespace["metadata"]["labels"] = {"resource.kubernetes.io/admin-access": "true"}
        if "resources" in self.on:
            objects.append(manifest("node.k8s.io/v1", "RuntimeClass", "sandboxed", handler="kata",
                                    overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}}))
            objects.append(manifest("v1", "LimitRange", "defaults", "shop", spec={"limits": [
                {"type": "Container", "defaultRequest": {"cpu": "40m", "memory": "48Mi"}}]}))
        if "spread" in self.on:
            objects += [manifest("v1", "Service", app, "default", spec={"clusterIP": "None", "selector": {"app": app}})
                        for app in APPS[:2]]
        if "preemption" in self.on:
            for name, value in [("low", -5), ("mid", 100), ("high", 1000), ("urgent", 9000), ("polite", 9000)]:
                policy = {"preemptionPolicy": "Never"} if name == "polite" else {}
                objects.append(manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **policy))
            objects += [manifest("policy/v1", "PodDisruptionBudget", app, "default",
                                 spec={"minAvailable": 1, "selector": {"matchLabels": {"app": app}}},
                                 status={"disruptionsAllowed": self.pick([0, 1]), "observedGeneration": 1})
                        for app in APPS[:2]]
        return objects

    def cluster(self) -> list[Json]:
        nodes = [self.node(name) for name in self.node_names]
        templates = [self.template() for _ in range(30)]
        preempting = "preemption" in self.on
        pods = []
        for i in range(len(nodes) * (5 if preempting else 1)):
            pod = self.pod(self.pick(templates), f"running-{i:03}")
            pod["spec"]["nodeName"] = self.pick(self.node_names)
            pod["status"] = {"phase": "Succeeded" if self.rng.random() < 0.05 else "Running",
                             "startTime": f"2025-01-01T{i // 60:02}:{i % 60:02}:00Z"}
            if preempting:
                pod["spec"]["priorityClassName"] = self.pick(["low", "low", "mid", "high"])
            pods.append(pod)
        for i in range(30 if preempting else self.pending_pods):
            pod = self.pod(self.pick(templates), f"pending-{i:03}")
            if preempting:  # Equal priorities: a pod without a start time is never a victim, so no tie is random.
                pod["spec"]["priorityClassName"] = self.pick(["urgent"] * 5 + ["polite"])
            pods.append(pod)
        return self.surroundings() + nodes + self.claims + pods

    def profile(self, name: str) -> Json:
        profile: Json = {"schedulerName": name}
        if "config" in self.on:
            weighted = [{"name": name, "weight": self.rng.randint(1, 5)} for name in ("cpu", "memory", GPU)]
            strategy: Json = {"type": self.pick(["MostAllocated", "RequestedToCapacityRatio", "LeastAllocated"]),
                              "resources": weighted[:self.pick([2, 3])]}
            if strategy["type"] == "RequestedToCapacityRatio":
                strategy["requestedToCapacityRatio"] = {"shape": [
                    {"utilization": u, "score": self.rng.randint(0, 10)} for u in (0, self.rng.randint(20, 80), 100)]}
            profile["pluginConfig"] = [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}]
            profile["pluginConfig"] += self.rng.sample([
                {"name": "NodeResourcesBalancedAllocation",
                 "args": {"resources": [{"name": r["name"], "weight": 1} for r in weighted]}},
                {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": self.pick([0, 20]),
                                                      "ignorePreferredTermsOfExistingPods": self.pick([True, False])}},
                {"name": "NodeAffinity", "args": {"addedAffinity": {PREFERRED: [
                    {"weight": 30, "preference": self.node_term()}]}}},
                {"name": "PodTopologySpread", "args": {"defaultingType": "List", "defaultConstraints": [
                    {"maxSkew": 2, "topologyKey": ZONE,
                     "whenUnsatisfiable": self.pick(["DoNotSchedule", "ScheduleAnyway"])}]}}], 3)
            profile["plugins"] = {
                "multiPoint": {"enabled": [{"name": "NodeResourcesFit", "weight": self.rng.randint(2, 6)}]},
                "score": {"disabled": [{"name": self.pick(["ImageLocality", "TaintToleration"])}],
                          "enabled": [{"name": "NodeAffinity", "weight": self.rng.randint(1, 9)}]}}
        return profile

    def config(self) -> Json:
        # With one worker, the sample of nodes is repeatable.
        return DEFAULT_CONFIG | {"parallelism": 1, "profiles": [self.profile("default-scheduler")]}
