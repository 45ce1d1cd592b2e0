"""Caches and vector loops change no result: on random clusters, the tuned path gives what --plain gives."""
import os

import pytest

from generate import THEMES, generate
from workloads import write_workload

SEEDS = range(1000, 1000 + int(os.environ.get("KOORD_SEEDS", 2)))


def assert_paths_agree(koordctl, case, *options):
    command = ["simulate", "-f", case / "cluster.json", "--config", case / "config.json", *options]
    tuned, plain = (koordctl.json(*command, *path, exit_code=(0, 1)) for path in ([], ["--plain"]))
    assert tuned["summary"]["pending"] > 0
    assert tuned == plain


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("theme", [theme for theme in THEMES if not theme.startswith("extenders")])
def test_random_cluster(koordctl, tmp_path, theme, seed):
    generate(theme, seed, tmp_path)
    assert_paths_agree(koordctl, tmp_path, "--seed", seed)
    assert_paths_agree(koordctl, tmp_path, "--seed", seed, "--arrival", "one-by-one", "--explain", "all")


@pytest.mark.parametrize("name", ["plain", "unique", "spread", "affinity", "score-all", "storm", "full", "dump"])
def test_small_benchmark(koordctl, tmp_path, name):
    write_workload(name, tmp_path, scale=0.03)
    assert_paths_agree(koordctl, tmp_path)
