"""simulate tune, where each run is a replay."""
import json
import os

import pytest

from manifests import HOST
from simulate.objects import node, pod
from simulate.pool_objects import node_pools, pool
from simulate.replay_objects import job, task
from simulate.test_tune import FIT, changes, expectations, means

NODES = [node(f"node-{at}", cpu="8", labels={"pool": "a"}) for at in range(3)]
# Spread out, the small tasks hold up the large one until the first of them ends.
TASKS = [task(f"small-{at}", at, 1000, cpu="2") for at in range(3)] + [
    task("large", 100, 50, cpu="8", labels={"size": "large"})]
TRACE = "name,arrival,duration,cpu\nsmall-0,0,1000,2\nsmall-1,1,1000,2\nsmall-2,2,1000,2\nlarge,100,50,8\n"


@pytest.fixture
def written(tmp_path):
    return tmp_path / "tuned.yaml"


@pytest.fixture
def trace(tmp_path):
    def file_of(text, name="trace.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name
    return file_of


@pytest.fixture
def tune(koordctl, saved, written):
    def result_of(objects, goal, *options, orders="given", pairs=8, exit_code=0):
        return koordctl.json("simulate", "tune", "-f", saved(objects), "--goal", goal, "--write-config", written,
                             "--budget", 60, "--seeds", pairs, "--orders", orders, *options, exit_code=exit_code)
    return result_of


@pytest.mark.parametrize("form", ["manifests", "--trace", "--search-on"])
def test_packing_ends_the_wait_of_a_large_task(koordctl, saved, tune, trace, written, form):
    objects, options = (NODES + TASKS, []) if form == "manifests" else (NODES, [form, trace(TRACE)])
    result = tune(objects, "wait", *options)
    assert (result["outcome"], result["replayed"], means(result["result"])) == ("gain", True, (225, 0))
    assert changes(result) == [(FIT, "strategy", "MostAllocated")]
    assert means(result["worstWaitSeconds"]) == means(result["sizes"][1]["waitSeconds"]) == (900, 0)
    replayed = koordctl.json("simulate", "replay", "-f", saved(NODES + TASKS), "--config", written)
    assert replayed["waits"]["all"]["worstSeconds"] == 0


def test_cost_is_that_of_the_replay(koordctl, saved, tune, written):
    """Packed tasks leave two nodes empty, and those go. Spread ones stay, as nothing would make them again."""
    objects = NODES + [task(f"small-{at}", at, 36000, cpu="2") for at in range(3)]
    pools = saved(node_pools(pool("a", cpu=8, price=1, min=1, max=3)))
    result = tune(objects, "cost", "--autoscale", pools)
    assert (result["outcome"], result["goal"]["figure"]) == ("gain", "cost") and round(result["gain"]) == 20
    run = result["runs"][0]
    for side, options in (("start", []), ("tuned", ["--config", written])):
        replayed = koordctl.json("simulate", "replay", "-f", saved(objects), "--autoscale", pools,
                                 "--seed", run["seed"], *options)
        assert replayed["summary"]["cost"] == pytest.approx(run[side], abs=0.01)


def test_a_pool_may_grow_past_the_nodes_that_were_planned(tune, saved):
    tasks = [task(f"task-{at}", 0, 600, cpu="8") for at in range(70)]
    result = tune(NODES + tasks, "cost", "--autoscale", saved(node_pools(pool("a", cpu=8, price=1, max=100))))
    assert means(result["unplaced"]) == (0, 0) and result["worstWaitSeconds"]["start"]["highest"] < 600


@pytest.mark.parametrize("goal, figure", [("nodes", "node-hours"), ("cpu", "mean use of cpu")])
def test_other_goals_are_over_time_with_a_trace(tune, trace, goal, figure):
    result = tune(NODES, goal, "--trace", trace(TRACE))
    assert (result["outcome"], result["goal"]["figure"]) == ("gain", figure)


def test_times_alone_do_not_make_other_goals_replays(tune):
    assert not tune(NODES + TASKS, "placed")["replayed"]
    assert means(tune(NODES + TASKS, "placed", "--replay")["result"]) == (0, 0)


def test_shuffling_deals_out_the_same_moments(tune):
    """On one node, the second to come waits for all but 10 seconds of the first one's run."""
    result = tune(NODES[:1] + [task("long", 0, 110, cpu="8"), job("short", 10, 30, cpu="8")], "wait", orders="mixed",
                  pairs=24)
    waits = {(run["order"], run["start"]) for run in result["runs"]}
    assert waits == {("given", 50), ("shuffled", 50), ("shuffled", 10)}


def test_a_gain_on_one_trace_is_measured_on_another(tune, trace):
    large_first = TRACE.replace("large,100", "large,0").replace("small-0,0", "small-0,60").replace(
        "small-1,1", "small-1,61").replace("small-2,2", "small-2,62")
    result = tune(NODES, "wait", "--trace", trace(TRACE), "--report-on", trace(large_first, "other.csv"))
    assert (result["outcome"], result["written"], means(result["result"])) == ("noGain", "start", (0, 0))
    assert result["rejectedChanges"]


def test_a_shorter_wait_is_not_won_by_a_task_that_never_runs(tune, saved):
    """Packing puts the first task, which never ends, on the only node for the pinned one. That then has no wait."""
    nodes = [node("narrow", cpu="4", memory="4Gi"), node("wide", cpu="8", memory="8Gi")]
    searched = [task("first", 0, 1000, cpu="2"), task("large", 10, 50, cpu="8")]
    reported = [task("first", 0, cpu="2"), task("brief", 1, 1000, cpu="2", nodeSelector={HOST: "narrow"}),
                task("pinned", 10, 50, cpu="4", nodeSelector={HOST: "narrow"})]
    result = tune(nodes, "wait", "--search-on", saved(searched), "--report-on", saved(reported))
    assert (result["outcome"], result["written"], means(result["unplaced"])) == ("leavesMorePods", "start", (0, 1))


@pytest.mark.parametrize("expected, finding", [
    ({"pods": "size", "maxWait": "10m"}, "the longest wait is 0s"),
    ({"allPlaced": True, "maxWait": "0s"}, "4 pods ran"),
])
def test_an_expectation_on_waits_is_worth_a_change(tune, saved, expected, finding):
    result = tune(NODES + TASKS, "placed", "--replay", "--expect", saved(expectations(expected)))
    assert (result["outcome"], result["good"]) == ("meetsExpectations", True)
    assert finding in json.dumps(result["expectations"])


@pytest.mark.parametrize("expected, finding", [
    ({"maxWait": "10s"}, "default/second waits 1m39s"),
    ({"pods": "huge", "maxWait": "1h"}, "default/huge never runs"),
    ({"allPlaced": True}, "never run to their end: default/huge"),
    ({"minPlaced": "70%"}, "2 of 3 pods placed"),
    ({"pods": "slip", "noVictims": True}, "no pod that arrives matches"),
])
def test_expectations_that_no_configuration_meets(tune, saved, expected, finding):
    tasks = [task("first", 0, 100, cpu="8"), task("second", 1, 100, cpu="8")]
    if expected != {"maxWait": "10s"}:
        tasks.append(task("huge", 2, 100, cpu="9", labels={"huge": "yes"}))
    result = tune(NODES[:1] + tasks, "wait", "--expect", saved(expectations(expected)), exit_code=1)
    assert finding in json.dumps(result["expectations"])


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_cores(koordctl, written):
    day = koordctl.project / "examples/replay"

    def outputs(cores):
        report = koordctl("simulate", "tune", "-f", day / "cluster.yaml", "--trace", day / "trace.csv", "--autoscale",
                          day / "pools.yaml", "--goal", "cost", "--budget", 40, "--seeds", 4, "--write-config", written,
                          "-o", "html", preexec_fn=lambda: os.sched_setaffinity(0, cores)).stdout
        return report, written.read_text()
    cores = os.sched_getaffinity(0)
    assert outputs(cores) == outputs({min(cores)})


def test_what_means_nothing_in_a_replay_is_refused(koordctl, saved, trace, written):
    def refusal(*options):
        return koordctl("simulate", "tune", "-f", saved(NODES), "--goal", "wait", "--write-config", written, *options,
                        exit_code=2).stderr
    assert "no pod to place" in refusal()
    assert "nothing to replay" in refusal("-f", saved([pod("timeless")]))
    assert "--arrival" in refusal("--trace", trace(TRACE), "--arrival", "one-by-one")
    assert "about one moment" in refusal("--trace", trace(TRACE), "--expect", saved(expectations({"maxNodes": 1})))
    assert "must be a duration" in refusal("--trace", trace(TRACE), "--expect", saved(expectations({"maxWait": 5})))
    assert "trace.csv:5" in refusal("--search-on", trace(TRACE.replace("100,50", "soon,50")))
    assert not written.exists()
