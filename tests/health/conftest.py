import json

import pytest

from health.node_tree import NodeTree, by_name
from testbed import Unavailable
from testbed.jail import Jail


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
def jail():
    """Namespaces and a cgroup in which to make a node sick for real."""
    try:
        jail = Jail()
    except Unavailable as reason:
        pytest.skip(str(reason))
    yield jail
    jail.close()


@pytest.fixture
def live(jail, koordctl):
    """The results, by name, of the checks in `config`, run in the jail."""
    def run(config, *arguments, timeout="60s", under=()):
        done = jail.run(*under, koordctl.path, "health", "--config", "-", "--only", ",".join(config), "-o", "json",
                        "--timeout", timeout, *arguments, stdin=json.dumps(config), check=False)
        assert done.stdout, done.stderr
        return by_name(json.loads(done.stdout))

    return run
