"""Coscheduling. Each pod takes one CPU, unless it says otherwise."""
import random

import pytest

from manifests import manifest
from simulate.koordinator_objects import marked, pod
from simulate.objects import node, priority_class

GANG = "gang.scheduling.koordinator.sh/"
ARRIVALS = pytest.mark.parametrize("arrival", ["--arrival=together", "--arrival=one-by-one"])


def gang(name, size, minimum=None, marks=None, **spec):
    marks = {"name": name, "min-available": str(minimum or size)} | (marks or {})
    return [pod(f"{name}{i}", memory="1Mi", annotations={GANG + key: value for key, value in marks.items()}, **spec)
            for i in range(size)]


def names(pods):
    return {one["metadata"]["name"] for one in pods}


@ARRIVALS
@pytest.mark.parametrize("mode", ["Strict", "NonStrict"])
def test_a_gang_that_does_not_fit_leaves_its_room_to_others(koord, arrival, mode):
    run = koord([node("a", "3"), *gang("g", 6, marks={"mode": mode}), pod("p", "3")], arrival, exit_code=1)
    assert run.placed == {"p"}
    assert all("Insufficient cpu" in run.pods[f"g{i}"]["message"] for i in range(6))


@ARRIVALS
def test_interleaved_gangs_do_not_block_each_other(koord, arrival):
    pods = [one for pair in zip(gang("g", 3), gang("h", 3)) for one in pair]
    assert koord([node("a", "4"), *pods], arrival, exit_code=1).placed == {"g0", "g1", "g2"}


@ARRIVALS
def test_pods_beyond_the_minimum_come_one_at_a_time(koord, arrival):
    assert koord([node("a", "3"), *gang("g", 5, 2)], arrival, exit_code=1).placed == {"g0", "g1", "g2"}


def test_a_gang_can_start_without_a_member_that_fits_nowhere(koord):
    pods = gang("g", 3, 2)
    pods[0]["spec"]["nodeSelector"] = {"no": "where"}
    assert koord([node("a"), *pods], exit_code=1).placed == {"g1", "g2"}


@pytest.mark.parametrize("pods, message", [
    (gang("g", 2, 3), "memberGangs [default/g] child pod not collect enough"),
    (gang("g", 1, marks={"groups": ["default/g", "default/h"]}), "memberGangs [default/h] doesn't exists"),
    ([pod("g0", labels={"pod-group.scheduling.sigs.k8s.io": "g"})], "gang has not init, gangName: default/g"),
])
def test_an_incomplete_gang_is_held_back(koord, pods, message):
    run = koord([node("a"), *pods], exit_code=1)
    assert not run.placed and message in run.pods["g0"]["message"]


@pytest.mark.parametrize("cpus, placed", [("2", 0), ("3", 3)])
def test_a_pod_group(koord, cpus, placed):
    group = manifest("scheduling.sigs.k8s.io/v1alpha1", "PodGroup", "g", "default", spec={"minMember": 3})
    pods = [pod(f"g{i}", labels={"pod-group.scheduling.sigs.k8s.io": "g"}) for i in range(3)]
    assert len(koord([node("a", cpus), group, *pods], exit_code=(0, 1)).placed) == placed


@ARRIVALS
@pytest.mark.parametrize("cpus, placed", [("3", 0), ("4", 4)])
def test_a_group_of_gangs(koord, arrival, cpus, placed):
    marks = {"groups": ["default/g", "default/h"]}
    run = koord([node("a", cpus), *gang("g", 2, marks=marks), *gang("h", 2, marks=marks)], arrival, exit_code=(0, 1))
    assert len(run.placed) == placed


@pytest.mark.parametrize("policy, cpus, placed", [("once-satisfied", "2", 1), ("waiting-and-running", "2", 0),
                                                  ("waiting-and-running", "3", 2), ("only-waiting", "3", 0)])
def test_match_policy_says_whether_running_members_count(koord, policy, cpus, placed):
    pods = gang("g", 3, marks={"match-policy": policy})
    pods[0]["spec"]["nodeName"] = "a"
    assert len(koord([node("a", cpus), *pods], exit_code=(0, 1)).placed) == placed


def test_an_only_waiting_gang_takes_further_pods_a_minimum_at_a_time(koord):
    run = koord([node("a", "9"), *gang("g", 5, 2, {"match-policy": "only-waiting"})], exit_code=1)
    assert run.placed == {"g0", "g1", "g2", "g3"}


@ARRIVALS
def test_members_preempt_through_default_preemption(koord, arrival):
    run = koord([node("a", "2"), pod("x", nodeName="a"), pod("y", nodeName="a"), priority_class("high", 100),
                 *gang("g", 2, priorityClassName="high")], arrival, exit_code=(0, 1))
    assert run.placed == {"g0", "g1"}


@ARRIVALS
@pytest.mark.parametrize("seed", range(10))
def test_random_gangs_get_their_minimum_or_nothing(koord, arrival, seed):
    rng = random.Random(seed)
    minimums = {name: rng.randint(1, 5) for name in "ghijkl"}
    gangs = {name: gang(name, minimum + rng.randint(0, 3), minimum, {
        "match-policy": rng.choice(["once-satisfied", "only-waiting", "waiting-and-running"])})
        for name, minimum in minimums.items()}
    pods = [one for members in gangs.values() for one in members] + [pod(f"p{i}") for i in range(3)]
    for one in pods:
        one["spec"]["containers"][0]["resources"]["requests"]["cpu"] = rng.choice([1, 1, 1, 2, 3])
        marked(one, {"variant": rng.choice("ab")})
    rng.shuffle(pods)
    run = koord([node(f"n{i}", "6") for i in range(4)] + pods, arrival, exit_code=(0, 1))
    counts = {name: len(run.placed & names(members)) for name, members in gangs.items()}
    assert any(counts.values())
    assert all(count == 0 or count >= minimums[name] for name, count in counts.items())
    assert not any("timeout" in entry.get("message", "") for entry in run.pods.values())
