"""Dumps and releases as people have them: namespaces, several files, bundles, and a dump's age."""
import json
import time

import pytest

from manifests import manifest
from simulate.objects import node, workload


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
