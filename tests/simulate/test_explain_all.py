"""With --explain all, the records of attempts wait in a temporary file, so memory does not grow with the answer."""
import os
import resource
import subprocess

import pytest

from simulate.objects import node, workload


@pytest.fixture
def command(saved):
    """Its records take about 20 MB."""
    nodes = [node(f"n{number}", str(40 + number % 50), "512Gi") for number in range(250)]
    return ["simulate", "-f", saved(nodes + [workload("Deployment", "web", 5000, cpu="100m")]),
            "--explain", "all", "-o", "markdown"]


def writing_to(directory):
    return os.environ | {"TMPDIR": str(directory)}


def test_the_report_is_the_same_wherever_the_records_wait(koordctl, command, tmp_path):
    (tmp_path / "scratch").mkdir()
    report = koordctl(*command, env=writing_to(tmp_path / "scratch")).stdout
    assert report.count("Weighted scores") == 5000
    assert not list((tmp_path / "scratch").iterdir())
    # The first 2 MiB are written, and the rest does not fit.
    assert report == koordctl(*command, env=writing_to(tmp_path / "scratch"),
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))).stdout


@pytest.mark.needs("no-sanitizer")
def test_the_records_stay_in_memory_only_if_no_file_can_be_made(koordctl, command, tmp_path):
    def peak_mib(directory):
        with subprocess.Popen([koordctl.path, *command], env=writing_to(directory), stdout=subprocess.PIPE) as run:
            # The run is over by now, and the report cannot end while nothing reads it.
            run.stdout.read(1)
            with open(f"/proc/{run.pid}/status") as status:
                peak, = (int(line.split()[1]) >> 10 for line in status if line.startswith("VmHWM"))
            run.kill()
        return peak

    assert peak_mib(tmp_path) + 10 < peak_mib(tmp_path / "missing")
