"""Runs the hook commands on a directory tree."""
import http.server
import json
import shutil
import tempfile
import threading
from pathlib import Path

import pytest

from jail_fixture import jail  # noqa: F401
from mocks.daemon import Daemon
from mocks.node_tree import NodeTree


class Node(NodeTree):
    def __init__(self, koordctl, require, directory, **layout):
        super().__init__(directory / "root", **layout)
        self.koordctl = koordctl
        self.require = require
        self.daemons = []
        self.input = directory / "input.json"
        self.journal = self.path("/var/lib/koordctl/hook-journal.json")

    def give(self, *objects):
        partial = self.input.with_suffix(".partial")
        partial.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        partial.rename(self.input)

    def arguments(self, verb, *flags, gates=""):
        inputs = ["-f", self.input] if verb in ("plan", "apply", "show", "serve") and self.input.exists() else []
        return ["hook", verb, "--root", self.root, *inputs, *([f"--feature-gates={gates}"] if gates else []), *flags]

    def run(self, verb, *flags, gates="", **options):
        return self.koordctl(*self.arguments(verb, *flags, gates=gates), **options)

    def json(self, verb, *flags, gates="", **options):
        return self.koordctl.json(*self.arguments(verb, *flags, gates=gates), **options)

    def apply(self, *objects, flags=(), **options):
        """Starts the pods among `objects` that have no cgroups yet."""
        for item in objects:
            if item["kind"] == "Pod" and not self.path(self.host_path(self.cgroup(item), "cpuset.cpus")).exists():
                self.start(item)
        self.give(*objects)
        return self.json("apply", *flags, **options)

    def serve(self, *flags, gates="", interval="20ms", nri=False, proxy=False):
        self.require("grpc")
        settings = ["--status-address=0", f"--runtime-hooks-reconcile-interval={interval}",
                    f"--enable-nri-runtime-hook={nri}", f"--enable-runtime-proxy-hook={proxy}",
                    "--runtime-hooks-nri-backoff-duration=1ms", "--kubelet-sync-interval=50ms"]
        return self.watch([self.koordctl.path, *self.arguments("serve", *settings, *flags, gates=gates)])

    def watch(self, command, **options):
        self.daemons.append(Daemon(command, self.input.with_name(f"{len(self.daemons)}.log"), **options))
        return self.daemons[-1]

    def value(self, pod, container, file):
        return self.read(self.cgroup(pod, container), file)

    def refuse_writes(self, cgroup, file):
        """Even root's: the hooks read through a link, and never write through one."""
        path = self.path(self.host_path(cgroup, file))
        target = path.rename(self.root / f"behind-{file}")
        path.symlink_to(target)
        return target


@pytest.fixture
def make_node(koordctl, require):
    # pytest's own directories have names too long for a socket.
    directory = Path(tempfile.mkdtemp(prefix="koord-"))
    nodes = []

    def make(**layout):
        nodes.append(Node(koordctl, require, directory, **layout))
        return nodes[-1]

    yield make
    for daemon in (daemon for node in nodes for daemon in node.daemons):
        daemon.process.kill()
        daemon.process.wait()
        print(daemon.log()[-5000:])
    shutil.rmtree(directory)


@pytest.fixture
def kubelet(require, tmp_path):
    """It lists `pods`, or fails while that is None. A `body` is sent in place of the list.

    With `kubeconfig` it stands for an API server that has no NodeSLO.
    """
    require("curl")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = (server.body or json.dumps({"kind": "PodList", "apiVersion": "v1", "items": server.pods})).encode()
            self.send_response(404 if "nodeslos" in self.path else 500 if server.pods is None else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pods = server.body = None
        url = f"http://127.0.0.1:{server.server_port}"
        server.flag, server.kubeconfig = f"--kubelet-url={url}", tmp_path / "kubeconfig"
        server.kubeconfig.write_text(json.dumps({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": url}}]}))
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def v1(make_node):
    return make_node()


@pytest.fixture
def v2(make_node):
    return make_node(version=2, kubepods="kubepods.slice")
