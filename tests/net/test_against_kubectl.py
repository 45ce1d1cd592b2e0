"""With random proxy settings, faults and credentials, the API client does what the real kubectl does."""
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from testbed import fetch

pytestmark = pytest.mark.needs("testbed")
ISOLATED = ["unshare", "--map-root-user", "--mount", "--net"]


@pytest.fixture(scope="module")
def kubectl():
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine allows no user namespace")
    try:
        return fetch.kubernetes_bin() / "kubectl"
    except fetch.Unavailable as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize("topic, count", [("proxies", 40), ("faults", 20), ("users", 30)])
def test_we_do_as_kubectl_does(koordctl, kubectl, tmp_path, topic, count):
    judge = Path(__file__).with_name("kubectl_judge.py")
    environment = os.environ | {"PYTHONPATH": str(koordctl.project / "scripts")}
    environment["PATH"] += ":/usr/sbin:/sbin"
    done = subprocess.run([*ISOLATED, sys.executable, judge, kubectl, koordctl.path, topic, str(count)], cwd=tmp_path,
                          env=environment, stdout=subprocess.PIPE, text=True, check=True)
    trials = [json.loads(line) for line in done.stdout.splitlines()]
    assert [trial for trial in trials if trial["koordctl"] != trial["kubectl"]] == []
    assert len({json.dumps(trial["kubectl"]) for trial in trials}) > 5
