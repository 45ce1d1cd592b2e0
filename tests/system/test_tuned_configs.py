"""The real kube-scheduler takes what simulate tune writes."""
import json

import pytest

import check_tuning
from control_plane import KUBERNETES_VERSION, find_program
from simulate.objects import config
from testbed import Unavailable


@pytest.fixture(autouse=True)
def kube_scheduler():
    try:
        find_program("kube-scheduler")
    except Unavailable as reason:
        pytest.skip(str(reason))


def test_it_accepts_the_results_of_random_searches(koordctl):
    refusals, kinds = check_tuning.accept(str(koordctl.path), 20, KUBERNETES_VERSION)
    assert refusals == [] and kinds["changed configurations"] >= 5


@pytest.mark.parametrize("profile", [
    {"pluginConfig": [{"name": check_tuning.BALANCE, "args": {"resources": [{"name": "cpu", "weight": 2}]}}]},
    {"plugins": {"score": {"enabled": [{"name": check_tuning.FIT}] * 2}}},
])
def test_a_refusal_would_be_noticed(tmp_path, profile):
    (tmp_path / "config.json").write_text(json.dumps(config(**profile)))
    assert check_tuning.refusal(tmp_path / "config.json", KUBERNETES_VERSION)
