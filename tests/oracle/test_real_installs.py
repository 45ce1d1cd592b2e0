"""Tight releases, each as Helm installed it five times on the real control plane. See docs/dev/real-installs.md."""
from pathlib import Path

import pytest

from compare_gate import read_recordings, simulate

RECORDINGS = read_recordings(Path(__file__).with_name("releases.jsonl.xz"))


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda recording: recording["name"])
def test_a_release_passes_only_if_no_install_left_a_pod_pending(koordctl, recording):
    run = simulate(str(koordctl.path), recording)
    assert run.returncode == int(any(recording["faults"])), run.stderr
