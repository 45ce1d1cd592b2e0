"""Scripted servers and proxies on the loopback, for what the real ones cannot be made to do on demand."""
import base64
import contextlib
import http.server
import json
import select
import socket
import socketserver
import ssl
import struct
import threading
import types
import urllib.parse

DISCOVERY = {
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": [
        {"name": "nodes", "singularName": "node", "kind": "Node", "namespaced": False, "verbs": ["list"]}]},
    "/apis": {"kind": "APIGroupList", "groups": []},
}


def status(message):
    return {"apiVersion": "v1", "kind": "Status", "status": "Failure", "message": message}


def nodes_page(*names, following=None):
    items = [{"metadata": {"name": name}} for name in names]
    return {"apiVersion": "v1", "kind": "NodeList", "metadata": {"continue": following}, "items": items}


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.socket(fileno=connection.detach()).close()


class Listener(socketserver.ThreadingTCPServer):
    """Serves on a free port, on threads of its own, for the length of a `with`."""

    daemon_threads = True

    def __init__(self, handler, certificates=None, host="127.0.0.1"):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, 0), handler)
        self.port, self.requests, self.ending = self.server_address[1], [], threading.Event()
        # What becomes of the next connections before their TLS handshake: "close" or "reset".
        self.handshakes, self.tls = [], None
        if certificates:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            self.tls.load_verify_locations(certificates / "ca.crt")
            self.tls.verify_mode = ssl.CERT_OPTIONAL
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    def finish_request(self, request, address):
        with contextlib.suppress(OSError):
            if self.handshakes:
                request.recv(65536)
                if self.handshakes.pop(0) == "reset":
                    reset(request)
            elif self.tls:
                with self.tls.wrap_socket(request, server_side=True) as wrapped:
                    super().finish_request(wrapped, address)
            else:
                super().finish_request(request, address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.shutdown()
        self.server_close()


class ScriptedHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        certificate = self.connection.getpeercert() if self.server.tls else None
        request = types.SimpleNamespace(
            method=self.command, path=url.path, query=dict(urllib.parse.parse_qsl(url.query)), headers=self.headers,
            body=self.rfile.read(int(self.headers["Content-Length"] or 0)), client=self.client_address,
            subject=certificate and certificate["subject"][-1][0][1])
        self.server.requests.append(request)
        script = self.server.replies.get(url.path)
        reply = script.pop(0) if script else self.server.usual
        self.answer(reply(request) if callable(reply) else reply)

    do_POST = do_GET

    def answer(self, reply):
        if reply in ("hang", "close", "reset", "cut"):
            self.close_connection = True
            if reply == "hang":
                self.server.ending.wait()
            elif reply == "reset":
                reset(self.connection)
            elif reply == "cut":
                self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"kind": "List", "items": []}')
            return
        code, body, *headers = reply if isinstance(reply, tuple) else (200, reply)
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        if code is None:
            self.close_connection = True
        else:
            self.send_response(code)
            for header in [("Content-Type", "application/json"), ("Content-Length", len(body)), *headers,
                           *self.server.headers]:
                self.send_header(*header)
            self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(Listener):
    """An API server or an extender. `replies` maps a path to its next answers, and `usual` follows them.

    An answer is a body, (status, body, header...), (None, raw bytes), a function of the request that returns an answer,
    or a fault: "hang", "close", "reset", or "cut" for a body that is shorter than it says.
    """

    def __init__(self, certificates=None, host="127.0.0.1"):
        super().__init__(ScriptedHandler, certificates, host)
        self.replies, self.headers = {}, []
        self.usual = lambda request: DISCOVERY.get(request.path, {"apiVersion": "v1", "kind": "List", "items": []})

    def requests_for(self, path):
        return [request for request in self.requests if request.path == path]


class ProxyHandler(socketserver.BaseRequestHandler):
    def read(self, size):
        data = b""
        while len(data) < size:
            if not (more := self.request.recv(size - len(data))):
                raise ConnectionError
            data += more
        return data

    def read_counted(self):
        return self.read(self.read(1)[0])

    def greet_socks(self):
        login = None
        if 2 in self.read_counted():
            self.request.sendall(b"\5\2")
            self.read(1)
            login = f"{self.read_counted().decode()}:{self.read_counted().decode()}"
            self.request.sendall(b"\1\0")
        else:
            self.request.sendall(b"\5\0")
        kind = self.read(4)[3]
        family, size = {1: (socket.AF_INET, 4), 3: (None, 0), 4: (socket.AF_INET6, 16)}[kind]
        host = socket.inet_ntop(family, self.read(size)) if family else self.read_counted().decode()
        self.read(2)
        self.server.requests.append(("socks5", host, login))
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        return b""

    def greet_http(self, head):
        while not head.endswith(b"\r\n\r\n"):
            head += self.read(1)
        first, *lines = head.decode().split("\r\n")
        method, target, _ = first.split()
        login = next((base64.b64decode(line.split()[-1]).decode() for line in lines
                      if line.lower().startswith("proxy-authorization:")), None)
        host = urllib.parse.urlsplit(f"//{target}" if method == "CONNECT" else target).hostname
        self.server.requests.append(("http", host, login))
        if self.server.refusal:
            self.request.sendall(self.server.refusal)
            raise ConnectionError
        if method != "CONNECT":
            return head
        self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return b""

    def handle(self):
        first = self.read(1)
        unsent = self.greet_socks() if first == b"\5" else self.greet_http(first)
        with socket.create_connection(("127.0.0.1", self.server.target.port)) as target:
            target.sendall(unsent)
            other = {self.request: target, target: self.request}
            while True:
                for end in select.select(list(other), [], [])[0]:
                    if not (data := end.recv(65536)):
                        return
                    other[end].sendall(data)


class Proxy(Listener):
    """Speaks HTTP and SOCKS5, and leads every connection to `target`, whichever host it is asked for.

    `requests` holds (protocol, host, "user:password" or None). With `refusal`, it answers HTTP with those bytes.
    """

    def __init__(self, target, certificates=None):
        super().__init__(ProxyHandler, certificates)
        self.target, self.refusal = target, None
