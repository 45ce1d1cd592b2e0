"""Kubernetes objects as plain dictionaries, and the files of a case directory."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = Any
HOST, ZONE, RACK = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "example.com/rack"
GPU = "nvidia.com/gpu"
REQUIRED, PREFERRED = (f"{when}DuringSchedulingIgnoredDuringExecution" for when in ("required", "preferred"))
DEFAULT_CONFIG = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
WORKLOAD_KINDS = {"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"}


def manifest(version: str, kind: str, name: str, namespace: str | None = None, **body: Json) -> Json:
    meta = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": meta} | body


def node_selector(key: str, *values: str) -> Json:
    return {"nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}]}


def namespace_of(meta: Json) -> str:
    return str(meta.get("namespace", "default"))


def key_of(meta: Json) -> str:
    return f"{namespace_of(meta)}/{meta['name']}"


def is_pending(obj: Json) -> bool:
    return obj["kind"] == "Pod" and not obj["spec"].get("nodeName")


def read_json(path: Path) -> Json:
    """Reads `path`, or else `path`.gz."""
    if path.exists():
        return json.loads(path.read_bytes())
    return json.loads(gzip.decompress(path.with_name(path.name + ".gz").read_bytes()))


def read_objects(case: Path) -> list[Json]:
    return list(read_json(case / "cluster.json")["items"])


def write_list(path: Path, objects: Iterable[Json]) -> None:
    """Writes one object a line, without holding them all."""
    with path.open("w") as out:
        out.write('{"apiVersion":"v1","kind":"List","items":[')
        for i, obj in enumerate(objects):
            out.write((",\n" if i else "\n") + json.dumps(obj, separators=(",", ":")))
        out.write("\n]}\n")


def write_case(case: Path, objects: Iterable[Json], config: Json) -> None:
    case.mkdir(parents=True, exist_ok=True)
    write_list(case / "cluster.json", objects)
    (case / "config.json").write_text(json.dumps(config, indent=1) + "\n")


def write_expected(case: Path, expected: Json) -> None:
    text = json.dumps({"version": 1} | expected, sort_keys=True)
    (case / "expected.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
