"""A scripted API server on the loopback, for what the real one cannot be made to do on demand."""
import http.server
import json
import os
import ssl
import threading
import types
import urllib.parse

import pytest

from testbed.configs import make_certificates


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        certificate = self.connection.getpeercert() if self.server.is_tls else None
        self.server.requests.append(types.SimpleNamespace(
            path=url.path, query=dict(urllib.parse.parse_qsl(url.query)), headers=self.headers,
            subject=certificate and certificate["subject"][-1][0][1]))
        script = self.server.replies.get(url.path)
        usual = {"kind": "APIGroupList", "groups": []} if url.path == "/apis" else {"kind": "List", "items": []}
        reply = script.pop(0) if script else usual
        if reply == "hang":
            self.server.ending.wait()
            return
        status, body, *headers = reply if isinstance(reply, tuple) else (200, reply)
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in [("Content-Length", len(content)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    directory = tmp_path_factory.mktemp("certificates")
    make_certificates(directory)
    return directory


@pytest.fixture
def server(certificates, request):
    """`replies` maps a path to its next answers: a body, (status, body, header...), or "hang"."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.replies, server.ending = [], {}, threading.Event()
    scheme = getattr(request, "param", "https")
    server.is_tls, server.url = scheme == "https", f"{scheme}://127.0.0.1:{server.server_port}"
    if server.is_tls:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificates / "server.crt", certificates / "server.key")
        tls.load_verify_locations(certificates / "ca.crt")
        tls.verify_mode = ssl.CERT_OPTIONAL
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.ending.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def write_config(server, certificates, tmp_path):
    def write(user=None, cluster=None, name="config", context="test"):
        usual = {"server": server.url, "certificate-authority": str(certificates / "ca.crt")}
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({
            "current-context": context,
            "contexts": [{"name": context, "context": {"cluster": context, "user": context}}],
            "clusters": [{"name": context, "cluster": usual | (cluster or {})}],
            "users": [{"name": context, "user": user or {}}]}))
        return path

    return write


@pytest.fixture
def snapshot(koordctl, tmp_path):
    """Runs `simulate snapshot` where it can find no cluster but the test's."""
    def run(*arguments, env=None, **options):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)} | (env or {})
        return koordctl("simulate", "snapshot", *arguments, env=environment, **options)

    return run
