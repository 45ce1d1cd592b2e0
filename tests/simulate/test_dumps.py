"""Dumps and releases as people have them: namespaces, several files, bundles, and a dump's age."""
import json
import time

import pytest

from manifests import manifest
from simulate.objects import config, messages, node, pod, workload


def web(namespace=None, replicas=1):
    obj = workload("Deployment", "web", replicas, cpu="3")
    del obj["metadata"]["namespace"]
    return obj if namespace is None else obj | {"metadata": obj["metadata"] | {"namespace": namespace}}


def dumped(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | {"uid": obj["metadata"]["name"]} | metadata}


def namespaces_of(result):
    return [entry["namespace"] for entry in result["pods"]]


def test_the_namespace_option_is_for_manifests_that_name_none(ask):
    assert namespaces_of(ask([[node("n1", cpu="8"), web(), web("own")]], "-n", "shop")) == ["shop", "own"]


def test_the_namespace_option_finds_the_running_workload(ask, running, saved):
    dump = running([node("n1"), web("shop")])
    # A long JSON list is decoded on other threads.
    release = saved({"apiVersion": "v1", "kind": "List", "items": [web()]})
    assert ask([dump, release], "-n", "shop")["pods"] == []
    assert namespaces_of(ask([dump, release], exit_code=1)) == ["default"]
    assert namespaces_of(ask([dump], "-n", "shop", "--scale", "web=2", exit_code=1)) == ["shop"]


def test_the_namespace_option_must_be_a_name(koordctl, saved):
    assert "--namespace" in koordctl("simulate", "-f", saved([node("n1")]), "-n", "Shop/", exit_code=2).stderr


def test_a_namespace_that_the_cluster_lacks_is_bad_input(ask, koordctl, saved):
    dump = saved([node("n1"), dumped(manifest("v1", "Namespace", "shop"))])
    ask([dump, [web("shop")]])
    ask([dump, [web()]])
    ask([dump, [web("shoop"), manifest("v1", "Namespace", "shoop")]])
    assert ask([dump, [web("shoop")]], "--assume", "missing-namespace")["accepted"] == ["missing-namespace"]
    error = koordctl("simulate", "-f", dump, saved([web()]), "-n", "shoop", exit_code=2).stderr
    assert 'namespaces "shoop" not found' in error and 'did you mean "shop"' in error


def test_a_version_that_helm_chose_without_a_cluster_gets_a_hint(koordctl, saved):
    old = manifest("policy/v1beta1", "PodDisruptionBudget", "web", spec={})
    error = koordctl("simulate", "-f", saved([node("n1"), old]), exit_code=2).stderr
    assert "--api-versions policy/v1/PodDisruptionBudget" in error


def test_one_option_takes_several_files(koordctl, saved):
    result = koordctl.json("simulate", "-f", saved([node("n1")]), saved([node("n2")]), "-", "--seed", "1",
                           stdin=json.dumps(web(replicas=2)))
    assert (result["summary"]["nodes"], result["summary"]["placed"]) == (2, 2)


def days_ago(days):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days * 86400))


@pytest.mark.parametrize("limit, exit_code", [("48h", 2), ("96h", 0)])
def test_a_dump_is_as_old_as_its_snapshot_or_its_newest_object(koordctl, saved, limit, exit_code):
    snapshot = {"apiVersion": "koordctl/v1", "kind": "List", "takenAt": days_ago(3),
                "items": [dumped(node("n1"), creationTimestamp=days_ago(30))]}
    listed = [dumped(node("n1"), creationTimestamp=days_ago(30)), dumped(node("n2"), creationTimestamp=days_ago(3))]
    release = web("default")
    release["metadata"]["creationTimestamp"] = days_ago(0)
    for dump in (snapshot, listed):
        done = koordctl("simulate", "-f", saved(dump), saved([release]), "--max-age", limit, exit_code=exit_code)
        assert ("--max-age" in done.stderr) == (exit_code == 2)


def test_a_limit_on_the_age_needs_a_dump_that_tells_it(koordctl, saved):
    assert "tells its age" in koordctl("simulate", "-f", saved([node("n1")]), "--max-age", "1h", exit_code=2).stderr


NODE_LIST = {"kind": "NodeList", "apiVersion": "v1", "items": [dumped(node("n1"))]}
LOG = ("==== START logs for container app of pod default/web ====\n{\"level\": \"info\": [\n---\n"
       "==== END logs for container other of pod default/web ====\n" + "noise \x1b[0m\n" * 50000 +
       "no line's end==== END logs for container app of pod default/web ====\n")


