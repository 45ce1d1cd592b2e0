"""Random CEL for ValidatingAdmissionPolicies: rules as people write them, and probes of an object's own fields."""

import json
import random
import re
from collections.abc import Iterator

from manifests import Json

# SPEC stands for the pod's spec, wherever the kind has it.
COMMON_RULES = [
    "!has(SPEC.hostNetwork) || !SPEC.hostNetwork",
    "SPEC.containers.all(c, has(c.resources) && has(c.resources.limits) && 'memory' in c.resources.limits)",
    "SPEC.containers.all(c, c.?resources.?requests.?cpu.hasValue())",
    "SPEC.containers.all(c, quantity(c.resources.requests.cpu).compareTo(quantity('500m')) <= 0)",
    "SPEC.containers.map(c, quantity(c.resources.?requests.memory.orValue('0')).asInteger()).sum() < 1000000000",
    "SPEC.containers.all(c, !c.image.endsWith(':latest') && c.image.contains(':'))",
    "SPEC.containers.all(c, c.imagePullPolicy == 'IfNotPresent')",
    "SPEC.containers.all(c, c.?securityContext.?privileged.orValue(false) == false)",
    "SPEC.containers.exists_one(c, has(c.livenessProbe) && c.livenessProbe.periodSeconds == 10)",
    "(SPEC.containers + SPEC.?initContainers.orValue([])).all(c, c.image.matches('^[a-z]+(:.*)?$'))",
    "SPEC.containers.map(c, c.name).join(',').size() < 5",
    "SPEC.containers.map(c, size(c.?env.orValue([]))).max() < 2",
    "sets.contains(['TCP'], SPEC.containers.map(c, c.?ports.orValue([]).map(p, p.protocol)).flatten().distinct())",
    "!has(SPEC.volumes) || SPEC.volumes.all(v, !has(v.hostPath))",
    "!has(SPEC.volumes) || SPEC.volumes.all(v, has(v.emptyDir) || has(v.configMap))",
    "SPEC.serviceAccountName != 'default'",
    "SPEC.securityContext.?runAsNonRoot == optional.of(true)",
    "!has(SPEC.tolerations) || SPEC.tolerations.all(t, t.operator != 'Exists')",
    "SPEC.terminationGracePeriodSeconds <= 30",
    "SPEC.priority == 0",
    "object.spec.replicas <= 1",
    "object.spec.replicas <= int(params.data.most)",
    "params == null || size(SPEC.containers) <= int(params.data.most)",
    "has(object.metadata.labels) && 'team' in object.metadata.labels",
    "object.metadata.?labels[?'team'].orValue('').trim() == namespaceObject.metadata.?labels.team.orValue('')",
    "!has(namespaceObject.metadata.annotations)",
    "object.metadata.namespace == request.namespace && request.name == object.metadata.name",
    "request.operation == 'CREATE' && request.kind.kind != 'Pod'",
    "request.resource.resource in ['pods', 'services']",
    "oldObject == null",
    "!has(oldObject.spec)",
    "object.kind == 'Pod'",
    "variables.first",
]
# The server makes these up, or keeps its own books in them.
UNFORESEEABLE = re.compile(r"\.status|\.uid|Timestamp|managedFields|generation|clusterIP|ipFamil|targetPort|selector"
                           r"|controller-uid|job-name|template\.metadata\.labels$|kube-api-access|resourceVersion")


def fields_of(value: Json, path: str) -> Iterator[tuple[str, Json]]:
    if UNFORESEEABLE.search(path) or (isinstance(value, str) and UNFORESEEABLE.search(value)):
        return
    yield path, value
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield from fields_of(item, f"{path}[{at}]")
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from fields_of(member, f"{path}.{key}" if key.isalnum() else f"{path}[{json.dumps(key)}]")


class Expressions:
    """`examples` are objects as they were written, and as the server would store them."""

    def __init__(self, dice: random.Random, spec_path: str, examples: list[Json]) -> None:
        self.dice, self.spec_path = dice, spec_path
        self.fields = [field for example in examples for field in fields_of(example["spec"], "object.spec")]

    def probe(self) -> str:
        path, value = self.dice.choice(self.fields)
        if not path.endswith("]") and (value is None or self.dice.random() < 0.4):
            return f"has({path})"
        return f"size({path}) == {len(value)}" if isinstance(value, (list, dict)) else f"{path} == {json.dumps(value)}"

    def rule(self, depth: int = 1) -> str:
        chance = self.dice.random()
        if depth > 0 and chance < 0.3:
            return f"({self.rule(depth - 1)}) {self.dice.choice(['&&', '||'])} ({self.rule(depth - 1)})"
        if depth > 0 and chance < 0.4:
            return f"!({self.rule(depth - 1)})"
        return self.probe() if chance < 0.7 else self.dice.choice(COMMON_RULES).replace("SPEC", self.spec_path)
