"""containerRuntime, kubelet and nodeReady at scripted servers. tests/system/test_sick_node.py has the real ones."""
import importlib
import json
import socket
import sys
import tempfile
import threading
from concurrent import futures
from pathlib import Path

import pytest

from health.fake_kubelet import encode
from health.node_tree import by_name
from testbed import wait_for

READY = [("RuntimeReady", 1), ("NetworkReady", 1)]


@pytest.fixture
def endpoint(tree):
    """Where the tree's /run/cri.sock is bound. pytest's own directories are too long for a socket's path."""
    with tempfile.TemporaryDirectory() as directory:
        tree.root = tree.root.rename(Path(directory, "root"))
        (tree.root / "run").mkdir()
        yield tree.root / "run/cri.sock"


@pytest.fixture
def ask(check):
    return lambda: check("containerRuntime", settings={"endpoint": "unix:///var/run/cri.sock"})


@pytest.fixture
def serve(require, endpoint):
    """Call it with the handlers of RuntimeService's methods."""
    require("grpcio")
    grpc = importlib.import_module("grpc")
    server = grpc.server(futures.ThreadPoolExecutor(2))

    def start(**methods):
        handlers = {name: grpc.unary_unary_rpc_method_handler(method) for name, method in methods.items()}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("runtime.v1.RuntimeService", handlers)])
        server.add_insecure_port(f"unix:{endpoint}")
        server.start()

    yield start
    server.stop(None).wait()


def status_of(conditions):
    encoded = [(1, encode((1, name), (2, holds), (3, "Why"), (4, "so"))) for name, holds in conditions]
    # Newer runtimes add fields, and this one makes the reply longer than HTTP/2's first window.
    return lambda *_: encode((1, encode(*encoded))) + encode((2, bytes(120))) * 1000


def no_sandboxes(*_):
    return b""


@pytest.mark.needs("grpcio")
@pytest.mark.parametrize("conditions, status, says", [
    (READY, "ok", "the runtime at /run/cri.sock answers"),
    ([("RuntimeReady", 0), ("NetworkReady", 1)], "critical", "is not RuntimeReady: Why: so"),
    ([("RuntimeReady", 1), ("NetworkReady", 0)], "warning", "is not NetworkReady: Why: so"),
    ([], "critical", "is not RuntimeReady: it is not reported")])
def test_the_runtimes_own_conditions(serve, ask, conditions, status, says):
    serve(Status=status_of(conditions), ListPodSandbox=no_sandboxes)
    result = ask()
    assert result["status"] == status and says in result["message"]


@pytest.mark.needs("grpcio")
def test_a_runtime_that_is_ready_and_cannot_list_its_pods(serve, ask):
    code = importlib.import_module("grpc").StatusCode.UNAVAILABLE
    serve(Status=status_of(READY), ListPodSandbox=lambda _, context: context.abort(code, "the store is locked"))
    result = ask()
    assert result["status"] == "critical" and result["message"].endswith("fails ListPodSandbox: the store is locked")


def test_a_socket_that_is_gone_or_left_behind(ask, endpoint):
    assert ask()["message"].endswith("does not answer Status: No such file or directory")
    with socket.socket(socket.AF_UNIX) as left_behind:
        left_behind.bind(str(endpoint))
    result = ask()
    assert result["status"] == "critical" and result["message"].endswith("Connection refused")


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", bytes(range(256))])
def test_a_server_that_is_no_runtime(ask, endpoint, reply):
    def answer():
        with listener.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(reply)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(endpoint))
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        assert ask()["status"] == "critical"


def test_an_endpoint_must_be_a_socket(health, tree):
    config = tree.configure({"containerRuntime": {"endpoint": "tcp://localhost:1"}})
    assert "must be like unix://" in health("--config", config, exit_code=2).stderr


