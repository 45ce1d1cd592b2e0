"""JUnit, Markdown and kube-scheduler-simulator's forms, and results that cannot be written."""
import json
import resource
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from manifests import DEFAULT_CONFIG, HOST, REQUIRED
from simulate.objects import bound, node, placements, pod, priority_class, simulate, workload

NASTY = "<b>&\"'|*x*[a](b)`\x1b\uffff"
PREFIX = "kube-scheduler-simulator.sigs.k8s.io/"
MIXED = [node("a"), workload("Deployment", "web", 2), pod("huge", cpu="9")]


def nasty_cluster():
    objects = [node("a"), pod(NASTY, cpu="9")]
    objects[1]["metadata"]["uid"] = "1"
    return objects


def junit_cases(done):
    suite, = ElementTree.fromstring(done.stdout)
    cases = {case.get("name"): case.findtext("failure") for case in suite.iter("testcase")}
    assert (int(suite.get("tests")), int(suite.get("failures"))) == (len(cases), sum(map(bool, cases.values())))
    return cases


def test_junit_has_a_case_for_each_workload(koordctl, saved):
    cases = junit_cases(koordctl("simulate", "-f", saved(MIXED), "-o", "junit", exit_code=1))
    assert cases.pop("Deployment default/web is placed") is None
    assert "Insufficient cpu" in cases.pop("Pod default/huge is placed") and not cases


def test_junit_has_a_case_for_each_expectation_or_loss(koordctl, saved):
    expect = saved({"expect": [{"name": "all", "noVictims": True, "maxNodes": 0}]})
    assert junit_cases(koordctl("simulate", "-f", saved(MIXED), "--expect", expect, "-o", "junit", exit_code=1)) == {
        "all: none evicted": None, "all: on at most 0 nodes": "on 1 node\n"}
    assert list(junit_cases(koordctl("simulate", "drill", "-f", saved(MIXED), "--each", HOST, "-o", "junit",
                                     exit_code=1))) == ["the manifests fit before any loss",
                                                        f"survives the loss of {HOST}=a"]


def test_a_name_stays_text_in_junit(koordctl, saved):
    name, = junit_cases(koordctl("simulate", "-f", saved(nasty_cluster()), "-o", "junit", exit_code=1))
    assert NASTY[:-2] + "\\x1b" in name


def test_a_name_stays_text_in_markdown(koordctl, saved):
    text = koordctl("simulate", "-f", saved(nasty_cluster()), "-o", "markdown", exit_code=1).stdout
    assert r"""| **default/\<b\>\&"'\|\*x\*\[a\](b)\`\\x1b""" in text


def annotations(koordctl, saved, objects, *options, exit_code=0):
    done = koordctl("simulate", "-f", saved(objects), "-o", "annotations", *options, exit_code=exit_code)
    item, = json.loads(done.stdout)["items"]
    return item, {key.removeprefix(PREFIX): value for key, value in item["metadata"]["annotations"].items()}


def test_annotations_have_the_simulators_keys_and_shapes(koordctl, saved):
    script = saved("""koord.wrap("DefaultBinder", {after_bind = function()
        handle.add_custom_result("example.com/note", "hi") end})""", ".lua")
    objects = [node("a"), node("b", cpu="2"), node("c", unschedulable=True), pod("web")]
    item, found = annotations(koordctl, saved, objects, "--plugin", script)
    assert (item["spec"]["nodeName"], found["selected-node"], found["example.com/note"]) == ("a", "a", "hi")
    assert json.loads(found["filter-result"])["c"] == {"NodeUnschedulable": "node(s) were unschedulable"}
    assert json.loads(found["filter-result"])["a"]["NodeResourcesFit"] == "passed"
    statuses = json.loads(found["prefilter-result-status"])
    assert (statuses["NodePorts"], statuses["NodeResourcesFit"]) == ("", "success")
    assert json.loads(found["score-result"])["a"]["TaintToleration"] == "0"
    assert json.loads(found["finalscore-result"])["a"]["TaintToleration"] == "300"
    assert (found["bind-result"], found["permit-result"]) == ('{"DefaultBinder":"success"}', "{}")
    assert json.loads(found["result-history"])[0][PREFIX + "score-result"] == found["score-result"]


