#!/usr/bin/python3
"""Records which random pods with a nodeName the real kubelet admits, one after the other. It needs the testbed."""

import argparse
import gzip
import json
import random
import sys
from pathlib import Path

from manifests import REQUIRED, Json, node_selector

sys.path.append(str(Path(__file__).resolve().parent.parent))

from testbed import Testbed, pod_manifest, wait_for  # noqa: E402

PODS = 60
TAINTS = [{"key": "dedicated", "value": "db", "effect": "NoExecute"}, {"key": "spot", "effect": "NoSchedule"}]


def random_pod(dice: random.Random, name: str) -> Json:
    """Each reason for a refusal comes by itself, so that some pods have several and show which is named first."""
    requests = {"cpu": dice.choice(["10m", "10m", "10m", "20m", "20m", "50m", "1100m"]), "memory": "16Mi"}
    resources = {"requests": requests}
    pod = pod_manifest(name, resources=resources)
    spec = pod["spec"]
    if dice.random() < 0.1:
        requests["memory"] = "4Ti"
    if dice.random() < 0.1:
        resources["limits"] = {"example.com/dongle": "1"}
    if dice.random() < 0.4:
        port = dice.choice([8080, 8081])
        spec["containers"][0]["ports"] = [
            {"containerPort": port, "hostPort": port, "protocol": dice.choice(["TCP", "TCP", "UDP"])}]
    if dice.random() < 0.25:
        spec["nodeSelector"] = dice.choice([{"disk": "ssd"}, {"disk": "hdd"}, {"kubernetes.io/os": "windows"}])
    if dice.random() < 0.2:
        spec["affinity"] = {"nodeAffinity": {REQUIRED: node_selector("disk", dice.choice(["ssd", "hdd"]))}}
    if dice.random() < 0.8:
        spec["tolerations"] = [{"key": "dedicated", "operator": "Exists"}]
    if dice.random() < 0.2:
        spec["os"] = {"name": dice.choice(["linux", "windows"])}
    if dice.random() < 0.1:
        pod["metadata"]["labels"]["kubernetes.io/os"] = dice.choice(["linux", "windows"])
    return pod


def verdict(bed: Testbed, pod: Json) -> Json:
    def status() -> Json:
        found = bed.api("GET", f"/api/v1/namespaces/default/pods/{pod['metadata']['name']}")["status"]
        return "startTime" in found and found

    bed.create_pod(pod)
    answer = wait_for("the kubelet's verdict", status)
    # A kubelet that has just started gives the reason some seconds before the phase.
    is_refused = "reason" in answer
    return {"pod": pod, "refusal": {key: answer[key] for key in ("reason", "message")} if is_refused else None}


def main(seed: int, output: Path) -> None:
    dice = random.Random(f"kubelet/{seed}")
    with Testbed(api=True) as bed:
        name = pod_manifest("")["spec"]["nodeName"]
        bed.kubectl("patch", "node", name, "--patch", json.dumps(
            {"metadata": {"labels": {"disk": "ssd"}}, "spec": {"taints": TAINTS, "unschedulable": True}}))
        node = bed.api("GET", f"/api/v1/nodes/{name}")
        verdicts = [verdict(bed, random_pod(dice, f"p{number}")) for number in range(PODS)]
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": node["metadata"]["labels"]},
            "spec": node["spec"], "status": {key: node["status"][key] for key in ("capacity", "allocatable")}}
    output.write_bytes(gzip.compress(json.dumps({"version": 1, "node": node, "pods": verdicts}).encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("output", type=Path, help="a .json.gz file")
    main(**vars(parser.parse_args()))
