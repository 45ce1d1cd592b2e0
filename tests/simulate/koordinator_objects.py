"""Koordinator's objects, and a way to schedule them with the example's configuration."""
import copy
import json
from functools import cache
from pathlib import Path

import yaml

from manifests import manifest
from simulate import objects

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/koordinator"
CHART = EXAMPLE.with_name("koordinator-chart")
K, NODE, SCHEDULING = "koordinator.sh/", "node.koordinator.sh/", "scheduling.koordinator.sh/"
QUOTA = "quota.scheduling.koordinator.sh/"


def marked(obj, labels=None, annotations=None):
    """An annotation that is not text becomes JSON."""
    obj["metadata"].setdefault("labels", {}).update(labels or {})
    obj["metadata"].setdefault("annotations", {}).update(
        {key: value if isinstance(value, str) else json.dumps(value) for key, value in (annotations or {}).items()})
    return obj


def pod(name, cpu="1", memory="1Gi", labels=None, annotations=None, limits=None, **spec):
    obj = objects.pod(name, cpu, memory, **({"schedulerName": "koord-scheduler"} | spec))
    obj["spec"]["containers"][0]["resources"]["limits"] = limits or {}
    return marked(obj, labels, annotations)


def dumped(obj):
    """As the cluster has it, so admission is over."""
    obj["metadata"]["uid"] = "uid-of-" + obj["metadata"]["name"]
    return obj


def pending_pod(name, cpu="1", memory="0", priority=0, labels=None, **spec):
    return dumped(pod(name, cpu, memory, labels, priority=priority, **spec))


def running_pod(name, node_name, cpu="1", memory="0", priority=0, labels=None, **spec):
    return pending_pod(name, cpu, memory, priority, labels, nodeName=node_name, **spec)


def elastic_quota(name, minimum=None, maximum=None, parent=None, is_parent=False, lends=True, namespace="default"):
    obj = manifest("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", name, namespace,
                   spec={"min": minimum or {}, "max": maximum or {"cpu": 4}})
    return marked(obj, {QUOTA + "parent": parent or "", QUOTA + "is-parent": json.dumps(is_parent),
                        QUOTA + "allow-lent-resource": json.dumps(lends)})


def reservation(name, cpu, memory=None, **spec):
    """For the pods labelled app=owner."""
    container = {"name": "main", "resources": {"requests": {"cpu": cpu} | ({"memory": memory} if memory else {})}}
    return manifest(SCHEDULING + "v1alpha1", "Reservation", name, spec={
        "template": {"spec": {"containers": [container], "schedulerName": "koord-scheduler"}},
        "owners": [{"labelSelector": {"matchLabels": {"app": "owner"}}}]} | spec)


def available(obj, node_name):
    held = obj["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]
    return obj | {"status": {"phase": "Available", "nodeName": node_name, "allocatable": dict(held)}}


def inside(obj, reservation_name):
    return marked(obj, {}, {SCHEDULING + "reservation-allocated": {"name": reservation_name}})


def topology(name, sockets=2, numa_nodes=1, cores=4, threads=2, annotations=None):
    """`numa_nodes` are in each socket, and `cores` in each of those. A core's threads have consecutive numbers."""
    in_socket = numa_nodes * cores * threads
    detail = [{"id": cpu, "core": cpu % in_socket // threads, "socket": cpu // in_socket,
               "node": cpu // (cores * threads)} for cpu in range(sockets * in_socket)]
    return marked(manifest("topology.node.k8s.io/v1alpha1", "NodeResourceTopology", name),
                  annotations={NODE + "cpu-topology": {"detail": detail}} | (annotations or {}))


def numa_node(name, policy, sockets=2, cores=8, gibibytes=32):
    """A Node and its NodeResourceTopology. Each socket is a NUMA node with so many cores and so much memory."""
    resources = [{"name": "cpu", "allocatable": 2 * cores}, {"name": "memory", "allocatable": f"{gibibytes}Gi"}]
    zones = [{"name": f"node-{at}", "type": "Node", "resources": resources} for at in range(sockets)]
    labels = {NODE + "numa-topology-policy": policy} if policy else {}
    return [objects.node(name, sockets * 2 * cores, f"{sockets * gibibytes}Gi", labels),
            topology(name, sockets, cores=cores) | {"zones": zones}]


def gpu_node(name, cards=2, places=None, unhealthy=(), labels=None):
    """A Node and its Device. `places` has each card's NUMA node and PCIe switch."""
    node = objects.node(name, "64", "256Gi", labels)
    node["status"]["allocatable"] |= {"nvidia.com/gpu": cards, K + "gpu-memory": f"{16 * cards}Gi"} | {
        K + resource: 100 * cards for resource in ("gpu", "gpu.shared", "gpu-core", "gpu-memory-ratio")}
    devices = [{"type": "gpu", "id": f"GPU-{minor}", "minor": minor, "health": minor not in unhealthy,
                "resources": {K + "gpu-core": 100, K + "gpu-memory": "16Gi", K + "gpu-memory-ratio": 100}}
               for minor in range(cards)]
    for device, (numa_node, switch) in zip(devices, places or []):
        device["topology"] = {"nodeID": numa_node, "pcieID": switch}
    return [node, manifest(SCHEDULING + "v1alpha1", "Device", name, spec={"devices": devices})]


@cache
def parsed(path):
    return yaml.safe_load(path.read_text())


def config(example=EXAMPLE, **args):
    """An example's, with these args by plugin in place of its own."""
    whole = copy.deepcopy(parsed(example / "scheduler.yaml"))
    profile = whole["profiles"][0]
    profile["pluginConfig"] = [entry for entry in profile["pluginConfig"] if entry["name"] not in args] + [
        {"name": name, "args": value} for name, value in args.items()]
    return whole


class Run:
    def __init__(self, koordctl, state, cluster, *options, exit_code=0, **args):
        self.result = objects.simulate(koordctl, [config(**args), *cluster], "--write-state", state, *options,
                                       exit_code=exit_code)
        self.pods = {entry["name"]: entry for entry in self.result["pods"]}
        self.nodes = objects.placements(self.result)
        self.placed = {name for name, node in self.nodes.items() if node}
        self.victims = {event["pod"].split("/")[1] for event in self.result["events"] if event["reason"] == "Preempted"}
        self.codes = {note["code"] for note in self.result["notes"]}
        self.state = json.loads(state.read_text())["items"]

    def annotation(self, name, key):
        pod = next(item for item in self.state if item["kind"] == "Pod" and item["metadata"]["name"] == name)
        return json.loads(pod["metadata"].get("annotations", {}).get(SCHEDULING + key, "null"))

    def scores(self, name, plugin):
        return {node: scores[plugin] for node, scores in self.pods[name]["scores"].items()}

    def raw_scores(self, name, plugin):
        return {node: scores.get(plugin, 0) for node, scores in self.pods[name]["rawScores"].items()}

    def quota(self, name, resource="cpu"):
        resources = next(entry["resources"] for entry in self.result["elasticQuotas"] if entry["name"] == name)
        return next(figures for figures in resources if figures["name"] == resource)

    def reservation(self, name, *keys):
        entry = next(entry for entry in self.result["reservations"] if entry["name"] == name)
        return tuple(entry[key] for key in keys)
