"""Each part that runs on all cores gives what it gives on one. `scripts/sanitize thread` runs these too."""
import os

import pytest

from growth import command_for
from manifests import HOST, ZONE, write_list
from shapes import write_shape
from simulate.objects import node, pod
from workloads import write_workload


def assert_cores_agree(koordctl, *command):
    one_core = {min(os.sched_getaffinity(0))}
    on_one = koordctl(*command, exit_code=(0, 1), preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    on_all = koordctl(*command, exit_code=on_one.returncode)
    assert on_all.stdout == on_one.stdout != ""


def files_of(case):
    return ["-f", case / "cluster.json", "--config", case / "config.json", "-o", "json"]


@pytest.mark.parametrize("name, scale", [("dump", 0.002), ("spread", 0.04), ("rollout", 0.03)])
def test_reading_a_list(koordctl, tmp_path, name, scale):
    write_workload(name, tmp_path, scale)
    assert_cores_agree(koordctl, "simulate", *files_of(tmp_path), "--seed", 0)


def test_admitting_many_pods(koordctl, tmp_path):
    pods = [pod(f"p{number}", cpu=f"{1 + number % 50}m", nodeName="a") for number in range(8000)]
    write_list(tmp_path / "pods.json", [node("a"), *pods, pod("new")])
    assert_cores_agree(koordctl, "simulate", "-f", tmp_path / "pods.json", "-o", "json")


# Runs share their catalog, and each of these makes it work out something else on first use.
@pytest.mark.parametrize("shape", ["helm_labels", "ns_selector", "spread_each", "sts_local", "sts_capacity", "dra",
                                   "hostports", "preempt_pdb", "koord_numa", "koord_gpu", "koord_gang"])
def test_seeds_and_the_losses_of_a_drill(koordctl, tmp_path, shape):
    write_shape(shape, 6, tmp_path)
    assert_cores_agree(koordctl, "simulate", *files_of(tmp_path), "--seeds", 4)
    assert_cores_agree(koordctl, "simulate", "drill", "--each", HOST, *files_of(tmp_path), "--seed", 0)


@pytest.mark.parametrize("question, options", [
    ("diff", []), ("script", ["--seeds", 4]), ("rollout", ["--seeds", 4]), ("scale-up", ["--seeds", 4]),
    ("copies", ["--survive", ZONE, "--seed", 0])])
def test_question(koordctl, tmp_path, question, options):
    assert_cores_agree(koordctl, *command_for(question, 6, str(koordctl.path), tmp_path)[1:], *options)
