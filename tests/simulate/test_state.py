"""--write-state: the next run goes on where this one ended."""
import json

import pytest

from manifests import read_json, read_objects, write_case
from simulate.objects import bound, node, placements, pod, priority_class, simulate, workload

CASES = ["resources-1", "affinity-1", "spread-1", "preemption-1", "volumes-1", "devices-1", "workloads-1", "mixed-1"]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("suffix", ["json", "yaml"])
def test_a_state_is_at_rest(koordctl, tmp_path, case, suffix):
    directory = koordctl.project / "tests/oracle/cases" / case
    write_case(tmp_path, read_objects(directory), read_json(directory / "config.json"))
    command, state = ["simulate", "--config", tmp_path / "config.json"], tmp_path / f"state.{suffix}"
    first = koordctl.json(*command, "-f", tmp_path / "cluster.json", "--write-state", state, exit_code=(0, 1))
    second = koordctl.json(*command, "-f", state, exit_code=(0, 1))
    assert second["resources"] == first["resources"]
    assert placements(second) == {entry["name"]: None for entry in first["pods"] if not entry["node"]}


def test_a_victim_of_a_controller_is_pending_in_the_next_run(koordctl, tmp_path):
    objects = [node("a"), priority_class("high", 1), workload("Deployment", "web", 4),
               pod("new", priorityClassName="high")]
    simulate(koordctl, objects, "--arrival", "one-by-one", "--write-state", tmp_path / "state.json", exit_code=1)
    assert koordctl.json("simulate", "-f", tmp_path / "state.json", exit_code=1)["summary"]["unplaced"] == 1


def test_a_state_has_a_version_and_only_what_scheduling_reads(koordctl, tmp_path):
    web = pod("web")
    web["spec"]["containers"][0]["env"] = [{"name": "MODE", "value": "no"}]
    simulate(koordctl, [node("a"), node("b"), bound(pod("old"), "b"), web], "--drain", "b", "--loss", "removed",
             "--write-state", tmp_path / "state.json", exit_code=1)
    state = json.loads((tmp_path / "state.json").read_text())
    assert state["metadata"] == {"resourceVersion": "koordctl/v1"}
    assert [item["metadata"]["name"] for item in state["items"]] == ["a", "web"]
    assert set(state["items"][1]["spec"]["containers"][0]) == {"name", "image", "resources"}


def test_a_state_keeps_a_node_slo_for_the_hooks(koordctl, tmp_path):
    slo = {"apiVersion": "slo.koordinator.sh/v1alpha1", "kind": "NodeSLO", "metadata": {"name": "a"},
           "spec": {"resourceQOSStrategy": {"beClass": {"cpuQOS": {"enable": True, "groupIdentity": -1}}}}}
    simulate(koordctl, [node("a"), slo], "--write-state", tmp_path / "state.json")
    assert json.loads((tmp_path / "state.json").read_text())["items"][-1]["spec"] == slo["spec"]