@pytest.mark.parametrize("start", ["", "---\n"])
def test_the_logs_of_cluster_info_dump_are_skipped(koordctl, saved, start):
    def dump(*parts):
        texts = [part if isinstance(part, str) else f"{start}{json.dumps(part)}\n" for part in parts]
        return saved("".join(texts), ".txt")
    more = NODE_LIST | {"items": [dumped(node("n2"))]}
    assert koordctl.json("simulate", "-f", dump(NODE_LIST, LOG, LOG, more, LOG))["summary"]["nodes"] == 2
    assert "no END line" in koordctl("simulate", "-f", dump(NODE_LIST, LOG[:-20]), exit_code=2).stderr
    line = LOG.count("\n") + 2 + 2 * len(start.split())
    assert f".txt:{line}:" in koordctl("simulate", "-f", dump(NODE_LIST, LOG, {"kind": "Node"}), exit_code=2).stderr


@pytest.fixture
def bundle(tmp_path):
    files = {"cluster-resources/nodes.json": NODE_LIST, "cluster-info/cluster_version.json": {"string": "v1.34.1"},
             "cluster-resources/resources.json": [{"kind": "APIResourceList", "resources": []}],
             "node-metrics/n1.json": {"node": {}, "pods": [{"podRef": {}}]}, "analysis.json": [{"name": "check"}]}
    for name, content in files.items():
        (tmp_path / "bundle" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bundle" / name).write_text(json.dumps(content))
    return tmp_path / "bundle"


def test_a_support_bundle_is_read_without_its_other_files(koordctl, bundle):
    result = koordctl.json("simulate", "-f", bundle)
    assert result["summary"]["nodes"] == 1 and "analysis.json" in " ".join(result["assumptions"])
    koordctl("simulate", "-f", bundle / "cluster-resources", bundle / "cluster-info/cluster_version.json", exit_code=2)


def test_a_manifest_without_a_kind_is_not_passed_over(koordctl, bundle):
    (bundle / "web.json").write_text(json.dumps(web() | {"kind": None}))
    assert "kind" in koordctl("simulate", "-f", bundle, exit_code=2).stderr


def test_what_a_bundle_could_not_list_is_a_gap(koordctl, bundle):
    (bundle / "cluster-resources/pods-errors.json").write_text('{"shop": "pods is forbidden"}')
    assert "[skipped-pods]" in koordctl("simulate", "-f", bundle, exit_code=3).stderr


def test_a_configuration_is_found_among_the_manifests_of_its_scheduler(koordctl, saved):
    held = manifest("v1", "ConfigMap", "packer", data={"config.yaml": json.dumps(config(schedulerName="packer"))})
    account = manifest("v1", "ServiceAccount", "packer")
    assert "packer" in koordctl("simulate", "config", saved([account, held])).stdout
    assert "holds no" in koordctl("simulate", "config", saved([account, account]), exit_code=2).stderr
    assert "second" in koordctl("simulate", "config", saved([held, config()]), exit_code=2).stderr


def test_the_other_coscheduling_plugin_is_a_gap(koordctl, saved):
    written = config(plugins={"multiPoint": {"enabled": [{"name": "Coscheduling"}]}},
                     pluginConfig=[{"name": "Coscheduling", "args": {"permitWaitingTimeSeconds": 10}}])
    assert "[other-coscheduling]" in koordctl("simulate", "config", saved(written), exit_code=3).stderr


def test_a_pod_of_a_scheduler_that_evidently_runs_is_a_gap(koordctl, saved):
    objects = [node("n1"), node("n2"), workload("Deployment", "web", 2, cpu="3", schedulerName="cloud")]
    state = saved("")
    koordctl("simulate", "-f", saved(objects), exit_code=1)
    koordctl("simulate", "-f", saved(objects), "--config", saved(config(schedulerName="cloud")), "--write-state", state)
    koordctl("simulate", "-f", state)
    assert "[foreign-scheduler]" in koordctl("simulate", "-f", state, "--drain", "n1", exit_code=3).stderr


@pytest.mark.parametrize("limit, exit_code", [("512Mi", 0), ("512m", 1), ("512", 1), ("0", 0)])
def test_no_container_starts_within_a_few_bytes(ask, limit, exit_code):
    small = pod("small", memory="0")
    small["spec"]["containers"][0]["resources"]["limits"] = {"memory": limit}
    assert (limit in messages(ask([[node("n1"), small]], exit_code=exit_code))) == (exit_code == 1)
