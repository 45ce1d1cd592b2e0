import json
from functools import partial

import pytest

from simulate.koordinator_objects import Run
from simulate.objects import text_of


@pytest.fixture
def saved(tmp_path):
    """Writes a text, an object or a list of objects to a new file, and returns its path."""
    def save(content, suffix=".json"):
        path = tmp_path / f"file{len(list(tmp_path.iterdir()))}{suffix}"
        is_list = isinstance(content, list)
        path.write_text(content if isinstance(content, str) else text_of(content) if is_list else json.dumps(content))
        return path
    return save


@pytest.fixture
def scripted(koordctl, saved):
    """Simulates with a Lua script, in which a plugin may be called Mine. Returns the finished process."""
    def run(script, objects, *options, exit_code=(0, 1), profile=None):
        enabled = [{"name": "Mine"}] if '"Mine"' in script else []
        profile = profile or {"plugins": {"multiPoint": {"enabled": enabled}}}
        config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
                  "profiles": [profile]}
        done = koordctl("simulate", "-f", saved(objects), "--config", saved(config), "--plugin", saved(script, ".lua"),
                        "-o", "json", *options, exit_code=exit_code)
        done.result = json.loads(done.stdout) if done.stdout else None
        return done
    return run


@pytest.fixture
def koord(koordctl, tmp_path):
    """Schedules objects as koord-scheduler would."""
    return partial(Run, koordctl, tmp_path / "state.json")
