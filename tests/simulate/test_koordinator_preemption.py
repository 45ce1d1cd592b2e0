"""Coscheduling's preemption, which the chart turns on. "upstream" marks the cases of Koordinator's own test of it."""
import pytest

from simulate.koordinator_objects import QUOTA, SCHEDULING, elastic_quota, marked, pending_pod, running_pod
from simulate.objects import budget, node, priority_class, workload

GANG = "gang.scheduling.koordinator.sh/"


def gang(size, cpu, priority=1000, **spec):
    return [marked(pending_pod(f"member-{at}", cpu, priority=priority, **spec), {},
                   {GANG + "name": "job", GANG + "min-available": str(size)}) for at in range(1, size + 1)]


def two_full_nodes(priority=1):
    return [node("node-1", "32"), node("node-2", "32"),
            *(running_pod(f"old-{at}", f"node-{(at + 1) // 2}", "16", priority=priority) for at in range(1, 5))]


def test_a_gang_takes_the_first_of_equally_cheap_nodes(chart):
    """upstream: "preempt success"."""
    run = chart([*two_full_nodes(), *gang(2, "16")], exit_code=1)
    assert (run.nodes, run.victims) == ({"member-1": "node-1", "member-2": "node-1"}, {"old-1", "old-2"})


def test_a_member_that_has_a_node_keeps_it(chart):
    """upstream: "preempt success with one waiting pod". The member that completes a gang is tried first."""
    cluster = [obj for obj in two_full_nodes() if obj["metadata"]["name"] != "old-3"]
    run = chart([*cluster, *gang(2, "16")], exit_code=1)
    assert (run.nodes, run.victims) == ({"member-1": "node-1", "member-2": "node-2"}, {"old-2"})


@pytest.mark.parametrize("cluster, spec, message", [
    (two_full_nodes(), {"preemptionPolicy": "Never"}, "not eligible due to preemptionPolicy=Never."),
    (two_full_nodes(1000), {"nodeSelector": {"a": "b"}},
     "0/2 nodes are available: 2 Preemption is not helpful for scheduling."),
    (two_full_nodes(1000), {}, "0/2 nodes are available: 2 no potential victims."),
])
def test_why_a_gang_evicts_nothing(chart, cluster, spec, message):
    """upstream: "job not eligible due to preemption policy", "unschedulableAndUnResolvable", "no potential victims",
    and for the other member "already preempted"."""
    run = chart([*cluster, *gang(2, "16", **spec)], exit_code=1)
    assert not run.victims and run.pods["member-2"]["message"].endswith(" preemption: " + message)
    assert run.pods["member-1"]["message"].endswith(
        " preemption: preemption already attempted by default/member-2 with message " + message)


def test_a_gang_waits_for_an_earlier_victim(chart):
    """upstream: "job not eligible due to terminating pod"."""
    cluster = two_full_nodes()
    cluster[2]["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    cluster[2]["status"] = {"conditions": [
        {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]}
    members = [member | {"status": {"nominatedNodeName": "node-1"}} for member in gang(2, "16")]
    run = chart([*cluster, *members], "--arrival", "one-by-one", exit_code=1)
    assert not run.victims
    assert "not eligible due to terminating pod on the nominated node." in run.pods["member-1"]["message"]


def four_each(labels=None):
    return [node("n1"), node("n2"), *(running_pod(f"high-{at}", "n1", priority=100) for at in range(4)),
            *(running_pod(f"low-{at}", "n2", priority=10, labels=labels) for at in range(4))]


def test_a_lone_pod_evicts_the_last_names_of_the_cheapest_node_whatever_their_budget(chart):
    run = chart([*four_each({"app": "low"}), budget("b", "low", minAvailable=4), pending_pod("p", "2", priority=1000)],
                exit_code=1)
    assert (run.nodes, run.victims) == ({"p": "n2"}, {"low-2", "low-3"})


@pytest.mark.parametrize("labels", [{SCHEDULING + "disable-preemptible": "true"}, {QUOTA + "preemptible": "false"}])
def test_a_label_spares_a_pod(chart, labels):
    assert chart([*four_each(labels), pending_pod("p", priority=1000)], exit_code=1).victims == {"high-3"}


def test_each_job_on_a_node_adds_to_its_cost(chart):
    def job(name, node_name, key, priority=20):
        return running_pod(name, node_name, "2", priority=priority, labels={SCHEDULING + "questioned-object-key": key})

    cluster = [node("n1"), node("n2"), node("n3"), job("a", "n1", "a"), job("b", "n1", "b"), job("c", "n2", "c"),
               job("d", "n2", "c"), job("e", "n3", "e", 10), job("stays", "n3", "f", 2000)]
    assert chart([*cluster, pending_pod("p", "4", priority=1000)], exit_code=1).victims == {"c", "d"}


def test_a_gang_gets_all_its_nodes_or_evicts_nothing(chart):
    run = chart([*two_full_nodes(), *gang(3, "16")], exit_code=1)
    assert len(run.placed) == 3 and run.victims == {"old-1", "old-2", "old-4"}
    assert "koordinator-gang-on-one-node" in run.codes
    run = chart([*two_full_nodes(), *gang(5, "16")], exit_code=1)
    assert not run.placed and not run.victims


def test_a_pod_over_its_quota_evicts_in_vain_and_the_run_ends(chart):
    low = workload("Deployment", "low", 2, cpu="2", schedulerName="koord-scheduler")
    state = chart([node("a"), low]).state
    high = workload("Deployment", "high", 1, cpu="2", schedulerName="koord-scheduler", priorityClassName="high")
    high["spec"]["template"]["metadata"]["labels"][QUOTA + "name"] = "team"
    run = chart([*state, elastic_quota("team", maximum={"cpu": 1}), priority_class("high", 100), high], exit_code=1)
    assert run.victims == {"low-1"} and "Insufficient quotas" in run.pods["high-0"]["message"]
    assert "koordinator-preemption-before-quota" in run.codes
