import json
from functools import partial

import pytest

from simulate.koordinator_objects import CHART, Run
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


@pytest.fixture
def chart(koord):
    """The same with the chart's default configuration, in which Coscheduling preempts."""
    return partial(koord, example=CHART)


@pytest.fixture
def running(koordctl, saved):
    """Gives the file of the state in which these objects come to rest."""
    def state_of(objects):
        state = saved("")
        koordctl("simulate", "-f", saved(objects), "--write-state", state)
        return state
    return state_of


@pytest.fixture
def ask(koordctl, saved):
    """Runs simulate on files and lists of objects. --plain must give the same, and recounts after each round."""
    def result_of(inputs, *options, command=(), exit_code=0):
        files = [word for each in inputs for word in ("-f", saved(each) if isinstance(each, list) else each)]
        result = koordctl.json("simulate", *command, *files, *options, exit_code=exit_code)
        assert koordctl.json("simulate", *command, *files, *options, "--plain", exit_code=exit_code) == result
        return result
    return result_of


@pytest.fixture
def replay(ask):
    """Replays a list of objects, with and without --plain."""
    return lambda objects, *options, exit_code=0: ask([objects], *options, command=["replay"], exit_code=exit_code)
