"""Dresses manifests as `kubectl get -A -o json` shows a live cluster: defaults, owners, status and managedFields."""

import hashlib
import uuid
from collections.abc import Iterator

from manifests import Json, manifest

WHEN = "2025-03-01T08:00:00Z"
TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
PROBE = {"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "failureThreshold": 3, "periodSeconds": 10,
         "successThreshold": 1, "timeoutSeconds": 1}
CONTAINER = {
    "env": [{"name": f"APP_SETTING_{i}", "value": f"value-of-setting-{i}"} for i in range(10)],
    "ports": [{"name": "http", "containerPort": 8080, "protocol": "TCP"}], "imagePullPolicy": "IfNotPresent",
    "livenessProbe": PROBE, "readinessProbe": PROBE, "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "volumeMounts": [{"name": "kube-api-access", "mountPath": TOKEN_PATH, "readOnly": True}]}
POD_SPEC = {
    "dnsPolicy": "ClusterFirst", "enableServiceLinks": True, "preemptionPolicy": "PreemptLowerPriority", "priority": 0,
    "restartPolicy": "Always", "schedulerName": "default-scheduler", "securityContext": {},
    "serviceAccount": "default", "serviceAccountName": "default", "terminationGracePeriodSeconds": 30,
    "tolerations": [{"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute",
                     "tolerationSeconds": 300} for key in ("not-ready", "unreachable")],
    "volumes": [{"name": "kube-api-access", "projected": {"defaultMode": 420, "sources": [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}}]}}]}
POD_CONDITIONS = [{"type": kind, "status": "True", "lastProbeTime": None, "lastTransitionTime": WHEN}
                  for kind in ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def uid_of(name: str) -> str:
    return str(uuid.UUID(digest(name)[:32]))


def field_set(value: Json) -> Json:
    if isinstance(value, dict):
        return {f"f:{key}": field_set(item) for key, item in value.items()}
    if isinstance(value, list) and isinstance(value[0], dict):
        if key := next((key for key in ("name", "type") if key in value[0]), None):
            return {f'k:{{"{key}":"{item[key]}"}}': {".": {}} | field_set(item) for item in value}
    return {}


def stored(obj: Json) -> Json:
    managed = [{"manager": manager, "operation": "Update", "apiVersion": obj["apiVersion"], "time": WHEN,
                "fieldsType": "FieldsV1", "fieldsV1": field_set({part: obj[part]})}
               for manager, part in (("kube-controller-manager", "spec"), ("kubelet", "status")) if part in obj]
    return obj | {"metadata": obj["metadata"] | {
        "uid": uid_of(obj["metadata"]["name"]), "resourceVersion": "48151623", "creationTimestamp": WHEN,
        "managedFields": managed}}


def running(pod: Json, node: str, number: int) -> Json:
    name, app = pod["metadata"]["name"], pod["metadata"]["labels"]["app"]
    container = pod["spec"]["containers"][0] | CONTAINER
    address = f"10.{number >> 16}.{number >> 8 & 255}.{number & 255}"
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": uid_of(app), "controller": True}
    return stored(pod | {
        "metadata": pod["metadata"] | {"name": f"{app}-{name}", "generateName": f"{app}-", "ownerReferences": [owner]},
        "spec": pod["spec"] | POD_SPEC | {"containers": [container], "nodeName": node},
        "status": {
            "phase": "Running", "qosClass": "Burstable", "startTime": WHEN, "conditions": POD_CONDITIONS,
            "podIP": address, "podIPs": [{"ip": address}], "containerStatuses": [{
                "name": "main", "ready": True, "started": True, "restartCount": 0, "lastState": {},
                "state": {"running": {"startedAt": WHEN}}, "containerID": f"containerd://{digest(name)}",
                "image": container["image"], "imageID": f"example.com/app@sha256:{digest(app)}",
                "resources": container["resources"], "allocatedResources": container["resources"]["requests"]}]}})


def as_dumped(nodes: list[Json], pods: list[Json], pending: list[Json]) -> Iterator[Json]:
    """`pods` run, dealt out over the nodes; `pending` follow as raw manifests."""
    images = [{"names": [f"example.com/image-{i}@sha256:{digest(str(i))}", f"example.com/image-{i}:1"],
               "sizeBytes": (i + 1) << 24} for i in range(30)]
    for node in nodes:
        yield stored(node | {"spec": {}, "status": node["status"] | {"images": images}})
    apps: dict[str, list[Json]] = {}
    for pod in pods:
        apps.setdefault(pod["metadata"]["labels"]["app"], []).append(pod)
    for number, pod in enumerate(pod for members in apps.values() for pod in members):
        yield running(pod, nodes[number % len(nodes)]["metadata"]["name"], number)
    for app, members in apps.items():
        yield stored(manifest("apps/v1", "ReplicaSet", app, "default", status={"replicas": len(members)}, spec={
            "replicas": len(members), "selector": {"matchLabels": {"app": app}},
            "template": {"metadata": {"labels": {"app": app}}, "spec": members[0]["spec"]}}))
    yield from pending
