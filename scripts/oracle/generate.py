#!/usr/bin/env python3
"""Writes a random scheduling case. A theme and a seed always give the same one."""

import argparse
from pathlib import Path

from manifests import write_case
from random_cluster import Generator
from random_configs import Extenders, Profiles
from random_corners import Corners
from random_device_features import BetaDeviceClaims, BetaDevices, DeviceFeatures, SharedDevices
from random_devices import DeviceClaims, Devices
from random_volumes import AttachedVolumes, BoundVolumes, DelayedVolumes
from random_workloads import Workloads

RULES = {"nodes", "spread", "affinity"}
MIXED = RULES | {"resources"}
THEMES: dict[str, tuple[type[Generator], set[str]]] = {
    "resources": (Generator, {"resources"}),
    "nodes": (Generator, {"nodes"}),
    "spread": (Generator, {"spread", "nodes"}),
    "affinity": (Generator, {"affinity"}),
    "mixed": (Generator, MIXED),
    "config": (Generator, MIXED | {"config"}),
    "sampling": (Generator, MIXED | {"sampling"}),
    "corners": (Corners, MIXED),
    "corners-config": (Corners, MIXED | {"config"}),
    "corners-sampling": (Corners, MIXED | {"sampling"}),
    "gates": (Generator, RULES | {"gates"}),
    "preemption": (Generator, {"preemption"}),
    "preemption-mixed": (Generator, RULES | {"preemption"}),
    "preemption-volumes": (BoundVolumes, {"volumes", "preemption"}),
    "volumes": (BoundVolumes, {"volumes"}),
    "attached-volumes": (AttachedVolumes, {"volumes"}),
    "delayed-volumes": (DelayedVolumes, {"volumes"}),
    "devices": (Devices, {"devices"}),
    "device-claims": (DeviceClaims, set()),
    "device-admin": (DeviceClaims, {"admin"}),
    "device-features": (DeviceFeatures, set()),
    "shared-devices": (SharedDevices, {"devices"}),
    "beta-devices": (BetaDevices, {"devices"}),
    "beta-device-claims": (BetaDeviceClaims, set()),
    "workloads": (Workloads, MIXED),
    "profiles": (Profiles, MIXED | {"config"}),
    "profiles-sampling": (Profiles, MIXED | {"config", "sampling"}),
    "extenders": (Extenders, MIXED),
    "extenders-preemption": (Extenders, {"preemption"}),
}


def generate(theme: str, seed: int, case: Path, scale: int = 1) -> None:
    kind, features = THEMES[theme]
    generator = kind(features, f"{theme}/{seed}")
    generator.pending_pods *= scale
    write_case(case, generator.cluster(), generator.config())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("theme", choices=THEMES)
    parser.add_argument("seed", type=int)
    parser.add_argument("case", type=Path, help="the directory to write")
    parser.add_argument("--scale", type=int, default=1, help="make this many times the usual number of pending pods")
    generate(**vars(parser.parse_args()))
