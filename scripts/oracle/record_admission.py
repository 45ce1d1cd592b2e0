#!/usr/bin/env python3
"""Offers each row of DIRECTORY/*.tsv to the real API server through kubectl, and writes the answers into the tables.

A row's columns are `accepted` or `refused`; an apiVersion and a kind, or for a pod a namespace; and fields in YAML: an
object's own, or those of a pod's spec. The words in SHORTHAND stand for longer texts. A refused row has a fourth
column, which is not recorded: the field that koordctl must name.
"""

import argparse
import subprocess
import time
from pathlib import Path

from control_plane import ControlPlane
from manifests import PREFERRED, REQUIRED

CONTAINERS = "containers: [{name: a, image: i}]"
SHORTHAND = {
    "REQUIRED": REQUIRED, "PREFERRED": PREFERRED,
    "SELECTOR": "selector: {matchLabels: {app: a}}",
    "JOB_TEMPLATE": "template: {spec: {restartPolicy: Never, CONTAINERS}}",
    "TEMPLATE": "template: {metadata: {labels: {app: a}}, spec: {CONTAINERS}}",
    "CONTAINERS": CONTAINERS,
}


def is_row(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def manifest_text(row: str) -> str:
    for word, text in SHORTHAND.items():
        row = row.replace(word, text)
    subject, fields = row.split("\t")[1:3]
    if " " in subject:
        version, kind = subject.split()
        metadata = "" if fields.startswith("metadata:") else "metadata: {name: p}, "
        return f"---\n{{apiVersion: {version}, kind: {kind}, {metadata}{fields}}}\n"
    if "containers:" not in fields:
        fields += f", {CONTAINERS}"
    return f"apiVersion: v1\nkind: Pod\nmetadata: {{name: p, namespace: {subject}}}\nspec: {{{fields}}}\n"


def answer(plane: ControlPlane, row: str) -> str:
    (plane.dir / "row.yaml").write_text(manifest_text(row))
    try:
        plane.kubectl("create", "--dry-run=server", "-f", f"{plane.dir}/row.yaml")
    except subprocess.CalledProcessError:
        plane.call("GET", "/version")  # A server that has died has refused nothing.
        return "refused"
    return "accepted"


def record(directory: Path) -> None:
    with ControlPlane() as plane:
        plane.kubectl("create", "-f", f"{directory}/surroundings.yaml")
        time.sleep(1)  # Admission reads from a cache.
        for table in sorted(directory.glob("*.tsv")):
            lines = [answer(plane, line) + line[line.index("\t"):] if is_row(line) else line
                     for line in table.read_text().splitlines()]
            table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    record(parser.parse_args().directory)
