"""What is at rest after a step of a story, in the terms of `koordctl simulate --steps`."""

from manifests import Json, key_of
from observer import Observer, app_of, condition, owner_kind
from stand_ins import has_ended


def is_status_outdated(workload: Json) -> bool:
    """A Deployment whose new ReplicaSet is refused keeps the status of its earlier template."""
    return bool(workload["status"].get("observedGeneration", 0) < workload["metadata"]["generation"])


def is_rolled_out(workload: Json) -> bool | None:
    """Whether `kubectl rollout status` would end with success; None for what it does not take."""
    kind, spec, status = workload["kind"], workload["spec"], workload["status"]
    if kind == "Deployment":
        if is_status_outdated(workload):
            return False
        updated = status.get("updatedReplicas", 0)
        return bool(max(spec["replicas"], status.get("replicas", 0)) <= updated <= status.get("availableReplicas", 0))
    if spec.get("updateStrategy", {}).get("type") != "RollingUpdate":
        return None
    if kind == "DaemonSet":
        return bool(min(status.get("updatedNumberScheduled", 0), status.get("numberAvailable", 0))
                    >= status["desiredNumberScheduled"])
    if status.get("readyReplicas", 0) < spec["replicas"]:
        return False
    if rolling := spec["updateStrategy"].get("rollingUpdate"):
        return bool(status.get("updatedReplicas", 0) >= spec["replicas"] - rolling["partition"])
    return bool(status["updateRevision"] == status["currentRevision"])


def updated_pods(seen: Observer, workload: Json, pods: list[Json]) -> int | None:
    if workload["kind"] == "Deployment":
        return 0 if is_status_outdated(workload) else int(workload["status"].get("updatedReplicas", 0))
    revisions = [each for each in seen.all("ControllerRevision") if app_of(each) == app_of(workload)]
    if not revisions:
        return None
    newest: str = max(revisions, key=lambda each: int(each["revision"]))["metadata"]["name"]
    return sum(newest.endswith(pod["metadata"]["labels"]["controller-revision-hash"]) for pod in pods)


def workload_outcome(seen: Observer, workload: Json, refusal: str | None) -> Json:
    pods = [pod for pod in seen.all("Pod") if app_of(pod) == app_of(workload) and not has_ended(pod)]
    ready = sum(bool(condition(pod, "Ready")) for pod in pods)
    pending = sum("nodeName" not in pod["spec"] for pod in pods)
    return {
        "workload": f"{workload['kind']} {key_of(workload['metadata'])}", "ready": ready, "pending": pending,
        "starting": len(pods) - ready - pending, "updated": updated_pods(seen, workload, pods),
        "created": seen.created[app_of(workload)], "refusal": refusal, "rolledOut": is_rolled_out(workload),
        "failed": bool(condition(workload, "Failed"))}


def pod_line(pod: Json) -> str:
    """For a person who looks into a disagreement."""
    reasons = [each.get("message") or each.get("reason", "") for each in pod["status"].get("conditions", [])
               if (each["type"], each["status"]) in (("PodScheduled", "False"), ("DisruptionTarget", "True"))]
    state = "ready" if condition(pod, "Ready") else pod["status"]["phase"]
    return " ".join([pod["metadata"]["name"], pod["spec"].get("nodeName", "-"), state, *reasons])


def outcome(seen: Observer, refusals: dict[str, str]) -> Json:
    workloads = [each for kind in ("Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet")
                 for each in seen.all(kind) if not owner_kind(each)]
    causes = [(pod, (condition(pod, "DisruptionTarget") or {}).get("reason")) for pod in seen.deleted_pods]
    return {
        "workloads": [workload_outcome(seen, each, refusals.get(app_of(each))) for each in workloads],
        "lostBarePods": sorted(key_of(pod["metadata"]) for pod, cause in causes if cause and not owner_kind(pod)),
        "victims": sum(cause == "PreemptionByScheduler" for _, cause in causes),
        "pods": [pod_line(pod) for pod in seen.all("Pod")],
        "deletedPods": [pod_line(pod) for pod in seen.deleted_pods]}
