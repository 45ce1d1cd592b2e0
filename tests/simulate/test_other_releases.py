"""Small dumps and configurations of releases other than 1.34, given with no option."""
from pathlib import Path

import pytest

INPUTS = {path.stem: path for path in (Path(__file__).parent / "other_releases").iterdir()}
# The release that is modelled, and the node of the one pending pod.
ANSWERS = {
    "config-130-plugins": ("1.30", "a"),
    "config-136-dra-weight": ("1.36", "a"),
    "config-136-plugins": ("1.36", "a"),
    "config-137-shape": ("1.37", "a"),
    "csi-driver-missing": ("1.37", None),
    "declared-features": ("1.36", None),
    "dra-consumable": ("1.36", "a"),
    "dra-device-taint": ("1.36", None),
    "dra-extended-resource": ("1.36", "a"),
    "dra-implicit-resource": ("1.36", "a"),
    "dra-taint-rule": ("1.37", None),
    "dra-v1beta1-unused": ("1.32", "a"),
    "dra-v1beta2": ("1.33", "a"),
    "image-volume-raw": ("1.36", "a"),
    "new-kubelet-version": ("1.37", "a"),
    "old-kubelet-version": ("1.30", "a"),
    "ordinary-136-dump": ("1.36", None),
    # 0.1.0 wrote it, so it names no release.
    "snapshot-of-1.32": ("1.34", "a"),
}
GAPS = {
    "dra-v1alpha3": "old-device-api",
    "gang-135-raw": "workload-scheduling",
    "gang-dump": "workload-scheduling",
    "toleration-gt-dump": "toleration-comparison",
}


@pytest.mark.parametrize("name", sorted(INPUTS.keys() - GAPS.keys()))
def test_the_release_of_the_input_decides(koordctl, name):
    release, node = ANSWERS[name]
    result = koordctl.json("simulate", "-f", INPUTS[name], exit_code=0 if node else 1)
    assert (result["kubernetesVersion"], [entry["node"] for entry in result["pods"]]) == (release, [node])


@pytest.mark.parametrize("name", GAPS)
def test_what_is_not_modelled_stops_the_run(koordctl, name):
    assert koordctl("simulate", "-f", INPUTS[name], exit_code=3).stderr.endswith(f"[{GAPS[name]}]\n")
