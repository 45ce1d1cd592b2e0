"""--drain as kubectl drain, and the other kinds of loss."""
import json

import pytest

from manifests import HOST
from simulate.objects import budget, node, placements, priority_class, with_spec, workload

ON_A = [node("a")]
SPARE = [node("b")]


@pytest.mark.parametrize("replicas, spec, is_finished", [
    (1, {"minAvailable": 1}, False), (2, {"minAvailable": 1}, True),
    (2, {"maxUnavailable": 0}, False), (3, {"maxUnavailable": "10%"}, True),
])
def test_a_drain_goes_as_far_as_the_budget_allows(ask, running, replicas, spec, is_finished):
    state = running(ON_A + [workload("Deployment", "web", replicas), budget("web", "web", **spec)])
    result = ask([state, SPARE], "--drain", "a", exit_code=int(not is_finished))
    assert result["drain"]["finished"] == is_finished
    assert len(result["drain"]["notEvicted"]) == (0 if is_finished else replicas)
    assert is_finished or "PodDisruptionBudget default/web" in result["stuck"][0]["waitsFor"]
    ask([state, SPARE], "--drain", "a", "--loss", "removed")


def test_a_budget_holds_the_second_pod_while_the_first_has_no_node(ask, running):
    state = running(ON_A + [workload("Deployment", "web", 2), budget("web", "web", minAvailable=1)])
    result = ask([state], "--drain", "a", exit_code=1)
    assert (list(placements(result).values()), len(result["drain"]["notEvicted"])) == ([None], 1)


def test_preemption_sees_that_a_drain_has_used_up_a_budget(ask, running):
    def on(name, obj):
        obj["spec"]["template"]["spec"]["affinity"] = {"nodeAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": {
                "matchExpressions": [{"key": HOST, "operator": "In", "values": [name]}]}}]}}
        return obj

    state = running([node("a", cpu="2"), node("b", cpu="1"), node("c", cpu="1"),
                     priority_class("high", 100), priority_class("middle", 50),
                     on("a", workload("Deployment", "vip", 1, priorityClassName="high")),
                     on("c", workload("Deployment", "batch", 1, priorityClassName="middle")),
                     workload("Deployment", "web", 2)])
    dumped = budget("web", "web", minAvailable=1) | {"status": {"disruptionsAllowed": 1, "observedGeneration": 1}}
    result = ask([state, [dumped]], "--drain", "a", exit_code=1)
    assert [entry["node"] for entry in result["pods"] if "vip" in entry["name"]] == ["c"]


def test_a_pod_with_two_budgets_cannot_be_evicted(ask, running):
    budgets = [budget(name, "web", maxUnavailable=1) for name in ("one", "two")]
    result = ask([running(ON_A + [workload("Deployment", "web", 1)] + budgets), SPARE], "--drain", "a", exit_code=1)
    assert "more than one PodDisruptionBudget" in result["stuck"][0]["waitsFor"]


@pytest.mark.parametrize("policy, exit_code", [("IfHealthyBudget", 1), ("AlwaysAllow", 0)])
def test_an_unready_pod_goes_only_as_its_budget_says(ask, running, koordctl, tmp_path, policy, exit_code):
    objects = ON_A + [workload("Deployment", "web", 2),
                      budget("web", "web", minAvailable=1, unhealthyPodEvictionPolicy=policy)]
    koordctl("simulate", "-f", running(objects), "--write-state", tmp_path / "state.json")
    unready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}}
    items = [item | unready if item["kind"] == "Pod" else item
             for item in json.loads((tmp_path / "state.json").read_text())["items"]]
    assert ask([items, SPARE], "--drain", "a", exit_code=exit_code)["drain"]["finished"] == (exit_code == 0)


@pytest.mark.parametrize("loss, exit_code", [("cordoned", 1), ("unreachable", 1), ("removed", 0)])
def test_a_node_that_stays_still_counts_in_a_spread_constraint(ask, running, loss, exit_code):
    web = workload("Deployment", "web", 3, topologySpreadConstraints=[{
        "maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": "web"}}}])
    state = running([node("a"), node("b"), node("c"), web])
    assert ask([state], "--drain", "a", "--loss", loss, exit_code=exit_code)["summary"]["unplaced"] == exit_code
    drill = ask([state], "--each", HOST, "--loss", loss, command=["drill"], exit_code=exit_code)
    assert drill["harmful"] == 3 * exit_code


IGNORE = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}


@pytest.mark.parametrize("spec, is_lost", [
    ({"backoffLimit": 0}, True), ({"backoffLimit": 1}, False), ({"backoffLimit": 0, "podFailurePolicy": IGNORE}, False),
])
def test_a_job_makes_an_evicted_pod_again_only_while_it_has_retries(ask, running, spec, is_lost):
    state = running(ON_A + [with_spec(workload("Job", "train", 1), **spec)])
    result = ask([state, SPARE], "--drain", "a", exit_code=int(is_lost))
    assert (result["lost"], placements(result)) == ((["default/train-0"], {}) if is_lost else ([], {"train-0": "b"}))


def test_an_indexed_job_goes_on_to_its_next_index(ask, running):
    job = with_spec(workload("Job", "train", 1), completions=3, completionMode="Indexed", backoffLimitPerIndex=0)
    result = ask([running(ON_A + [job]), SPARE], "--drain", "a", exit_code=1)
    assert (result["lost"], placements(result)) == (["default/train-0"], {"train-1": "b"})


def test_the_failures_of_an_index_add_up(ask, running, saved):
    job = with_spec(workload("Job", "train", 1), completions=1, completionMode="Indexed", backoffLimitPerIndex=1)
    steps = saved(json.dumps({"steps": [{"drain": "a"}, {"drain": "b", "uncordon": "a"}]}))
    result = ask([running(ON_A + [job]), SPARE], "--steps", steps, exit_code=1)
    assert [step["lost"] for step in result["steps"]] == [[], ["default/train-0"]]
    assert [step["workloads"][0]["failed"] for step in result["steps"]] == [False, True]


def test_a_drain_names_the_empty_dir_data_that_goes(ask, running):
    cache = workload("Deployment", "cache", 1, volumes=[{"name": "scratch", "emptyDir": {}}])
    result = ask([running(ON_A + [cache, workload("Deployment", "web", 1)]), SPARE], "--drain", "a")
    assert result["drain"]["emptyDirLost"] == ["default/cache-0"]


def test_a_blocked_node_keeps_the_later_ones_from_being_drained(ask, running):
    pinned = [workload("Deployment", name, 1, affinity={"nodeAffinity": {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": {
            "matchExpressions": [{"key": HOST, "operator": "In", "values": [name]}]}}]}}) for name in "ab"]
    state = running([node("a"), node("b"), node("c"), budget("a", "a", minAvailable=1)] + pinned)
    result = ask([state], "--drain", "a", "--drain", "b", exit_code=1)
    assert sorted(result["drain"]["notEvicted"]) == ["default/a-0", "default/b-0"]


def test_a_rollout_during_the_loss_of_a_node(ask, running):
    state = running([node("a"), node("b"), workload("Deployment", "web", 4)])
    result = ask([state], "--drain", "a", "--loss", "unreachable", "--restart", "default/web")
    assert result["rollouts"][0]["finished"] and list(placements(result).values()) == ["b"] * 4
