"""Runs each doctest case as one test, so that all tests are counted in one place."""
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

BINARY = Path(__file__).resolve().parents[2] / os.environ.get("KOORD_BUILD", "build") / "tests" / "koord-unit"


def case_names():
    if not BINARY.exists():
        return [None]
    listing = subprocess.run([BINARY, "--list-test-cases", "--reporters=xml"], capture_output=True, check=True)
    return [case.get("name") for case in ElementTree.fromstring(listing.stdout).iter("TestCase")]


@pytest.mark.parametrize("index, name", enumerate(case_names(), start=1))
def test_case(index, name):
    assert name is not None, "build the target unit-tests first"
    done = subprocess.run([BINARY, f"--first={index}", f"--last={index}"], capture_output=True, text=True,
                          errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
