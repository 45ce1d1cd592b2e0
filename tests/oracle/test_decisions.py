"""Every decision of every recorded case is the real kube-scheduler's. See docs/dev/oracle.md."""
import shutil
from pathlib import Path

import pytest

import compare
from manifests import read_json, write_expected

CASES = Path(__file__).resolve().parent / "cases"


def with_its_needs(case):
    calls_extenders = "extenders" in read_json(case / "config.json")
    return pytest.param(case.name, marks=[pytest.mark.needs("curl")] if calls_extenders else [])


@pytest.mark.parametrize("name", map(with_its_needs, sorted(CASES.iterdir())))
def test_case_agrees(koordctl, name):
    assert compare.differences(str(koordctl.path), CASES / name) == []


def move(pods):
    pod = next(pod for pod in pods if "scores" in pod)
    pod["node"] = min(pod["scores"], key=lambda node: sum(pod["scores"][node].values()))


def rescore(pods):
    pod = next(pod for pod in pods if "scores" in pod)
    pod["scores"][pod["node"]]["NodeResourcesFit"] += 1


def reword(pods):
    next(pod for pod in pods if "message" in pod)["message"] += "!"


def evict(pods):
    pods[0]["victims"] = ["default/running-000"]


@pytest.mark.parametrize("falsify", [move, rescore, reword, evict])
def test_a_false_recording_is_noticed(koordctl, tmp_path, falsify):
    case = shutil.copytree(CASES / "mixed-1", tmp_path / "case")
    expected = read_json(case / "expected.json")
    falsify(expected["pods"])
    write_expected(case, expected)
    assert len(compare.differences(str(koordctl.path), case)) == 1
