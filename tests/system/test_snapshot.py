"""`simulate snapshot` against the real API server, with RBAC on."""

import json
from pathlib import Path

import pytest
import yaml

from testbed import wait_for

CLUSTER = Path(__file__).with_name("snapshot_cluster.yaml")


@pytest.fixture(scope="module")
def bed(start_testbed):
    bed = start_testbed(api=True, node=False)
    bed.kubectl("apply", "-f", CLUSTER)
    bed.api("PATCH", "/api/v1/namespaces/default/pods/finished/status", {"status": {"phase": "Succeeded"}})
    return bed


def snapshot(bed, koordctl, *arguments):
    items = json.loads(bed.run(koordctl.path, "simulate", "snapshot", *arguments).stdout)["items"]
    return {(item["kind"], item["metadata"]["name"]): item for item in items}


def test_it_has_what_scheduling_reads_and_no_secret(bed, koordctl):
    objects = snapshot(bed, koordctl, "--keep-annotation", "plugin.example.com/", "--keep-annotation", "kubectl")
    applied = {(item["kind"], item["metadata"]["name"]) for item in yaml.safe_load(CLUSTER.read_text())["items"]}
    assert applied - objects.keys() == {("Secret", "password"), ("Pod", "finished")}
    assert "SECRET" not in json.dumps(list(objects.values()))
    pod, live = objects["Pod", "web"], bed.api("GET", "/api/v1/namespaces/default/pods/web")
    assert pod["metadata"]["annotations"].keys() == {"plugin.example.com/rack",
                                                     "scheduling.koordinator.sh/resource-spec"}
    for field in ("nodeName", "priority", "overhead", "affinity", "tolerations"):
        assert pod["spec"][field] == live["spec"][field]
    assert pod["spec"]["containers"] == [{field: live["spec"]["containers"][0][field]
                                          for field in ("name", "image", "ports", "resources")}]


def test_the_size_of_a_page_changes_nothing(bed, koordctl):
    assert snapshot(bed, koordctl, "--chunk-size", "1") == snapshot(bed, koordctl)


def test_the_reader_role_is_needed_and_is_enough_for_koordinators_kinds_too(bed, koordctl):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    bed.api("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
        "metadata": {"name": "devices.scheduling.koordinator.sh"},
        "spec": {"group": "scheduling.koordinator.sh", "scope": "Cluster",
                 "names": {"plural": "devices", "kind": "Device"},
                 "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}]}})
    wait_for("the new group", lambda: "scheduling.koordinator.sh" in str(bed.api("GET", "/apis")))
    device = {"apiVersion": "scheduling.koordinator.sh/v1alpha1", "kind": "Device", "metadata": {"name": "large"},
              "spec": {"devices": [{"type": "gpu", "minor": 0, "health": True}]}}
    bed.api("POST", "/apis/scheduling.koordinator.sh/v1alpha1/devices", device)
    bed.kubectl("create", "serviceaccount", "ci")
    config = bed.write_kubeconfig("ci", {"token": bed.kubectl("create", "token", "ci").strip()})
    command = [koordctl.path, "simulate", "snapshot", "--kubeconfig", config]

    refused = bed.run(*command, check=False)
    assert refused.returncode == 3 and 'cannot list resource "pods"' in refused.stderr

    bed.kubectl("apply", "-k", koordctl.project / "deploy/snapshot-reader")
    bed.kubectl("create", "clusterrolebinding", "ci", "--clusterrole=koordctl-snapshot-reader",
                "--serviceaccount=default:ci")
    wait_for("the role to take effect", lambda: bed.run(*command, check=False).returncode == 0)
    assert snapshot(bed, koordctl, "--kubeconfig", config)["Device", "large"]["spec"] == device["spec"]
