"""Koordinator's objects, and a way to schedule them with the example's configuration."""
import json
from pathlib import Path

import yaml

from manifests import manifest
from simulate import objects

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/koordinator"
K, NODE, SCHEDULING = "koordinator.sh/", "node.koordinator.sh/", "scheduling.koordinator.sh/"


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


def topology(name, sockets=2, numa_nodes=1, cores=4, threads=2, annotations=None):
    """`numa_nodes` are in each socket, and `cores` in each of those. A core's threads have consecutive numbers."""
    in_socket = numa_nodes * cores * threads
    detail = [{"id": cpu, "core": cpu % in_socket // threads, "socket": cpu // in_socket,
               "node": cpu // (cores * threads)} for cpu in range(sockets * in_socket)]
    return marked(manifest("topology.node.k8s.io/v1alpha1", "NodeResourceTopology", name),
                  annotations={NODE + "cpu-topology": {"detail": detail}} | (annotations or {}))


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


def config(**args):
    """The example's, with these args by plugin in place of its own."""
    whole = yaml.safe_load((EXAMPLE / "scheduler.yaml").read_text())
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
        self.state = json.loads(state.read_text())["items"]

    def annotation(self, name, key):
        pod = next(item for item in self.state if item["kind"] == "Pod" and item["metadata"]["name"] == name)
        return json.loads(pod["metadata"].get("annotations", {}).get(SCHEDULING + key, "null"))

    def scores(self, name, plugin):
        return {node: scores[plugin] for node, scores in self.pods[name]["scores"].items()}
