"""Takes a snapshot of given objects, through a scripted API server."""
import json
import os

from control_plane import collection_path
from net.loopback import Server


def selected(request, items):
    """Of the selectors, it knows those that a snapshot sends."""
    phases = [part.partition("!=")[2] for part in request.query.get("fieldSelector", "").split(",")]
    label = request.query.get("labelSelector")
    return [item for item in items if item["kind"] != "Pod" or (
        item.get("status", {}).get("phase", "Pending") not in phases
        and (label is None or label in item["metadata"].get("labels", {})))]


def snapshot_of(koordctl, objects, directory):
    """Returns the snapshot's items."""
    lists = {}
    for obj in objects:
        root = "/api/v1" if obj["apiVersion"] == "v1" else f"/apis/{obj['apiVersion']}"
        lists.setdefault(f"{root}/{collection_path(obj).rpartition('/')[2]}", []).append(obj)
    versions = {tuple(obj["apiVersion"].split("/")) for obj in objects if obj["apiVersion"] != "v1"}
    groups = [{"name": group, "versions": [{"version": version}]} for group, version in sorted(versions)]
    with Server() as server:
        server.replies["/apis"] = [{"kind": "APIGroupList", "groups": groups}]
        server.usual = lambda request: {"kind": "List", "items": selected(request, lists.get(request.path, []))}
        config = directory / "kubeconfig"
        config.write_text(json.dumps({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": server.url}}], "users": [{"name": "c", "user": {}}]}))
        done = koordctl("simulate", "snapshot", "--kubeconfig", config, env={"PATH": os.environ["PATH"]})
    return json.loads(done.stdout)["items"]
