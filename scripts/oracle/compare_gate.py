#!/usr/bin/env python3
"""Holds koordctl's default verdicts against what record_releases.py or record_charts.py saw.

See docs/dev/real-installs.md.

Exits with 1 if koordctl passes what failed on the real control plane, fails with every seed what passed there, or
refuses an input.
"""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from manifests import Json

WRONG = ("passed, and really failed", "failed with every seed, and really passed", "refused")


def read_recordings(file: Path) -> list[Json]:
    data = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
    recordings = [json.loads(line) for line in data.splitlines()]
    if any(each["version"] != 1 for each in recordings):
        raise SystemExit(f"{file}: not a version 1 recording")
    return recordings


def simulate(koordctl: str, recording: Json, *options: str) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as dump:
        json.dump(recording["dump"], dump)
        dump.flush()
        files = ["-f", dump.name, *(["-f", "-"] if recording["manifests"] else [])]
        return subprocess.run([koordctl, "simulate", *files, *recording["options"], *options, "-o", "json"],
                              input=recording["manifests"], capture_output=True, text=True)


def outcome(koordctl: str, recording: Json) -> tuple[str, str]:
    """What koordctl said beside what really happened, and the details."""
    failures = [faults for faults in recording["faults"] if faults]
    real = f"{len(failures)} of {len(recording['faults'])} real tries failed"
    real += f" ({failures[0][0]})" if failures else ""
    run = simulate(koordctl, recording)
    if run.returncode > 1:
        return "refused", run.stderr.strip()
    if run.returncode == 0:
        way = "on tight room" if "seeds" in json.loads(run.stdout) else "in one run"
        return "passed, and really failed" if failures else f"passed {way}, and really passed", real
    if len(failures) == len(recording["faults"]):
        return "failed, and really failed each time", real
    good_seeds = json.loads(simulate(koordctl, recording, "--seeds", "100").stdout)["seeds"]["good"]
    real += f", and {100 - good_seeds} of 100 seeds"
    if good_seeds == 0:
        return "failed with every seed, and really passed", real
    return f"failed with some seeds, and really {'failed at times' if failures else 'passed'}", real


def main(koordctl: str, file: Path, verbose: bool) -> int:
    counts: Counter[str] = Counter()
    for recording in read_recordings(file):
        kind, details = outcome(koordctl, recording)
        counts[kind] += 1
        if verbose or kind in WRONG:
            print(f"{recording['name']}: {kind}: {details}", flush=True)
    for kind, count in counts.most_common():
        print(f"{count:4} {kind}")
    return 1 if counts.keys() & WRONG else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("koordctl")
    parser.add_argument("file", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print a line for each recording")
    sys.exit(main(**vars(parser.parse_args())))
