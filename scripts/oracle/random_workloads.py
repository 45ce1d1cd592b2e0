"""Random clusters in which controllers make the pending pods."""

from manifests import WORKLOAD_KINDS, Json, is_pending, manifest
from random_volumes import DelayedVolumes

VERSIONS = {"ReplicationController": "v1", "Job": "batch/v1"}


class Workloads(DelayedVolumes):
    pending_pods = 8

    def stateful_set(self) -> Json:
        spec: Json = self.pick([{}, {"podManagementPolicy": "Parallel"}])
        spec |= self.pick([{}, {}, {"ordinals": {"start": 3}}])
        if self.rng.random() < 0.7:
            spec["volumeClaimTemplates"] = [{"metadata": {"name": name}, "spec": self.claim_spec()}
                                            for name in ("data", "logs")[:self.pick([1, 1, 2])]]
        return spec

    def job(self) -> Json:
        # The recorder deletes pods that do not fit, which must not fail the Job.
        return {"backoffLimit": 1000} | self.pick([
            {}, {"parallelism": 4}, {"parallelism": 5, "completions": 3}, {"parallelism": 2, "completions": 9},
            {"parallelism": 3, "completions": 3, "completionMode": "Indexed"}, {"parallelism": 2, "suspend": True}])

    def workload(self, kind: str, name: str) -> Json:
        template = self.template()
        namespace = template["metadata"].pop("namespace")
        # A label of its own keeps a controller from adopting other pods.
        selector = {"workload": name}
        template["metadata"]["labels"] |= selector
        spec: Json = {"template": template}
        if kind == "Job":
            template["spec"]["restartPolicy"] = "Never"
            spec |= self.job()
        elif kind == "ReplicationController":
            spec |= self.pick([{}, {"selector": selector}])
        else:
            spec["selector"] = {"matchLabels": selector}
        if kind not in ("Job", "DaemonSet") and self.rng.random() < 0.9:
            spec["replicas"] = self.rng.randint(0, 9)
        if kind == "StatefulSet":
            spec |= self.stateful_set()
        if revision := {"Deployment": "pod-template-hash", "StatefulSet": "controller-revision-hash"}.get(kind):
            for rule in template["spec"].get("topologySpreadConstraints", [])[:1]:
                rule["matchLabelKeys"] = [revision]
        return manifest(VERSIONS.get(kind, "apps/v1"), kind, name, namespace, spec=spec)

    def cluster(self) -> list[Json]:
        objects = super().cluster()
        kinds = sorted(WORKLOAD_KINDS) * 2 + ["Deployment", "StatefulSet"] * 2
        arrivals = [self.workload(kind, f"{kind.lower()}-{chr(ord('a') + i)}") for i, kind in enumerate(kinds)]
        arrivals += filter(is_pending, objects)
        self.rng.shuffle(arrivals)
        return [obj for obj in objects if not is_pending(obj)] + arrivals
