#!/usr/bin/env python3
"""Times the real kube-scheduler, and koordctl if given, on one case.

The scheduler's time runs from its start, with every object already stored, until each pod has had a verdict.
koordctl's time is its whole process, reading and writing included, with its input in the page cache.
Each side's figure is the median of the same number of runs. If the scheduler was stopped at its time limit,
`scheduler_stopped` is true: its pods a second are those so far, and its times and the ratios are lower bounds.
"""

import argparse
import hashlib
import json
import re
import resource
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from control_plane import ControlPlane
from manifests import Json, is_pending, read_json, read_objects

ATTEMPTS = "scheduler_schedule_attempts_total"
PLACED = ATTEMPTS + '{profile="default-scheduler",result="scheduled"}'
ALGORITHM = "scheduler_scheduling_algorithm_duration_seconds"
PREEMPTIONS = "scheduler_preemption_attempts_total"
POLL_SECONDS = 0.5
DEFAULT_LIMIT = 180
TIMES_VERSION = 3
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: int
    output_bytes: int


def progress_metrics(objects: list[Json]) -> tuple[str, str]:
    """The metric that counts the pods which have had their verdict, and one that also counts those half way to it."""
    kinds = {obj["kind"] for obj in objects}
    if "PriorityClass" in kinds:  # A preemptor's first attempt only evicts, and it then goes to the end of the queue.
        return PLACED, PREEMPTIONS
    # Binding waits for a volume's provisioner, which is not the scheduler's time.
    done = ALGORITHM + "_count" if "PersistentVolumeClaim" in kinds else ATTEMPTS
    return done, done


def exit_on_signals() -> None:
    """Without this, a `timeout` around us or a closed terminal would leave the control plane running."""
    def leave(number: int, _: object) -> None:
        for each in ENDING_SIGNALS:  # `timeout` sends its signal twice.
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for number in ENDING_SIGNALS:
        signal.signal(number, leave)


def time_scheduler(case: Path, limit: float) -> Json:
    """After `limit` seconds the scheduler is stopped, and the figures are those so far."""
    objects = read_objects(case)
    pending, (done, begun) = sum(map(is_pending, objects)), progress_metrics(objects)
    kinds = sorted(dict.fromkeys(str(obj["kind"]) for obj in objects), key=lambda kind: kind == "Pod")
    with ControlPlane() as plane:
        with ThreadPoolExecutor(8) as pool:
            for kind in kinds:
                list(pool.map(plane.create, [obj for obj in objects if obj["kind"] == kind]))
        began = time.monotonic()
        plane.start_scheduler(read_json(case / "config.json"))
        pods, last_step = 0.0, time.monotonic()
        while (seconds := time.monotonic() - began) < limit and pods < pending:
            time.sleep(POLL_SECONDS)
            pods, earlier = plane.scheduler_metric(done), pods
            if pods > earlier:
                last_step = time.monotonic()
        is_stopped = pods < pending
        if is_stopped:
            pods = min(pending, max(pods, plane.scheduler_metric(begun)))
        # One that has tried every pod and places no more is waiting for a timer, and its time says nothing.
        if is_stopped and pods == pending and time.monotonic() - last_step > limit / 2 and earlier > 0:
            raise SystemExit(f"{case.name}: kube-scheduler is stuck at {earlier:.0f} of {pending} pods")
        status = Path(f"/proc/{plane.processes['kube-scheduler'].pid}/status").read_text()
        return {"scheduler_s": round(seconds, 1), "scheduler_pods_per_s": round(pods / seconds, 1),
                "scheduler_stopped": is_stopped,
                "algorithm_s": round(plane.scheduler_metric(ALGORITHM + "_sum"), 2),
                "scheduler_cpu_s": round(plane.scheduler_metric("process_cpu_seconds_total"), 1),
                "scheduler_placed": int(plane.scheduler_metric(PLACED)),
                "scheduler_peak_mib": int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) >> 10}


def remembered_scheduler_runs(case: Path, file: Path, runs: int, limit: float) -> list[Json]:
    """Makes only the runs that `file` lacks for this very input, and saves each at once. One that was stopped at a
    lower limit is made again."""
    digest = hashlib.sha256((case / "cluster.json").read_bytes() + (case / "config.json").read_bytes()).hexdigest()
    kept = read_json(file) if file.exists() else {"version": TIMES_VERSION, "cases": {}}
    if kept.get("version") != TIMES_VERSION:
        raise SystemExit(f"{file}: not a version {TIMES_VERSION} file of scheduler times; remove it")
    known = kept["cases"].setdefault(digest, {"case": case.name, "runs": []})["runs"]
    known[:] = [run for run in known if not run["scheduler_stopped"] or run["scheduler_s"] >= limit]
    while len(known) < runs:
        known.append(time_scheduler(case, limit))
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


def race(case: Path, koordctl: str | None, times: Path | None, runs: int, limit: float) -> Json:
    exit_on_signals()
    results = (remembered_scheduler_runs(case, times, runs, limit) if times
               else [time_scheduler(case, limit) for _ in range(runs)])
    figures: Json = {key: statistics.median_low(run[key] for run in results) for key in results[0]}
    figures["case"] = case.name
    if koordctl:
        figures |= time_koordctl(koordctl, case, runs)
        figures["ratio"] = round(figures["scheduler_s"] / figures["koordctl_s"])
        figures["algorithm_ratio"] = round(figures["algorithm_s"] / figures["koordctl_s"])
    return figures


def add_limit_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=float, default=DEFAULT_LIMIT, metavar="SECONDS",
                        help="stop kube-scheduler after this long, and give lower bounds (default: %(default)s)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("koordctl", nargs="?")
    parser.add_argument("--times", type=Path, metavar="FILE", help="keep the scheduler's figures here, and reuse them")
    parser.add_argument("--runs", type=int, default=1, help="for each side (default: %(default)s)")
    add_limit_option(parser)
    print(json.dumps(race(**vars(parser.parse_args()))))
