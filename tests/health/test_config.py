import json

import pytest

from health.node_tree import FOURTEEN, by_name


@pytest.fixture
def listed(koordctl, tree):
    return lambda config: by_name(koordctl.json("health", "list", "--config", tree.configure(config)))


def test_among_only_booleans_what_is_left_out_is_off(listed):
    assert list(listed(dict.fromkeys(FOURTEEN, True))) == FOURTEEN
    assert list(listed({"load5": True, "bandWidth": False})) == ["load5"]


def test_a_file_that_only_turns_checks_off_leaves_the_rest_on(listed):
    assert listed({}).keys() - listed({"kubelet": False, "load5": False}).keys() == {"kubelet", "load5"}


def test_a_config_with_every_check_off_is_refused(health, listed, tree):
    config = tree.configure(dict.fromkeys(listed({}), False))
    assert "turns every check off" in health("--config", config, exit_code=2).stderr


def test_an_empty_root_option_does_not_mean_this_machine(koordctl):
    assert "--root" in koordctl("health", "--root", "", "--only", "load5", exit_code=2).stderr


def test_with_an_object_what_is_left_out_keeps_its_default(listed):
    checks = listed({"load5": {"warning": 3}, "bandWidth": False, "podNum": {"enabled": False}})
    assert listed({}).keys() - checks.keys() == {"bandWidth", "podNum"}
    assert (checks["load5"]["warning"], checks["load5"]["critical"]) == (3, 4)


def test_only_closes_node_or_a_list_of_booleans_sets_a_checks_role(listed):
    checks = listed({"load5": {"warning": 3}, "pressure": True, "cpuIdleTime": {"closesNode": True},
                     "freeMemory": {"closesNode": False}, "processNum": {"warning": 1}})
    roles = {"load5": False, "pressure": False, "cpuIdleTime": True, "freeMemory": False, "processNum": True}
    assert {name: checks[name]["closesNode"] for name in roles} == roles
    assert listed({"load5": True})["load5"]["closesNode"]


def test_thresholds_decide(check):
    assert check("freeMemory", settings={"warning": "60%"})["status"] == "warning"
    assert check("freeMemory", settings={"critical": 60})["status"] == "critical"
    assert check("freeMemory", settings={"warning": 60, "critical": "none"})["status"] == "warning"


@pytest.mark.parametrize("config, words", [
    ("load5: {warning: abc}", ["config.json:1", "load5.warning", "a number such as"]),
    ("load5: true\nfreeMemroy: true", ["config.json:2", 'did you mean "freeMemory"']),
    ("load5: {critcal: 3}", ['did you mean "critical"']),
    ("load5: 4", ["true, false or an object"]),
    ("load5:", ["true, false or an object"]),
    ("load5: {warning: .nan}", ["load5.warning"]),
    ("load5: {warning: 5}", ["beyond the critical"]),
    ("load5: {include: [a]}", ["include"]),
    ("freeMemory: {warning: 2Gi}", ["freeMemory.warning"]),
    ("mountpointStorage: {critical: 120}", ["percentage"]),
    ("kernelLog:\n  criticalTexts: |\n    one\n    two\n", ["can never match"]),
    ("kernelLog: {lookback: 5}", ["duration"]),
    ("kubelet: {url: 'https://localhost/healthz'}", ["kubelet.url"]),
    ("commands: {ntp: {command: check_ntp -H x}}", ["sh, -c"]),
    ("commands: {load5: {command: [x]}}", ["built-in"]),
    ("apiVersion: koordctl/v9", ["apiVersion"]),
    ("[load5]", ["config.json"]),
    ('{"load5": true', ["config.json:1"]),
    ("apiVersion:\u00a0koordctl/v1\nclockSync: true\nfreeMemory: true\n", ["line 1", "no-break space"]),
    ("```yaml\nload5: true\n```\n", ["line 1", "Markdown fence"]),
    ('// ours\n{\n  "load5": true\n}\n', ["line 1", "a comment starts with #"]),
    ("load5:\n\twarning: 1\n", ["not tabs"]),
    ('{\n"load5": {\n"warning": -1\n}}', ["config.json:3", "load5.warning"]),
    ('{"load5": ' + "[" * 300 + "]" * 300 + "}", ["nesting"]),
    ("load5: true\nfreeMemory: true\nload5: false\n", ["load5"]),
    ("freeMemory: {critical: 60, critical: 1}", ["critical"]),
    ("clockSync: {enabled: false, warnng: 1}", ['did you mean "warning"']),
    ("", ["config.json"])])
def test_a_bad_config_is_never_a_verdict(health, tree, config, words):
    done = health("--config", tree.configure(config), exit_code=2)
    assert done.stdout == ""
    assert [word for word in words if word not in done.stderr] == [], done.stderr


@pytest.mark.parametrize("arguments, word", [
    (["--only", "load5,laod5"], 'did you mean "load5"'), (["--only", ""], "--only"),
    (["--interval", "0"], "--interval"), (["--publish"], "--kube-api"), (["--taint"], "--publish"),
    (["--config", "absent.yaml"], "absent.yaml"), (["--config", ""], "--config"), (["--state", ""], "--state"),
    (["--output-file", ""], "--output-file"), (["--kube-node", ""], "--kube-node")])
def test_bad_options(health, arguments, word):
    assert word in health(*arguments, exit_code=2).stderr


CONFIG = {"load5": {"warning": 1.5, "critical": 3}, "bandWidth": False}
YAML = "load5:\n  warning: 1.5\n  critical: 3\nbandWidth: false\n"


@pytest.mark.parametrize("content", [
    YAML.encode(), YAML.encode("utf-8-sig"), YAML.encode("utf-16"), YAML.replace("\n", "\r\n").encode(),
    b"---\n# ours\n'bandWidth': off\nload5: {critical: '3', warning: \"1.5\"}",
    json.dumps(CONFIG, indent="\t").encode("utf-8-sig"), ("\ufeff" + json.dumps(CONFIG)).encode("utf-16-be")])
def test_a_config_may_be_saved_in_any_ordinary_way(koordctl, listed, tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    assert by_name(koordctl.json("health", "list", "--config", tmp_path / "other")) == listed(CONFIG)


def test_the_examples_are_valid(koordctl):
    examples = list((koordctl.project / "examples/health").iterdir())
    assert examples
    for example in examples:
        assert "freeMemory" in by_name(koordctl.json("health", "list", "--config", example))
