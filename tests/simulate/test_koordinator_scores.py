"""NodeResourcesFitPlus and ScarceResourceAvoidance. Koordinator's tests of them hold no scores, so these are ours."""
import pytest

from simulate.koordinator_objects import config, pod
from simulate.objects import node, simulate, text_of

GPU = "nvidia.com/gpu"
MIXED = {GPU: {"type": "MostAllocated", "weight": 2}, "cpu": {"type": "LeastAllocated", "weight": 1},
         "memory": {"type": "LeastAllocated", "weight": 1}}


def enabling(plugin, resources):
    whole = config(**{plugin: {"resources": resources}})
    for point in ("preScore", "score"):
        whole["profiles"][0]["plugins"][point]["enabled"].append({"name": plugin})
    return whole


def scores(koordctl, plugin, resources, objects):
    nodes = [node("a", "64", "256Gi"), node("b", "64", "256Gi")]
    nodes[0]["status"]["allocatable"] |= {GPU: 8, "ephemeral-storage": "1Ti"}
    nodes[1]["status"]["allocatable"] |= {GPU: 8}
    (entry,) = simulate(koordctl, [enabling(plugin, resources), *nodes, *objects], "--explain", "default/p")["pods"]
    return [entry["scores"][name][plugin] for name in "ab"]


def initialised(obj, cpu, **container):
    init = {"name": "init", "image": "a", "resources": {"requests": {"cpu": cpu}}}
    obj["spec"]["initContainers"] = [init | container]
    return obj


@pytest.mark.parametrize("resources, new, expected", [
    (MIXED, pod("p", "8", "32Gi", limits={GPU: 2}), [68, 56]), (MIXED, pod("p", "8", "32Gi"), [62, 87]),
    ({GPU: MIXED[GPU]}, pod("p"), [100, 100]), ({"cpu": MIXED["cpu"]}, initialised(pod("p", "8"), "16"), [50, 75]),
    ({"cpu": MIXED["cpu"]}, initialised(pod("p", "8"), "8", restartPolicy="Always"), [50, 75]),
])
def test_each_requested_resource_has_its_own_strategy(koordctl, resources, new, expected):
    old = pod("old", "16", "64Gi", limits={GPU: 4}, nodeName="a")
    assert scores(koordctl, "NodeResourcesFitPlus", resources, [old, new]) == expected


@pytest.mark.parametrize("new, expected", [(pod("p"), [50, 0]), (pod("p", limits={GPU: 1}), [100, 100])])
def test_a_pod_avoids_what_is_scarce_and_it_does_not_need(koordctl, new, expected):
    assert scores(koordctl, "ScarceResourceAvoidance", [GPU], [new]) == expected


def test_an_unknown_strategy_is_named(koordctl):
    objects = [enabling("NodeResourcesFitPlus", {"cpu": {"type": "Least", "weight": 1}}), node("a")]
    assert "resources.cpu.type" in koordctl("simulate", "-f", "-", stdin=text_of(objects), exit_code=2).stderr
