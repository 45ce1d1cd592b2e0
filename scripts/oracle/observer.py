"""What a running control plane holds and has done, from its watches and its audit log."""

import json
import threading
from collections import Counter
from pathlib import Path

from control_plane import ControlPlane
from manifests import Json, key_of

COLLECTIONS = {
    "Node": "/api/v1/nodes", "Pod": "/api/v1/pods", "PersistentVolumeClaim": "/api/v1/persistentvolumeclaims",
    "PersistentVolume": "/api/v1/persistentvolumes", "ResourceQuota": "/api/v1/resourcequotas",
    "VolumeAttachment": "/apis/storage.k8s.io/v1/volumeattachments", "Deployment": "/apis/apps/v1/deployments",
    "ReplicaSet": "/apis/apps/v1/replicasets", "StatefulSet": "/apis/apps/v1/statefulsets",
    "DaemonSet": "/apis/apps/v1/daemonsets", "ControllerRevision": "/apis/apps/v1/controllerrevisions",
    "Job": "/apis/batch/v1/jobs", "PodDisruptionBudget": "/apis/policy/v1/poddisruptionbudgets"}
# A refused controller tries again for ever, so changes of its object say nothing about progress.
PROGRESS_KINDS = {"Node", "Pod", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment", "ResourceQuota"}
OWN_NAMESPACE = "kube-system"
# Events are thinned out when they repeat. The audit log has every refusal.
AUDIT_POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [
    {"level": "Request", "verbs": ["create"], "resources": [
        {"group": "", "resources": ["pods", "persistentvolumeclaims"]},
        {"group": "apps", "resources": ["replicasets"]}]}]}


def app_of(obj: Json) -> str:
    """In a story, a workload and all that it makes have the workload's name as their label `app`."""
    return str(obj["metadata"].get("labels", {}).get("app", ""))


def condition(obj: Json, kind: str) -> Json:
    """The condition of this type if it is true, or else None."""
    return next((each for each in obj.get("status", {}).get("conditions") or []
                 if each["type"] == kind and each["status"] == "True"), None)


def owner_kind(obj: Json) -> str | None:
    return next((owner["kind"] for owner in obj["metadata"].get("ownerReferences", [])), None)


class Observer:
    def __init__(self, plane: ControlPlane, audit_log: Path) -> None:
        self.changes = 0
        self.progress = 0
        self.job_changes = 0
        self.job_pods_ended = 0
        self.created: Counter[str] = Counter()
        self.deleted_pods: list[Json] = []
        self._objects: dict[str, dict[str, Json]] = {kind: {} for kind in COLLECTIONS}
        self._audit_log = audit_log
        self._audit_offset = 0
        self._threads = [threading.Thread(target=self._follow, args=(plane, kind), daemon=True) for kind in COLLECTIONS]
        for thread in self._threads:
            thread.start()

    def all(self, kind: str) -> list[Json]:
        if not all(thread.is_alive() for thread in self._threads):
            raise RuntimeError("a watch has ended")
        return [obj for _, obj in sorted(self._objects[kind].copy().items())]

    def find(self, kind: str, name: str, namespace: str = "default") -> Json:
        return self._objects[kind].get(f"{namespace}/{name}")

    def begin_step(self) -> None:
        self.created.clear()
        self.deleted_pods.clear()

    def new_refusals(self) -> dict[str, str]:
        """For each app that admission has refused a controller since the last call, the last message."""
        with self._audit_log.open("rb") as log:
            log.seek(self._audit_offset)
            lines = [line for line in log if line.endswith(b"\n")]
        self._audit_offset += sum(map(len, lines))
        entries = (json.loads(line) for line in lines if b'"code":403' in line or b'"code":422' in line)
        return {app_of(entry["requestObject"]): entry["responseStatus"]["message"] for entry in entries
                if entry["userAgent"].startswith("kube-controller-manager")}

    def _follow(self, plane: ControlPlane, kind: str) -> None:
        for event in plane.watch(COLLECTIONS[kind]):
            obj = event["object"]
            if obj["metadata"].get("namespace") == OWN_NAMESPACE:
                continue
            if event["type"] == "DELETED":
                del self._objects[kind][key_of(obj["metadata"])]
            else:
                self._objects[kind][key_of(obj["metadata"])] = obj
            if kind == "Pod":
                self._note_pod(event["type"], obj)
            self.progress += kind in PROGRESS_KINDS
            self.changes += 1

    def _note_pod(self, change: str, pod: Json) -> None:
        if change == "ADDED":
            self.created[app_of(pod)] += 1
        if change == "DELETED":
            self.deleted_pods.append(pod)
        if owner_kind(pod) == "Job":
            self.job_changes += 1
            self.job_pods_ended += "deletionTimestamp" in pod["metadata"]
