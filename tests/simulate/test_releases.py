"""What the controllers, admission and the kubelets make of a release. The oracle's stories judge them too."""
import json

import pytest

from manifests import manifest
from simulate.objects import (bound, changed, messages, node, placements, pod, priority_class, quota, with_spec,
                              workload)

TWO = [node("a"), node("b")]


def namespace(level):
    obj = manifest("v1", "Namespace", "default")
    obj["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": level}
    return obj


@pytest.mark.parametrize("kind, replicas", [("Deployment", 2), ("StatefulSet", 2), ("DaemonSet", None)])
def test_one_environment_value_rolls_out_and_no_change_does_not(ask, running, kind, replicas):
    app = workload(kind, "app", replicas)
    state = running(TWO + [app])
    same = ask([state, [app]])
    assert same["pods"] == [] and "rollouts" not in same
    result = ask([state, [changed(app)]])
    assert [(each["workload"], each["finished"]) for each in result["rollouts"]] == [(f"{kind} default/app", True)]
    assert [entry["workload"] for entry in result["pods"]] == [f"{kind} default/app"] * 2


def test_a_rollout_without_room_for_its_surge_says_what_would_free_it(ask, running):
    web = workload("Deployment", "web", 1, cpu="3")
    stuck, = ask([running([node("a"), web]), [changed(web)]], exit_code=1)["stuck"]
    assert stuck["what"] == "The rollout of Deployment default/web"
    assert "Insufficient cpu" in stuck["waitsFor"] and "maxUnavailable" in stuck["remedy"]


def test_a_quota_must_hold_the_surge(ask, running):
    web = workload("Deployment", "web", 1)
    assert "exceeded quota" in messages(ask([running(TWO + [quota(pods="1"), web]), [changed(web)]], exit_code=1))
    ask([running(TWO + [quota(pods="2"), web]), [changed(web)]])


def test_a_daemon_sets_surge_cannot_share_a_host_port(ask, running):
    agent = workload("DaemonSet", "agent")
    agent["spec"]["template"]["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    state = running(TWO + [agent])
    surging = with_spec(agent, updateStrategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})
    assert "free ports" in messages(ask([state, [changed(surging)]], exit_code=1))
    ask([state, [changed(agent)]])


@pytest.mark.parametrize("strategy, replaced", [
    ({"rollingUpdate": {"partition": 2}}, ["db-2"]), ({"type": "OnDelete"}, []), ({}, ["db-0", "db-1", "db-2"])])
def test_a_stateful_set_replaces_the_pods_that_its_strategy_names(ask, running, strategy, replaced):
    db = with_spec(workload("StatefulSet", "db", 3), updateStrategy=strategy)
    assert list(placements(ask([running(TWO + [db]), [changed(db)]]))) == replaced


