"""NodePools files, and dumps for the autoscaler to look at."""
from simulate.objects import bound, pod, workload

AUTOSCALER = "cluster-autoscaler.kubernetes.io/"


def pool(name, cpu=4, memory="8Gi", template=None, **fields):
    """With a short template. Its nodes have the label pool=name."""
    template = {"cpu": cpu, "memory": memory} | (template or {})
    return {"name": name, "selector": f"pool={name}", "template": template} | fields


def node_pools(*pools, **settings):
    return {"apiVersion": "koordctl/v1", "kind": "NodePools", "pools": list(pools)} | settings


def added(result):
    return {entry["name"]: entry["added"] for entry in result["pools"] if entry["added"]}


def codes(result):
    return {note["code"] for note in result["notes"]}


def replica_set(name, node_names, annotations=None, **pod_options):
    """As a dump has it, with a running pod on each of those nodes."""
    owner = workload("ReplicaSet", name, len(node_names), **pod_options)
    owner["metadata"]["uid"] = name
    owner["spec"]["template"]["metadata"]["annotations"] = annotations or {}
    pods = [bound(pod(f"{name}-{number}", labels={"app": name}, **pod_options), node_name)
            for number, node_name in enumerate(node_names)]
    for member in pods:
        member["metadata"] |= {
            "uid": member["metadata"]["name"], "annotations": annotations or {},
            "ownerReferences": [
                {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "uid": name, "controller": True}]}
    return [owner, *pods]
