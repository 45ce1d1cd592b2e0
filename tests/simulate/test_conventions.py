"""What is the same in every question: options, forms of output, members of JSON, and exit codes."""
from xml.etree import ElementTree

import pytest

from manifests import HOST
from simulate.objects import node, pod, workload

QUESTIONS = {
    "simulate": [],
    "capacity": ["capacity", "--copies-of", "default/web"],
    "diff": ["diff", "--against", "default"],
    "drill": ["drill", "--each", HOST],
    "replay": ["replay"],
    "shrink": ["shrink"],
    "tune": ["tune", "--goal", "nodes", "--budget", "4", "--seeds", "4", "--write-config", "/dev/null"],
    "upgrade": ["upgrade", "--nodes", "a"],
}
CLUSTER = [node("a"), node("b"), workload("Deployment", "web", 2)]
# The later of the two replaces the earlier, with a warning.
DOUBTFUL = [*CLUSTER, CLUSTER[-1]]
SHARED_MEMBERS = {"apiVersion", "kind", "good", "kubernetesVersion", "kubernetesPatchVersion",
                  "kubernetesVersionReason", "notes", "accepted", "assumptions", "warnings"}


@pytest.fixture(params=QUESTIONS)
def question(request):
    return ["simulate", *QUESTIONS[request.param]]


def options_of(koordctl, *words):
    rows = [line.split("\t") for line in koordctl("simulate", *words, "--list-options").stdout.splitlines()]
    return {name: value for name, value, _ in rows}


def test_each_question_is_tried_here_and_has_the_shared_options(koordctl):
    commands = {name: options_of(koordctl, name) for name in options_of(koordctl) if not name.startswith("-")}
    questions = {name: options for name, options in commands.items() if "--drain" in options}
    assert set(questions) == set(QUESTIONS) - {"simulate"}
    shared = {name: value for name, value in options_of(koordctl, "shrink").items()
              if name not in ("--now", "--usage", "--margin")}
    assert [name for name, options in questions.items() if not shared.items() <= options.items()] == []


@pytest.mark.parametrize("strict, exit_code", [([], 0), (["--strict"], 1)])
def test_every_form_gives_the_same_verdict(koordctl, saved, question, strict, exit_code):
    command = [*question, "-f", saved(DOUBTFUL), *strict]
    result = koordctl.json(*command, exit_code=exit_code)
    assert SHARED_MEMBERS <= set(result) and result["good"] == (exit_code == 0)
    assert koordctl(*command, exit_code=exit_code).stdout.startswith(["OK: ", "FAILED: "][exit_code])
    junit = ElementTree.fromstring(koordctl(*command, "-o", "junit", exit_code=exit_code).stdout)
    assert int(junit.get("tests")) > 0 and int(junit.get("failures")) == exit_code


def test_a_bad_verdict_is_a_failing_case_with_the_report(koordctl, saved):
    command = ["simulate", "capacity", "-f", saved(CLUSTER), "--copies-of", "default/web", "--at-least", "1000"]
    failure, = ElementTree.fromstring(koordctl(*command, "-o", "junit", exit_code=1).stdout).iter("failure")
    assert failure.get("message").startswith("FAILED: ") and "What stops the next" in failure.text


def test_bad_input_is_2_and_a_gap_is_3(koordctl, saved, question):
    assert koordctl(*question, "-f", saved(CLUSTER), "--scale", "default/none=1", exit_code=2).stdout == ""
    unknown = {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "thing"},
               "spec": {"template": {"spec": pod("any")["spec"]}}}
    assert "[unknown-workload]" in koordctl(*question, "-f", saved([*CLUSTER, unknown]), exit_code=3).stderr
