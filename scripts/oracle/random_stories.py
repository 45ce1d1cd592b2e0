"""The random steps of a story. A step is chosen in view of what the cluster then holds."""

import copy
from dataclasses import dataclass, field

from manifests import HOST, ZONE, Json
from observer import app_of, condition, owner_kind
from story_cluster import RESTRICTED, TAINT, StoryCluster, container_of, csi_node


@dataclass
class Step:
    """`keys` is an entry of a Steps file, but for `apply`, which is to name a file with `manifests`."""

    keys: Json = field(default_factory=dict)
    manifests: list[Json] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def reference(obj: Json) -> str:
    return f"{obj['kind']}/{obj['metadata']['namespace']}/{obj['metadata']['name']}"


class Author(StoryCluster):
    """Writes one story."""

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
