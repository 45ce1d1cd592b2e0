"""`simulate replay` on manifests and dumps. tests/oracle/test_timed_stories.py has the real scheduler's answers."""
import re

import pytest

from manifests import HOST, REQUIRED, ZONE
from simulate import koordinator_objects as koord
from simulate.objects import bound, config, node, pod, priority_class, quota, workload
from simulate.pool_objects import codes
from simulate.replay_objects import annotated, by_name, date, job, starts, task, timed

GANG = "gang.scheduling.koordinator.sh/"
HIGH = priority_class("high", 100)


def test_a_pod_waits_until_another_ends(replay):
    result = replay([node("a"), task("first", 0, 100, "3"), task("second", 10, 50, "3")])
    assert result["pods"][1] == {
        "namespace": "default", "name": "second", "workload": "Pod default/second", "node": "a",
        "arrivalSeconds": 10, "waitSeconds": 90, "startSeconds": 100, "endSeconds": 150}
    assert result["summary"] == {
        "pods": 2, "started": 2, "finished": 2, "unplaced": 0, "lost": 0, "evictions": 0, "makespanSeconds": 150,
        "durationSeconds": 150, "nodeHours": 0.0417, "cost": None}
    assert result["startTime"] == date(0)
    assert result["use"][0] == {"name": "cpu", "meanPercent": 75, "peakPercent": 75}
    assert [(each["timeSeconds"], each["waiting"], each["running"]) for each in result["timeline"]] == [
        (0, 0, 1), (10, 1, 1), (100, 0, 1), (150, 0, 0)]


@pytest.mark.parametrize("longest, exit_code", [("90s", 0), ("89s", 1)])
def test_expectations_decide_the_verdict(replay, saved, longest, exit_code):
    pods = [task("first", 0, 100, "3"), task("second", 10, 50, "3", labels={"urgent": "yes"}), task("huge", 0, 1, "9")]
    expected = saved({"expect": [{"pods": "urgent", "maxWait": longest}]})
    result = replay([node("a"), *pods], "--expect", expected, exit_code=exit_code)
    assert result["summary"]["unplaced"] == 1 and "1m30s" in str(result["expectations"])


def test_a_large_pod_does_not_hold_up_smaller_ones(replay):
    result = replay([node("a"), task("runs", 0, 100, "2"), task("large", 10, 10, "4"), task("small", 20, 200, "2")])
    assert starts(result) == {"runs": 0, "small": 20, "large": 220}


@pytest.mark.parametrize("version, start", [("1.34", 10.5), ("1.32", 11)])
def test_only_a_newer_scheduler_ends_a_backoff_when_it_is_idle(replay, version, start):
    pods = [annotated(task("first", 0, cpu="4"), runs_for="10500ms"), task("second", 10, 5)]
    assert starts(replay([node("a"), *pods], "--kube-version", version))["second"] == start


@pytest.mark.parametrize("end, winner", [(21, "old"), (22, "urgent")])
def test_a_backoff_lasts_through_the_second_in_which_it_ends(replay, end, winner):
    result = replay([node("a"), HIGH | {"preemptionPolicy": "Never"}, task("runs", 0, end, "4"),
                     task("old", 10, 60, "4"), task("urgent", 20, 60, "4", priorityClassName="high")])
    assert starts(result)[winner] == end


