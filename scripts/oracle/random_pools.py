#!/usr/bin/env python3
"""Checks on random inputs that koordctl's sets of nodes hold their pods, and that its mix is the cheapest.

Each answer is checked by plain runs of `koordctl simulate`, on Nodes that are built here.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from manifests import GPU, HOST, REQUIRED, ZONE, Json, manifest, write_list

SIZES = [(2, 8), (4, 8), (4, 32), (8, 16), (16, 64)]
TAINT = {"key": "dedicated", "value": "gpu", "effect": "NoSchedule"}
# It keeps the check for luck out, so that two runs on the same nodes place the same.
ONE_RUN = ["--seed", "0"]


class Case:
    """Some pools and workloads, and the means to ask koordctl about them."""

    def __init__(self, koordctl: str, folder: Path, seed: int) -> None:
        self.koordctl, self.folder, self.random = koordctl, folder, random.Random(seed)
        self.pools = [self.pool(f"p{number}") for number in range(self.random.randint(2, 3))]
        self.daemons = [self.workload("DaemonSet", "agent", {"cpu": "200m"}, tolerations=[{"operator": "Exists"}])]
        self.workloads = [self.deployment(f"app{number}") for number in range(self.random.randint(2, 4))]

    def pool(self, name: str) -> Json:
        cpu, memory = self.random.choice(SIZES)
        template = {"cpu": cpu, "memory": f"{memory}Gi", "labels": {ZONE: self.random.choice("ab")}}
        if name == "p2" and self.random.random() < 0.5:
            template |= {"resources": {GPU: 2}, "taints": [TAINT]}
        price = round((0.03 * cpu + 0.004 * memory) * self.random.uniform(0.7, 1.4), 3)
        return {"name": name, "selector": f"pool={name}", "max": 30, "price": price, "template": template}

    @staticmethod
    def workload(kind: str, name: str, requests: Json, **spec: Json) -> Json:
        limits = {GPU: requests[GPU]} if GPU in requests else {}
        container = {"name": "main", "image": "app:1", "resources": {"requests": requests, "limits": limits}}
        template = {"metadata": {"labels": {"app": name}}, "spec": spec | {"containers": [container]}}
        return manifest("apps/v1", kind, name, "default",
                        spec={"selector": {"matchLabels": {"app": name}}, "template": template})

    def deployment(self, name: str) -> Json:
        requests: Json = {"cpu": f"{self.random.choice([250, 500, 900, 1500, 2500])}m",
                          "memory": f"{self.random.choice([1, 1, 2, 6])}Gi"}
        own = {"labelSelector": {"matchLabels": {"app": name}}}
        spread = own | {"maxSkew": 1, "topologyKey": self.random.choice([HOST, ZONE]),
                        "whenUnsatisfiable": "DoNotSchedule"}
        choices: list[Json] = [
            {}, {}, {}, {"nodeSelector": {"pool": self.random.choice(self.pools[:2])["name"]}},
            {"affinity": {"podAntiAffinity": {REQUIRED: [own | {"topologyKey": HOST}]}}},
            {"topologySpreadConstraints": [spread]}, {"tolerations": [TAINT]}]
        rules = self.random.choice(choices)
        if "tolerations" in rules and "taints" in self.pools[-1]["template"]:
            requests[GPU] = 1
        obj = self.workload("Deployment", name, requests, **rules)
        obj["spec"]["replicas"] = self.random.randint(1, 5)
        return obj

    @staticmethod
    def node(pool: Json, name: str) -> Json:
        template = pool["template"]
        room = {"cpu": template["cpu"], "memory": template["memory"], "pods": 110} | template.get("resources", {})
        obj = manifest("v1", "Node", name, spec={"taints": template.get("taints", [])}, status={"allocatable": room})
        obj["metadata"]["labels"] = template["labels"] | {HOST: name, "pool": pool["name"]}
        return obj

    def old_nodes(self, least: int, most: int) -> list[Json]:
        return [self.node(self.random.choice(self.pools), f"old-{number}")
                for number in range(self.random.randint(least, most))]

    def new_nodes(self, counts: list[int]) -> list[Json]:
        return [self.node(pool, f"{pool['name']}-new-{number + 1}")
                for pool, count in zip(self.pools, counts) for number in range(count)]

    def autoscale(self, **settings: Json) -> list[str]:
        path = self.folder / "pools.json"
        path.write_text(json.dumps({"apiVersion": "koordctl/v1", "kind": "NodePools", "pools": self.pools} | settings))
        return ["--autoscale", str(path)]

    def ask(self, objects: list[Json], *options: str) -> Json:
        write_list(self.folder / "input.json", objects)
        command = [self.koordctl, "simulate", *options, "-f", str(self.folder / "input.json"), "-o", "json", *ONE_RUN]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout) | {"isGood": done.returncode == 0}


def check_growth(case: Case) -> int:
    """Each placed pod, tied to its node and with its rules by host, is placed again on nodes that start empty."""
    old = case.old_nodes(0, 3)
    expander = case.random.choice(["least-waste", "most-pods", "least-nodes", "price"])
    result = case.ask(old + case.daemons + case.workloads, *case.autoscale(expander=expander, balance=True))
    counts = [pool["added"] for pool in result["pools"]]
    templates = {f"Deployment default/{obj['metadata']['name']}": obj["spec"]["template"] for obj in case.workloads}
    pods = []
    for pod in result["pods"]:
        if pod["node"] and pod["workload"] in templates:
            spec = dict(templates[pod["workload"]]["spec"])
            # Spreading depends on which nodes there were at the time.
            spec.pop("topologySpreadConstraints", None)
            spec["nodeSelector"] = spec.get("nodeSelector", {}) | {HOST: pod["node"]}
            pods.append(manifest("v1", "Pod", pod["name"], "default", spec=spec))
            pods[-1]["metadata"] |= templates[pod["workload"]]["metadata"]
    if pods:
        assert case.ask(old + case.new_nodes(counts) + case.daemons + pods)["isGood"], "the nodes do not hold them"
    unplaced = {f"default/{pod['name']}" for pod in result["pods"] if not pod["node"]}
    assert unplaced == {pod for group in result["notHelped"] for pod in group["pods"]}, "a pod is left without a reason"
    return sum(counts)


def check_shrink(case: Case) -> int:
    """Without the nodes that can go, every pod that ran still runs, where the result says."""
    state = case.folder / "state.json"
    case.ask(case.old_nodes(4, 9) + case.daemons + case.workloads, "--write-state", str(state))
    objects = json.loads(state.read_text())["items"]
    removable = case.ask(objects, "shrink", *case.autoscale())["removable"]
    if not removable["together"]:
        return 0
    pending = case.ask(objects)["summary"]["unplaced"]
    after = case.ask(objects, "--loss", "removed", *(f"--drain={name}" for name in removable["together"]))
    assert after["summary"]["unplaced"] <= pending, "the other nodes do not hold the pods"
    assert all(move["to"] not in [None, *removable["together"]] for move in removable["moves"])
    return len(removable["together"])


def check_mix(case: Case) -> int:
    """The mix fits, and none of all the cheaper ones does."""
    for pool in case.pools:
        pool["max"] = case.random.randint(3, 5)
    objects = case.old_nodes(0, 1) + case.daemons + case.workloads
    result = case.ask(objects, "capacity", *case.autoscale())
    found = [pool["added"] for pool in result["pools"]]

    def price_of(counts: list[int]) -> float:
        return float(round(sum(pool["price"] * count for pool, count in zip(case.pools, counts)), 6))

    def fits(counts: list[int]) -> bool:
        return bool(case.ask(case.new_nodes(counts) + objects)["isGood"])

    assert fits(found) == result["isGood"], f"{found} is judged otherwise afresh"
    for mix in itertools.product(*(range(pool["max"] - pool["before"] + 1) for pool in result["pools"])):
        if not result["isGood"] or price_of(list(mix)) < price_of(found):
            assert not fits(list(mix)), f"{mix} fits, and is better than {found}"
    if result["isGood"]:
        assert result["noCheaperMix"] and result["lowestCost"]["hourly"] <= result["cost"]["after"]["hourly"]
    return sum(found)


CHECKS: dict[str, Callable[[Case], int]] = {"grow": check_growth, "shrink": check_shrink, "mix": check_mix}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("seeds", type=int, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    failures, nodes = 0, 0
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            try:
                nodes += CHECKS[options.check](Case(options.koordctl, Path(folder), seed))
            except AssertionError as failure:
                print(f"seed {seed}: {failure}", flush=True)
                failures += 1
    print(f"{options.seeds - failures} of {options.seeds} seeds pass, with {nodes} nodes proposed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
