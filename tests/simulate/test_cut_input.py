"""Each example's input, cut at random points, is refused or gives the result of what is left, as PyYAML reads it."""
import json
import random

import pytest
import yaml

from needs import PROJECT
from simulate.objects import text_of

CUTS = 12
EXAMPLES = PROJECT / "examples"
SIMULATED = {
    "shop": ["shop/cluster.yaml", "shop/data.yaml", "shop/upkeep.yaml", "shop/storefront.yaml"],
    "rollout": ["shop/cluster.yaml", "rollout/checkout.yaml"],
    "capacity": ["capacity/node.yaml", "capacity/worker.yaml"],
    "koordinator": ["koordinator/cluster.yaml", "koordinator/workloads.yaml"],
}


class Loader(yaml.SafeLoader):
    """To Kubernetes, a time is a string."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def objects_in(text):
    documents = [document for document in yaml.load_all(text, Loader) if document]
    return [item for document in documents for item in document.get("items", [document]) or []]


def joined(files):
    return "\n---\n".join((EXAMPLES / file).read_text() for file in files)


def as_kubectl_lists(text):
    return {"apiVersion": "v1", "items": objects_in(text), "kind": "List", "metadata": {"resourceVersion": ""}}


def as_snapshot(text):
    return {"apiVersion": "koordctl/v1", "kind": "List", "skipped": [], "items": objects_in(text)}


# Whether any cut that loses part of an object can be told, and how to make the form.
FORMS = {
    "documents": (False, lambda text: text),
    "JSON documents": (False, lambda text: "\n---\n".join(map(json.dumps, objects_in(text)))),
    "kubectl YAML": (True, lambda text: yaml.safe_dump(as_kubectl_lists(text))),
    "kubectl JSON": (True, lambda text: json.dumps(as_kubectl_lists(text), indent=4)),
    "snapshot": (True, lambda text: json.dumps(as_snapshot(text), indent=2)),
}


def cut_points(text, seed):
    """Half are at the end of a line, where what is left is most often valid."""
    chance = random.Random(seed)
    line_ends = [at + 1 for at, letter in enumerate(text) if letter == "\n"]
    return [0, len(text), *chance.sample(range(len(text)), CUTS // 2), *chance.choices(line_ends, k=CUTS // 2)]


def check_cuts(answer, text, tells_every_cut, seed):
    """`answer` gives None for input that it refuses."""
    whole = objects_in(text)
    assert answer(text) is not None
    for point in cut_points(text, seed):
        result = answer(text[:point])
        if result is None:
            continue
        left = objects_in(text[:point])
        assert left, f"nothing is left at {point}"
        assert left == whole or not tells_every_cut, f"a cut at {point} is not noticed"
        assert [one["kind"] for one in left] == [one["kind"] for one in whole[:len(left)]], f"cut at {point}"
        assert result == answer(text_of(left)), f"cut at {point}"


def answering(koordctl, *command, members):
    def answer(text):
        done = koordctl(*command, "-f", "-", "-o", "json", stdin=text, exit_code=(0, 1, 2, 3))
        if done.returncode >= 2:
            assert "internal-fault" not in done.stderr
            return None
        result = json.loads(done.stdout)
        return done.returncode, [result[member] for member in members]
    return answer


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("example", SIMULATED)
def test_simulate(koordctl, example, form):
    tells_every_cut, make = FORMS[form]
    answer = answering(koordctl, "simulate", members=["pods", "resources"])
    check_cuts(answer, make(joined(SIMULATED[example])), tells_every_cut, example + form)


@pytest.mark.parametrize("name", ["state.yaml", "state.json"])
def test_a_written_state(koordctl, tmp_path, name):
    koordctl("simulate", "-f", "-", "--write-state", tmp_path / name, stdin=joined(SIMULATED["shop"]), exit_code=1)
    answer = answering(koordctl, "simulate", members=["pods", "resources"])
    check_cuts(answer, (tmp_path / name).read_text(), True, name)


@pytest.mark.needs("hook")
@pytest.mark.parametrize("form", FORMS)
def test_hook_plan(koordctl, form):
    tells_every_cut, make = FORMS[form]
    answer = answering(koordctl, "hook", "plan", "--assume", "v2-systemd", members=["changes"])
    check_cuts(answer, make(joined(["hook/nodeslo.yaml", "hook/colocation.yaml"])), tells_every_cut, form)


@pytest.mark.needs("health")
@pytest.mark.parametrize("form", FORMS)
def test_health(koordctl, tmp_path, form):
    tells_every_cut, make = FORMS[form]
    state = tmp_path / "state.yaml"
    koordctl("simulate", "-f", "-", "--write-state", state, stdin=joined(SIMULATED["capacity"]))
    check = answering(koordctl, "health", "--root", tmp_path, "--only", "podNum", members=["checks"])

    def answer(text):
        result = check(text)
        return result and (result[0], [(one["status"], one["readings"]) for one in result[1][0]])

    check_cuts(answer, make(yaml.safe_dump_all(objects_in(state.read_text()))), tells_every_cut, form)
