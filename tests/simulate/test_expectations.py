"""--expect and --seeds."""
import pytest

from manifests import HOST, ZONE
from simulate.objects import bound, node, pod, priority_class, simulate, workload

CLUSTER = [node(zone, labels={ZONE: zone}) for zone in "abc"] + [
    workload("Deployment", "web", 3), workload("Deployment", "db", 2, nodeSelector={ZONE: "a"}),
    *[bound(pod(f"old{i}", cpu="1m", memory="1Mi", labels={"app": "old"}), "b") for i in range(2)],
    pod("huge", cpu="9", labels={"app": "huge"})]


@pytest.mark.parametrize("entry, met, words", [
    ({"allPlaced": True}, False, "default/huge"),
    ({"pods": "app=web", "allPlaced": True}, True, "3 pods"),
    ({"pods": "app=wbe", "allPlaced": True}, False, "no pod matches"),
    ({"namespace": "other", "noVictims": True}, False, "no pod matches"),
    ({"pods": {"app": "db"}, "onlyOn": f"{ZONE}=a"}, True, "2 pods"),
    ({"pods": {"matchLabels": {"app": "web"}}, "onlyOn": f"{ZONE} in (a,b)"}, False, "is on c"),
    ({"pods": "app=db", "neverOn": {ZONE: "a"}}, False, "is on a"),
    ({"pods": "app=db", "neverOn": "spot"}, False, "no node matches"),
    ({"pods": "app=db", "neverOn": "spot", "allowNoNodes": True}, True, "no node matches"),
    ({"pods": "app=db", "neverOn": f"{ZONE}=b"}, True, "2 pods checked"),
    ({"pods": "app=db", "onlyOn": f"{ZONE}!=b"}, True, "2 pods checked"),
    ({"pods": "app=db", "onlyOn": f"{ZONE}!=A"}, False, "rules out no node"),
    ({"pods": "app=db", "onlyOn": f"{ZONE},!sopt"}, False, "rules out no node"),
    ({"pods": "app=huge", "neverOn": f"{ZONE}=b"}, False, "nothing was checked"),
    ({"pods": "app=huge", "maxNodes": 1}, False, "nothing was checked"),
    ({"pods": "app=web", "maxSkew": 0, "topologyKey": ZONE}, True, "1 in each"),
    ({"pods": "app=db", "maxSkew": 0, "topologyKey": ZONE}, True, "2 in each"),
    ({"pods": "app=old", "maxSkew": 1, "topologyKey": ZONE}, False, "a skew of 2"),
    ({"pods": "app=web", "maxSkew": 1, "topologyKey": "rack"}, False, "no node has the label"),
    ({"maxNodes": 3}, True, "3 nodes"),
    ({"maxNodes": 2}, False, "3 nodes"),
    ({"noVictims": True}, True, "none"),
])
def test_a_property_is_judged(koordctl, saved, entry, met, words):
    result = simulate(koordctl, CLUSTER, "--expect", saved({"expect": [entry]}), exit_code=int(not met))
    verdict, = result["expectations"]
    assert verdict["met"] == met and words in verdict["message"]


def test_a_victim_is_found(koordctl, saved):
    objects = [node("a"), priority_class("high", 1), bound(pod("old", cpu="4"), "a"),
               pod("new", priorityClassName="high")]
    result = simulate(koordctl, objects, "--expect", saved({"expect": [{"noVictims": True}]}), exit_code=1)
    assert result["expectations"][0]["message"] == "evicted: default/old"


def test_seeds_find_what_only_chance_made_true(koordctl, saved):
    objects = [node("a"), node("b"), pod("first", cpu="3"), pod("picky", cpu="3", nodeSelector={HOST: "a"})]
    verdict, = simulate(koordctl, objects, "--seeds", 20, exit_code=1)["expectations"]
    assert 0 < len(verdict["failedSeeds"]) < 20
    for seed in range(4):
        simulate(koordctl, objects, "--seed", seed, exit_code=int(seed in verdict["failedSeeds"]))


@pytest.mark.parametrize("text, words", [
    ("expect: []", "at least one"),
    ("expect:\n- pods: a=b", ":2: expect[0]: expects nothing"),
    ("expect:\n- allPlace: true", 'did you mean "allPlaced"'),
    ("expect:\n- allPlaced: false", "can only be true"),
    ("expect:\n- on: a=b", "use onlyOn"),
    ("expect:\n- maxSkew: 1", "topologyKey"),
    ("expect:\n- onlyOn: a in (", ":2: expect[0].onlyOn"),
    ("apiVersion: koordctl/v9\nexpect: [{noVictims: true}]", "koordctl/v1"),
])
def test_a_bad_file_is_refused(koordctl, saved, text, words):
    assert words in koordctl("simulate", "-f", saved(CLUSTER), "--expect", saved(text, ".yaml"), exit_code=2).stderr


@pytest.mark.parametrize("entry, words", [("neverOn: ", "has no value"), ("pods: ", "has no value"),
                                          ("onlyOn: ''", "has no value"), ("pods: ''", "has no value"),
                                          ("namespace: ' '", "has no value"), ("onlyOn: {}", "every node")])
def test_a_value_that_a_template_left_empty_is_refused(koordctl, saved, entry, words):
    expect = saved(f"expect:\n- allPlaced: true\n  {entry}\n", ".yaml")
    assert words in koordctl("simulate", "-f", saved([node("a")]), "--expect", expect, exit_code=2).stderr


def test_an_expectation_over_an_input_without_pods_fails(koordctl, saved):
    result = simulate(koordctl, [node("a")], "--expect", saved({"expect": [{"allPlaced": True}]}), exit_code=1)
    assert result["expectations"][0]["message"] == "no pod matches"
    simulate(koordctl, [node("a")], "--seeds", 2)
