"""--seed decides what has no fixed order in a real cluster."""
import pytest

from manifests import HOST
from simulate.objects import budget, changed, node, placements, pod, quota, workload

NODES = [node("a"), node("b")]


@pytest.fixture
def outcomes(ask):
    """What `fact` says of the results of twelve seeds, from 0 up."""
    return lambda fact, inputs, *options: [fact(ask(inputs, *options, "--seed", seed, exit_code=(0, 1)))
                                           for seed in range(12)]


def unplaced(result):
    return result["summary"]["unplaced"]


def test_the_pods_of_several_controllers_arrive_in_any_order(outcomes):
    # The large pod fits only if it comes before the second small one.
    objects = NODES + [workload("Deployment", "large", 1, cpu="3"), workload("Deployment", "small", 2, cpu="1500m")]
    counts = outcomes(unplaced, [objects])
    assert counts[0] == 0 and set(counts) == {0, 1}
    assert set(outcomes(unplaced, [objects], "--arrival", "one-by-one")) == {0}


def test_bare_pods_keep_the_order_of_their_files(outcomes):
    objects = NODES + [pod("large", cpu="3"), pod("small-1", cpu="1500m"), pod("small-2", cpu="1500m")]
    assert set(outcomes(unplaced, [objects])) == {0}


def test_any_controller_may_get_the_last_of_a_quota(outcomes):
    objects = NODES + [quota(pods="1"), workload("Deployment", "one", 1), workload("Deployment", "two", 1)]

    def winner(result):
        return next(entry["workload"] for entry in result["pods"] if entry["node"])

    assert len(set(outcomes(winner, [objects]))) == 2


def test_a_daemon_set_may_come_to_any_node_first(outcomes, running):
    agent = workload("DaemonSet", "agent")
    state = running(NODES + [node("small", cpu="1"), agent])
    larger = changed(workload("DaemonSet", "agent", cpu="2"))

    def updated(result):
        return sum(name is not None for name in placements(result).values())

    assert set(outcomes(updated, [state, [larger]])) == {0, 1, 2}


def test_a_drain_may_evict_any_pod_of_a_budget_first(outcomes, running):
    state = running([node("a"), workload("StatefulSet", "db", 2, nodeSelector={HOST: "a"}),
                     budget("db", "db", maxUnavailable=1)])
    left = outcomes(lambda result: str(result["drain"]["notEvicted"]), [state], "--drain", "a")
    assert len(set(left)) == 2


@pytest.mark.parametrize("seed", [0, 5])
def test_prefer_repeats_a_result_whatever_the_seed(ask, saved, seed):
    workloads = [workload("Deployment", f"app{size}", 3, cpu=f"{size}m") for size in (200, 500, 900)]
    objects = [[*NODES, node("c"), *workloads]]
    earlier = ask(objects, "--seed", seed)
    for other in (0, 77):
        again = ask(objects, "--seed", other, "--prefer", saved(earlier))
        assert (placements(again), again.get("seed", 0)) == (placements(earlier), seed)
