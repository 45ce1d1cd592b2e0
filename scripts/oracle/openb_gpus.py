#!/usr/bin/env python3
"""Writes the openb trace for koord-scheduler: nodes.json, and its tasks as whole.json and as shared.json."""

import argparse
import csv
import os
from copy import deepcopy
from pathlib import Path

from manifests import GPU, Json, manifest, write_list
from workloads import TRACE_VARIABLE, openb

PERCENT = "koordinator.sh/gpu"
# The trace gives no memory sizes, and its tasks ask for none.
CARD = {"koordinator.sh/gpu-core": "100", "koordinator.sh/gpu-memory-ratio": "100", "koordinator.sh/gpu-memory": "16Gi"}


def with_devices(node: Json) -> list[Json]:
    cards = int(node["status"]["allocatable"].get(GPU, 0))
    if not cards:
        return [node]
    node["status"]["allocatable"][PERCENT] = str(100 * cards)
    del node["status"]["allocatable"][GPU]
    return [node, manifest("scheduling.koordinator.sh/v1alpha1", "Device", node["metadata"]["name"], spec={
        "devices": [{"type": "gpu", "minor": minor, "health": True, "resources": CARD} for minor in range(cards)]})]


def asking_for(percent_of_each: int, task: Json) -> Json:
    pod = deepcopy(task)
    pod["spec"]["schedulerName"] = "koord-scheduler"
    for amounts in pod["spec"]["containers"][0]["resources"].values():
        if GPU in amounts:
            amounts[PERCENT] = str(int(amounts.pop(GPU)) * percent_of_each)
    return pod


def write_trace(directory: Path) -> None:
    objects = openb()
    tasks = [obj for obj in objects if obj["kind"] == "Pod"]
    with (Path(os.environ[TRACE_VARIABLE]) / "pods.csv").open() as table:
        percent = {row["name"]: -(-int(row["gpu_milli"]) // 10) for row in csv.DictReader(table)}
    directory.mkdir(parents=True, exist_ok=True)
    write_list(directory / "nodes.json", (one for obj in objects if obj["kind"] == "Node" for one in with_devices(obj)))
    write_list(directory / "whole.json", (asking_for(100, task) for task in tasks))
    write_list(directory / "shared.json", (asking_for(percent[task["metadata"]["name"]], task) for task in tasks))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"It reads the trace in ${TRACE_VARIABLE}.")
    parser.add_argument("directory", type=Path)
    write_trace(parser.parse_args().directory)
