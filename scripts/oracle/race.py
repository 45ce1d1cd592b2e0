#!/usr/bin/env python3
"""Times the real kube-scheduler, and koordctl if given, on one case.

The scheduler's time runs from its start, with every object already stored, until each pod has had a verdict.
koordctl's time is its whole process, reading and writing included, with its input in the page cache.
Each side's figure is the median of the same number of runs.
"""

import argparse
import hashlib
import json
import re
import resource
import statistics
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
ALGORITHM = "scheduler_scheduling_algorithm_duration_seconds"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: int
    output_bytes: int


def progress_metric(objects: list[Json]) -> str:
    kinds = {obj["kind"] for obj in objects}
    if "PriorityClass" in kinds:  # A preemptor's first attempt only evicts.
        return PLACED
    # Binding waits for a volume's provisioner, which is not the scheduler's time.
    return ALGORITHM + "_count" if "PersistentVolumeClaim" in kinds else ATTEMPTS


def time_scheduler(case: Path) -> Json:
    objects = read_objects(case)
    pending, progress = sum(map(is_pending, objects)), progress_metric(objects)
    kinds = sorted(dict.fromkeys(str(obj["kind"]) for obj in objects), key=lambda kind: kind == "Pod")
    with ControlPlane() as plane:
        with ThreadPoolExecutor(8) as pool:
            for kind in kinds:
                list(pool.map(plane.create, [obj for obj in objects if obj["kind"] == kind]))
        began = time.monotonic()
        plane.start_scheduler(read_json(case / "config.json"))
        wait_for("the scheduler", lambda: plane.scheduler_metric(progress) >= pending, seconds=7200, step=0.5)
        seconds = time.monotonic() - began
        status = Path(f"/proc/{plane.processes['kube-scheduler'].pid}/status").read_text()
        return {"scheduler_s": round(seconds, 1), "scheduler_pods_per_s": round(pending / seconds),
                "algorithm_s": round(plane.scheduler_metric(ALGORITHM + "_sum"), 2),
                "scheduler_cpu_s": round(plane.scheduler_metric("process_cpu_seconds_total"), 1),
                "scheduler_placed": int(plane.scheduler_metric(PLACED)),
                "scheduler_peak_mib": int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) >> 10}


def remembered_scheduler_runs(case: Path, file: Path, runs: int) -> list[Json]:
    """Makes only the runs that `file` lacks for this very input, and saves each at once."""
    digest = hashlib.sha256((case / "cluster.json").read_bytes() + (case / "config.json").read_bytes()).hexdigest()
    kept = read_json(file) if file.exists() else {"version": 2, "cases": {}}
    if kept.get("version") != 2:
        raise SystemExit(f"{file}: not a version 2 file of scheduler times; remove it")
    known = kept["cases"].setdefault(digest, {"case": case.name, "runs": []})["runs"]
    while len(known) < runs:
        known.append(time_scheduler(case))
        file.write_text(json.dumps(kept, indent=1) + "\n")
    return list(known[:runs])


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: Sequence[str | Path]) -> Cost:
    # A child of this process would count our memory in its own peak, so GNU time stands in between.
    with tempfile.TemporaryFile() as out, tempfile.NamedTemporaryFile("r") as peak_kib:
        began, cpu_before = time.monotonic(), children_cpu_seconds()
        run = subprocess.run(["time", "--quiet", "--format=%M", f"--output={peak_kib.name}", *command],
                             stdout=out, stderr=subprocess.PIPE, text=True)
        seconds, cpu_seconds = time.monotonic() - began, children_cpu_seconds() - cpu_before
        if run.returncode not in (0, 1):
            raise SystemExit(f"{command[0]} exited with {run.returncode}: {run.stderr}")
        return Cost(seconds, cpu_seconds, int(peak_kib.read()) >> 10, out.tell())


def median_cost(command: Sequence[str | Path], runs: int) -> Cost:
    costs = [run_once(command) for _ in range(runs)]
    return Cost._make(statistics.median_low(figures) for figures in zip(*costs))


def result_of(command: Sequence[str | Path]) -> Json:
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def time_koordctl(koordctl: str, case: Path, runs: int) -> Json:
    command = [koordctl, "simulate", "-f", str(case / "cluster.json"), "--config", str(case / "config.json"),
               "-o", "json"]
    summary = result_of(command)["summary"]
    cost = median_cost(command, runs)
    return {"pods": summary["pending"], "koordctl_s": round(cost.seconds, 3), "koordctl_placed": summary["placed"],
            "koordctl_cpu_s": round(cost.cpu_seconds, 3), "koordctl_peak_mib": cost.peak_mib}


def race(case: Path, koordctl: str | None, times: Path | None, runs: int) -> Json:
    results = remembered_scheduler_runs(case, times, runs) if times else [time_scheduler(case) for _ in range(runs)]
    figures: Json = {key: statistics.median_low(run[key] for run in results) for key in results[0]}
    figures["case"] = case.name
    if koordctl:
        figures |= time_koordctl(koordctl, case, runs)
        figures["ratio"] = round(figures["scheduler_s"] / figures["koordctl_s"])
        figures["algorithm_ratio"] = round(figures["algorithm_s"] / figures["koordctl_s"])
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("koordctl", nargs="?")
    parser.add_argument("--times", type=Path, metavar="FILE", help="keep the scheduler's figures here, and reuse them")
    parser.add_argument("--runs", type=int, default=1, help="for each side (default: %(default)s)")
    print(json.dumps(race(**vars(parser.parse_args()))))
