"""What holds of every replay, on random traces. KOORD_SEEDS sets how many of each kind."""
import itertools
import math
import os
import random
from dataclasses import dataclass

import pytest

from manifests import HOST, REQUIRED, ZONE
from simulate import koordinator_objects as koord
from simulate.objects import node, priority_class
from simulate.pool_objects import node_pools, pool
from simulate.replay_objects import annotated, by_name, date, job, starts, task, timed

SEEDS = range(int(os.environ.get("KOORD_SEEDS", 2)))
THEMES = ["plain", "priorities", "preemption", "rules", "rules and preemption", "jobs", "nodes", "pools", "gangs"]
CLASSES = [priority_class("soon", 10) | {"preemptionPolicy": "Never"}, priority_class("urgent", 20),
           priority_class("sooner", 30) | {"preemptionPolicy": "Never"}, priority_class("critical", 40)]
GANG = "gang.scheduling.koordinator.sh/"


@dataclass
class Task:
    name: str
    arrival: int
    runs_for: int
    millicores: int
    gibibytes: int


def random_tasks(chance, count, pace):
    """They ask for more than a few small nodes have, so that a queue builds up."""
    arrivals = itertools.accumulate(chance.choice([0, 1, 2, pace, pace, 3 * pace]) for _ in range(count - 1))
    return [Task(f"t{at}", arrival, chance.randint(1, 20 * pace), chance.choice([300, 1000, 1500, 2100, 3000, 4000]),
                 chance.choice([1, 1, 2, 5])) for at, arrival in enumerate([0, *arrivals])]


def random_rule(chance):
    team = {"labelSelector": {"matchLabels": {"team": chance.choice("abc")}},
            "topologyKey": chance.choice([HOST, ZONE])}
    return chance.choice([
        {}, {}, {"nodeSelector": {ZONE: chance.choice("ab")}}, {"affinity": {"podAntiAffinity": {REQUIRED: [team]}}},
        {"affinity": {"podAffinity": {REQUIRED: [team]}}},
        {"topologySpreadConstraints": [team | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]}])


