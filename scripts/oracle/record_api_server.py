#!/usr/bin/env python3
"""Records what the real API server and controllers make of random templates, updates, pods and quotas.

It writes DIRECTORY/SUBJECT.json.gz, which tests/oracle/test_api_server.py replays.
"""

import argparse
import gzip
import json
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from control_plane import ApiError, ControlPlane, collection_path, find_program, object_path, wait_for
from manifests import Json, manifest
from random_policies import STORAGE_CLASSES, Policies
from random_templates import Templates
from random_updates import RESIZING_CLASSES, random_update


def refusal_of(plane: ControlPlane, obj: Json, query: str = "") -> str | None:
    """Creates `obj`, or returns why not."""
    try:
        plane.call("POST", collection_path(obj) + query, obj)
    except ApiError as error:
        return str(error)
    return None


def reason_in(refusal: str | None) -> str | None:
    return refusal and refusal.split("forbidden: ", 1)[1]


def dumped(obj: Json) -> Json:
    obj["metadata"].pop("managedFields", None)
    return obj


def workload(kind: str, name: str, template: Json) -> Json:
    if kind == "Job":
        template = template | {"spec": (template["spec"] or {}) | {"restartPolicy": "Never"}}
        return manifest("batch/v1", kind, name, spec={"suspend": True, "template": template})
    spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template}
    return manifest("apps/v1", kind, name, spec=spec | ({} if kind == "DaemonSet" else {"replicas": 0}))


def revisions_by_owner(plane: ControlPlane) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    for kind in ("ReplicaSet", "ControllerRevision"):
        for obj in plane.call("GET", f"/apis/apps/v1/{kind.lower()}s")["items"]:
            owner = obj["metadata"]["ownerReferences"][0]["name"]
            found.setdefault(owner, []).append({"apiVersion": "apps/v1", "kind": kind} | dumped(obj))
    return found


def wait_until_seen(plane: ControlPlane, obj: Json) -> None:
    def is_seen() -> bool:
        live = plane.call("GET", object_path(obj))
        return bool(live["status"].get("observedGeneration") == live["metadata"]["generation"])
    wait_for("a controller", is_seen)