@pytest.mark.parametrize("files, path", [
    ({"/var/lib/kubelet/kubeadm-flags.env": 'ARGS="--a=b --container-runtime-endpoint=unix:///var/run/a.sock"\n',
      "/var/lib/kubelet/config.yaml": "containerRuntimeEndpoint: unix:///run/b.sock\n"}, "/run/a.sock"),
    ({"/var/lib/kubelet/config.yaml": "containerRuntimeEndpoint: unix:///run/b.sock\n"}, "/run/b.sock"),
    *(({"/var/lib/kubelet/kubeadm-flags.env": edited.replace("FLAG", "--container-runtime-endpoint")}, "/run/a.sock")
      for edited in ['#ARGS="FLAG=/run/old.sock"\nARGS="FLAG=/run/a.sock"\n; FLAG=/run/older.sock\n',
                     "ARGS='FLAG=unix:///run/a.sock'\r\n", 'ARGS="FLAG=/run/old.sock \\\n\tFLAG /run/a.sock\\\n"']),
    ({"/var/lib/kubelet/config.yaml": 'containerRuntimeEndpoint: ""\ncontainerRuntimeEndpoint: /run/b.sock\n'},
     "/run/b.sock"),
    ({"/var/lib/kubelet/config.yaml": 'containerRuntimeEndpoint: ""\n', "/run/crio/x": ""}, "/run/crio/crio.sock"),
    ({"/run/k3s/containerd/x": "", "/run/containerd/s/x": ""}, "/run/k3s/containerd/containerd.sock"),
    ({"/run/containerd/s/x": ""}, None)])
def test_the_socket_is_found_from_the_kubelets_files_or_the_runtimes(jail, live, files, path):
    for name, text in files.items():
        jail.path(name).parent.mkdir(parents=True, exist_ok=True)
        jail.path(name).write_text(text)
    result = live({"containerRuntime": True})["containerRuntime"]
    assert result["status"] == ("critical" if path else "unknown")
    assert (f"at {path} does not answer" if path else "set endpoint") in result["message"]


@pytest.mark.needs("curl")
def test_a_kubelet_with_another_root_directory_is_checked(jail, koordctl):
    jail.run("mkdir", "-p", "/var/lib/kubelet/device-plugins", "/run/crio")
    done = jail.run(koordctl.path, "health", "--sample", "1ms", "--timeout", "60s", "-o", "json", check=False)
    results = by_name(json.loads(done.stdout))
    assert [results[name]["status"] for name in ("kubelet", "containerRuntime", "serviceRestarts")] == [
        "critical", "critical", "unknown"]


@pytest.mark.needs("curl")
def test_the_kubelet_is_asked_where_its_configuration_says(jail, live):
    def result(config):
        jail.path("/var/lib/kubelet/config.yaml").write_text(config)
        return live({"kubelet": True})["kubelet"]

    jail.run("sh", "-ec", "mkdir -p /var/lib/kubelet /run/pages; touch /run/pages/healthz")
    jail.spawn(sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", "/run/pages", "9248")
    wait_for("the server", lambda: jail.connect(9248)).close()
    assert result("healthzPort: 9248\nhealthzBindAddress: 0.0.0.0\n")["status"] == "ok"
    assert result("healthzPort: 10248\nhealthzPort: 9248\n")["status"] == "ok"
    assert result("healthzBindAddress: '::1'\n")["message"].startswith("http://[::1]:10248/healthz does not answer")
    assert result("healthzPort: [\n")["message"].startswith("http://127.0.0.1:10248/healthz does not answer")
    assert result("healthzPort: 0\n")["status"] == "unknown"


@pytest.mark.parametrize("conditions, status, says", [
    ({"Ready": "True", "DiskPressure": "False", "HealthProblem": "True"}, "ok", "the Node is Ready"),
    ({"Ready": True}, "ok", "the Node is Ready"),
    ({"Ready": "False"}, "critical", "Ready=False: why"),
    ({"Ready": "Unknown"}, "critical", "Ready=Unknown: why"),
    ({"Ready": "True", "DiskPressure": "True"}, "warning", "DiskPressure=True: why"),
    ({}, "unknown", "needs a Node with a Ready condition")])
def test_the_nodes_conditions(check, tmp_path, conditions, status, says):
    listed = [{"type": kind, "status": holds, "message": "why"} for kind, holds in conditions.items()]
    (tmp_path / "node.json").write_text(json.dumps(
        {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}, "status": {"conditions": listed}}))
    result = check("nodeReady", "-f", tmp_path / "node.json")
    assert result["status"] == status and says in result["message"]
