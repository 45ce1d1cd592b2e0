"""Random clusters under several profiles, or with HTTP extenders."""

from extender import PLACEHOLDER
from manifests import GPU, Json
from random_cluster import Generator


class Profiles(Generator):
    names = ["default-scheduler", "packer", "lenient", "unscored"]

    def pod(self, template: Json, name: str) -> Json:
        pod = super().pod(template, name)
        if scheduler := self.pick([None, *self.names]):
            pod["spec"]["schedulerName"] = scheduler
        return pod

    def config(self) -> Json:
        default, packer, lenient, unscored = map(self.profile, self.names)
        packer["percentageOfNodesToScore"] = self.pick([10, 70, 100])
        lenient["plugins"]["filter"] = {"disabled": [{"name": self.pick(["TaintToleration", "NodeUnschedulable"])}]}
        lenient["plugins"]["multiPoint"]["disabled"] = [{"name": self.pick(["NodePorts", "DefaultPreemption"])}]
        unscored["plugins"]["score"] = {"disabled": [{"name": "*"}]}
        # Without scores the first feasible node wins, which is repeatable only if the nodes are in their usual order.
        unscored["plugins"]["preFilter"] = {"disabled": [{"name": "NodeAffinity"}]}
        return super().config() | {"profiles": [default, packer, lenient, unscored]}


class Extenders(Generator):
    def extender(self, name: str) -> Json:
        return {"urlPrefix": f"{PLACEHOLDER}/{name}", "filterVerb": "filter", "prioritizeVerb": "prioritize",
                "preemptVerb": "preempt", "weight": self.rng.randint(1, 4), "httpTimeout": "60s",
                "nodeCacheCapable": self.pick([True, False])}

    def config(self) -> Json:
        managed = {"managedResources": [{"name": GPU, "ignoredByScheduler": self.pick([True, False])}]}
        return super().config() | {"extenders": [
            self.extender("broken") | {"ignorable": True}, self.extender("every-pod"), self.extender("gpus") | managed]}
