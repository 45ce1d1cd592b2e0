"""The codes of warnings, assumptions and gaps, with --assume and --strict."""
import json
from xml.etree import ElementTree

import pytest

from manifests import HOST
from simulate.objects import config, node, pod, simulate, workload

SPREAD_BY_KEYS = {"maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {},
                  "matchLabelKeys": ["app"]}
# A request of 512m is half a byte.
DOUBTFUL = [node("a"), node("b"), workload("Deployment", "web", 1, memory="512m",
                                           topologySpreadConstraints=[SPREAD_BY_KEYS])]
NEEDS_A_GATE = ["--feature-gates", "MatchLabelKeysInPodTopologySpread=false"]


@pytest.fixture(params=["place", "drill", "capacity", "diff"])
def question(request, saved):
    return {"place": [], "drill": ["drill", "--each", HOST], "capacity": ["capacity", "--copies-of", saved(pod("one"))],
            "diff": ["diff", "--against", saved(config())]}[request.param]


def ask(koordctl, saved, question, *options, exit_code):
    done = koordctl("simulate", *question, "-f", saved(DOUBTFUL), "-o", "json", *options, exit_code=exit_code)
    return json.loads(done.stdout or "null"), done.stderr


def test_a_warning_has_a_code(koordctl, saved, question):
    result, log = ask(koordctl, saved, question, exit_code=0)
    note, = [note for note in result["notes"] if note["kind"] == "warning"]
    assert (note["code"], [note["message"]], result["accepted"]) == ("millibytes", result["warnings"], [])
    assert log.count("[millibytes]") == 1


def test_strict_fails_on_a_warning_unless_it_is_accepted(koordctl, saved, question):
    ask(koordctl, saved, question, "--strict", exit_code=1)
    ask(koordctl, saved, question, "--strict", "--assume", "no-profile", exit_code=1)
    result, log = ask(koordctl, saved, question, "--strict", "--assume", "no-profile,millibytes", exit_code=0)
    assert (result["warnings"], result["accepted"], log) == ([], ["millibytes"], "")


def test_a_gap_names_the_code_that_accepts_it(koordctl, saved, question):
    assert "--assume feature-gate" in ask(koordctl, saved, question, *NEEDS_A_GATE, exit_code=3)[1]
    result, _ = ask(koordctl, saved, question, *NEEDS_A_GATE, "--assume", "feature-gate", exit_code=0)
    assert result["accepted"] == ["feature-gate"]


def test_a_gap_that_decides_nothing_is_no_error(koordctl):
    assert simulate(koordctl, [node("a")], *NEEDS_A_GATE)["notes"] == []


def test_strict_is_a_failing_case_in_junit(koordctl, saved):
    done = koordctl("simulate", "-f", saved(DOUBTFUL), "--strict", "-o", "junit", exit_code=1)
    assert "[millibytes]" in ElementTree.fromstring(done.stdout).findtext(".//failure")


def test_a_report_says_why_strict_failed_and_what_was_accepted(koordctl, saved):
    assert "With --strict, it fails on 1 warning." in koordctl("simulate", "-f", saved(DOUBTFUL), "--strict",
                                                               exit_code=1).stdout
    assert "\nAccepted\n" in koordctl("simulate", "-f", saved(DOUBTFUL), "--assume", "millibytes").stdout


def test_a_misspelt_code_is_refused(koordctl, saved):
    done = koordctl("simulate", "-f", saved(DOUBTFUL), "--assume", "milibytes", exit_code=2)
    assert 'did you mean "millibytes"' in done.stderr


def test_strict_applies_to_a_configuration(koordctl, saved):
    doubtful = saved(config(plugins={"score": {"enabled": [{"name": "TaintToleration"}]}}))
    koordctl("simulate", "config", doubtful)
    koordctl("simulate", "config", doubtful, "--strict", exit_code=1)
    koordctl("simulate", "config", doubtful, "--strict", "--assume", "plugin-weight-drops")
