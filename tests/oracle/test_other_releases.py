"""The decisions of other releases, and of feature gates that are off by default. See docs/versions.md."""
from pathlib import Path

import pytest

import compare

RELEASES = Path(__file__).resolve().parent / "releases"
CASES = sorted(str(case.relative_to(RELEASES)) for case in RELEASES.glob("*/*"))


@pytest.mark.parametrize("path", [[], ["--plain"]], ids=["fast", "plain"])
@pytest.mark.parametrize("name", CASES)
def test_case_agrees(koordctl, name, path):
    assert compare.differences(str(koordctl.path), RELEASES / name, *path) == []


@pytest.mark.parametrize("name", [name for name in CASES if name.endswith("/rules") and not name.startswith("1.34")])
def test_case_is_not_also_one_of_the_default_release(koordctl, name):
    expected = compare.read_json(RELEASES / name / "expected.json")["pods"]
    result = compare.simulate(str(koordctl.path), RELEASES / name, expected)
    assert any(compare.difference(pod, result[compare.key_of(pod)]) for pod in expected)
