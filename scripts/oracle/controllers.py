"""Has the real controllers make pods and claims, held behind a scheduling gate until the recorder wants them."""

import copy
from collections.abc import Iterator

from control_plane import ControlPlane, object_path, wait_for
from manifests import WORKLOAD_KINDS, Json, namespace_of

CONTROLLERS = ["deployment", "replicaset", "replicationcontroller", "statefulset", "daemonset", "job",
               "ephemeral-volume", "resourceclaim"]
HOLD = [{"name": "example.com/recorder"}]


def generated_claims(pod: Json) -> tuple[list[str], int]:
    """The names of the pod's ephemeral volume claims, and the number of its device claims from templates."""
    spec = pod["spec"]
    return ([f"{pod['metadata']['name']}-{v['name']}" for v in spec.get("volumes", []) if "ephemeral" in v],
            sum("resourceClaimTemplateName" in claim for claim in spec.get("resourceClaims", [])))


def needs_controllers(obj: Json) -> bool:
    return obj["kind"] in WORKLOAD_KINDS or (obj["kind"] == "Pod" and any(generated_claims(obj)))


def create_held(plane: ControlPlane, obj: Json) -> Json:
    held = copy.deepcopy(obj)
    held["spec"].get("template", held)["spec"]["schedulingGates"] = HOLD
    return plane.create(held)


def await_claims(plane: ControlPlane, pod: Json) -> None:
    volumes, devices = generated_claims(pod)
    path = f"/api/v1/namespaces/{namespace_of(pod['metadata'])}/persistentvolumeclaims"
    wait_for("ephemeral volumes",
             lambda: {claim["metadata"]["name"] for claim in plane.call("GET", path)["items"]} >= set(volumes))
    wait_for("device claims",
             lambda: len(plane.call("GET", object_path(pod))["status"].get("resourceClaimStatuses", [])) == devices)


def release(plane: ControlPlane, pod: Json) -> None:
    plane.call("PATCH", object_path(pod), {"spec": {"schedulingGates": None}})


def pods_of(plane: ControlPlane, workload: Json) -> list[Json]:
    labels = ",".join(f"{key}={value}" for key, value in workload["spec"]["template"]["metadata"]["labels"].items())
    path = f"/api/v1/namespaces/{namespace_of(workload['metadata'])}/pods?labelSelector={labels}"
    return [pod for pod in plane.call("GET", path)["items"] if pod["metadata"].get("ownerReferences")]


def has_made_its_pods(plane: ControlPlane, workload: Json) -> bool:
    live = plane.call("GET", object_path(workload))
    status = live["status"]
    if workload["kind"] == "Job":
        return bool(status.get("active") or status.get("conditions"))
    wanted = status["desiredNumberScheduled"] if workload["kind"] == "DaemonSet" else live["spec"]["replicas"]
    return "observedGeneration" in status and len(pods_of(plane, workload)) == wanted


def stateful_pods(plane: ControlPlane, workload: Json) -> Iterator[tuple[str, Json]]:
    """Reports each pod ready if it is still there when the next is asked for, as a kubelet would."""
    spec = workload["spec"]
    first = spec.get("ordinals", {}).get("start", 0)
    for ordinal in range(first, first + spec["replicas"]):
        name = f"{workload['metadata']['name']}-{ordinal}"
        pod = wait_for(name, lambda: [p for p in pods_of(plane, workload) if p["metadata"]["name"] == name])[0]
        pod |= {"apiVersion": "v1", "kind": "Pod"}
        yield name, pod
        if any(p["metadata"]["uid"] == pod["metadata"]["uid"] for p in pods_of(plane, workload)):
            plane.set_status(pod, {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})
        elif spec["podManagementPolicy"] == "OrderedReady":
            return


def daemon_node(pod: Json) -> str:
    required = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return str(required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0])


def held_pods(plane: ControlPlane, obj: Json) -> Iterator[tuple[str, Json]]:
    """Creates `obj`, and gives each pod that comes of it, with the name that koordctl has for that pod."""
    stored, name = create_held(plane, obj), obj["metadata"]["name"]
    if obj["kind"] == "Pod":
        await_claims(plane, stored)
        yield name, stored
    elif obj["kind"] == "StatefulSet":
        yield from stateful_pods(plane, stored)
    else:
        wait_for(name, lambda: has_made_its_pods(plane, stored))
        pods = [pod | {"apiVersion": "v1", "kind": "Pod"} for pod in pods_of(plane, stored)]
        if obj["kind"] == "DaemonSet":
            yield from ((f"{name}-{daemon_node(pod)}", pod) for pod in sorted(pods, key=daemon_node))
        else:
            yield from ((f"{name}-{i}", pod) for i, pod in enumerate(pods))
