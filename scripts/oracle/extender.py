"""HTTP extenders on loopback whose answers depend only on names, so that both schedulers get the same ones."""

import json
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from manifests import Json

# Stands in a stored config for the address that the server gets when it starts.
PLACEHOLDER = "http://127.0.0.1:0"


def roll(sides: int, *words: str) -> int:
    return zlib.crc32("/".join(words).encode()) % sides


def offered(request: Json) -> list[str]:
    return request["NodeNames"] or [node["metadata"]["name"] for node in request["Nodes"]["items"]]


def filter_nodes(salt: str, request: Json) -> Json:
    if roll(29, salt) == 0:
        return {"Error": "the inventory is being rebuilt"}
    rolls = {node: roll(7, salt, node) for node in offered(request)}
    kept = [node for node, value in rolls.items() if value > 1]
    reply: Json = {
        "FailedNodes": {node: "no licence is free" for node, value in rolls.items() if value == 0},
        "FailedAndUnresolvableNodes": {node: "wrong firmware" for node, value in rolls.items() if value == 1}}
    if request["NodeNames"]:
        return reply | {"NodeNames": kept}
    return reply | {"Nodes": {"items": [n for n in request["Nodes"]["items"] if n["metadata"]["name"] in kept]}}


def prioritize(salt: str, request: Json) -> Json:
    return [{"Host": node, "Score": roll(11, salt, node)} for node in offered(request)]


def preempt(salt: str, request: Json) -> Json:
    """Keeps the nodes that the filter will accept once the victims have gone."""
    candidates = request["NodeNameToMetaVictims"] or {
        node: victims | {"Pods": [{"UID": pod["metadata"]["uid"]} for pod in victims["Pods"]]}
        for node, victims in request["NodeNameToVictims"].items()}
    return {"NodeNameToMetaVictims": {node: victims for node, victims in candidates.items() if roll(7, salt, node) > 1}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        _, name, verb = self.path.split("/")
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if name == "broken":
            self.send_error(500)
            return
        answer = {"filter": filter_nodes, "prioritize": prioritize, "preempt": preempt}[verb]
        body = json.dumps(answer(f"{name}/{request['Pod']['metadata']['name']}", request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(config: Json) -> Iterator[Json]:
    """Runs the extenders of `config`, if it has any, and gives the config with their address filled in."""
    if "extenders" not in config:
        yield config
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield json.loads(json.dumps(config).replace(PLACEHOLDER, f"http://127.0.0.1:{server.server_port}"))
        finally:
            server.shutdown()
