"""Answers about capacity and drains are those that the real control plane gave. See docs/dev/oracle.md."""
import json
from collections import Counter
from pathlib import Path

import pytest

from manifests import read_json, read_objects, write_case

SCENARIOS = Path(__file__).resolve().parent / "scenarios"


def recorded(question):
    return pytest.mark.parametrize("case", sorted(SCENARIOS.glob(f"{question}-*")), ids=lambda case: case.name)


def input_options(case, scratch):
    write_case(scratch, read_objects(case), read_json(case / "config.json"))
    return ["-f", scratch / "cluster.json", "--config", scratch / "config.json"]


@recorded("capacity")
def test_as_many_copies_fit(koordctl, tmp_path, case):
    result = koordctl.json("simulate", "capacity", *input_options(case, tmp_path), "--copies-of", case / "copy.json")
    assert result["copies"] == read_json(case / "expected.json")["copies"]


def workload_of(pod):
    return pod["name"].split("-")[0]


@recorded("drain")
def test_drained_pods_land_on_the_same_nodes(koordctl, tmp_path, case):
    expected = read_json(case / "expected.json")
    command = ["simulate", *input_options(case, tmp_path), "--drain", expected["drain"], "--loss", "removed"]
    result = koordctl.json(*command, exit_code=(0, 1))
    pods = result["pods"]
    assert Counter(map(workload_of, pods)) == {name: len(nodes) for name, nodes in expected["nodes"].items()}

    # New pods get random names, so a workload's pods are paired in the order in which they were tried.
    turns = {name: iter(nodes) for name, nodes in expected["nodes"].items()}
    choices = [pod | {"node": next(turns[workload_of(pod)])} for pod in pods]
    (tmp_path / "prefer.json").write_text(json.dumps({"pods": choices}))
    fit = all(pod["node"] for pod in choices) and not result["drain"]["lost"]
    pods = koordctl.json(*command, "--prefer", tmp_path / "prefer.json", exit_code=0 if fit else 1)["pods"]
    assert [pod["node"] for pod in pods] == [pod["node"] for pod in choices]
