"""What must hold of any run with the chart's configuration, on seeded random clusters."""
import json
import random
from collections import Counter

import pytest

from simulate.koordinator_objects import (K, QUOTA, SCHEDULING, elastic_quota, marked, numa_node, pending_pod,
                                          reservation, running_pod)
from simulate.objects import node

GANG = "gang.scheduling.koordinator.sh/"
SEEDS = range(25)


def random_cluster(seed):
    """Reservations have the nodes r*, and NUMA policies the nodes z*."""
    dice = random.Random(seed)
    cluster = [node(f"r{at}", dice.choice([8, 16]), "64Gi", {"pool": "r"}) for at in range(3)]
    for at in range(2):
        cluster += numa_node(f"z{at}", dice.choice(["BestEffort", "Restricted", "SingleNUMANode"]), cores=3)
    cluster += [running_pod(f"old{at}", f"r{at % 3}", dice.randint(1, 3), priority=dice.choice([0, 50]))
                for at in range(6)]
    cluster.append(elastic_quota("org", {"cpu": 12}, {"cpu": dice.randint(12, 40)}, is_parent=True))
    cluster += [elastic_quota(f"q{at}", {"cpu": dice.randint(0, 6)}, {"cpu": dice.randint(6, 20)},
                              "org" if at < 2 else None, lends=dice.random() < 0.7) for at in range(3)]
    for at in range(3):
        cluster.append(reservation(f"room{at}", dice.randint(2, 6), allocateOnce=dice.random() < 0.3,
                                   allocatePolicy=dice.choice(["Aligned", "Restricted"]),
                                   owners=[{"labelSelector": {"matchLabels": {"app": f"room{at}"}}}]))
        cluster[-1]["spec"]["template"]["spec"]["nodeSelector"] = {"pool": "r"}
    for at in range(30):
        labels = {QUOTA + "name": f"q{dice.randint(0, 3)}", "app": f"room{dice.randint(0, 6)}"}
        new = pending_pod(f"p{at}", dice.randint(1, 4), priority=dice.choice([0, 100, 9000]), labels=labels)
        if new["spec"]["priority"] == 9000:
            marked(new, {K + "qosClass": "LSR"})
        elif at < 6:
            marked(new, {}, {GANG + "name": "job", GANG + "min-available": "2"})
        cluster.append(new)
    return cluster


def cores(obj):
    return int(obj["spec"]["containers"][0]["resources"]["requests"]["cpu"])


def annotation(obj, key):
    return json.loads(obj["metadata"].get("annotations", {}).get(SCHEDULING + key, "{}"))


def cpus_of(obj):
    ranges = [[*map(int, part.split("-"))] for part in annotation(obj, "resource-status").get("cpuset", "").split(",")
              if part]
    return [cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)]


def check_quotas(objects, pods):
    used = Counter()
    for obj in pods:
        used[obj["metadata"].get("labels", {}).get(QUOTA + "name")] += cores(obj)
    used["org"] = used["q0"] + used["q1"]
    for quota in objects["ElasticQuota"]:
        assert used[quota["metadata"]["name"]] <= quota["spec"]["max"]["cpu"]


def check_reservations(objects, pods):
    taken, inside = Counter(), Counter()
    for obj in pods:
        taken[obj["spec"]["nodeName"]] += cores(obj)
        if name := annotation(obj, "reservation-allocated").get("name"):
            assert obj["metadata"]["labels"]["app"] == name
            inside[name] += cores(obj)
    for room in objects["Reservation"]:
        name, size = room["metadata"]["name"], cores(room["spec"]["template"])
        assert room["spec"]["allocatePolicy"] != "Restricted" or inside[name] <= size
        if room["status"]["phase"] == "Available":
            taken[room["status"]["nodeName"]] += max(0, size - inside[name])
    for host in objects["Node"]:
        assert taken[host["metadata"]["name"]] <= int(host["status"]["allocatable"]["cpu"])
    return len(inside)


def check_cpus(pods):
    given, in_zone = Counter(), Counter()
    for obj in pods:
        name, zones = obj["spec"]["nodeName"], annotation(obj, "resource-status").get("numaNodeResources", [])
        given.update((name, cpu) for cpu in cpus_of(obj))
        assert {cpu // 6 for cpu in cpus_of(obj)} <= {zone["node"] for zone in zones}
        in_zone.update({(name, zone["node"]): float(zone["resources"].get("cpu", "0").replace("m", "e-3"))
                        for zone in zones})
    assert set(given.values()) <= {1} and all(amount <= 6.0001 for amount in in_zone.values())
    return len(given)


@pytest.mark.parametrize("preemption", ["chart", "koord"])
def test_limits_hold_and_plain_agrees(request, preemption):
    simulate, seen = request.getfixturevalue(preemption), Counter()
    for seed in SEEDS:
        run = simulate(random_cluster(seed), exit_code=(0, 1))
        assert simulate(random_cluster(seed), "--plain", exit_code=(0, 1)).result == run.result, seed
        objects = {kind: [item for item in run.state if item["kind"] == kind]
                   for kind in ("Pod", "Node", "ElasticQuota", "Reservation")}
        pods = [obj for obj in objects["Pod"] if "nodeName" in obj["spec"]]
        check_quotas(objects, pods)
        seen.update(reservations=check_reservations(objects, pods), cpus=check_cpus(pods), victims=len(run.victims),
                    refusals=sum("Insufficient quotas" in entry.get("message", "") for entry in run.pods.values()))
    assert len(seen) == 4 and min(seen.values()) >= len(SEEDS) // 2, seen
