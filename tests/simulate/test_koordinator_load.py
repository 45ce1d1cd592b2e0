"""LoadAwareScheduling. Nodes have 100 CPUs and 100Gi, so amounts are percentages."""
import pytest

from manifests import manifest
from simulate.koordinator_objects import K, SCHEDULING, marked, pod
from simulate.objects import node, priority_class

NOW, LONG_AGO = "2026-01-05T09:00:00Z", "2026-01-05T08:00:00Z"
PLUGIN = "LoadAwareScheduling"
BATCH = {K + "qosClass": "BE"}


def usage(cpu, memory=0):
    return {"resources": {"cpu": cpu, "memory": f"{memory}Gi"}}


def measured(name, cpu, memory=0, time=NOW, pods=None, **more):
    status = {"updateTime": time, "nodeMetric": {"nodeUsage": usage(cpu, memory)} | more, "podsMetric": [
        {"namespace": "default", "name": key, "podUsage": usage(value), "priority": "koord-prod"}
        for key, value in (pods or {}).items()]}
    return [node(name, "100", "100Gi"), manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", name, status=status)]


def cpu_score(koord, cluster, placed=None, **args):
    cluster = [*cluster, node("unmeasured", "100", "100Gi"), placed or pod("p", "20")]
    run = koord(cluster, "--explain=all", LoadAwareScheduling={"resourceWeights": {"cpu": 1}} | args)
    assert run.scores("p", PLUGIN)["unmeasured"] == 0
    return run.scores("p", PLUGIN)["a"]


@pytest.mark.parametrize("cpu, memory, reason", [("48400m", 0, None), ("48600m", 0, "cpu"), (0, 95, "memory")])
def test_usage_and_estimate_are_rounded_and_held_against_the_threshold(koord, cpu, memory, reason):
    entry = koord([*measured("a", cpu, memory), pod("p", "20")], exit_code=1 if reason else 0).pods["p"]
    assert f"node(s) {reason} usage exceed threshold" in entry["message"] if reason else entry["node"] == "a"


def test_pods_placed_in_the_run_add_their_estimates(koord):
    assert koord([*measured("a", 20), *(pod(name, "20") for name in "pqr")], exit_code=1).placed == {"p", "q"}


@pytest.mark.parametrize("reported, started, expected", [({"old": 2}, LONG_AGO, 73), ({"old": 2}, NOW, 58),
                                                         ({}, LONG_AGO, 56)])
def test_a_running_pod_is_estimated_until_it_is_measured(koord, reported, started, expected):
    old = pod("old", "20", nodeName="a") | {"status": {"startTime": started}}
    assert cpu_score(koord, [*measured("a", 10, pods=reported), old]) == expected


@pytest.mark.parametrize("placed, expected", [
    (pod("p", "10", limits={"cpu": "40"}), 66), (pod("p", "0"), 99), (pod("p", "20", labels=BATCH), 99),
    (pod("p", "20", priorityClassName="free"), 100)])
def test_estimates(koord, placed, expected):
    assert cpu_score(koord, [*measured("a", 0), priority_class("free", 3500)], placed) == expected


def test_the_dominant_resource_counts_again(koord):
    # cpu 43, memory 99
    assert cpu_score(koord, measured("a", 40), resourceWeights={"cpu": 1, "memory": 1}, dominantResourceWeight=2) == 57


def test_percentiles_replace_the_latest_usage(koord):
    cluster = measured("a", 5, aggregatedNodeUsages=[{"duration": "5m0s", "usage": {"p95": usage(30)}},
                                                     {"duration": "30m0s", "usage": {"p95": usage(60)}}])
    assert cpu_score(koord, cluster, aggregated={"scoreAggregationType": "p95", "scoreAggregatedDuration": "5m"}) == 53
    run = koord([*cluster, pod("p", "20")], exit_code=1, LoadAwareScheduling={
        "aggregated": {"usageAggregationType": "p95", "usageThresholds": {"cpu": 65}}})
    assert "cpu aggregated usage exceed threshold" in run.pods["p"]["message"]


def test_prod_pods_may_be_held_only_against_each_other(koord):
    old = pod("old", "20", nodeName="a") | {"status": {"startTime": LONG_AGO}}
    run = koord([*measured("a", 90, pods={"old": 30}), old, pod("p", "20"), pod("q", "20"), pod("be", labels=BATCH)],
                exit_code=1, LoadAwareScheduling={"prodUsageThresholds": {"cpu": 55}})
    assert run.placed == {"p"}


def test_a_node_may_have_its_own_thresholds(koord):
    host, metric = measured("a", 70)
    marked(host, annotations={SCHEDULING + "usage-thresholds": {"usageThresholds": {"cpu": 90}}})
    assert koord([host, metric, pod("p")]).placed == {"p"}


def test_a_metric_expires_by_the_newest_one(koord):
    run = koord([*measured("a", 0, time=LONG_AGO), *measured("b", 90), pod("p")], exit_code=1, LoadAwareScheduling={})
    assert "1 node(s) nodeMetric expired" in run.pods["p"]["message"]


def test_daemon_sets_pass(koord):
    template = {"metadata": {"labels": {"app": "agent"}}, "spec": pod("agent")["spec"]}
    agents = manifest("apps/v1", "DaemonSet", "agent", "default",
                      spec={"selector": {"matchLabels": {"app": "agent"}}, "template": template})
    assert list(koord([*measured("a", 90), agents]).nodes.values()) == ["a"]


def test_evictions_are_not_expected_to_lower_the_load(koord):
    run = koord([*measured("a", 0), pod("old", "90", nodeName="a"), priority_class("high", 100),
                 pod("p", "20", priorityClassName="high")], exit_code=1)
    assert "victims" not in run.pods["p"]
