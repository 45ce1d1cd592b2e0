#!/usr/bin/env python3
"""Times the real kube-scheduler, and koordctl if given, on one case.

The scheduler's time runs from its start, with every object already stored, until each pod has had a verdict.
koordctl's time is its whole process, reading and writing included: the best of three runs.
"""

import argparse
import hashlib
import itertools
import json
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from control_plane import ControlPlane, wait_for
from manifests import Json, is_pending, read_json, read_objects

ATTEMPTS = "scheduler_schedule_attempts_total"
PLACED = ATTEMPTS + '{profile="default-scheduler",result="scheduled"}'


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: int


def time_scheduler(case: Path) -> Json:
    objects = read_objects(case)
    pending = sum(map(is_pending, objects))
    # A preemptor's first attempt only evicts, so where there are priorities the race ends when all are placed.
    progress = PLACED if any(obj["kind"] == "PriorityClass" for obj in objects) else ATTEMPTS
    with ControlPlane() as plane:
        with ThreadPoolExecutor(8) as pool:
            for _, same_kind in itertools.groupby(objects, lambda obj: str(obj["kind"])):
                list(pool.map(plane.create, same_kind))
        began = time.monotonic()
        plane.start_scheduler(read_json(case / "config.json"))
        wait_for("the scheduler", lambda: plane.scheduler_metric(progress) >= pending, seconds=7200, step=0.5)
        seconds = time.monotonic() - began
        status = Path(f"/proc/{plane.processes['kube-scheduler'].pid}/status").read_text()
        return {"pods": pending, "scheduler_s": round(seconds, 1),
                "scheduler_cpu_s": round(plane.scheduler_metric("process_cpu_seconds_total"), 1),
                "scheduler_placed": int(plane.scheduler_metric(PLACED)),
                "scheduler_peak_mib": int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) >> 10}


def remembered_scheduler_time(case: Path, file: Path) -> Json:
    """Runs the scheduler only if `file` has no figures for this very input."""
    digest = hashlib.sha256((case / "cluster.json").read_bytes() + (case / "config.json").read_bytes()).hexdigest()
    kept = read_json(file) if file.exists() else {"version": 1, "cases": {}}
    if kept.get("version") != 1:
        raise SystemExit(f"{file}: not a version 1 file of scheduler times")
    if digest not in kept["cases"]:
        kept["cases"][digest] = {"case": case.name} | time_scheduler(case)
        file.write_text(json.dumps(kept, indent=1) + "\n")
    return kept["cases"][digest]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: Sequence[str | Path], output: Path) -> Cost:
    # A child of this process would count our memory in its own peak, so GNU time stands in between.
    with output.open("wb") as out, tempfile.NamedTemporaryFile("r") as peak_kib:
        began, cpu_before = time.monotonic(), children_cpu_seconds()
        run = subprocess.run(["time", "--quiet", "--format=%M", f"--output={peak_kib.name}", *command], stdout=out)
        seconds, cpu_seconds = time.monotonic() - began, children_cpu_seconds() - cpu_before
        if run.returncode not in (0, 1):
            raise SystemExit(f"{command[0]} exited with {run.returncode}")
        return Cost(seconds, cpu_seconds, int(peak_kib.read()) >> 10)


def best_of_three(command: Sequence[str | Path]) -> tuple[Cost, str]:
    with tempfile.NamedTemporaryFile() as scratch:
        output = Path(scratch.name)
        return min(run_once(command, output) for _ in range(3)), output.read_text()


def time_koordctl(koordctl: str, case: Path) -> Json:
    cost, output = best_of_three(
        [koordctl, "simulate", "-f", case / "cluster.json", "--config", case / "config.json", "-o", "json"])
    pods = json.loads(output)["pods"]
    return {"pods": len(pods), "koordctl_s": round(cost.seconds, 3), "koordctl_cpu_s": round(cost.cpu_seconds, 3),
            "koordctl_placed": sum(1 for pod in pods if pod["node"]), "koordctl_peak_mib": cost.peak_mib}


def race(case: Path, koordctl: str | None, times: Path | None) -> Json:
    figures = (remembered_scheduler_time(case, times) if times else time_scheduler(case)) | {"case": case.name}
    if koordctl:
        figures |= time_koordctl(koordctl, case)
        figures["ratio"] = round(figures["scheduler_s"] / figures["koordctl_s"])
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("koordctl", nargs="?")
    parser.add_argument("--times", type=Path, metavar="FILE", help="keep the scheduler's figures here, and reuse them")
    print(json.dumps(race(**vars(parser.parse_args()))))
