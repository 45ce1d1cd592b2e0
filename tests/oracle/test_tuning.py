"""What the real kube-scheduler made of a tuned configuration, on an order that the search never saw.

scripts/oracle/check_tuning.py recorded it. See docs/dev/oracle.md.
"""
from pathlib import Path

import pytest

import compare
from check_tuning import tune_on_other_orders
from manifests import GPU, read_json, read_objects

RECORDED = Path(__file__).resolve().parent / "tuning"


def percent_allocated(side):
    objects = read_objects(RECORDED / side)
    placed = {pod["name"] for pod in read_json(RECORDED / side / "expected.json")["pods"] if pod["node"]}
    total = sum(int(obj["status"]["allocatable"][GPU]) for obj in objects if obj["kind"] == "Node")
    return 100 * sum(int(obj["spec"]["containers"][0]["resources"]["requests"].get(GPU, 0))
                     for obj in objects if obj["metadata"]["name"] in placed) / total


@pytest.mark.parametrize("side", ["start", "tuned"])
def test_every_decision_agrees(koordctl, side):
    assert compare.differences(str(koordctl.path), RECORDED / side) == []


def test_the_real_scheduler_shows_the_reported_gain(koordctl, tmp_path):
    objects, _, report = tune_on_other_orders(koordctl.path, tmp_path)
    assert objects == read_objects(RECORDED / "tuned") and report["outcome"] == "gain"
    for side in ("start", "tuned"):
        predicted = report["result"][side]
        assert predicted["lowest"] - 1e-5 <= percent_allocated(side) <= predicted["highest"] + 1e-5
    assert percent_allocated("tuned") > percent_allocated("start") + 5
