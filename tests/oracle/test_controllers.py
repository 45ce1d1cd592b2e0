"""Workloads and budgets, held against what the real controllers made of controllers/manifests.yaml."""
import gzip
import json
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from manifests import HOST, REQUIRED, manifest

RECORDED = Path(__file__).resolve().parent / "controllers"
WRITTEN = yaml.safe_load((RECORDED / "manifests.yaml").read_text())["items"]
DUMPED = json.loads(gzip.decompress((RECORDED / "dump.json.gz").read_bytes()))["items"]
REAL_PENDING = [obj for obj in DUMPED if obj["kind"] == "Pod" and "nodeName" not in obj["spec"]]


@pytest.fixture(scope="module")
def simulate(koordctl):
    def run(*object_lists):
        return koordctl.json("simulate", "-f", "-", stdin="".join(map(json.dumps, object_lists)), exit_code=(0, 1))
    return run


@pytest.fixture(scope="module")
def at_rest(koordctl, tmp_path_factory):
    """The manifests, with the pods that the controllers make of them."""
    state = tmp_path_factory.mktemp("controllers") / "state.json"
    koordctl("simulate", "-f", RECORDED / "manifests.yaml", "--write-state", state, exit_code=1)
    return json.loads(state.read_text())


def real_counts():
    return Counter(pod["metadata"]["namespace"] for pod in REAL_PENDING)


def counts(result):
    return Counter(pod["namespace"] for pod in result["pods"])


def requested_cpu(result):
    return next(resource["requested"] for resource in result["resources"] if resource["name"] == "cpu")


def deployment_in(namespace, cpu, **changes):
    written = next(obj for obj in WRITTEN if obj["metadata"].get("namespace") == namespace)
    template = written["spec"]["template"]
    containers = [{"name": "a", "image": "newer", "resources": {"limits": {"cpu": cpu}}}]
    return written | {"spec": written["spec"] | changes | {"template": template | {"spec": {"containers": containers}}}}


def test_manifests_become_as_many_pods_as_the_controllers_made(simulate):
    assert counts(simulate(WRITTEN)) == real_counts()


def test_a_workload_that_makes_no_pods_says_why(simulate):
    assumptions = "\n".join(simulate(WRITTEN)["assumptions"])
    assert "Deployment paused/app is paused" in assumptions
    assert "Job foreign-job/app is managed by kueue.x-k8s.io/multikueue" in assumptions


def test_pods_have_the_labels_that_the_controllers_gave(simulate):
    def probe(number, namespace, key):
        term = {"topologyKey": HOST, "labelSelector": {"matchExpressions": [{"key": key, "operator": "Exists"}]}}
        return manifest("v1", "Pod", f"probe-{number}", namespace, spec={
            "containers": [{"name": "a", "image": "i"}], "affinity": {"podAffinity": {REQUIRED: [term]}}})

    real = {(pod["metadata"]["namespace"], key) for pod in REAL_PENDING for key in pod["metadata"]["labels"]}
    places = [(namespace, key) for namespace in real_counts().keys() - {"too-large"} for key in {k for _, k in real}]
    result = simulate(WRITTEN, [probe(number, *place) for number, place in enumerate(places)])
    found = {places[int(pod["name"][6:])] for pod in result["pods"] if pod["name"].startswith("probe") and pod["node"]}
    assert found == real & set(places)


@pytest.mark.parametrize("budget", [obj for obj in DUMPED if obj["kind"] == "PodDisruptionBudget"],
                         ids=lambda budget: "{namespace}/{name}".format(**budget["metadata"]))
def test_a_budget_allows_what_the_disruption_controller_does(simulate, at_rest, budget):
    name = "PodDisruptionBudget {namespace}/{name} ".format(**budget["metadata"])
    assumption = next(line for line in simulate(at_rest)["assumptions"] if line.startswith(name))
    assert int(re.search(r"allows (\d+)", assumption)[1]) == budget["status"]["disruptionsAllowed"]


def test_a_dump_gives_the_result_of_the_manifests_that_made_it(simulate):
    def verdicts(result):
        # Real names are random, and a name decides how a tie falls.
        return Counter((pod["namespace"], pod.get("message")) for pod in result["pods"])

    dumped, written = simulate(DUMPED), simulate(WRITTEN)
    assert verdicts(dumped) == verdicts(written)
    assert dumped["resources"] == written["resources"]
    assert dumped["warnings"] == []


def test_kubectls_yaml_and_json_give_the_same_result(koordctl):
    from_yaml, from_json = (
        koordctl.json("simulate", "-f", "-", "--explain", "all", exit_code=1,
                      stdin=gzip.decompress((RECORDED / f"dump.{form}.gz").read_bytes()).decode())
        for form in ("yaml", "json"))
    assert from_yaml == from_json


def test_a_dumped_workload_is_not_counted_twice(simulate):
    names = {(pod["namespace"], pod["name"]) for pod in simulate(DUMPED)["pods"]}
    assert names == {(pod["metadata"]["namespace"], pod["metadata"]["name"]) for pod in REAL_PENDING}


def test_dumped_workloads_make_the_pods_that_they_lack(simulate):
    owned = [pod for pod in REAL_PENDING if "ownerReferences" in pod["metadata"]]
    lost = list({pod["metadata"]["namespace"]: pod for pod in owned}.values())
    assert counts(simulate([obj for obj in DUMPED if obj not in lost])) == real_counts()


@pytest.mark.parametrize("is_first", [False, True])
def test_a_manifest_replaces_the_dumped_workload_of_its_name(simulate, is_first):
    newer = [deployment_in("budget", cpu=2, replicas=5)]
    result = simulate(newer, DUMPED) if is_first else simulate(DUMPED, newer)
    assert counts(result) == real_counts() + Counter(budget=5)
    assert requested_cpu(result) == requested_cpu(simulate(DUMPED)) - 4 * 250 + 5 * 2000


def test_a_paused_manifest_only_scales_the_dumped_pods(simulate):
    result = simulate(DUMPED, [deployment_in("deployment", cpu=2, replicas=5, paused=True)])
    assert counts(result) == real_counts() + Counter(deployment=2)
    assert requested_cpu(result) == requested_cpu(simulate(DUMPED)) + 2 * 250
