"""Random pod templates, and random edits of them that follow the API server's own schema."""

import random
from collections.abc import Iterator

from manifests import PREFERRED, REQUIRED, Json, node_selector

AMOUNTS = ["1", 1, "1000m", 0.5, "500m", "0.0005", "1m", "1Ki", "1024", "1Gi", "1024Mi", "1073741824", "1.5Ki", "1536",
           "1e3", "1k", 1000, "12e2", "1200", "0", "0.1Gi", "1e-3"]
IMAGES = ["app", "app:1", "app:latest", "example.com:5000/app", "example.com:5000/app:2", "App", "a/B:latest",
          "app@sha256:" + "0" * 64, "app:latest@sha256:" + "0" * 64]
TEXTS = ["a", "b", "/a", "/", "1", "example.com/a", "10.0.0.1", "v1"]
TEXTS_BY_FIELD = {
    "image": IMAGES, "reference": IMAGES, "fieldPath": ["metadata.name", "metadata.uid"],
    "resource": ["limits.cpu", "requests.memory"], "containerName": ["main"], "medium": ["Memory"],
    "schedulerName": ["default-scheduler", "other"], "terminationMessagePath": ["/dev/termination-log", "/log"],
    "fsType": ["ext4", "xfs"], "pool": ["rbd", "a"], "user": ["admin", "a"], "keyring": ["/etc/ceph/keyring", "/a"],
    "iscsiInterface": ["default", "a"], "storageMode": ["ThinProvisioned", "ThickProvisioned"],
    "restartPolicy": ["Always"], "recursiveReadOnly": ["Disabled"],
    "seLinuxChangePolicy": ["Recursive"],
}
NUMBERS = [0, 1, 2, 3, 10, 30, 80, 420, 3600]
# These are for the server or for a controller to set.
UNTOUCHED = {"ephemeralContainers", "managedFields", "creationTimestamp", "deletionTimestamp"}
# The server drops these while their feature gates are off. A digest counts them, as a cluster may have them on.
UNTOUCHED |= {"stopSignal", "restartPolicyRules", "clusterTrustBundle", "podCertificate", "fileKeyRef",
              "hostnameOverride"}

