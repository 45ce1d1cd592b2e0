#!/usr/bin/env python3
"""Offers each pod of DIRECTORY/pods.tsv to the real API server through kubectl, and writes the answers into it.

A line is `accepted` or `refused`, a namespace, and the fields of a pod's spec in YAML, separated by tabs.
REQUIRED and PREFERRED stand for the two long field names of affinity.
"""

import argparse
import subprocess
import time
from pathlib import Path

from control_plane import ControlPlane
from manifests import PREFERRED, REQUIRED


def is_row(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def pod_text(row: str) -> str:
    _, namespace, fields = row.replace("REQUIRED", REQUIRED).replace("PREFERRED", PREFERRED).split("\t")
    if "containers:" not in fields:
        fields += ", containers: [{name: a, image: i}]"
    return f"apiVersion: v1\nkind: Pod\nmetadata: {{name: p, namespace: {namespace}}}\nspec: {{{fields}}}\n"


def answer(plane: ControlPlane, row: str) -> str:
    (plane.dir / "pod.yaml").write_text(pod_text(row))
    try:
        plane.kubectl("create", "--dry-run=server", "-f", f"{plane.dir}/pod.yaml")
    except subprocess.CalledProcessError:
        return "refused"
    return "accepted"


def record(directory: Path) -> None:
    table = directory / "pods.tsv"
    with ControlPlane() as plane:
        plane.kubectl("create", "-f", f"{directory}/surroundings.yaml")
        time.sleep(1)  # Admission reads from a cache.
        lines = [answer(plane, line) + line[line.index("\t"):] if is_row(line) else line
                 for line in table.read_text().splitlines()]
    table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    record(parser.parse_args().directory)