def test_the_history_shows_a_preemption(koordctl, saved):
    objects = [node("a"), priority_class("high", 1), bound(pod("old", cpu="4"), "a"),
               pod("web", priorityClassName="high")]
    first, second = json.loads(annotations(koordctl, saved, objects, exit_code=1)[1]["result-history"])
    assert first[PREFIX + "postfilter-result"] == '{"a":{"DefaultPreemption":"preemption victim"}}'
    assert (first[PREFIX + "selected-node"], second[PREFIX + "selected-node"]) == ("", "a")


def test_the_simulators_export_is_read_with_its_wrapped_config(koordctl, saved):
    packing = DEFAULT_CONFIG | {"profiles": [{"pluginConfig": [
        {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}]}]}
    wrapped = koordctl("simulate", "config", saved(packing), "--wrapped", "-o", "json").stdout
    assert "NodeResourcesFitWrapped" in wrapped
    nodes, pods = [node("large", cpu="8", memory="16Gi"), node("small")], [pod("web")]
    for obj in nodes + pods:
        del obj["kind"], obj["apiVersion"]
    export = {"nodes": nodes, "pods": pods, "pvs": [], "schedulerConfig": json.loads(wrapped)}
    assert placements(simulate(koordctl, [export])) == {"web": "small"}


BIG = [node("a"), workload("Deployment", "web", 3000)]


def test_a_closed_pipe_is_an_error(koordctl, saved):
    with subprocess.Popen([koordctl.path, "simulate", "-f", saved(BIG), "-o", "json"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert (process.wait(), "Broken pipe" in process.stderr.read()) == (3, True)


@pytest.mark.parametrize("flag", ["--output-file", "--write-state"])
def test_a_full_disk_leaves_the_old_file(koordctl, saved, tmp_path, flag):
    objects, target = saved(BIG), saved("old")
    koordctl("simulate", "-f", objects, "-o", "json", flag, target, exit_code=3,
             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert target.read_text() == "old" and set(tmp_path.iterdir()) == {objects, target}


def test_an_interrupt_leaves_the_old_file(koordctl, saved, tmp_path):
    script = saved("koord.wrap('*', {before_filter = function() print('busy') for _ = 1, 1e7 do end end})", ".lua")
    objects, target = saved(BIG), saved("old")
    with subprocess.Popen([koordctl.path, "simulate", "-f", objects, "--plugin", script, "--output-file", target],
                          stderr=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert "busy" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert target.read_text() == "old" and set(tmp_path.iterdir()) == {script, objects, target}


def test_junit_has_a_case_when_nothing_is_pending(koordctl, saved):
    assert junit_cases(koordctl("simulate", "-f", saved([node("a")]), "-o", "junit")) == {"no pod is pending": None}


def test_junit_cases_have_distinct_names(koordctl, saved):
    entries = [{"name": "web", "pods": "app=web", "allPlaced": True}, {"name": "web", "allPlaced": True}]
    done = koordctl("simulate", "-f", saved(MIXED), "--expect", saved({"expect": entries}), "-o", "junit", exit_code=1)
    cases = junit_cases(done)
    assert cases["web: all placed"] is None and "default/huge" in cases["web: all placed (2)"]


@pytest.mark.parametrize("form", ["text", "wide", "json", "yaml", "markdown", "html", "junit"])
def test_every_format_shows_an_explanation(koordctl, saved, form):
    objects = saved([node("a"), node("b"), pod("first"), pod("web", labels={"app": "web"})])
    assert "NodeResourcesFit" in koordctl("simulate", "-f", objects, "-o", form, "--explain", "default/web").stdout


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_advice_names_the_pods_that_it_is_true_of(koordctl, saved, form):
    objects = [node("a"), workload("Deployment", "small", 2, cpu="5"), pod("large", cpu="30")]
    text = koordctl("simulate", "-f", saved(objects), "-o", form, exit_code=1).stdout
    assert "for default/small-0, default/small-1, nearest is a: needs 1 more cpu" in text
    assert "for default/large, nearest is a: needs 26 more cpu" in text


def test_postfilter_lists_only_the_nodes_that_were_filtered(koordctl, saved):
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}
    tied = pod("web", cpu="9", affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}})
    done = koordctl("simulate", "-f", saved([node("a"), node("b"), tied]), "-o", "annotations", exit_code=1)
    item, = json.loads(done.stdout)["items"]
    assert list(json.loads(item["metadata"]["annotations"][PREFIX + "postfilter-result"])) == ["a"]
