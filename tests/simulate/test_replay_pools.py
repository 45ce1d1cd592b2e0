"""`simulate replay --autoscale`. The autoscaler's loops are at multiples of ten seconds."""
import pytest

from simulate.objects import node, workload
from simulate.pool_objects import node_pools, pool
from simulate.replay_objects import by_name, job, starts, task

AUTOSCALER = "cluster-autoscaler.kubernetes.io/"


@pytest.fixture
def scaled(replay, saved):
    def run(objects, one_pool=None, exit_code=0, **settings):
        pools = node_pools(one_pool or pool("small", price=3.6), **settings)
        return replay(objects, "--autoscale", saved(pools), exit_code=exit_code)
    return run


def node_counts(result):
    """The times at which the number of nodes changes."""
    counts = [(each["timeSeconds"], each["nodes"]) for each in result["timeline"]]
    return [now for before, now in zip([(0, None), *counts], counts) if before[1] != now[1]]


def test_a_node_is_paid_for_from_its_request_until_it_has_been_unneeded_for_ten_minutes(scaled):
    result = scaled([task("p", 0, 1000, "3")])
    assert starts(result) == {"p": 130}
    assert node_counts(result) == [(0, 0), (10, 1), (1730, 0)]
    assert result["pools"] == [
        {"name": "small", "added": 1, "removed": 1, "mostNodes": 1, "nodeHours": 0.4778, "cost": 1.72}]
    assert result["summary"]["cost"] == 1.72


def test_the_file_sets_the_timers(scaled):
    result = scaled([task("p", 0, 1000, "3")], pool("small", startupDelay="45s"), scanInterval="5s",
                    scaleDown={"unneededTime": "1m"})
    assert node_counts(result) == [(0, 0), (5, 1), (1110, 0)]


@pytest.mark.parametrize("delay, removal", [("10m", 610), ("0s", 200)])
def test_no_node_goes_soon_after_a_scale_up(scaled, delay, removal):
    result = scaled([task("p", 0, 10, "3")], scaleDown={"unneededTime": "1m", "delayAfterAdd": delay})
    assert node_counts(result)[-1] == (removal, 0)


def test_a_node_that_is_starting_counts_for_later_pods(scaled):
    result = scaled([task("one", 0, 100, "2"), task("two", 60, 100, "2"), task("three", 80, 100, "2")])
    assert node_counts(result)[:3] == [(0, 0), (10, 1), (80, 2)]
    assert starts(result) == {"one": 130, "two": 130, "three": 200}


def test_the_autoscaler_waits_longer_for_pods_with_gpus(scaled):
    wants_gpu = task("p", 0, 10)
    wants_gpu["spec"]["containers"][0]["resources"]["limits"] = {"nvidia.com/gpu": 1}
    assert starts(scaled([wants_gpu], pool("gpu", template={"resources": {"nvidia.com/gpu": 1}}))) == {"p": 150}


def test_a_pool_keeps_to_its_limits(scaled):
    result = scaled([task(f"p{at}", 0, 100, "4") for at in range(5)], pool("small", min=1, max=2))
    assert sorted(starts(result).values()) == [0, 100, 130, 200, 230]
    assert [count for _, count in node_counts(result)] == [1, 2, 1]


def test_a_pool_grows_again_and_again(scaled):
    result = scaled([task(f"p{at}", 3600 * at, 100, "4") for at in range(30)], pool("small", max=1))
    assert result["pools"][0]["added"] == result["pools"][0]["removed"] == result["summary"]["finished"] == 30


def test_a_scale_down_evicts_a_pod_that_fits_elsewhere(scaled):
    nodes = [node(name, labels={"pool": "small"}) for name in "ab"]
    objects = [*nodes, task("stays", 0, 5000, "2500m"), job("moves", 1, 1000)]
    result = scaled(objects)
    assert (result["summary"]["evictions"], result["pods"][1]["endSeconds"]) == (1, 1610)
    objects[-1]["spec"]["template"]["metadata"]["annotations"] = {AUTOSCALER + "safe-to-evict": "false"}
    assert scaled(objects)["summary"]["evictions"] == 0


def test_a_new_nodes_daemons_take_their_room_first(scaled):
    result = scaled([workload("DaemonSet", "agent"), task("one", 0, 100, "2"), task("two", 0, 100, "2")])
    assert len(set(by_name(result, "node").values())) == 2


def test_no_pool_grows_for_a_pod_that_no_node_would_hold(scaled):
    assert scaled([task("huge", 0, 10, "9")], exit_code=1)["pools"][0]["added"] == 0
