#!/usr/bin/env python3
"""Asks the real API server and scheduler about each device selector of a table, and writes their answers into it.

A line is an outcome, a tab and an expression. The outcome is `true`, `false`, `error: TEXT` from the scheduler, or
`refused` or `too costly` from the API server. In the expression, @ stands for `device.attributes["gpu.example.com"]`.
"""

import argparse
from pathlib import Path

from control_plane import ApiError
from manifests import DEFAULT_CONFIG, manifest
from random_devices import RESOURCE, device_class, resource_slice
from record import Recorder, running_cluster

# tests/unit/cel/selector_test.cpp builds the same device.
DEVICE = {
    "attributes": {"model": {"string": "A100"}, "name": {"string": " Größe-x "}, "numa": {"int": 1},
                   "mig": {"bool": True}, "version": {"version": "550.54.15-rc.1+b7"},
                   "resource.kubernetes.io/pcieRoot": {"string": "pci0000:00"}},
    "capacity": {"memory": {"value": "40Gi"}, "other.example.com/share": {"value": "1500m"}}}
DEVICES_PER_SLICE = 128


def outcome(recorder: Recorder, name: str, expression: str) -> str:
    selector = {"cel": {"expression": expression.replace("@", 'device.attributes["gpu.example.com"]')}}
    try:
        recorder.plane.create(manifest(RESOURCE, "ResourceClaim", name, spec={"devices": {"requests": [
            {"name": "r", "exactly": {"deviceClassName": "gpu", "selectors": [selector]}}]}}))
    except ApiError as error:
        return "too costly" if "exceeds cost limit" in str(error) else "refused"
    result = next(recorder.admit(manifest("v1", "Pod", name, spec={
        "containers": [{"name": "main", "image": "app"}],
        "resourceClaims": [{"name": "c", "resourceClaimName": name}]})))
    if result["node"]:
        return "true"
    message: str = result["message"]
    return "false" if "cannot allocate all claims" in message else "error: " + message.split("CEL runtime error: ")[-1]


def record(table: Path) -> None:
    lines = table.read_text().splitlines()
    # Each selector that holds takes a device.
    devices = [{"name": f"gpu-{i}"} | DEVICE for i in range(DEVICES_PER_SLICE)]
    objects = [manifest("v1", "Node", "node", status={"capacity": {"pods": len(lines)}}), device_class("gpu"),
               *(resource_slice("gpu", f"pool-{i}", devices, nodeName="node")
                 for i in range(len(lines) // DEVICES_PER_SLICE + 1))]
    with running_cluster(objects, DEFAULT_CONFIG) as recorder:
        for i, line in enumerate(lines):
            if line and not line.startswith("#"):
                expression = line.split("\t")[-1]
                lines[i] = f"{outcome(recorder, f'line-{i + 1}', expression)}\t{expression}"
    table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    record(parser.parse_args().table)
