"""Templates, updates, Pod Security and quotas get the answers of the real API server. See docs/dev/oracle.md."""
import json
import os
from pathlib import Path

import pytest

from manifests import manifest, read_json
from net.snapshots import snapshot_of

RECORDED = Path(os.environ.get("KOORD_API_RECORDING", Path(__file__).resolve().parent / "api_server"))
NODE = manifest("v1", "Node", "n", status={
    "allocatable": {"cpu": 1000, "memory": "1Ti", "ephemeral-storage": "1Ti", "pods": 10000, "nvidia.com/gpu": 100}})


def recorded(subject):
    return read_json(RECORDED / f"{subject}.json")


def text_of(objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


@pytest.fixture
def trimmed(koordctl, tmp_path):
    """Gives the objects as a snapshot keeps them."""
    return lambda objects: snapshot_of(koordctl, objects, tmp_path)


def renamed(obj, name):
    kept = {key: value for key, value in obj["metadata"].items() if key in ("uid", "creationTimestamp")}
    return obj | {"metadata": kept | {"name": name, "namespace": name}}


def digests_of(objects):
    annotations = {obj["metadata"]["name"]: obj.get("data", obj)["spec"]["template"]["metadata"]["annotations"]
                   for obj in objects}
    return {name: own["koordctl.koordinator.sh/template-digest"].split(":")[1] for name, own in annotations.items()}


@pytest.mark.needs("curl")
def test_digests_are_equal_exactly_if_the_controller_sees_one_template(trimmed):
    cases, roles = recorded("templates"), ("before", "stored", "revision", "after", "storedAfter")
    objects = [renamed(case[role], f"{role.lower()}-{at}") for at, case in enumerate(cases) for role in roles
               if role in case]
    once = trimmed(objects)
    digests = digests_of(once)
    for at, case in enumerate(cases):
        before, after = digests[f"before-{at}"], digests[f"after-{at}"]
        assert before == digests[f"stored-{at}"] == digests.get(f"revision-{at}", before), case
        assert after == digests[f"storedafter-{at}"], case
        assert "rollsOut" not in case or (before != after) == case["rollsOut"], case
    assert trimmed(once) == once


def is_hidden(case, source):
    """Whether the input cannot show the change, which is then taken to be allowed."""
    live, spec, field = case["dump"][-1], case["manifest"].get("spec"), case["path"].rpartition(".")[2]
    if live["kind"] == "Pod":
        # A pod's environment is not kept, and what a manifest leaves out, admission may have added.
        return field in ("env", "tolerations") or field not in spec | spec["containers"][0]
    if live["kind"] == "Job" and live["spec"]["suspend"] and "containers" in case["path"]:
        return (source, field) == ("snapshot", "env") or field not in spec["template"]["spec"]["containers"][0]
    if field == "volumeMode":
        return field not in spec
    return field == "parameters" and (source == "snapshot" or field not in live)


@pytest.mark.parametrize("source", ["dump", pytest.param("snapshot", marks=pytest.mark.needs("curl"))])
def test_update_is_refused_exactly_if_kubectl_apply_fails(koordctl, trimmed, source):
    cases = recorded("updates")
    live = {obj["metadata"]["name"]: obj for case in cases for obj in case["dump"]}
    if source == "snapshot":
        live = {obj["metadata"]["name"]: obj for obj in trimmed(list(live.values()))}
    wrong = []
    for at, case in enumerate(cases):
        dump, release = [live[obj["metadata"]["name"]] for obj in case["dump"]], [case["manifest"]]
        done = koordctl("simulate", "-f", "-", "-o", "json", exit_code=(0, 1, 2),
                        stdin=text_of([NODE] + (dump + release if at % 2 else release + dump)))
        if (done.returncode != 2) != case["taken"] and (case["taken"] or not is_hidden(case, source)):
            wrong.append((case["manifest"]["metadata"]["name"], case["manifest"]["kind"], case["path"], done.stderr))
    assert wrong == []


def refusals_in(result):
    """By name, without the API server's opening words. The scheduler's messages are not among them."""
    messages = {pod["name"]: pod["message"] for pod in result["pods"] if pod["node"] is None}
    messages |= {entry["object"].rpartition("/")[2]: entry["message"] for entry in result.get("refused", [])}
    return {name: message.rpartition("is forbidden: ")[2] for name, message in messages.items()
            if "nodes are available" not in message}


def test_pod_security_refuses_with_the_servers_message(koordctl):
    cases = recorded("security")
    namespaces = {case["namespace"]["metadata"]["name"]: case["namespace"] for case in cases}
    objects = [NODE, *namespaces.values()] + [case["pod"] for case in cases]
    refusals = refusals_in(koordctl.json("simulate", "-f", "-", stdin=text_of(objects), exit_code=1))
    for case in cases:
        message = refusals.get(case["pod"]["metadata"]["name"], "")
        assert (message if "PodSecurity" in message else None) == case["refusal"], case


def test_quotas_and_limit_ranges_refuse_with_the_servers_message(koordctl):
    for case in recorded("quotas"):
        objects = [NODE] + case["dump"] + case["manifests"]
        result = koordctl.json("simulate", "-f", "-", stdin=text_of(objects), exit_code=(0, 1))
        names = [obj["metadata"]["name"] for obj in case["manifests"]]
        assert refusals_in(result) == {name: refusal for name, refusal in zip(names, case["refusals"]) if refusal}
