"""A random small cluster with running pods, and a release that takes most of the room that is left."""

import random

from manifests import HOST, REQUIRED, ZONE, Json, manifest

NAMESPACE = "shop"
SIZES = (250, 500, 500, 750, 1000, 1000, 1500, 2000, 3000)


def pod_spec(millicores: int, mebibytes: int) -> Json:
    requests = {"cpu": f"{millicores}m", "memory": f"{mebibytes}Mi"}
    return {"terminationGracePeriodSeconds": 0,
            "containers": [{"name": "main", "image": "example.com/app:1", "resources": {"requests": requests}}]}


class TightRelease:
    """The release asks for 65 to 97 % of the free CPU. Some always fit, some never, and some with luck."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(f"tight/{seed}")
        self.free_millicores = 0
        self.cluster: list[Json] = []
        self.node_count = self.random.randint(3, 6)
        is_uniform = self.random.random() < 0.6
        for number in range(self.node_count):
            self.add_node(number, 4000 if is_uniform else self.random.choice((2000, 4000, 4000, 6000)))
        self.manifests: list[Json] = []
        budget = self.free_millicores * self.random.uniform(0.65, 0.97)
        if self.random.random() < 0.25:
            budget -= self.add_workload("DaemonSet", self.random.choice((100, 250)), self.node_count)
        while budget >= SIZES[0] and len(self.manifests) < 5:
            size = self.random.choice([each for each in SIZES if each <= budget])
            is_last = len(self.manifests) == 4
            replicas = min(int(budget // size), 5 if is_last else self.random.randint(1, 4))
            budget -= self.add_workload(self.random.choice(["Deployment"] * 3 + ["StatefulSet"]), size, replicas)

    def add_node(self, number: int, millicores: int) -> None:
        name = f"n{number + 1}"
        size = {"cpu": f"{millicores}m", "memory": f"{millicores * 4}Mi", "pods": "30"}
        node = manifest("v1", "Node", name, status={
            "capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]})
        node["metadata"]["labels"] = {HOST: name, ZONE: "abc"[number % 3], "pool": "main" if number < 2 else "extra"}
        self.cluster.append(node)
        taken = min(self.random.choice((0, 0, 0, 500, 1000, 1500)), millicores // 2)
        if taken:
            spec = pod_spec(taken, taken * self.random.choice((1, 4, 6))) | {"nodeName": name}
            self.cluster.append(manifest("v1", "Pod", f"tenant-{name}", NAMESPACE, spec=spec))
        self.free_millicores += millicores - taken

    def add_workload(self, kind: str, millicores: int, replicas: int) -> int:
        """Returns the millicores that it takes."""
        name = f"{self.random.choice('abcdefgh')}-{kind.lower()}{len(self.manifests)}"
        labels = {"app": name}
        pod = pod_spec(millicores, millicores * self.random.choice((1, 2, 2, 4)))
        spec: Json = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        if kind != "DaemonSet":
            spec["replicas"] = replicas
            pod |= self.placement_rule(labels, millicores, replicas)
        if kind == "StatefulSet":
            spec |= {"serviceName": name, "podManagementPolicy": self.random.choice(("OrderedReady", "Parallel"))}
        self.manifests.append(manifest("apps/v1", kind, name, NAMESPACE, spec=spec))
        return millicores * replicas

    def placement_rule(self, labels: Json, millicores: int, replicas: int) -> Json:
        own = {"labelSelector": {"matchLabels": labels}}
        draw = self.random.random()
        if draw < 0.15 and replicas <= self.node_count:
            return {"affinity": {"podAntiAffinity": {REQUIRED: [own | {"topologyKey": HOST}]}}}
        if draw < 0.3:
            return {"topologySpreadConstraints": [
                own | {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}]}
        if draw < 0.4 and millicores * replicas <= 3000:
            return {"nodeSelector": {"pool": "main"}}
        return {}
