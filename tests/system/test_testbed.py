"""The testbed keeps its promises to the machine that it runs on."""

import re
import subprocess
from pathlib import Path

import pytest

from testbed import pod_manifest


def scratch_cgroup_of(bed):
    membership = Path(f"/proc/{bed.pid}/cgroup").read_text()
    name = re.search(r"koordtest-[^/\n]+", membership).group()
    return [*Path("/sys/fs/cgroup").glob(name), *Path("/sys/fs/cgroup").glob(f"*/{name}")]


@pytest.mark.parametrize("place", ["host", pytest.param("guest", marks=pytest.mark.vm)])
@pytest.mark.parametrize("systemd, runtime", [(False, "runc"), (True, "crun")])
def test_a_pod_survives_restarts_and_nothing_survives_the_testbed(start_testbed, place, systemd, runtime):
    bed = start_testbed(systemd=systemd, runtime=runtime)
    bed.create_pod(pod_manifest("sleeper"))
    pid = bed.container_pid("sleeper")
    bed.restart("containerd")
    bed.restart("kubelet")
    assert bed.container_pid("sleeper") == pid
    assert ("/kubepods.slice/" if systemd else "/kubepods/") in bed.run("cat", f"/proc/{pid}/cgroup").stdout
    assert "kubepods" not in subprocess.check_output(["findmnt"], text=True)
    cgroups = scratch_cgroup_of(bed)
    assert cgroups

    bed.close()

    assert [path for path in [*cgroups, bed.dir, Path(f"/proc/{bed.pid}")] if path.exists()] == []
