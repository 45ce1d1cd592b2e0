"""The daemons' /metrics and /healthz, on a device plugin that has no kubelet."""
import contextlib
import http.client
import re
import socket
import subprocess
import tempfile

import pytest

pytestmark = pytest.mark.needs("health", "grpc")


@pytest.fixture
def address(koordctl, tmp_path):
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/loadavg").write_text("0.00 0.00 0.00 1/1 1\n")
    # pytest's own directories are too long for a socket's path.
    with tempfile.TemporaryDirectory() as sockets:
        command = [koordctl.path, "device-plugin", "serve", "--root", tmp_path, "--only", "load5", "--state",
                   tmp_path / "state", "--plugin-dir", sockets, "--status-address", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
            try:
                ports = (found[1] for line in daemon.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
                yield "127.0.0.1", int(next(ports))
            finally:
                daemon.terminate()
        assert daemon.returncode == 0


def ask(address, method, path):
    with contextlib.closing(http.client.HTTPConnection(*address, timeout=120)) as connection:
        connection.request(method, path)
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_it_serves_its_pages_and_nothing_else(address):
    status, body = ask(address, "GET", "/metrics?any=query")
    assert status == 200 and b"# TYPE" in body
    assert ask(address, "HEAD", "/metrics") == (200, b"")
    assert ask(address, "GET", "/other")[0] == 404
    assert ask(address, "POST", "/metrics")[0] == 405


def test_silent_and_broken_clients_keep_no_probe_out(address):
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(address, timeout=120)) for _ in range(300)]
        clients[-1].sendall(b"GET /metrics HT")
        clients[-2].sendall(b"\0\xff not HTTP\r\n\r\n")
        assert ask(address, "GET", "/metrics")[0] == 200
        # The probe got in at the cost of the oldest clients, and not after they had all timed out.
        assert clients[0].recv(1) == b""
        clients[-1].sendall(b"TP/1.0\r\n\r\n")
        assert b" 200 " in clients[-1].recv(100)
