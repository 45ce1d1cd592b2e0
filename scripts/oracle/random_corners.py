"""Random clusters with the fields that few manifests have, and the states that only a live cluster shows."""

from manifests import GPU, HOST, RACK, REQUIRED, ZONE, Json, manifest
from random_cluster import APPS, Generator

HUGE_PAGES, LICENCE = "hugepages-2Mi", "example.com/licence"


class Corners(Generator):
    def sometimes(self, probability: float) -> bool:
        return self.rng.random() < probability

    def node(self, name: str) -> Json:
        node = super().node(name)
        labels, status = node["metadata"]["labels"], node["status"]
        labels |= self.pick([{}, {}, {"topology.kubernetes.io/region": self.pick(["east", "west"])},
                             {"failure-domain.beta.kubernetes.io/zone": self.pick("ad")}, {RACK: ""}])
        if self.sometimes(0.1):
            labels[HOST] = "shared-name"
        if self.sometimes(0.05):
            del labels[HOST]
        if self.sometimes(0.1):
            labels["generation"] = self.pick(["new", "007"])
        status["capacity"] |= self.pick([{}, {HUGE_PAGES: "256Mi"}, {LICENCE: "3"}, {HUGE_PAGES: "1Gi", LICENCE: "0"}])
        if self.sometimes(0.06):
            del status["capacity"][self.pick(["ephemeral-storage", "memory", "pods"])]
        if self.sometimes(0.3):
            del status["allocatable"]
        return node

    def container(self, name: str) -> Json:
        container = super().container(name)
        resources = container["resources"]
        if "requests" in resources and self.sometimes(0.2):
            resources["requests"] |= self.pick([{"cpu": "0"}, {"memory": "0"}, {"cpu": "0.0001"}, {"memory": "0.1Gi"}])
        if "requests" in resources and self.sometimes(0.2):
            resources["requests"].setdefault("memory", "32Mi")
            resources.setdefault("limits", {}).update(self.pick([{HUGE_PAGES: "128Mi"}, {LICENCE: 1}, {LICENCE: 0}]))
        if name != "main" and self.sometimes(0.15):
            port = 9000 + len(name) + ord(name[-1]) % 4
            container["ports"] = [{"containerPort": port, "hostPort": port}]
        return container

    def add_resources(self, spec: Json) -> None:
        super().add_resources(spec)
        if self.sometimes(0.2):
            small = [{}, {"requests": {"cpu": "100m"}}, {"requests": {"memory": "64Mi"}}, {"limits": {"cpu": "200m"}}]
            for container in spec["containers"] + spec.get("initContainers", []):
                container["resources"] = self.pick(small)
            spec["resources"] = self.pick([{"requests": {"cpu": "1"}}, {"limits": {"cpu": "2", "memory": "1Gi"}},
                                           {"requests": {"memory": "2Gi"}, "limits": {"cpu": "1500m"}}])
        if "runtimeClassName" not in spec and self.sometimes(0.1):
            spec["runtimeClassName"] = "spot"

    def template(self) -> Json:
        template = super().template()
        if "resources" in template["spec"] and template["metadata"]["namespace"] == "shop":
            template["metadata"]["namespace"] = "ml"  # The LimitRange could raise the containers' sum above the pod's.
        return template

    def node_term(self) -> Json:
        return {} if self.sometimes(0.05) else super().node_term()

    def pod_term(self, app: str) -> Json:
        term = super().pod_term(app)
        if self.sometimes(0.1):
            return {"topologyKey": term["topologyKey"]}
        if self.sometimes(0.15):
            term["namespaceSelector"] = {"matchExpressions": [
                {"key": "kubernetes.io/metadata.name", "operator": self.pick(["In", "NotIn"]), "values": ["ml"]}]}
        return term

    def surroundings(self) -> list[Json]:
        return super().surroundings() + [
            manifest("node.k8s.io/v1", "RuntimeClass", "spot", handler="runc", scheduling={
                "nodeSelector": {ZONE: "a"}, "tolerations": [{"key": "spot", "operator": "Exists"}]}),
            manifest("v1", "Service", "by-version", "default",
                     spec={"clusterIP": "None", "selector": {"version": "v1"}}),
            manifest("v1", "Service", "external", "ml", spec={"clusterIP": "None"}),
            manifest("v1", "Service", APPS[2], "shop", spec={"clusterIP": "None", "selector": {"app": APPS[2]}})]

    def resizing(self) -> Json:
        held, applied = ({"cpu": self.pick(["10m", "900m", "2"]), "memory": self.pick(["16Mi", "2Gi"])} for _ in "ab")
        status: Json = {"containerStatuses": [{
            "name": "main", "image": "app", "imageID": "", "ready": True, "restartCount": 0,
            "allocatedResources": held} | self.pick([{}, {"resources": {"requests": applied}}, {"resources": {}}])]}
        if reason := self.pick([None, "Infeasible", "Deferred"]):
            status["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": reason}]
        return status

    def cluster(self) -> list[Json]:
        objects = super().cluster()
        for pod in (obj for obj in objects if obj["kind"] == "Pod"):
            if "status" not in pod:
                if self.sometimes(0.08):
                    pod["status"] = {"nominatedNodeName": self.pick(self.node_names)}
            elif self.sometimes(0.2):
                pod["metadata"]["deletionTimestamp"] = "2025-01-02T00:00:00Z"
            elif self.sometimes(0.4):
                pod["status"] |= self.resizing()
            elif self.sometimes(0.2):
                pod["status"]["phase"] = "Failed"
            elif self.sometimes(0.1):
                pod["spec"]["nodeName"] = "node-that-has-gone"
        return objects

    def profile(self, name: str) -> Json:
        profile = super().profile(name)
        for entry in profile.get("pluginConfig", []):
            arguments = entry["args"]
            if entry["name"] == "NodeResourcesFit":
                arguments |= self.pick([{}, {"ignoredResources": [GPU]}, {"ignoredResourceGroups": ["example.com"]}])
                arguments["scoringStrategy"]["resources"] += [{"name": self.pick([HUGE_PAGES, "ephemeral-storage"])}]
            if entry["name"] == "NodeAffinity":
                arguments["addedAffinity"][REQUIRED] = {"nodeSelectorTerms": [self.node_term() for _ in range(3)]}
        return profile
