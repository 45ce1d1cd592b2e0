"""Random manifests of objects that have immutable fields, and random later versions of them."""

import random

from manifests import Json, manifest
from random_templates import json_copy


def claim_spec(size: str, **more: Json) -> Json:
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}} | more


def claim_templates(size: str = "1Gi", labels: Json = None, **more: Json) -> Json:
    return [{"metadata": {"name": "data"} | ({"labels": labels} if labels else {}), "spec": claim_spec(size, **more)}]


LABELS = {"app": "a", "part": "b"}
TEMPLATE: Json = {"metadata": {"labels": LABELS}, "spec": {"containers": [{"name": "main", "image": "app:1"}]}}
JOB_TEMPLATE = {"spec": TEMPLATE["spec"] | {"restartPolicy": "Never"}}
MAIN = "containers.0."
# For each path, the values that it may take. None leaves the field out.
OF_PODS: Json = {
    MAIN + "image": ["app:1", "app:2"],
    MAIN + "resources": [None, {"requests": {"cpu": "100m"}}, {"requests": {"cpu": 0.1}}, {"requests": {"cpu": 1}}],
    "nodeSelector": [None, {"a": "a"}, {"a": "b"}], "tolerations": [None, [{"key": "a"}]],
    MAIN + "env": [None, [{"name": "A", "value": "1"}], [{"name": "A", "value": "2"}]],
    MAIN + "terminationMessagePolicy": [None, "File"],
}
OF_TEMPLATES = {"spec.template.spec." + path: values for path, values in OF_PODS.items()}
OF_APPS: Json = OF_TEMPLATES | {
    "spec.selector": [{"matchLabels": {"app": "a"}}, {"matchLabels": LABELS},
                      {"matchLabels": {"app": "a"}, "matchExpressions": []},
                      {"matchExpressions": [{"key": "app", "operator": "In", "values": ["a"]}]}],
    "spec.minReadySeconds": [None, 5],
}
REPLICAS = {"spec.replicas": [None, 1, 3]}
DISRUPTED = [{"type": "DisruptionTarget", "status": "True"}]
KINDS: Json = {
    "Deployment": ("apps/v1", {"spec": {"template": TEMPLATE}}, OF_APPS | REPLICAS),
    "DaemonSet": ("apps/v1", {"spec": {"template": TEMPLATE}}, OF_APPS),
    "StatefulSet": ("apps/v1", {"spec": {"template": TEMPLATE}}, {
        "spec.selector": OF_APPS["spec.selector"], "spec.serviceName": [None, "a", "b"],
        "spec.podManagementPolicy": [None, "OrderedReady", "Parallel"], "spec.revisionHistoryLimit": [None, 3],
        "spec.ordinals": [None, {"start": 1}], "spec.template.spec.containers.0.image": ["app:1", "app:2"],
        "spec.volumeClaimTemplates": [
            None, claim_templates(), claim_templates("1024Mi", volumeMode="Filesystem"), claim_templates("2Gi"),
            claim_templates(labels={"chart": "1"}), claim_templates(storageClassName="fixed")]} | REPLICAS),
    "Job": ("batch/v1", {"spec": {"template": JOB_TEMPLATE}}, OF_TEMPLATES | {
        "spec.completions": [None, 1, 2], "spec.parallelism": [None, 1, 2], "spec.backoffLimit": [None, 0],
        "spec.completionMode": [None, "NonIndexed", "Indexed"], "spec.suspend": [None, None, True],
        "spec.podFailurePolicy": [None] + [{"rules": [{"action": action, "onPodConditions": DISRUPTED}]}
                                           for action in ("Ignore", "FailJob")]}),
    "Pod": ("v1", {"spec": TEMPLATE["spec"]}, {
        "spec." + path: values for path, values in OF_PODS.items()} | {"metadata.labels": [None, LABELS]}),
    "PersistentVolumeClaim": ("v1", {"spec": claim_spec("2Gi")}, {
        "spec.resources.requests.storage": ["1Gi", "2Gi", "2048Mi", "3Gi"],
        "spec.storageClassName": ["fixed", "growing"], "spec.volumeMode": [None, "Filesystem", "Block"],
        "spec.accessModes": [["ReadWriteOnce"], ["ReadWriteMany"]], "metadata.labels": [None, LABELS]}),
    "PriorityClass": ("scheduling.k8s.io/v1", {}, {
        "value": [1, 2], "preemptionPolicy": [None, "Never", "PreemptLowerPriority"], "description": [None, "a"]}),
    "StorageClass": ("storage.k8s.io/v1", {}, {
        "provisioner": ["a.example.com", "b.example.com"], "reclaimPolicy": [None, "Delete", "Retain"],
        "volumeBindingMode": [None, "Immediate", "WaitForFirstConsumer"], "allowVolumeExpansion": [None, True],
        "parameters": [None, {"type": "a"}, {"type": "b"}]}),
}
RESIZING_CLASSES = [manifest("storage.k8s.io/v1", "StorageClass", name, provisioner="disk.example.com",
                             allowVolumeExpansion=name == "growing") for name in ("fixed", "growing")]


def set_path(obj: Json, path: str, value: Json) -> None:
    *parents, key = path.split(".")
    for parent in parents:
        obj = obj[int(parent) if isinstance(obj, list) else parent]
    if value is None:
        obj.pop(key, None)
    else:
        obj[key] = json_copy(value)


def random_update(dice: random.Random, name: str) -> tuple[Json, Json, str]:
    """Two versions of a manifest, and the path at which they may differ. Either may be invalid."""
    kind = dice.choice(list(KINDS) + ["Job", "StatefulSet"])
    version, body, choices = KINDS[kind]
    before = manifest(version, kind, name, **json_copy(body))
    for path, values in choices.items():
        set_path(before, path, dice.choice(values))
    after, path = json_copy(before), dice.choice(list(choices))
    set_path(after, path, dice.choice(choices[path]))
    return before, after, path
