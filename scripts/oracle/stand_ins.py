"""What a story needs beside the control plane: kubelets, a CSI driver, and the slow garbage collector of pods."""

import contextlib
import time
from collections.abc import Iterator

from control_plane import ApiError, ControlPlane, object_path
from manifests import ZONE, Json, manifest, node_selector
from observer import Observer, condition

# The CSI driver of each storage class.
DRIVERS = {"zonal": "zonal.example.com", "regional": "regional.example.com"}
SELECTED_NODE = "volume.kubernetes.io/selected-node"
# The Job controller's back-off counts from the end of a pod's containers, so an early end spares the wait.
LONG_AGO = "2020-01-01T00:00:00Z"


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@contextlib.contextmanager
def unless_outdated() -> Iterator[None]:
    """The object may have changed or gone since the watch showed it. The next pass sees that."""
    try:
        yield
    except ApiError as error:
        if error.status not in (404, 409):
            raise


def claim_names(pod: Json) -> list[str]:
    return [volume["persistentVolumeClaim"]["claimName"] if "persistentVolumeClaim" in volume
            else f"{pod['metadata']['name']}-{volume['name']}"
            for volume in pod["spec"].get("volumes", []) if volume.keys() & {"persistentVolumeClaim", "ephemeral"}]


def has_ended(pod: Json) -> bool:
    return pod["status"]["phase"] in ("Failed", "Succeeded")


class StandIns:
    def __init__(self, plane: ControlPlane, seen: Observer) -> None:
        self.plane = plane
        self.seen = seen
        self.volumes_for_waiting_pods = 0

    def respond(self) -> None:
        """Does all that takes no time in a story: pods end, and disks are made, attached and removed."""
        for duty, kind in ((self._end_pod, "Pod"), (self._provision, "PersistentVolumeClaim"),
                           (self._reclaim, "PersistentVolume"), (self._attach, "VolumeAttachment")):
            for obj in self.seen.all(kind):
                with unless_outdated():
                    duty(obj)

    def start_pods(self) -> None:
        """Reports as ready each pod that is on a live node, and has its disks there."""
        attached = self._attachments()
        for pod in self._bound_pods():
            node = self.seen.find("Node", pod["spec"]["nodeName"])
            if node and condition(node, "Ready") and not condition(pod, "Ready") and self._needs(pod) <= attached:
                ready = {"type": "Ready", "status": "True", "lastTransitionTime": now()}
                with unless_outdated():
                    self._report(pod, "Running", ready)

    def attachments_are_settled(self) -> bool:
        """False while the attach-detach controller, which works by a timer, has something left to do."""
        needed = {need for pod in self._bound_pods() for need in self._needs(pod)}
        attached = self._attachments()
        taken = {volume for volume, _ in attached
                 if "ReadWriteMany" not in self.seen.find("PersistentVolume", volume)["spec"]["accessModes"]
                 } if attached <= needed else set()
        return attached <= needed and all(volume in taken for volume, _ in needed - attached)

    def force_delete(self, pod: Json) -> None:
        """As the garbage collector does to the pods of a node that is gone or out of service, a minute later."""
        with unless_outdated():
            self._fail(pod, {"type": "DisruptionTarget", "status": "True", "reason": "DeletionByPodGC"})
            self.plane.call("DELETE", object_path(pod) + "?gracePeriodSeconds=0")

    def _bound_pods(self) -> list[Json]:
        return [pod for pod in self.seen.all("Pod") if "nodeName" in pod["spec"] and not has_ended(pod)]

    def _needs(self, pod: Json) -> set[tuple[str, str]]:
        claims = [self.seen.find("PersistentVolumeClaim", name, pod["metadata"]["namespace"])
                  for name in claim_names(pod)]
        return {(claim["spec"]["volumeName"], pod["spec"]["nodeName"]) for claim in claims if claim}

    def _attachments(self) -> set[tuple[str, str]]:
        return {(each["spec"]["source"]["persistentVolumeName"], each["spec"]["nodeName"])
                for each in self.seen.all("VolumeAttachment") if each["status"]["attached"]}

    def _report(self, pod: Json, phase: str, *conditions: Json, **status: Json) -> None:
        merged = {each["type"]: each for each in [*pod["status"].get("conditions", []), *conditions]}
        self.plane.call("PATCH", object_path(pod) + "/status", {
            "metadata": {"uid": pod["metadata"]["uid"]},
            "status": {"phase": phase, "conditions": list(merged.values())} | status})

    def _fail(self, pod: Json, *conditions: Json) -> None:
        killed = {"terminated": {"exitCode": 137, "finishedAt": LONG_AGO}}
        self._report(pod, "Failed", {"type": "Ready", "status": "False"}, *conditions, containerStatuses=[
            {"name": each["name"], "image": each["image"], "state": killed} for each in pod["spec"]["containers"]])

    def _end_pod(self, pod: Json) -> None:
        """A story's pods have no grace period, so only a finalizer, such as a Job's, keeps a deleted one."""
        if "deletionTimestamp" in pod["metadata"] and not has_ended(pod):
            self._fail(pod)

    def _provision(self, claim: Json) -> None:
        meta, spec = claim["metadata"], claim["spec"]
        notes, name = meta.get("annotations", {}), f"pvc-{meta['uid']}"
        if ("volume.kubernetes.io/storage-provisioner" not in notes or "volumeName" in spec
                or self.seen.find("PersistentVolume", name)):
            return
        driver = DRIVERS[spec["storageClassName"]]
        volume = manifest("v1", "PersistentVolume", name, spec={
            "accessModes": spec["accessModes"], "capacity": spec["resources"]["requests"],
            "storageClassName": spec["storageClassName"], "persistentVolumeReclaimPolicy": "Delete",
            "claimRef": {"kind": "PersistentVolumeClaim"} | {key: meta[key] for key in ("namespace", "name", "uid")},
            "csi": {"driver": driver, "volumeHandle": name}})
        volume["metadata"]["annotations"] = {"pv.kubernetes.io/provisioned-by": driver}
        if spec["storageClassName"] == "zonal":
            zone = self.seen.find("Node", notes[SELECTED_NODE])["metadata"]["labels"][ZONE]
            volume["spec"]["nodeAffinity"] = {"required": node_selector(ZONE, zone)}
        self.plane.create(volume)
        self.volumes_for_waiting_pods += SELECTED_NODE in notes

    def _reclaim(self, volume: Json) -> None:
        in_use = {name for name, _ in self._attachments()}
        meta = volume["metadata"]
        if volume["status"]["phase"] == "Released" and meta["name"] not in in_use and "deletionTimestamp" not in meta:
            self.plane.call("DELETE", object_path(volume))

    def _attach(self, attachment: Json) -> None:
        if not attachment["status"]["attached"]:
            self.plane.set_status(attachment, {"attached": True})
