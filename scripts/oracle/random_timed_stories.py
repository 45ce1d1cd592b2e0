"""The nodes and the tasks of a random timed story. Its times are chosen as it is first played."""

import random

from manifests import HOST, REQUIRED, Json, manifest

THEMES = ("plain", "priorities", "preemption", "jobs", "rules")
PRIORITY_CLASSES = [
    manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy=policy)
    for name, value, policy in (("soon", 10, "Never"), ("sooner", 30, "Never"),
                                ("urgent", 20, "PreemptLowerPriority"), ("critical", 40, "PreemptLowerPriority"))]
CLASSES_BY_THEME = {"priorities": ["", "soon", "sooner"], "preemption": ["", "", "soon", "sooner", "urgent", "critical"],
                    "jobs": ["", "", "", "soon", "urgent"]}


class TimedAuthor:
    """Nodes are small, so that pods wait, and differ in size, so that they seldom tie."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(f"timed story/{seed}")
        self.theme = THEMES[seed % len(THEMES)]

    def nodes(self) -> list[Json]:
        cores = self.random.sample([2, 3, 4], 2 if self.theme == "rules" else self.random.randint(1, 2))
        nodes = []
        for number, count in enumerate(cores):
            size = {"cpu": str(count), "memory": f"{4 + 5 * number + count}Gi", "pods": "30"}
            node = manifest("v1", "Node", f"n{number}", status={"capacity": size, "allocatable": size})
            node["metadata"]["labels"] = {HOST: f"n{number}"}
            nodes.append(node)
        return nodes

    def tasks(self) -> list[Json]:
        count = self.random.randint(5, 7) if self.theme == "jobs" else self.random.randint(7, 9)
        return [self._task(f"t{number}") for number in range(count)]

    def _task(self, name: str) -> Json:
        requests = {"cpu": f"{self.random.choice([700, 1000, 1300, 1600, 2000, 2000, 2600])}m",
                    "memory": f"{self.random.randint(1, 3)}Gi"}
        labels = {"app": name, "team": self.random.choice("ab")}
        spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 0,
                "containers": [{"name": "main", "image": "task", "resources": {"requests": requests}}]}
        if priority_class := self.random.choice(CLASSES_BY_THEME.get(self.theme, [""])):
            spec["priorityClassName"] = priority_class
        if self.theme == "rules":
            spec |= self._rule()
        if self.theme == "jobs" and self.random.random() < 0.6:
            return manifest("batch/v1", "Job", name, spec={
                "completions": self.random.randint(1, 2), "template": {"metadata": {"labels": labels}, "spec": spec}})
        pod = manifest("v1", "Pod", name, spec=spec)
        pod["metadata"]["labels"] = labels
        return pod

    def _rule(self) -> Json:
        team = {"labelSelector": {"matchLabels": {"team": self.random.choice("ab")}}, "topologyKey": HOST}
        return self.random.choice([
            {}, {},
            {"nodeSelector": {HOST: self.random.choice(["n0", "n1"])}},
            {"affinity": {"podAntiAffinity": {REQUIRED: [team]}}},
            {"affinity": {"podAffinity": {REQUIRED: [team]}}},
            {"topologySpreadConstraints": [team | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}])
