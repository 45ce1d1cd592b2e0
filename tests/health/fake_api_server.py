"""An API server with one Node that can be changed, and one Lease, on the loopback. It is that node's kubelet too."""
import http.server
import json
import threading
import types

NODE_PATH = "/api/v1/nodes/n1"
LEASES_PATH = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = types.SimpleNamespace(method=self.command, path=self.path.partition("?")[0],
                                        body=json.loads(body) if body else None)
        self.server.requests.append(request)
        reply = self.server.script.get(request.path, self.server.usual_reply)(request)
        status, content, *headers = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    do_GET = do_PATCH = do_POST = answer

    def log_message(self, *_):
        pass


class FakeApiServer(http.server.ThreadingHTTPServer):
    """`script` maps a path to a function from the request to a body, or to (status, body, header...)."""

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.script, self.pods = [], {}, []
        self.other_nodes, self.lease = [], None
        self.node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1", "resourceVersion": "1"}, "spec": {},
                     "status": {"allocatable": {"cpu": "4", "memory": "4Gi", "pods": "10"}}}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.kubeconfig = directory / "kubeconfig"
        self.write_kubeconfig()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def write_kubeconfig(self, user=None, url=None):
        self.kubeconfig.write_text(json.dumps({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": url or self.url}}],
            "users": [{"name": "c", "user": user or {}}]}))

    def options(self):
        return ["--kubeconfig", self.kubeconfig, "--kube-node", "n1"]

    def condition(self):
        return next(iter(self.node["status"].get("conditions", [])), None)

    def usual_reply(self, request):
        if request.path.endswith("/pods"):
            return {"apiVersion": "v1", "kind": "PodList", "items": self.pods}
        if request.path == "/api/v1/nodes":
            return {"apiVersion": "v1", "kind": "NodeList", "items": [self.node, *self.other_nodes]}
        if request.path.startswith(LEASES_PATH):
            self.lease = request.body or self.lease
            return {"metadata": self.lease["metadata"] | {"resourceVersion": "1"}} if self.lease else (404, {})
        if request.method == "POST":
            return request.body
        if not request.path.startswith(NODE_PATH):
            return 404, {}
        if request.method == "PATCH":
            version = self.node["metadata"]["resourceVersion"]
            if request.body.get("metadata", {}).get("resourceVersion", version) != version:
                return 409, {}
            self.node["metadata"]["resourceVersion"] = str(int(version) + 1)
            for part in ("spec", "status"):
                self.node[part] |= request.body.get(part, {})
        return self.node
