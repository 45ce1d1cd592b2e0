import json
import tempfile
from pathlib import Path

import pytest

from jail_fixture import jail  # noqa: F401
from health.fake_api_server import FakeApiServer
from health.fake_kubelet import FakeKubelet
from health.node_tree import NodeTree, by_name
from health.plugin_process import Plugin
from testbed import wait_for


@pytest.fixture
def tree(tmp_path):
    return NodeTree(tmp_path)


@pytest.fixture
def health(koordctl, tree):
    """Runs `koordctl health` on the tree."""
    return lambda *arguments, **options: koordctl("health", *tree.options(), *arguments, **options)


@pytest.fixture
def check(health, tree):
    """The JSON result of one check on the tree. `settings` is its entry in the config."""
    def run(name, *arguments, settings=None):
        config = ["--config", tree.configure({name: settings})] if settings else []
        done = health("--only", name, "-o", "json", *config, *arguments, exit_code=None)
        assert done.stdout, done.stderr
        result = by_name(json.loads(done.stdout))[name]
        assert done.returncode == {"critical": 1, "unknown": 3}.get(result["status"], 0)
        return result

    return run


@pytest.fixture
def live(jail, koordctl):  # noqa: F811
    """The results, by name, of the checks in `config`, run in the jail."""
    def run(config, *arguments, timeout="60s", under=()):
        done = jail.run(*under, koordctl.path, "health", "--config", "-", "--only", ",".join(config), "-o", "json",
                        "--timeout", timeout, *arguments, stdin=json.dumps(config), check=False)
        assert done.stdout, done.stderr
        return by_name(json.loads(done.stdout))

    return run


@pytest.fixture
def api_server(require, tmp_path):
    require("curl")
    with FakeApiServer(tmp_path) as server:
        yield server


@pytest.fixture
def kubelet(require):
    require("grpc", "grpcio")
    # pytest's own directories are too long for a socket's path.
    with tempfile.TemporaryDirectory() as directory:
        kubelet = FakeKubelet(Path(directory))
        kubelet.start()
        yield kubelet
        kubelet.stop()


@pytest.fixture
def start(koordctl, kubelet, tree, tmp_path):
    """Starts the device plugin on the tree."""
    plugins = []

    def start(*arguments, registers=True):
        before = len(kubelet.registrations)
        plugins.append(Plugin([koordctl.path, "device-plugin", "serve", *tree.options(), "--interval", "20ms",
                               "--plugin-dir", kubelet.directory, "--status-address", "0", *arguments],
                              tmp_path / f"log{len(plugins)}"))
        wait_for("a registration", lambda: not registers or len(kubelet.registrations) > before)
        return plugins[-1]

    yield start
    for plugin in plugins:
        plugin.process.kill()
        plugin.process.wait()
        print(plugin.log())
