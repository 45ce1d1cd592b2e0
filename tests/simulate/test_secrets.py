"""A marker is planted in each place that can hold a secret, and shows in no output, file or message."""
import base64
import json
import random

import pytest
import yaml

from manifests import DEFAULT_CONFIG, HOST, manifest
from simulate.objects import node, pod, workload

FORMATS = ["text", "wide", "json", "yaml", "markdown", "html"]


def plant(meta, spec, marker):
    meta["annotations"] = {"example.com/token": marker, "vault.example.com/agent-inject-template": marker}
    http = {"httpGet": {"port": 80, "path": f"/?key={marker}", "httpHeaders": [{"name": "Token", "value": marker}]}}
    secretive = {"command": ["run", marker], "args": [f"--password={marker}"], "workingDir": f"/{marker}",
                 "env": [{"name": "PASSWORD", "value": marker}]}
    spec["containers"][0] |= secretive | {"livenessProbe": http, "readinessProbe": {"exec": {"command": [marker]}},
                                          "lifecycle": {"preStop": {"exec": {"command": [marker]}}, "postStart": http}}
    spec["initContainers"] = [{"name": "prepare", "image": "app:1"} | secretive]
    spec["volumes"] = [{"name": "git", "gitRepo": {"repository": f"https://me:{marker}@example.com/r"}},
                       {"name": "csi", "csi": {"driver": "d.example.com", "volumeAttributes": {"key": marker}}},
                       {"name": "flex", "flexVolume": {"driver": "example.com/f", "options": {"key": marker}}}]


def cluster_with(marker):
    pods = [pod("bare"), pod("huge", cpu="99")]
    workloads = [workload(kind, kind.lower(), replicas) for kind, replicas in
                 [("Deployment", 2), ("StatefulSet", 1), ("DaemonSet", None), ("Job", 1)]]
    for each in pods:
        plant(each["metadata"], each["spec"], marker)
    for each in workloads:
        plant(each["spec"]["template"]["metadata"], each["spec"]["template"]["spec"], marker)
    objects = [node("a", "16"), node("b", "16"), *pods, *workloads,
               manifest("v1", "Secret", "s", "default", data={"key": base64.b64encode(marker.encode()).decode()},
                        stringData={"key": marker}),
               manifest("v1", "ConfigMap", "c", "default", data={"key": marker}),
               manifest("storage.k8s.io/v1", "StorageClass", "s", provisioner="d.example.com",
                        parameters={"key": marker}),
               manifest("v1", "PersistentVolume", "v", spec={
                   "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
                   "csi": {"driver": "d.example.com", "volumeHandle": "h", "volumeAttributes": {"key": marker}}})]
    for obj in objects:
        obj["metadata"].setdefault("annotations", {}).update({
            "example.com/token": marker, "kubectl.kubernetes.io/last-applied-configuration": json.dumps(obj)})
    extender = {"urlPrefix": f"https://me:{marker}@127.0.0.1:1/x?token={marker}", "filterVerb": "filter",
                "tlsConfig": {"keyData": base64.b64encode(marker.encode()).decode(), "certData": "eA=="}}
    return objects + [DEFAULT_CONFIG | {"extenders": [extender]}]


def new_marker(rng):
    return "m" + "".join(rng.choices("bcdfghjkpqvwxz", k=17))


def assert_is_clean(marker, *texts):
    for text in texts:
        assert marker not in text and base64.b64encode(marker.encode()).decode() not in text


@pytest.mark.parametrize("seed", range(2))
def test_no_answer_holds_a_secret(koordctl, saved, tmp_path, seed):
    marker = new_marker(random.Random(seed))
    objects = cluster_with(marker)
    cluster, state = saved(objects), tmp_path / f"state.{('yaml', 'json')[seed]}"
    story = saved(json.dumps({"steps": [{"apply": str(cluster), "restart": "default/deployment"}]}))
    questions = [
        (["--explain", "all", "--write-state", state], ["junit", "annotations"]),
        (["--steps", story, "--write-state", state], ["junit"]),
        (["drill", "--each", HOST], ["junit"]),
        (["upgrade", "--nodes", "a"], []),
        (["capacity", "--copies-of", saved(objects[2])], []),
        (["diff", "--against", "default"], []),
    ]
    for question, more_formats in questions:
        for form in FORMATS + more_formats:
            done = koordctl("simulate", *question, "-f", cluster, "--assume", "extender-not-called", "-o", form,
                            exit_code=(0, 1))
            assert_is_clean(marker, done.stdout, done.stderr, state.read_text())
    for form in ("text", "json", "yaml"):
        done = koordctl("simulate", "config", saved(objects[-1]), "-o", form)
        assert_is_clean(marker, done.stdout, done.stderr)
    assert_is_clean(marker, koordctl("simulate", "-f", cluster, exit_code=3).stderr)


@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump], ids=["json", "yaml"])
def test_no_error_quotes_a_secret(koordctl, write):
    rng = random.Random(1)
    marker = new_marker(rng)
    text = write({"apiVersion": "v1", "kind": "List", "items": cluster_with(marker)})
    places = [at for at in range(len(text)) if text.startswith(marker, at)]
    refused = 0
    for at in rng.sample(places, 60):
        at += rng.choice([0, len(marker)])
        broken = text[:at] + rng.choice(['"', "'", ": ", "\n", "\\", "\t{", "*", "&", "!", "\x01", "}"]) + text[at:]
        done = koordctl("simulate", "-f", "-", "--assume", "extender-not-called", stdin=broken, exit_code=(1, 2))
        refused += done.returncode == 2
        assert_is_clean(marker, done.stdout, done.stderr)
    assert refused >= 10
