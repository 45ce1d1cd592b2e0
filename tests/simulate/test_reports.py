"""What a report must tell its reader at a glance."""
import re

import pytest

from manifests import ZONE
from simulate.objects import cautious, node, pod, simulate, workload

NODES = [node("a", labels={ZONE: "one", "pool": "small"}), node("b", "8", labels={ZONE: "two", "pool": "large"}),
         node("c", "8", labels={ZONE: "two", "pool": "large"})]


def headings(text):
    return re.findall(r"^\n(\w.*)", text, re.MULTILINE)


def test_the_verdict_and_the_failures_come_first(koordctl, running, saved):
    state = running([node("a"), cautious(workload("Deployment", "web", 3))])
    text = koordctl("simulate", "-f", state, "-f", saved([pod("fits")]), "--restart", "web", "--seed", 0,
                    "--scale", "web=3", "-f", saved([pod("huge", cpu="9")]), exit_code=1).stdout
    assert text.startswith("FAILED: ") and "Not placed" in headings(text)[:2]
    assert headings(text).index("Not placed") < headings(text).index("Placed")
    assert koordctl("simulate", "-f", state).stdout.startswith("OK: ")


def test_a_failed_expectation_is_the_first(koordctl, saved):
    expect = saved({"expect": [{"noVictims": True}, {"name": "few", "maxNodes": 0}]})
    lines = koordctl("simulate", "-f", saved(NODES + [pod("web")]), "--expect", expect, exit_code=1).stdout.splitlines()
    assert lines[2] == "Expectations" and lines[4].split()[:2] == ["FAILED", "few:"]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
@pytest.mark.parametrize("question", [[], ["drill", "--each", "pool"], ["upgrade", "--nodes", "pool=small"],
                                      ["diff", "--against", "default"], ["capacity", "--copies-of", "web"]])
def test_a_report_names_its_question_and_inputs(koordctl, saved, form, question):
    cluster = saved(NODES + [workload("Deployment", "web", 2)])
    text = koordctl("simulate", *question, "-f", cluster, "-o", form).stdout.replace("\\", "")
    assert " ".join(["koordctl simulate", *question, "-f", str(cluster)]) in text and "?" in text
    assert f"-o {form}" not in text and "large" in text


def test_use_is_given_for_each_pool_and_zone(koordctl):
    result = simulate(koordctl, NODES + [pod("web", cpu="2", nodeSelector={"pool": "large"})], "--drain", "c")
    cpu = {(group["value"], group["nodes"]): (group["resources"][0]["requested"], group["resources"][0]["allocatable"])
           for group in result["nodeGroups"]}
    assert cpu == {("small", 1): (0, 4000), ("one", 1): (0, 4000), ("large", 1): (2000, 8000), ("two", 1): (2000, 8000)}


def test_notes_with_one_code_are_one_line(koordctl, saved):
    objects = saved([node("a")] + [pod(f"p{i}", schedulerName=f"other{i}") for i in range(20)])
    command = ["simulate", "-f", objects, "--assume", "no-profile"]
    short = koordctl(*command, exit_code=1).stdout.partition("\nAccepted\n")[2]
    assert short.count("no-profile]") == 1 and "19 more" in short
    assert koordctl(*command, "-o", "wide", exit_code=1).stdout.count("  no-profile  ") == 20