@pytest.mark.parametrize("version, winner", [("1.34", "picky"), ("1.31", "big")])
def test_a_pod_that_no_hint_has_woken_moves_ahead_of_those_that_failed_again(replay, version, winner):
    keeps_away = {"podAntiAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"a": "b"}}, "topologyKey": HOST}]}}
    result = replay([node("a", "8"), task("long", 0, 100, "4", labels={"a": "b"}), task("short", 0, 50),
                     task("big", 10, 60, "7"), task("picky", 20, 60, "2", affinity=keeps_away)],
                    "--kube-version", version)
    assert starts(result)[winner] == 100


def test_a_pod_that_its_hint_has_missed_is_tried_after_five_minutes(replay):
    """The first pod of a group that keeps together may go anywhere. It is the first once the other has ended."""
    together = {"podAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"a": "b"}}, "topologyKey": HOST}]}}
    result = replay([node("a"), node("b"), task("one", 0, 50, labels={"a": "b"}, nodeSelector={HOST: "a"}),
                     task("two", 10, 5, labels={"a": "b"}, nodeSelector={HOST: "b"}, affinity=together)])
    assert starts(result)["two"] == 340


@pytest.mark.parametrize("version, start", [("1.31", 50), ("1.34", 340), ("1.36", 50)])
def test_some_releases_miss_the_end_of_a_pod_whose_anti_affinity_kept_another_away(replay, version, start):
    keeps_away = {"podAntiAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"a": "b"}}, "topologyKey": HOST}]}}
    pods = [task("shy", 0, 50, affinity=keeps_away), task("other", 10, 5, labels={"a": "b"})]
    assert starts(replay([node("a"), *pods], "--kube-version", version))["other"] == start


def test_the_loss_of_an_empty_zone_wakes_a_pod_that_spreads(replay):
    spread = [{"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule",
               "labelSelector": {"matchLabels": {"a": "b"}}}]
    closed = node("b", labels={ZONE: "b"}, taints=[{"key": "closed", "effect": "NoSchedule"}])
    pods = [task(name, 0, 1000, labels={"a": "b"}, topologySpreadConstraints=spread) for name in ("one", "two")]
    assert starts(replay([node("a", labels={ZONE: "a"}), annotated(closed, deleted_at=date(60)), *pods]))["two"] == 60


def test_a_pod_that_never_fits_makes_the_verdict_bad(replay):
    result = replay([node("a"), task("fits", 0, 10), task("huge", 5, 10, "5")], exit_code=1)
    huge = result["pods"][1]
    assert (huge["node"], huge["waitSeconds"], huge["reason"]) == (None, None, "Unschedulable")
    assert "Insufficient cpu" in huge["message"]
    assert result["waits"]["all"]["started"] == result["summary"]["unplaced"] == 1


def test_a_pod_without_a_run_time_never_ends(replay):
    result = replay([node("a"), task("stays", 0, cpu="4"), task("next", 5, 10)], exit_code=1)
    assert starts(result) == {"stays": 0, "next": None} and "runs-for-ever" in codes(result)


def test_a_job_runs_its_completions_a_few_at_a_time(replay):
    result = replay([node("a"), task("first", 0, 1), job("work", 100, 60, 2, spec={"completions": 5})])
    assert sorted(starts(result).values()) == [0, 100, 100, 160, 160, 220]
    assert result["summary"]["makespanSeconds"] == 280


def test_a_quota_makes_the_pods_of_a_job_wait(replay):
    result = replay([node("a"), quota(pods="1"), job("work", 0, 60, 3, spec={"completions": 3})])
    assert sorted(by_name(result, "waitSeconds").values()) == [0, 60, 120]


def test_a_preempted_pod_of_a_job_starts_over_and_a_bare_one_is_lost(replay):
    urgent = task("urgent", 30, 5, "4", priorityClassName="high")
    result = replay([node("a"), HIGH, job("work", 0, 100, cpu="4"), urgent])
    work = result["pods"][0]
    # The Job's controller waits ten seconds after a failure.
    assert (work["startSeconds"], work["endSeconds"], work["waitSeconds"]) == (40, 140, 10)
    assert (work["evictions"], work["evictedBy"]) == (1, "default/urgent")
    result = replay([node("a"), HIGH, task("bare", 0, 100, "4"), urgent], exit_code=1)
    assert (result["lost"], result["pods"][0]["reason"]) == (["default/bare"], "Preempted")


@pytest.mark.parametrize("late", [task("late", 0, 100, "4", activeDeadlineSeconds=30),
                                  job("late", 0, 100, cpu="4", spec={"activeDeadlineSeconds": 30})])
def test_a_deadline_ends_a_pod(replay, late):
    result = replay([node("a"), late, task("next", 5, 10)], exit_code=1)
    assert (result["pods"][0]["reason"], starts(result)["next"]) == ("DeadlineExceeded", 30)


def test_a_pod_may_give_up_waiting(replay):
    result = replay([node("a"), task("runs", 0, 100, "4"), annotated(task("leaves", 5, 10), deleted_at=date(50))])
    assert by_name(result, "reason") == {"runs": None, "leaves": "Deleted"}


def test_nodes_join_and_leave(replay):
    late = annotated(node("late"), joins_at=date(100))
    result = replay([annotated(node("early"), deleted_at=date(50)), late, job("work", 0, 200)])
    assert (result["pods"][0]["node"], result["pods"][0]["endSeconds"]) == ("late", 300)
    assert result["summary"]["nodeHours"] == round(250 / 3600, 4)


def test_a_deployment_arrives_and_stays(replay):
    result = replay([node("a"), task("first", 0, 100, "3"), timed(workload("Deployment", "web", 2), 20)])
    assert sorted(starts(result).values()) == [0, 20, 100]


def finished(name, created, started, ended, cpu):
    obj = koord.dumped(bound(timed(pod(name, cpu), created), "a"))
    state = {"terminated": {"exitCode": 0, "startedAt": date(started), "finishedAt": date(ended)}}
    return obj | {"status": {"phase": "Succeeded", "startTime": date(started),
                             "containerStatuses": [{"name": "main", "state": state}]}}


def test_a_dumps_finished_pods_run_again_for_as_long_as_they_did(replay):
    old = koord.dumped(bound(timed(pod("old"), -5000), "a")) | {"status": {"phase": "Running"}}
    result = replay([koord.dumped(node("a")), old, finished("one", 0, 7, 107, "3"), finished("two", 20, 500, 530, "3")])
    assert by_name(result, "endSeconds") == {"one": 100, "two": 130} and "history-replayed" in codes(result)


def test_a_dumps_job_whose_pods_are_gone_runs_again(replay):
    done = koord.dumped(job("done", 0, None, spec={"completions": 2})) | {"status": {
        "startTime": date(0), "completionTime": date(200), "succeeded": 2,
        "conditions": [{"type": "Complete", "status": "True"}]}}
    assert sorted(by_name(replay([koord.dumped(node("a")), done]), "endSeconds").values()) == [100, 200]


def gang(name, arrivals, runs_for=100):
    marks = {GANG + "name": name, GANG + "min-available": str(len(arrivals))}
    return [timed(koord.pod(f"{name}{at}", annotations=marks), arrival, runs_for)
            for at, arrival in enumerate(arrivals)]


def test_a_koordinator_gang_starts_together_and_holds_nothing_meanwhile(replay):
    others = [timed(koord.pod("runs", "2"), 0, 200), timed(koord.pod("between", "2"), 60, 20)]
    result = replay([koord.config(), node("a"), *others, *gang("g", [10, 20, 50])])
    assert starts(result) == {"runs": 0, "between": 60, "g0": 200, "g1": 200, "g2": 200}


def test_a_koordinator_gang_is_tried_again_when_a_node_joins(replay):
    result = replay([koord.config(), node("a", "2"), annotated(node("b", "2"), joins_at=date(60)), *gang("g", [0] * 3)])
    assert set(starts(result).values()) == {60}


def test_a_gang_that_waits_at_permit_times_out_and_gives_its_room_back(koordctl, replay, saved):
    profile = config(plugins={"multiPoint": {"enabled": [{"name": "AllOrNone"}]}})
    result = replay([node("a"), task("runs", 0, 1000, "2"), job("gang", 10, 50, 3), task("small", 20, 30)],
                    "--config", saved(profile), "--plugin", koordctl.project / "examples/lua/all_or_none.lua")
    # Two of the three hold their nodes for the script's 60 seconds.
    assert starts(result)["small"] == 70
    assert {start for name, start in starts(result).items() if name.startswith("gang")} == {1000}


@pytest.mark.parametrize("obj, message", [
    (annotated(pod("p"), runs_for="ten minutes"), "runs-for]: must be a duration"),
    (annotated(pod("p"), runs_for="-5s"), "runs-for]: must be a duration"),
    (annotated(pod("p"), run_for="5s"), "did you mean"),
    (annotated(task("p", 100), deleted_at=date(50)), "is before the pod's creation"),
    (annotated(workload("Deployment", "p", 1), runs_for="5s"), "only the pods of a Job end by themselves"),
    (finished("p", 0, 500, 100, "1"), "ends before it starts")])
def test_a_bad_time_is_named(koordctl, saved, obj, message):
    error = koordctl("simulate", "replay", "-f", saved([node("a"), obj]), exit_code=2).stderr
    assert message in error and "default/p" in error


def test_a_diff_lists_the_pods_that_fare_differently(ask, saved):
    objects = [node("a"), task("first", 0, 100, "3"), task("second", 10, 50, "3")]
    more = saved([node("b")])
    before, after = ask([objects], "--replay", "--after", more, command=["diff"], exit_code=1)["replays"]
    assert (before["summary"]["makespanSeconds"], after["summary"]["makespanSeconds"]) == (150, 100)
    assert after["changes"] == [
        {"namespace": "default", "name": "second", "waitBeforeSeconds": 90, "waitAfterSeconds": 0}]
    ask([objects], "--replay", "--after", more, "--fail-on", "harm", command=["diff"])
    ask([objects], "--replay", "--before", more, "--fail-on", "harm", command=["diff"], exit_code=1)
    assert ask([objects], "--replay", "--against", "default", command=["diff"])["replays"][1]["changes"] == []


def test_the_page_has_plots_and_keeps_names_as_text(koordctl, saved):
    trace = saved("name,arrival,duration,cpu\nfirst,0,100,3\n<script>alert(1),10,50,3\n", ".csv")
    page = koordctl("simulate", "replay", "-f", saved([node("a")]), "--trace", trace, "-o", "html").stdout
    assert re.findall(r'role="img" aria-label="([^"]*)"', page) == [
        "Pods", "Waits, by the time of arrival", "Use", "Nodes"]
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page
