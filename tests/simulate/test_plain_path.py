"""Caches and vector loops change no result: on random clusters, the tuned path gives what --plain gives."""
import os

import pytest

from generate import THEMES, generate
from growth import QUESTIONS, command_for
from manifests import ZONE, read_objects
from shapes import SHAPES, write_shape
from workloads import write_workload

SEEDS = range(1000, 1000 + int(os.environ.get("KOORD_SEEDS", 2)))


def assert_paths_agree(koordctl, case, *options, question=()):
    command = ["simulate", *question, "-f", case / "cluster.json", "--config", case / "config.json", *options]
    tuned, plain = (koordctl.json(*command, *path, exit_code=(0, 1)) for path in ([], ["--plain"]))
    assert question or tuned["summary"]["pending"] > 0
    assert tuned == plain


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("theme", [theme for theme in THEMES if not theme.startswith("extenders")])
def test_random_cluster(koordctl, tmp_path, theme, seed):
    generate(theme, seed, tmp_path)
    assert_paths_agree(koordctl, tmp_path, "--seed", seed)
    assert_paths_agree(koordctl, tmp_path, "--seed", seed, "--arrival", "one-by-one", "--explain", "all")


@pytest.mark.parametrize("name", ["plain", "unique", "spread", "affinity", "score-all", "storm", "full", "dump",
                                  "koord-quotas"])
def test_small_benchmark(koordctl, tmp_path, name):
    write_workload(name, tmp_path, scale=0.03)
    assert_paths_agree(koordctl, tmp_path)


# Spreading and affinity count by levels once more than 16 nodes have an application's pods.
FEW_NODES = 20
# Scans and searches for victims stop early only past 100 nodes, and a word of a set has 64.
MANY_NODES = 130


@pytest.mark.parametrize("name", SHAPES)
def test_shape(koordctl, tmp_path, name):
    write_shape(name, MANY_NODES if name.startswith("preempt") else FEW_NODES, tmp_path)
    assert_paths_agree(koordctl, tmp_path, "--seed", 0)


@pytest.mark.parametrize("seed", range(SEEDS.start, SEEDS.start + 8 * len(SEEDS)))
def test_random_mix_of_shapes(koordctl, tmp_path, seed):
    write_shape(str(seed), MANY_NODES if seed % 8 == 0 else FEW_NODES, tmp_path)
    version = "1.36" if seed % 2 else "1.34"
    assert_paths_agree(koordctl, tmp_path, "--seed", seed, "--kube-version", version)
    if seed % 8 != 0:
        assert_paths_agree(koordctl, tmp_path, "--seed", seed, "--kube-version", version,
                           question=["drill", "--each", ZONE])


def restarts(case):
    return [f"--restart={obj['kind']}/{obj['metadata']['namespace']}/{obj['metadata']['name']}"
            for obj in read_objects(case) if obj["kind"] in ("Deployment", "StatefulSet", "DaemonSet")]


@pytest.mark.parametrize("name", [*SHAPES, *map(str, range(SEEDS.start, SEEDS.start + 4 * len(SEEDS)))])
def test_a_rollout_during_a_drain(koordctl, tmp_path, name):
    """Pods leave nodes that stay in use, so each index and each kept answer must hear of it."""
    write_shape(name, FEW_NODES, tmp_path)
    options = ["--config", tmp_path / "config.json", "--seed", 0]
    state = tmp_path / "state.json"
    koordctl("simulate", "-f", tmp_path / "cluster.json", *options, "--write-state", state, exit_code=(0, 1))
    command = ["simulate", "-f", state, *options, "--drain", f"{ZONE}=a", *restarts(tmp_path)]
    tuned, plain = (koordctl.json(*command, *path, exit_code=(0, 1)) for path in ([], ["--plain"]))
    assert tuned["drain"]["nodes"]
    assert tuned == plain


@pytest.mark.parametrize("name", QUESTIONS)
def test_question(koordctl, tmp_path, name):
    command = [*command_for(name, FEW_NODES, str(koordctl.path), tmp_path)[1:], "--seed", 0]
    tuned, plain = (koordctl(*command, *path, exit_code=(0, 1)).stdout for path in ([], ["--plain"]))
    assert tuned == plain
