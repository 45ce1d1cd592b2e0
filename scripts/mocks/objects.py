"""Kubernetes and Koordinator objects, as the kubelet and the API server list them."""

import json
from typing import Any

Json = Any

QOS = "koordinator.sh/qosClass"
BATCH_CPU, BATCH_MEMORY = "kubernetes.io/batch-cpu", "kubernetes.io/batch-memory"
BATCH_SPEC = "node.koordinator.sh/extended-resource-spec"
RESOURCE_STATUS = "scheduling.koordinator.sh/resource-status"
DEVICES = "scheduling.koordinator.sh/device-allocated"
RATIO = "node.koordinator.sh/cpu-normalization-ratio"
RESERVATION = "node.koordinator.sh/reservation"
SYSTEM_CPUS = "node.koordinator.sh/system-qos-resource"


def as_text(annotations: Json) -> dict[str, str]:
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in (annotations or {}).items()}


def batch(request: Json = None, limit: Json = None, memory: Json = None) -> Json:
    """A container's resources."""
    def given(amounts: Json) -> Json:
        return {name: str(amount) for name, amount in amounts.items() if amount is not None}

    return {"requests": given({BATCH_CPU: request}), "limits": given({BATCH_CPU: limit, BATCH_MEMORY: memory})}


def cpu_limit(amount: Json) -> Json:
    return {"limits": {"cpu": str(amount)}}


def pod(name: str, qos: str = "", containers: Json = None, annotations: Json = None, labels: Json = None,
        kube_qos: str = "", runtime: str = "containerd") -> Json:
    """A running pod whose uid is "NAME-uid". `containers` maps names to resources; the ids are "NAME-CONTAINER"."""
    containers = containers or {"main": {}}
    return {
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": name, "namespace": "default", "uid": f"{name}-uid", "annotations": as_text(annotations),
                     "labels": ({QOS: qos} if qos else {}) | (labels or {})},
        "spec": {"containers": [{"name": key, "image": "app", "resources": value}
                                for key, value in containers.items()]},
        "status": {"phase": "Running", "qosClass": kube_qos or ("BestEffort" if qos == "BE" else "Burstable"),
                   "containerStatuses": [{"name": key, "containerID": f"{runtime}://{name}-{key}"}
                                         for key in containers]}}


def batch_pod(name: str, **containers: Json) -> Json:
    """With the annotation that Koordinator's webhook adds, which is all that a runtime sees of batch resources."""
    with_resources = {key: spec for key, spec in containers.items() if spec}
    return pod(name, "BE", containers, {BATCH_SPEC: {"containers": with_resources}})


def pinned_pod(name: str, cpus: str, qos: str = "LSR") -> Json:
    return pod(name, qos, {"main": cpu_limit(2)}, {RESOURCE_STATUS: {"cpuset": cpus}}, kube_qos="Guaranteed")


def koordlet_pod(*arguments: str) -> Json:
    """As Koordinator's chart runs it."""
    item = pod("koordlet-x", containers={"koordlet": {}})
    item["spec"]["hostPID"] = True
    item["spec"]["containers"][0] |= {"command": ["/koordlet"], "args": ["-addr=:9316", *arguments],
                                      "securityContext": {"privileged": True}}
    return item


def node(annotations: Json = None, name: str = "node1") -> Json:
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "annotations": as_text(annotations)}}


def node_slo(spec: Json) -> Json:
    return {"apiVersion": "slo.koordinator.sh/v1alpha1", "kind": "NodeSLO", "metadata": {"name": "node1"}, "spec": spec}


def cpu_qos(*classes: str, policy: str = "groupIdentity", **fields: Json) -> Json:
    """A NodeSLO that enables `classes`, of "lsr", "ls" and "be". `fields` go into each."""
    enabled = {f"{name}Class": {"cpuQOS": {"enable": True, **fields}} for name in classes}
    return node_slo({"resourceQOSStrategy": {"policies": {"cpuPolicy": policy}, **enabled}})
