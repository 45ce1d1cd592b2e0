"""What is at rest after each step of a story is what the real control plane showed. See docs/dev/stories.md."""
import copy
import json
from pathlib import Path

import pytest

from compare_stories import Trial, checks
from manifests import manifest, read_json
from story_file import read_story

HERE = Path(__file__).resolve().parent
STORIES = {path.name: read_story(path) for path in sorted((HERE / "stories").iterdir())}
KUBELET = read_json(HERE / "kubelet.json")


def faults(koordctl, steps, source, scratch, **tries):
    trial = Trial(str(koordctl.path), steps, scratch)
    return [f"{check}: {fault}" for check in checks(trial, source, **tries) for fault in check.faults]


@pytest.mark.parametrize("source", ["dump", pytest.param("snapshot", marks=pytest.mark.needs("curl"))])
@pytest.mark.parametrize("seed", STORIES)
def test_a_story_agrees(koordctl, tmp_path, seed, source):
    assert faults(koordctl, STORIES[seed], source, tmp_path) == []


@pytest.mark.parametrize("seed", STORIES)
def test_a_recount_after_each_round_changes_nothing(koordctl, tmp_path, seed):
    steps = [each for each in STORIES[seed] if "invalid" not in each["rest"]]
    command = Trial(str(koordctl.path), steps, tmp_path).command("dump", 0, len(steps) - 1, 0)[1:]
    assert koordctl.json(*command, "--plain", exit_code=(0, 1)) == koordctl.json(*command, exit_code=(0, 1))


def test_the_stories_have_every_kind_of_step_and_outcome():
    steps = [each for story in STORIES.values() for each in story]
    assert {key for each in steps for key in each["step"]} == {
        "name", "prune", "delete", "scale", "restart", "cordon", "uncordon", "taint", "drain", "loss"}
    assert {each["step"].get("loss") for each in steps} == {None, "removed", "unreachable"}
    assert {obj["kind"] for each in steps for obj in each["manifests"]} >= {
        "Node", "Deployment", "StatefulSet", "DaemonSet", "Job"}
    assert {each["rest"].get("drainFinished") for each in steps} == {None, True, False}
    for fact in ("invalid", "victims", "lostBarePods"):
        assert any(each["rest"].get(fact) for each in steps), fact
    for fact in ("pending", "starting", "refusal", "failed"):
        assert any(workload[fact] for each in steps for workload in each["rest"].get("workloads", [])), fact


@pytest.mark.parametrize("fact", ["ready", "pending", "starting", "updated", "created", "rolledOut", "refusal"])
def test_a_false_recording_is_noticed(koordctl, tmp_path, fact):
    step = next(each for story in STORIES.values() for each in story if "restart" in each["step"]
                and len(each["step"]) == 2)
    step = copy.deepcopy(step)
    workload = step["rest"]["workloads"][0]
    workload[fact] = {"rolledOut": not workload[fact], "refusal": "exceeded quota"}.get(fact, 99)
    assert any(f"{workload['workload']} {fact}:" in fault
               for fault in faults(koordctl, [step], "dump", tmp_path, most=2))


@pytest.mark.parametrize("number", range(len(KUBELET["pods"])))
def test_the_kubelet_refuses_the_same_pods_in_the_same_words(koordctl, number):
    running = [each["pod"] for each in KUBELET["pods"][:number] if not each["refusal"]]
    pod, refusal = KUBELET["pods"][number]["pod"], KUBELET["pods"][number]["refusal"]
    labels = pod["metadata"]["labels"] | {"app": "new"}
    workload = manifest("apps/v1", "Deployment", "new", "default", spec={
        "selector": {"matchLabels": {"app": "new"}}, "template": {"metadata": {"labels": labels}, "spec": pod["spec"]}})
    result = koordctl.json("simulate", "-f", "-", stdin=json.dumps([KUBELET["node"], *running, workload]),
                           exit_code=1 if refusal else 0)
    if refusal:
        [refused] = result["pods"]
        assert refused["node"] is None
        assert refusal["message"] in refused["message"]
