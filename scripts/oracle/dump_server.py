"""Serves a recorded dump as an API server would, so that `koordctl simulate snapshot` can read the same moment."""

import http.server
import json
import subprocess
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from control_plane import plural_of
from manifests import Json


def matches(obj: Json, field_selector: str) -> bool:
    for term in filter(None, field_selector.split(",")):
        path, _, wanted = term.partition("=")
        value = obj
        for key in path.removesuffix("!").split("."):
            value = value.get(key, {})
        if ((value or "") == wanted) == path.endswith("!"):
            return False
    return True


def answer(items: list[Json], url: str) -> Json:
    """Only discovery and lists across namespaces. A group is served if the dump has one of its objects."""
    parts = urlsplit(url)
    if parts.path == "/apis":
        versions = sorted({obj["apiVersion"] for obj in items} - {"v1"})
        return {"kind": "APIGroupList", "groups": [
            {"name": each.split("/")[0], "versions": [{"groupVersion": each, "version": each.split("/")[1]}]}
            for each in versions]}
    version, _, resource = parts.path.split("/", 2)[-1].rpartition("/")
    selector = parse_qs(parts.query).get("fieldSelector", [""])[0]
    return {"apiVersion": version, "kind": "List", "metadata": {}, "items": [
        {key: value for key, value in obj.items() if key not in ("apiVersion", "kind")} for obj in items
        if (obj["apiVersion"], plural_of(obj["kind"])) == (version, resource) and matches(obj, selector)]}


def snapshot_of(koordctl: str, dump: Json, scratch: Path) -> Json:
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_GET(self) -> None:
            body = json.dumps(answer(dump["items"], self.path)).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        kubeconfig = scratch / "kubeconfig"
        kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "c", "users": [{"name": "c", "user": {}}],
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}))
        try:
            run = subprocess.run([koordctl, "simulate", "snapshot", "--kubeconfig", kubeconfig],
                                 capture_output=True, text=True, timeout=120)
        finally:
            server.shutdown()
    if run.returncode != 0:
        raise RuntimeError(f"no snapshot: {run.stderr.strip()}")
    return json.loads(run.stdout)
