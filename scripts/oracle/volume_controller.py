"""Finishes the static bindings that kube-scheduler begins, as the volume controller would. Nothing is provisioned."""

from control_plane import ControlPlane, wait_for
from manifests import Json, namespace_of

VOLUMES = "/api/v1/persistentvolumes"
SELECTED_NODE, BIND_COMPLETED = "volume.kubernetes.io/selected-node", "pv.kubernetes.io/bind-completed"


def claim_names(pod: Json) -> list[str]:
    return [volume["persistentVolumeClaim"]["claimName"] if "persistentVolumeClaim" in volume
            else f"{pod['metadata']['name']}-{volume['name']}"
            for volume in pod["spec"].get("volumes", []) if volume.keys() & {"persistentVolumeClaim", "ephemeral"}]


def settle_claim(plane: ControlPlane, namespace: str, name: str) -> bool:
    """Returns false while the scheduler has yet to write its choice."""
    path = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}"
    claim = plane.call("GET", path)
    if "volumeName" in claim["spec"] or SELECTED_NODE in claim["metadata"].get("annotations", {}):
        return True
    chosen = [volume for volume in plane.call("GET", VOLUMES)["items"]
              if volume["spec"].get("claimRef", {}).get("uid") == claim["metadata"]["uid"]]
    if not chosen:
        return False
    # A pod that names a claim twice is given two volumes for it, and the controller frees the later.
    kept, *spare = (volume["metadata"]["name"] for volume in sorted(
        chosen, key=lambda volume: int(volume["metadata"]["resourceVersion"])))
    plane.call("PATCH", path, {"metadata": {"annotations": {BIND_COMPLETED: "yes"}}, "spec": {"volumeName": kept}})
    for volume in spare:
        plane.call("PATCH", f"{VOLUMES}/{volume}", {"spec": {"claimRef": None}})
    return True


def finish_bindings(plane: ControlPlane, pod: Json) -> None:
    for name in claim_names(pod):
        wait_for(f"a volume for {name}", lambda: settle_claim(plane, namespace_of(pod["metadata"]), name))
