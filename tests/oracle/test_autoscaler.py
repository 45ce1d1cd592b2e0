"""Node pools grow and shrink as under the real cluster-autoscaler. See docs/dev/evidence.md."""
from pathlib import Path

import pytest

import random_pools
from manifests import read_json, read_objects, write_list

CASES = Path(__file__).resolve().parent / "autoscaler"


def recorded(question):
    return pytest.mark.parametrize("case", sorted(CASES.glob(f"{question}-*")), ids=lambda case: case.name)


def ask(koordctl, case, scratch, *question):
    write_list(scratch / "cluster.json", read_objects(case))
    return koordctl.json("simulate", *question, "-f", scratch / "cluster.json", "--autoscale", case / "pools.json",
                         exit_code=(0, 1))


@recorded("grow")
def test_each_pool_gets_as_many_nodes(koordctl, tmp_path, case):
    added = {pool["name"]: pool["added"] for pool in ask(koordctl, case, tmp_path, "--seed", 0)["pools"]}
    expected = {pool["name"]: pool["added"] for pool in read_json(case / "expected.json")["pools"]}
    assert {name: added[name] for name in expected} == expected


@recorded("shrink")
def test_each_node_gets_the_same_verdict(koordctl, tmp_path, case):
    expected = read_json(case / "expected.json")
    nodes = {node["name"]: node for node in ask(koordctl, case, tmp_path, "shrink", "--now", expected["now"])["nodes"]}
    for wanted in expected["nodes"]:
        node = nodes[wanted["name"]]
        assert node["reason"] == wanted["reason"], node
        if "anyOf" in wanted:
            assert {"pod": node["pod"], "podReason": node["podReason"]} in wanted["anyOf"], node


@pytest.mark.parametrize("check, seeds", [("grow", range(6)), ("shrink", range(6)), ("mix", range(3))])
def test_random_inputs(koordctl, tmp_path, check, seeds):
    sizes = [random_pools.CHECKS[check](random_pools.Case(str(koordctl.path), tmp_path, seed)) for seed in seeds]
    assert sum(sizes) > 0, "no seed proposed a node"
