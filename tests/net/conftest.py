import json
import os
import socket

import pytest

from net.loopback import Proxy, Server
from testbed.configs import make_certificates


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    directory = tmp_path_factory.mktemp("certificates")
    make_certificates(directory)
    return directory


@pytest.fixture
def server(certificates, request):
    """It speaks HTTPS, unless the test's parameter for it is "http"."""
    with Server(certificates if getattr(request, "param", "https") == "https" else None) as server:
        yield server


@pytest.fixture
def proxy(server):
    with Proxy(server) as proxy:
        yield proxy


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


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


@pytest.fixture
def simulate(koordctl, tmp_path):
    """Runs `simulate` on these objects, with a scheduler configuration that has these extenders."""
    def run(objects, extenders, *arguments, question=(), allow=True, env=None, **options):
        (tmp_path / "objects.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        (tmp_path / "scheduler.json").write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "extenders": extenders}))
        return koordctl("simulate", *question, "-f", "objects.json", "--config", "scheduler.json",
                        *(["--allow-extenders"] if allow else []), *arguments, cwd=tmp_path,
                        env={"PATH": os.environ["PATH"]} | (env or {}), **options)

    return run