def record_templates(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a workload and an edit of its template. `rollsOut` says whether a controller made a revision."""
    templates = Templates(dice, plane.call("GET", "/openapi/v3/apis/apps/v1")["components"]["schemas"])
    plane.start_controllers(["deployment", "replicaset", "statefulset", "daemonset"])
    cases: list[Json] = []
    while len(cases) < count:
        kind, name = dice.choice(["Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job"]), f"w{len(cases)}"
        first = templates.edited(templates.fresh())
        before, after = workload(kind, name, first), workload(kind, name, templates.edited(first))
        if refusal_of(plane, after, "?dryRun=All") or refusal_of(plane, before, "?dryRun=All"):
            continue
        cases.append({"before": before, "after": after,
                      "storedAfter": dumped(plane.call("POST", collection_path(after) + "?dryRun=All", after)),
                      "stored": dumped(plane.create(before))})
    controlled = [case for case in cases if case["before"]["kind"] != "Job"]
    for case in controlled:
        wait_until_seen(plane, case["before"])
    revisions = revisions_by_owner(plane)
    for case in controlled:
        case["revision"] = revisions[case["before"]["metadata"]["name"]][0]
        plane.call("PUT", object_path(case["after"]), case["after"])
    for case in controlled:
        wait_until_seen(plane, case["after"])
    time.sleep(2)  # A change of notation alone leaves the generation as it is.
    revisions = revisions_by_owner(plane)
    for case in controlled:
        case["rollsOut"] = len(revisions[case["before"]["metadata"]["name"]]) > 1
    return cases


def apply_all(plane: ControlPlane, objects: list[Json]) -> set[str]:
    """Returns the names of those that kubectl applied."""
    done = subprocess.run(
        [find_program("kubectl"), f"--kubeconfig={plane.kubeconfig}", f"--cache-dir={plane.dir}/cache", "apply",
         "--validate=false", "-o", "name", "-f", "-"],
        input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}), capture_output=True, text=True)
    # A server that has died has refused nothing. One that lives may have closed our idle connection.
    wait_for("kube-apiserver", lambda: plane.call("GET", "/version"), seconds=10)
    return {line.rpartition("/")[2] for line in done.stdout.splitlines()}


def record_updates(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a live object and a manifest that is valid by itself, and whether `kubectl apply` took it."""
    classes = [dumped(plane.create(storage)) for storage in RESIZING_CLASSES]
    updates: list[tuple[Json, Json, str]] = []
    while len(updates) < count:
        update = random_update(dice, f"o{len(updates)}")
        if not any(refusal_of(plane, version, "?dryRun=All") for version in update[:2]):
            updates.append(update)
    apply_all(plane, [before for before, _, _ in updates])
    cases = []
    for before, after, path in updates:
        if before["kind"] == "PersistentVolumeClaim" and dice.random() < 0.8:
            plane.call("PATCH", object_path(before), {"spec": {"volumeName": "disk"}})
            plane.set_status(before, {"phase": "Bound", "capacity": before["spec"]["resources"]["requests"]})
        if before["kind"] == "Deployment" and dice.random() < 0.5:
            plane.call("PATCH", object_path(before), {"spec": {"replicas": 5}})
        surroundings = classes if before["kind"] == "PersistentVolumeClaim" else []
        cases.append({"dump": surroundings + [dumped(plane.call("GET", object_path(before)))], "manifest": after,
                      "path": path})
    taken = apply_all(plane, [case["manifest"] for case in cases])
    for case in cases:
        case["taken"] = case["manifest"]["metadata"]["name"] in taken
        case["replicas"] = plane.call("GET", object_path(case["manifest"])).get("spec", {}).get("replicas")
    return cases


def record_security(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a namespace and a pod, with the message that refuses it."""
    policies = Policies(dice)
    namespaces = [policies.secured_namespace(f"n{at}") for at in range(max(1, count // 5))]
    for namespace in namespaces:
        plane.create(namespace)
    time.sleep(1)  # Admission reads from a cache.
    cases: list[Json] = []
    while len(cases) < count:
        namespace = dice.choice(namespaces)
        pod = policies.secured_pod(f"p{len(cases)}", namespace["metadata"]["name"])
        refusal = refusal_of(plane, pod, "?dryRun=All")
        if refusal is None or "violates PodSecurity" in refusal:
            cases.append({"namespace": namespace, "pod": pod, "refusal": reason_in(refusal)})
    return cases


def record_quotas(plane: ControlPlane, dice: random.Random, count: int) -> list[Json]:
    """Each case is a dump of a namespace, and manifests with the message that refuses each."""
    policies = Policies(dice)
    classes = [dumped(plane.create(storage)) for storage in STORAGE_CLASSES]
    plane.start_controllers(["resourcequota"])
    made = {}
    for name in (f"n{at}" for at in range(max(1, count // 10))):
        made[name] = [manifest("v1", "Namespace", name)]
        made[name] += [policies.counted_object(f"old{at}", name) for at in range(dice.randint(0, 4))]
        made[name] += policies.limits(name)
        for obj in made[name]:
            plane.create(obj)
    time.sleep(3)  # The quota controller reads from caches, and so does admission.
    for name in made:
        wait_for("a quota's status",
                 lambda: plane.call("GET", f"/api/v1/namespaces/{name}/resourcequotas/quota")["status"].get("used"))
    time.sleep(1)
    cases = []
    for name, objects in made.items():
        dump = classes + [dumped(plane.call("GET", object_path(obj))) for obj in objects]
        offered = [policies.counted_object(f"new{at}", name) for at in range(10)]
        refusals = [refusal_of(plane, obj) for obj in offered]
        cases.append({"dump": dump, "manifests": offered,
                      "refusals": [reason_in(refusal) for refusal in refusals]})
    return cases


SUBJECTS: dict[str, Callable[[ControlPlane, random.Random, int], list[Json]]] = {
    "templates": record_templates, "updates": record_updates, "security": record_security, "quotas": record_quotas}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("subjects", nargs="+", choices=list(SUBJECTS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200, help="about how many objects to offer")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    for subject in options.subjects:
        with ControlPlane() as control_plane:
            recorded = SUBJECTS[subject](control_plane, random.Random(options.seed), options.count)
        text = json.dumps(recorded, separators=(",", ":"))
        (options.directory / f"{subject}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
