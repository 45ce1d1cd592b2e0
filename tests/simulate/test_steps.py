"""--steps and simulate upgrade."""
import json

import pytest

from manifests import ZONE
from simulate.objects import bound, budget, changed, node, pod, workload

POOL = [node(name, labels={"pool": "old", ZONE: name[0]}) for name in ("a1", "a2", "b1")]
WEB = workload("Deployment", "web", 6)


@pytest.fixture
def steps(saved):
    return lambda *listed: saved(json.dumps({"apiVersion": "koordctl/v1", "kind": "Steps", "steps": listed}))


def counts(result, *members):
    return [tuple(step["workloads"][0][member] for member in members) for step in result["steps"]]


def test_each_step_starts_where_the_last_came_to_rest(ask, saved, steps):
    release = str(saved(changed(WEB)))
    story = steps({"apply": release}, {"apply": release}, {"scale": "default/web=8"}, {"drain": "a1"},
                  {"cordon": "a2", "restart": "default/web"}, {"uncordon": ["a1", "a2"]})
    result = ask([POOL + [WEB]], "--steps", story, exit_code=1)
    assert counts(result, "ready", "rolledOut")[:4] == [(6, True), (6, True), (8, True), (8, True)]
    assert counts(result, "created")[:3] == [(6,), (0,), (2,)]
    assert [step["good"] for step in result["steps"]] == [True, True, True, True, False, True]
    assert counts(result, "ready", "updated")[-1] == (8, 8)


def test_going_back_to_an_old_template_is_a_rollout_too(ask, saved, steps):
    story = steps({"apply": str(saved(changed(WEB)))}, {"apply": str(saved(WEB))})
    assert counts(ask([POOL + [WEB]], "--steps", story), "created", "rolledOut") == [(6, True), (6, True)]


def test_a_taint_is_added_and_removed(ask, steps):
    story = steps({"taint": {"nodes": "pool=old", "add": "shut=now:NoExecute"}},
                  {"taint": {"nodes": "pool=old", "remove": "shut"}})
    assert counts(ask([POOL + [WEB]], "--steps", story, exit_code=1), "ready", "pending") == [(0, 6), (6, 0)]


@pytest.mark.parametrize("listed, words", [
    ([], "at least one step"), ([{"name": "idle"}], "does nothing"), ([{"drian": "a1"}], "drain"),
    ([{"loss": "removed"}], "without drain"), ([{"drain": None}], "has no value"),
    ([{"drain": "c9"}], "no node matches"),
    ([{"taint": {"nodes": "a1", "add": "k=v"}}], "needs an effect"), ([{"apply": "absent.yaml"}], "absent.yaml"),
])
def test_a_bad_step_is_refused(koordctl, saved, steps, listed, words):
    assert words in koordctl("simulate", "-f", saved(POOL), "--steps", steps(*listed), exit_code=2).stderr


def upgrade(ask, inputs, *options, exit_code=0):
    return ask(inputs, "--nodes", "pool=old", *options, command=["upgrade"], exit_code=exit_code)


@pytest.mark.parametrize("surge, sizes", [(0, [1, 1, 1]), (1, [1, 1, 1]), (2, [2, 1]), (9, [3])])
def test_an_upgrade_replaces_each_node_with_its_daemons(ask, running, surge, sizes):
    state = running(POOL + [WEB, workload("DaemonSet", "agent", cpu="100m"), budget("web", "web", maxUnavailable=1)])
    result = upgrade(ask, [state], "--surge", surge)
    assert result["finished"] and [len(batch["oldNodes"]) for batch in result["batches"]] == sizes
    assert len(result["pods"]) == 9 and {entry["node"] for entry in result["pods"]} == {"a1-new", "a2-new", "b1-new"}


def test_a_full_pool_under_a_budget_needs_a_surge(ask, running):
    state = running(POOL + [workload("Deployment", "web", 12), budget("web", "web", maxUnavailable=1)])
    assert upgrade(ask, [state])["replaced"] == 3
    stuck = upgrade(ask, [state], "--surge", 0, exit_code=1)
    assert (stuck["finished"], stuck["replaced"]) == (False, 0) and "default/web" in stuck["stuck"][0]["waitsFor"]


def test_an_upgrade_to_smaller_nodes_leaves_pods_without_one(ask, running, saved):
    result = upgrade(ask, [running(POOL + [WEB])], "--to", saved(node("small", cpu="1")), exit_code=1)
    assert result["finished"] and result["summary"]["unplaced"] == 3


def test_an_upgrade_loses_a_bare_pod(ask):
    assert upgrade(ask, [POOL + [bound(pod("bare"), "a2")]], exit_code=1)["lost"] == ["default/bare"]