def manifests_of(one, theme, chance):
    options = {"cpu": f"{one.millicores}m", "memory": f"{one.gibibytes}Gi"}
    if theme == "gangs":
        size = chance.choice([1, 1, 2, 3])
        marks = {GANG + "name": one.name, GANG + "min-available": str(size)} if size > 1 else {}
        return [timed(koord.pod(f"{one.name}-{at}", annotations=marks, **options), one.arrival + chance.choice([0, at]),
                      one.runs_for) for at in range(size)]
    if theme not in ("plain", "rules") and chance.random() < 0.5:
        names = ["soon", "sooner"] + ([] if theme == "priorities" else ["urgent", "critical"])
        options["priorityClassName"] = chance.choice(names)
    if theme in ("jobs", "nodes", "pools"):
        return [job(one.name, one.arrival, one.runs_for, chance.randint(1, 2), **options,
                    spec={"completions": chance.randint(1, 3), "backoffLimit": 1000})]
    if theme.startswith("rules"):
        options |= {"labels": {"team": chance.choice("abc")}} | random_rule(chance)
    obj = task(one.name, one.arrival, one.runs_for, **options)
    if theme.startswith("rules") and chance.random() < 0.2:
        obj["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return [obj]


class Story:
    def __init__(self, theme, seed, saved):
        chance = random.Random(f"{theme}/{seed}")
        self.cores = {f"n{at}": chance.choice([4, 4, 6, 9]) for at in range(chance.randint(3, 4))}
        nodes = [node(name, str(cores), "12Gi", {ZONE: "ab"[at % 2], "pool": "all"})
                 for at, (name, cores) in enumerate(self.cores.items())]
        tasks = random_tasks(chance, 60, pace=chance.choice([3, 20, 200]))
        self.tasks = {one.name: one for one in tasks}
        if theme == "nodes":
            annotated(nodes[0], deleted_at=date(chance.randint(1, tasks[-1].arrival)))
            annotated(nodes[1], joins_at=date(chance.randint(1, tasks[-1].arrival)))
        objects = [*nodes, *CLASSES, *(obj for one in tasks for obj in manifests_of(one, theme, chance))]
        if theme == "gangs":
            objects.append(koord.config())
        self.command = ["simulate", "replay", "-f", saved(objects), "--seed", seed]
        if theme == "pools":
            self.command += ["--autoscale", saved(node_pools(pool("all", max=6, price=1)))]
        if theme != "gangs":
            self.command += ["--kube-version", chance.choice(["1.34", "1.34", "1.32", "1.31", "1.36"])]

    def task_of(self, entry):
        return self.tasks[entry["name"].partition("-")[0]]

    def running(self, result, time, node_name=None):
        return [self.task_of(entry) for entry in result["pods"] if entry["node"] and node_name in (None, entry["node"])
                and entry["startSeconds"] <= time < entry["endSeconds"]]


# In the last two, a pod with affinity waits long for a host port, and alike pods that spread wait long together.
@pytest.mark.parametrize("theme, seed", [*itertools.product(THEMES, SEEDS), ("rules", 4), ("rules", 29)])
def test_the_backlog_changes_nothing_and_no_node_is_overfilled(koordctl, saved, theme, seed):
    story = Story(theme, seed, saved)
    result = koordctl.json(*story.command, exit_code=(0, 1))
    # Each try of a gang changes the order of its members, so they may swap nodes where tries are skipped.
    assert theme == "gangs" or result == koordctl.json(*story.command, "--plain", exit_code=(0, 1))
    if theme in ("plain", "priorities", "jobs", "nodes", "pools", "gangs"):
        assert result["summary"]["finished"] == len(result["pods"])
    for entry in (entry for entry in result["pods"] if entry["node"]):
        one, start = story.task_of(entry), entry["startSeconds"]
        assert one.arrival <= entry["arrivalSeconds"] <= start
        assert entry["waitSeconds"] == start - entry["arrivalSeconds"] or entry["evictions"] > 0
        assert entry["endSeconds"] - start == one.runs_for or entry["reason"] == "Preempted"
        together = story.running(result, start, entry["node"])
        assert sum(each.millicores for each in together) <= 1000 * story.cores.get(entry["node"], 9)
        assert sum(each.gibibytes for each in together) <= 12
    if theme == "gangs":
        assert len({(story.task_of(entry).name, entry["startSeconds"]) for entry in result["pods"]}) == len(story.tasks)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("theme", ["plain", "priorities"])
def test_no_pod_waits_while_it_fits_and_the_figures_follow_from_the_pods(koordctl, saved, theme, seed):
    story = Story(theme, seed, saved)
    result = koordctl.json(*story.command[:-2])
    end = max(by_name(result, "endSeconds").values())
    for sample in result["timeline"]:
        time = sample["timeSeconds"]
        waiting = [story.task_of(each) for each in result["pods"]
                   if each["arrivalSeconds"] <= time < each["startSeconds"]]
        assert (sample["waiting"], sample["running"]) == (len(waiting), len(story.running(result, time)))
        for name, cores in story.cores.items():
            there = story.running(result, time, name)
            assert not any(sum(each.millicores for each in [one, *there]) <= 1000 * cores and
                           sum(each.gibibytes for each in [one, *there]) <= 12 for one in waiting)
    waits = sorted(by_name(result, "waitSeconds").values())
    assert result["waits"]["all"] == {
        "pods": len(waits), "started": len(waits), "meanSeconds": pytest.approx(sum(waits) / len(waits)),
        "medianSeconds": waits[math.ceil(len(waits) / 2) - 1], "p95Seconds": waits[math.ceil(0.95 * len(waits)) - 1],
        "worstSeconds": waits[-1]}
    small = [each["waitSeconds"] for each in result["pods"] if story.task_of(each).millicores <= 1000]
    smallest = result["waits"]["bySize"][0]
    assert (smallest["pods"], smallest["worstSeconds"]) == (len(small), max(small))
    assert result["summary"]["makespanSeconds"] == end
    assert result["summary"]["nodeHours"] == pytest.approx(len(story.cores) * end / 3600, abs=1e-4)
    used = sum(one.millicores * one.runs_for for one in story.tasks.values()) / 1000
    assert result["use"][0]["meanPercent"] == pytest.approx(100 * used / sum(story.cores.values()) / end, abs=1e-4)


def naive_starts(tasks, priorities, free):
    """The queue of kube-scheduler 1.34 for one node, in which the end of a pod has every other tried."""
    started, failures, failed_at, turns = {}, dict.fromkeys(priorities, 0), {}, itertools.count()
    now = 0

    def place_in_queue(one):
        last_failure = failed_at.get(one.name, (math.inf,))
        backoff_end = last_failure[0] + min(2 ** (failures[one.name] - 1), 10) if failures[one.name] else -1
        return backoff_end if backoff_end >= now else -1, -priorities[one.name], last_failure

    while len(started) < len(tasks):
        ending = [one for one in tasks if one.name in started and started[one.name] + one.runs_for == now]
        free += sum(one.millicores for one in ending)
        queue = [one for one in tasks
                 if one.name not in started and (one.arrival == now or ending and one.arrival < now)]
        for one in sorted(queue, key=place_in_queue):
            if one.millicores <= free:
                started[one.name] = now
                free -= one.millicores
            else:
                failures[one.name] += 1
                failed_at[one.name] = now, next(turns)
        now += 1
    return started


@pytest.mark.parametrize("seed", range(3 * len(SEEDS)))
def test_the_queue_agrees_with_a_naive_one(koordctl, saved, seed):
    chance = random.Random(seed)
    tasks = random_tasks(chance, 80, pace=chance.choice([1, 2, 5]))
    classes = {one.name: chance.choice(["", "", "soon", "sooner"]) for one in tasks}
    pods = [task(one.name, one.arrival, one.runs_for, f"{one.millicores}m", memory="1Mi",
                 priorityClassName=classes[one.name]) for one in tasks]
    result = koordctl.json("simulate", "replay", "-f", saved([node("a", "10"), *CLASSES, *pods]))
    priorities = {name: ["", "soon", "sooner"].index(its_class) for name, its_class in classes.items()}
    assert starts(result) == naive_starts(tasks, priorities, 10_000)


@pytest.mark.parametrize("theme", ["rules and preemption", "pools"])
def test_the_same_seed_gives_the_same_bytes_on_any_number_of_cores(koordctl, saved, theme):
    command = Story(theme, 0, saved).command
    one_core = {min(os.sched_getaffinity(0))}
    for form in ("json", "html"):
        on_one = koordctl(*command, "-o", form, exit_code=(0, 1), preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        assert on_one.stdout == koordctl(*command, "-o", form, exit_code=(0, 1)).stdout != ""
