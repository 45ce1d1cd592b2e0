"""The nodes and the tasks of a random timed story. Its times are chosen as it is first played."""

import random

from manifests import HOST, REQUIRED, Json, manifest

THEMES = ("plain", "priorities", "preemption", "jobs", "rules", "roomy rules", "new nodes")
PRIORITY_CLASSES = [
    manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, preemptionPolicy=policy)
    for name, value, policy in (("soon", 10, "Never"), ("sooner", 30, "Never"),
                                ("urgent", 20, "PreemptLowerPriority"), ("critical", 40, "PreemptLowerPriority"))]
CLASSES_BY_THEME = {"priorities": ["", "soon", "sooner"],
                    "preemption": ["", "", "soon", "sooner", "urgent", "critical"],
                    "jobs": ["", "", "", "soon", "urgent"], "new nodes": ["", "", "", "soon"]}


class TimedAuthor:
    """Nodes are small, so that pods wait, and differ in size, so that they seldom tie."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(f"timed story/{seed}")
        self.theme = THEMES[seed % len(THEMES)]
        # Backoffs of 2, 4, 8 and 10 seconds end just at a short step. A Job's controller takes a second for a pod.
        self.step_seconds = 3 if self.theme == "jobs" else self.random.choice([2, 3])

    def nodes(self) -> list[Json]:
        """With room for all, only rules keep a pod waiting, and so only some events wake it."""
        sizes = [17, 23, 31] if self.theme == "roomy rules" else [2, 3, 4]
        count = {"rules": 2, "new nodes": 1}.get(self.theme) or self.random.randint(1, 2)
        return [self._node(number, cores) for number, cores in enumerate(self.random.sample(sizes, count))]

    def tasks(self) -> list[Json]:
        """In the order of their arrival. Some may be Nodes."""
        count = self.random.randint(5, 7) if self.theme == "jobs" else self.random.randint(7, 9)
        tasks = [self._task(f"t{number}") for number in range(count)]
        if self.theme == "new nodes":
            for number in (1, 2):
                tasks.insert(self.random.randint(4, len(tasks)), self._node(number, self.random.randint(2, 3)))
        return tasks

    def _node(self, number: int, cores: int) -> Json:
        size = {"cpu": str(cores), "memory": f"{4 + 5 * number + cores}Gi", "pods": "30"}
        node = manifest("v1", "Node", f"n{number}", status={"capacity": size, "allocatable": size})
        node["metadata"]["labels"] = {HOST: f"n{number}"}
        return node

    def _task(self, name: str) -> Json:
        requests = {"cpu": f"{self.random.choice([700, 1000, 1300, 1600, 2000, 2000, 2600])}m",
                    "memory": f"{self.random.randint(1, 3)}Gi"}
        labels = {"app": name, "team": self.random.choice("ab")}
        container: Json = {"name": "main", "image": "task", "resources": {"requests": requests}}
        spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 0, "containers": [container]}
        if priority_class := self.random.choice(CLASSES_BY_THEME.get(self.theme, [""])):
            spec["priorityClassName"] = priority_class
        if self.theme in ("rules", "roomy rules"):
            spec |= self._rule()
        if self.theme == "roomy rules" and self.random.random() < 0.4:
            container["ports"] = [{"containerPort": 80, "hostPort": self.random.choice([80, 80, 81])}]
        if self.theme == "new nodes" and self.random.random() < 0.25:
            spec["nodeSelector"] = {HOST: self.random.choice(["n1", "n2"])}
        if self.theme == "jobs" and self.random.random() < 0.6:
            return manifest("batch/v1", "Job", name, spec={
                "completions": self.random.randint(1, 2), "template": {"metadata": {"labels": labels}, "spec": spec}})
        pod = manifest("v1", "Pod", name, spec=spec)
        pod["metadata"]["labels"] = labels
        return pod

    def _rule(self) -> Json:
        team = {"labelSelector": {"matchLabels": {"team": self.random.choice("ab")}}, "topologyKey": HOST}
        return self.random.choice([
            {}, {} if self.theme == "rules" else {"affinity": {"podAntiAffinity": {REQUIRED: [team]}}},
            {"nodeSelector": {HOST: self.random.choice(["n0", "n1"])}},
            {"affinity": {"podAntiAffinity": {REQUIRED: [team]}}},
            {"affinity": {"podAffinity": {REQUIRED: [team]}}},
            {"topologySpreadConstraints": [team | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}])