def test_an_edited_export_rolls_out(ask, running, koordctl, tmp_path):
    koordctl("simulate", "-f", running([node("a"), workload("Deployment", "web", 1)]),
             "--write-state", tmp_path / "state.json")
    items = json.loads((tmp_path / "state.json").read_text())["items"]
    export, = [item for item in items if item["kind"] == "Deployment"]
    export["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "8"
    assert ask([tmp_path / "state.json", [export]], exit_code=1)["summary"]["unplaced"] == 1


@pytest.mark.parametrize("nodes, exit_code, victim", [(1, 1, None), (2, 0, "b")])
def test_a_victim_is_made_again(ask, running, nodes, exit_code, victim):
    state = running([node("a"), priority_class("high", 1), workload("Deployment", "low", 1, cpu="3")])
    urgent = pod("urgent", cpu="3", priorityClassName="high", nodeSelector={"kubernetes.io/hostname": "a"})
    result = ask([state, TWO[1:nodes] + [urgent]], exit_code=exit_code)
    assert placements(result) == {"urgent": "a", "low-0": victim}


def test_a_victim_that_nothing_makes_again_is_lost(ask):
    objects = [node("a"), priority_class("high", 1), bound(pod("low", cpu="4"), "a"),
               pod("urgent", priorityClassName="high")]
    assert ask([objects], exit_code=1)["lost"] == ["default/low"]
    assert ask([objects], "--arrival", "one-by-one")["lost"] == []


def test_pod_security_refuses_a_new_pod_and_the_successor_of_an_old_one(ask, running):
    web = workload("Deployment", "web", 1, hostNetwork=True)
    assert "violates PodSecurity" in messages(ask([TWO + [namespace("baseline"), web]], exit_code=1))
    state = running([node("a"), web])
    ask([state, [node("b"), namespace("baseline")]])
    assert "violates PodSecurity" in messages(ask([state, [node("b"), namespace("baseline")]], "--drain", "a",
                                                  exit_code=1))


def test_a_quota_on_objects_refuses_a_manifest(ask):
    objects = TWO + [quota(**{"count/deployments.apps": "1"}), workload("Deployment", "one", 1),
                     workload("Deployment", "two", 1)]
    result = ask([objects], exit_code=1)
    assert [each["object"] for each in result["refused"]] == ["Deployment default/two"]
    assert list(placements(result)) == ["one-0"]


@pytest.mark.parametrize("options, exit_code", [((), 1), (("--extended-resource-toleration",), 0)])
def test_a_pod_may_tolerate_the_taint_of_its_extended_resource(ask, options, exit_code):
    card = node("a", taints=[{"key": "example.com/gpu", "effect": "NoSchedule"}])
    card["status"]["allocatable"]["example.com/gpu"] = "1"
    user = pod("user")
    user["spec"]["containers"][0]["resources"]["limits"] = {"example.com/gpu": "1"}
    assert ask([[card, user]], *options, exit_code=exit_code)["summary"]["unplaced"] == exit_code


@pytest.mark.parametrize("spec, running_pods, words", [
    ({"nodeName": "a", "cpu": "1500m"}, 2, "OutOfcpu"),
    ({"nodeName": "absent"}, 0, "no such node"),
    ({"os": {"name": "windows"}}, 0, "PodOSNotSupported"),
])
def test_a_pod_that_its_kubelet_refuses_has_no_node(ask, spec, running_pods, words):
    linux = node("a", labels={"kubernetes.io/os": "linux"})
    result = ask([[linux, workload("Deployment", "web", 3, **spec)]], exit_code=1)
    assert set(placements(result).values()) == {None} and result["summary"]["unplaced"] == 3 - running_pods
    assert words in messages(result)


@pytest.mark.parametrize("seconds, moves", [(None, False), (60, True)])
def test_a_no_execute_taint_evicts_when_the_toleration_runs_out(ask, running, seconds, moves):
    toleration = {"key": "soon", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}
    state = running([node("a"), workload("Deployment", "web", 1, tolerations=[toleration])])
    tainted = node("a", taints=[{"key": "soon", "effect": "NoExecute"}, {"key": "shut", "effect": "NoSchedule"}])
    assert placements(ask([state, [tainted, node("b")]])) == ({"web-0": "b"} if moves else {})


def test_scaling_down_makes_room(ask, running):
    state = running([node("a"), workload("Deployment", "web", 4)])
    ask([state, [pod("late")]], exit_code=1)
    assert placements(ask([state, [pod("late")]], "--scale", "default/web=3")) == {"late": "a"}
    assert ask([state], "--scale", "default/web=5", exit_code=1)["summary"]["unplaced"] == 1


def test_deleting_a_workload_takes_its_pods_and_deleting_a_pod_makes_another(ask, running):
    state = running([node("a"), workload("Deployment", "web", 4)])
    assert ask([state, [pod("late", cpu="4")]], "--delete", "deploy/default/web")["lost"] == []
    assert placements(ask([state], "--delete", "Pod/default/web-1")) == {"web-1": "a"}


def test_pruning_deletes_what_the_release_no_longer_has(ask, running):
    def released(name, replicas):
        obj = workload("Deployment", name, replicas)
        obj["metadata"]["labels"] = {"release": "shop"}
        return obj

    state = running([node("a"), released("kept", 1), released("old", 2), workload("Deployment", "other", 1)])
    release = [released("kept", 1), released("new", 2)]
    ask([state, release], exit_code=1)
    result = ask([state, release], "--prune", "release=shop")
    assert [note["message"] for note in result["notes"] if note["code"] == "pruned"] == [
        "Deployment default/old is pruned, as no manifest has it"]


@pytest.mark.parametrize("option, value, words", [
    ("--scale", "default/wbe=1", "default/web"), ("--scale", "default/web", "NAME=N"),
    ("--delete", "Deployment/default/wbe", "default/web"), ("--delete", "web", "KIND/"),
    ("--prune", "release=none", "no object matches"), ("--restart", "default/wbe", "default/web"),
    ("--loss", "removed", "without --drain"),
])
def test_a_change_that_matches_nothing_is_refused(koordctl, saved, option, value, words):
    log = koordctl("simulate", "-f", saved(TWO + [workload("Deployment", "web", 1)]), option, value, exit_code=2).stderr
    assert option in log and words in log


@pytest.mark.parametrize("selected, exit_code", [({"pods": "app=web", "allPlaced": True}, 1),
                                                 ({"pods": "app=web", "noVictims": True}, 0),
                                                 ({"pods": "app=other", "allPlaced": True}, 1)])
def test_expectations_decide_only_for_the_rollouts_that_they_select(ask, running, saved, selected, exit_code):
    web = workload("Deployment", "web", 1, cpu="3")
    state = running([node("a"), web, workload("Deployment", "other", 1)])
    ask([state, [changed(web)]], "--expect", saved(json.dumps({"expect": [selected]})), exit_code=exit_code)


def test_a_daemon_set_that_changes_again_drops_the_pods_of_its_stuck_surge(ask, running, saved):
    def agent(cpu):
        return with_spec(workload("DaemonSet", "agent", cpu=cpu),
                         updateStrategy={"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})

    steps = saved(json.dumps({"steps": [{"apply": str(saved(agent(cpu)))} for cpu in ("3", "3500m", "1")]}))
    result = ask([running([node("a"), agent("2")])], "--steps", steps, exit_code=1)
    assert [(step["workloads"][0]["pending"], step["good"]) for step in result["steps"]] == [
        (1, False), (1, False), (0, True)]


def test_a_successor_gets_the_quota_before_a_controller_that_was_refused(ask, running):
    other = manifest("v1", "Pod", "urgent", "other", spec=pod("urgent", cpu="4", priorityClassName="high")["spec"])
    state = running([node("a"), quota(pods="1"), priority_class("high", 1), workload("Deployment", "web", 1)])
    result = ask([[workload("Deployment", "waiting", 1)], state, [other]], exit_code=1)
    assert {entry["name"]: entry.get("reason") for entry in result["pods"]} == {
        "waiting-0": "NotCreated", "web-0": "Unschedulable", "urgent": None}
