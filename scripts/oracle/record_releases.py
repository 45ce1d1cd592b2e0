#!/usr/bin/env python3
"""Installs random tight releases with Helm on the real control plane, each several times.

See docs/dev/real-installs.md.

Each line of FILE is one release: its cluster, its manifests, and the pods that each install left without a node.
"""

import argparse
import json
import os
import signal
import sys
import time
from pathlib import Path

from control_plane import collection_path, wait_for
from live_cluster import PATIENCE_S, LiveCluster, live_cluster
from manifests import Json, manifest
from observer import app_of
from random_releases import NAMESPACE, TightRelease
from story_file import seed_range

CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset"]
# Owners come before what they would make again.
MADE_KINDS = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ControllerRevision"]


def write_chart(directory: Path, manifests: str) -> None:
    (directory / "templates").mkdir(parents=True, exist_ok=True)
    (directory / "Chart.yaml").write_text("apiVersion: v2\nname: tight\nversion: 1.0.0\n")
    (directory / "templates/all.yaml").write_text(manifests)


def install(cluster: LiveCluster, chart: Path) -> list[str]:
    """Returns a line for each pod that is left without a node."""
    def start_pods_that_are_waited_for() -> None:
        stateful_sets = cluster.seen.all("StatefulSet")
        if any(each["status"].get("replicas", 0) < each["spec"]["replicas"] for each in stateful_sets):
            cluster.stand_ins.start_pods()

    def may_fit_later() -> bool:
        return any("topologySpreadConstraints" in pod["spec"] for pod in cluster.pending_pods())

    cluster.helm("install", "tight", str(chart), "--namespace", NAMESPACE, "--disable-openapi-validation")
    cluster.run_to_rest(start_pods_that_are_waited_for, may_fit_later)
    return [f"a pod of {app_of(pod)} is pending" for pod in cluster.pending_pods()]


def uninstall(cluster: LiveCluster) -> None:
    for kind in MADE_KINDS:
        if cluster.seen.all(kind):
            cluster.plane.call("DELETE", collection_path(manifest("apps/v1", kind, "", NAMESPACE)))
            cluster.await_idle()
    cluster.plane.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}/pods?labelSelector=app")
    cluster.plane.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}/secrets?labelSelector=owner%3Dhelm")
    wait_for("the pods to go", lambda: not any(map(app_of, cluster.seen.all("Pod"))), PATIENCE_S)
    cluster.await_idle()


def record(cluster: LiveCluster, seed: int, installs: int) -> Json:
    release, chart = TightRelease(seed), cluster.plane.dir / "chart"
    manifests = "\n---\n".join(map(json.dumps, release.manifests))
    write_chart(chart, manifests)
    for obj in release.cluster:
        cluster.plane.create(obj)
    cluster.await_idle()
    cluster.stand_ins.start_pods()
    cluster.await_idle()
    dump = cluster.seen.all("Node") + cluster.seen.all("Pod")
    for obj in dump:
        obj["metadata"].pop("managedFields", None)
    faults = []
    for _ in range(installs):
        faults.append(install(cluster, chart))
        uninstall(cluster)
    cluster.plane.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}/pods")
    cluster.plane.call("DELETE", "/api/v1/nodes")
    return {"version": 1, "name": str(seed), "dump": {"apiVersion": "v1", "kind": "List", "items": dump},
            "manifests": manifests, "options": [], "faults": faults}


def main(seeds: list[range], file: Path, installs: int) -> None:
    done = {json.loads(line)["name"] for line in file.read_text().splitlines()} if file.exists() else set()
    with live_cluster(CONTROLLERS) as cluster, file.open("a") as out:
        cluster.plane.create(manifest("v1", "Namespace", NAMESPACE))
        for seed in (seed for each in seeds for seed in each if str(seed) not in done):
            started, cpu = time.monotonic(), cluster.cpu_seconds()
            recording = record(cluster, seed, installs)
            print(json.dumps(recording, separators=(",", ":")), file=out, flush=True)
            print(f"{seed}: {time.monotonic() - started:.0f} s, {cluster.cpu_seconds() - cpu:.1f} s of CPU; pending:",
                  *map(len, recording["faults"]), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 1-100; one that FILE already has is kept")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--installs", type=int, default=5)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # The Go programs use less CPU time if they collect garbage less often.
    os.environ.update(GOGC="800")
    main(**vars(parser.parse_args()))
