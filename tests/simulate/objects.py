"""Small manifests, and a way to simulate them."""
import copy
import json

from manifests import DEFAULT_CONFIG, HOST, manifest


def node(name, cpu="4", memory="8Gi", labels=None, **spec):
    obj = manifest("v1", "Node", name, spec=spec, status={"allocatable": {"cpu": cpu, "memory": memory, "pods": "110"}})
    obj["metadata"]["labels"] = {HOST: name} | (labels or {})
    return obj


def pod(name, cpu="1", memory="1Gi", labels=None, **spec):
    container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    obj = manifest("v1", "Pod", name, "default", spec={"containers": [container]} | spec)
    obj["metadata"]["labels"] = labels or {}
    return obj


def bound(obj, node_name):
    obj["spec"]["nodeName"] = node_name
    return obj


def workload(kind, name, replicas=None, **pod_options):
    """Its pods have the label app=name."""
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name, **pod_options)["spec"]}
    if kind == "Job":
        template["spec"]["restartPolicy"] = "Never"
        return manifest("batch/v1", kind, name, "default", spec={"template": template, "parallelism": replicas})
    spec = {"template": template, "selector": {"matchLabels": {"app": name}}}
    return manifest("apps/v1", kind, name, "default", spec=spec | ({} if replicas is None else {"replicas": replicas}))


def cautious(deployment):
    deployment["spec"]["strategy"] = {"rollingUpdate": {"maxUnavailable": 0}}
    return deployment


def changed(obj):
    """The same workload with one more environment value, which scheduling does not read."""
    obj = copy.deepcopy(obj)
    obj["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "MODE", "value": "new"}]
    return obj


def with_spec(obj, **fields):
    return obj | {"spec": obj["spec"] | fields}


def budget(name, app, **spec):
    return manifest("policy/v1", "PodDisruptionBudget", name, "default",
                    spec=spec | {"selector": {"matchLabels": {"app": app}}})


def quota(**hard):
    return manifest("v1", "ResourceQuota", "quota", "default", spec={"hard": hard})


def priority_class(name, value):
    return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)


def config(**profile):
    return DEFAULT_CONFIG | {"profiles": [profile]}


def text_of(objects):
    return "\n".join(map(json.dumps, objects))


def simulate(koordctl, objects, *options, exit_code=0):
    return koordctl.json("simulate", "-f", "-", *options, stdin=text_of(objects), exit_code=exit_code)


def placements(result):
    return {entry["name"]: entry["node"] for entry in result["pods"]}


def messages(result):
    """Of the pods that do not run."""
    return "\n".join(entry.get("message", "") for entry in result["pods"])


def requested(result, resource):
    """By the pods that are on nodes at the end."""
    return next(entry["requested"] for entry in result["resources"] if entry["name"] == resource)