SECRET = {"name": "a"}
FIELD_REF, RESOURCE_REF = {"fieldPath": "metadata.name"}, {"containerName": "main", "resource": "limits.cpu"}
FILES = [{"path": "a", "fieldRef": FIELD_REF}, {"path": "b", "resourceFieldRef": RESOURCE_REF}]
KEYS = [{"key": "a", "path": "a"}]
VOLUME_SOURCES: list[Json] = [
    {}, {"emptyDir": {}}, {"emptyDir": {"sizeLimit": "1Gi"}}, {"hostPath": {"path": "/a"}},
    {"secret": {"secretName": "a", "items": KEYS}}, {"configMap": {"name": "a", "items": KEYS}},
    {"downwardAPI": {"items": FILES}}, {"persistentVolumeClaim": {"claimName": "a"}}, {"csi": {"driver": "a.b"}},
    {"projected": {"sources": [{"serviceAccountToken": {"path": "t"}}, {"secret": SECRET},
                               {"downwardAPI": {"items": FILES}}]}},
    {"ephemeral": {"volumeClaimTemplate": {"spec": {
        "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}}},
    {"nfs": {"server": "a", "path": "/a"}}, {"rbd": {"monitors": ["a"], "image": "a"}},
    {"iscsi": {"targetPortal": "a", "iqn": "iqn.2001-04.com.example:a", "lun": 0}},
    {"fc": {"targetWWNs": ["a"], "lun": 0}}, {"azureDisk": {"diskName": "a", "diskURI": "https://example.com/a"}},
    {"scaleIO": {"gateway": "a", "system": "a", "volumeName": "a", "secretRef": SECRET}},
    {"flexVolume": {"driver": "a/b", "options": {"a": ""}}}, {"gcePersistentDisk": {"pdName": "a"}},
    {"awsElasticBlockStore": {"volumeID": "a"}}, {"cephfs": {"monitors": ["a"]}}, {"cinder": {"volumeID": "a"}},
    {"azureFile": {"secretName": "a", "shareName": "a"}}, {"gitRepo": {"repository": "a"}},
]
CONTAINER_PARTS: list[Json] = [
    {"env": [{"name": "A", "value": "a"}, {"name": "B"}]},
    {"env": [{"name": "A", "valueFrom": {"fieldRef": FIELD_REF}},
             {"name": "B", "valueFrom": {"resourceFieldRef": RESOURCE_REF}},
             {"name": "C", "valueFrom": {"secretKeyRef": {"name": "a", "key": "a"}}}]},
    {"envFrom": [{"configMapRef": SECRET}]}, {"ports": [{"containerPort": 80}]}, {"command": ["a", ""]},
    {"livenessProbe": {"httpGet": {"port": 80}}}, {"readinessProbe": {"grpc": {"port": 80}}},
    {"startupProbe": {"tcpSocket": {"port": "http"}}}, {"lifecycle": {"preStop": {"httpGet": {"port": 80}}}},
    {"lifecycle": {"preStop": {"sleep": {"seconds": 1}}}}, {"securityContext": {}},
    {"securityContext": {"capabilities": {}, "seLinuxOptions": {}, "windowsOptions": {}}},
    {"resources": {"requests": {"cpu": 0.5}}}, {"resources": {"limits": {"memory": "1Gi"}}},
]
TERM = {"topologyKey": "a", "labelSelector": {}}
POD_PARTS: list[Json] = [
    {"serviceAccount": "a"}, {"serviceAccountName": "a"}, {"securityContext": {}}, {"hostNetwork": True},
    {"tolerations": [{"key": "a", "effect": "NoExecute"}]}, {"dnsConfig": {"options": [{"name": "a"}]}},
    {"affinity": {"nodeAffinity": {REQUIRED: node_selector("a", "b"), PREFERRED: [{"weight": 1}]}}},
    {"affinity": {"podAntiAffinity": {REQUIRED: [TERM], PREFERRED: [{"weight": 1, "podAffinityTerm": TERM}]}}},
    {"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule"}]},
    {"initContainers": [{"name": "first", "image": "app"}]}, {"resources": {"limits": {"cpu": 2000}}},
]


class Templates:
    def __init__(self, dice: random.Random, schemas: Json) -> None:
        """`schemas` is components.schemas of an OpenAPI document that has PodTemplateSpec."""
        self.dice, self.schemas = dice, schemas

    def fresh(self) -> Json:
        container: Json = {"name": "main", "image": self.dice.choice(IMAGES)}
        spec: Json = {"containers": [container]}
        focus = self.dice.choice(["container", "pod", "volume"])
        if focus == "volume":
            spec["volumes"] = [{"name": "v"} | self.dice.choice(VOLUME_SOURCES)]
            container["volumeMounts"] = [{"name": "v", "mountPath": "/v"}]
        for _ in range(self.dice.randint(1, 2)):
            if focus == "container":
                container |= self.dice.choice(CONTAINER_PARTS)
            elif focus == "pod":
                spec |= self.dice.choice(POD_PARTS)
        return json_copy({"metadata": {"labels": {"app": "a"}}, "spec": spec})

    def edited(self, template: Json) -> Json:
        """A copy in which one member is set, changed or emptied, and all are in another order. It may be invalid."""
        template = json_copy(template)
        holder, fields = self.dice.choice(list(self._objects(template, "io.k8s.api.core.v1.PodTemplateSpec")))
        present = [key for key in holder if key in fields]
        key = self.dice.choice(present if present and self.dice.random() < 0.3 else sorted(set(fields) - UNTOUCHED))
        # So are image volumes, and a restartPolicy on any container but an init container.
        if not (key == "image" and "emptyDir" in fields) and (key, holder.get("name")) != ("restartPolicy", "main"):
            holder[key] = self._value(key, fields[key])
        return self._shuffled(template)

    def _resolve(self, schema: Json) -> tuple[str, Json]:
        name = (schema.get("allOf") or [schema])[0].get("$ref", "").rpartition("/")[2]
        return name, self.schemas.get(name, schema)

    def _objects(self, value: Json, name: str) -> Iterator[tuple[Json, Json]]:
        fields = self.schemas.get(name, {}).get("properties")
        if not fields or not isinstance(value, dict):
            return
        yield value, fields
        for key, member in value.items():
            inner, _ = self._resolve(fields[key].get("items", fields[key]))
            for item in member if isinstance(member, list) else [member]:
                yield from self._objects(item, inner)

    def _value(self, key: str, schema: Json) -> Json:
        name, schema = self._resolve(schema)
        if name.endswith("Quantity"):
            return self.dice.choice(AMOUNTS)
        if name.endswith("IntOrString"):
            return self.dice.choice([80, 81, "http"])
        if self.dice.random() < 0.3:
            zeros: Json = {"string": "", "integer": 0, "boolean": False, "array": [], "object": {}}
            return self.dice.choice([None, zeros[schema["type"]], zeros[schema["type"]]])
        if "additionalProperties" in schema:
            entry = self.dice.choice(["cpu", "memory"]) if key in ("limits", "requests", "overhead") else "a"
            return {entry: self._value(entry, schema["additionalProperties"]) or ""}
        if "properties" in schema:
            keys = schema.get("required") or [self.dice.choice(sorted(set(schema["properties"]) - UNTOUCHED))]
            if name.endswith("ContainerResizePolicy"):
                return {"resourceName": "cpu", "restartPolicy": "NotRequired"}
            return {inner: self._value(inner, schema["properties"][inner]) for inner in keys}
        if schema["type"] == "array":
            return [self._value(key, schema["items"])]
        pools: Json = {"string": TEXTS_BY_FIELD.get(key, TEXTS), "integer": NUMBERS, "boolean": [False, True]}
        return self.dice.choice(schema.get("enum") or pools[schema["type"]])

    def _shuffled(self, value: Json) -> Json:
        if isinstance(value, list):
            return [self._shuffled(item) for item in value]
        if isinstance(value, dict):
            return {key: self._shuffled(value[key]) for key in self.dice.sample(list(value), len(value))}
        return value


def json_copy(value: Json) -> Json:
    """Unlike a deep copy, it shares no part with another."""
    if isinstance(value, list):
        return [json_copy(item) for item in value]
    return {key: json_copy(member) for key, member in value.items()} if isinstance(value, dict) else value
