"""A spec that is written again is not checked and decoded again. One that differs in anything is."""
import json

import pytest

from simulate.objects import node, placements, pod, simulate, text_of


def after_its_like(old, new):
    """Two manifests, of which the second has `new` in the place of `old`."""
    first, second = (json.dumps(pod(name, priority=0, hostname="web")) for name in ("first", "second"))
    assert old in second
    return text_of([node("a")]) + f"\n---\n{first}\n---\n{second.replace(old, new)}\n"


@pytest.mark.parametrize("old, new, place", [
    ('"priority": 0', '"priority": "0"', "spec.priority"),
    ('"hostname": "web"', '"hostnam": "eweb"', "spec.hostnam"),
    ('"hostname": "web"', '"hostname": "Web"', "spec.hostname"),
    ('"name": "second"', '"name": "second", "label": {}', "metadata.label"),
    ('"kind": "Pod"', '"kind": "Pod", "status": {"phas": ""}', "status.phas"),
], ids=["a type", "where a key ends", "a value that scheduling does not read", "the metadata", "the status"])
def test_a_fault_is_found_after_a_pod_without_it(koordctl, old, new, place):
    said = koordctl("simulate", "-f", "-", stdin=after_its_like(old, new), exit_code=2).stderr
    assert "Pod default/second" in said and place in said


def test_a_repeated_key_is_warned_of_after_a_pod_without_it(koordctl):
    manifests = after_its_like('"hostname": "web"', '"hostname": "db", "hostname": "web"')
    assert "hostname is repeated" in koordctl("simulate", "-f", "-", stdin=manifests).stderr


def test_a_warning_names_the_first_of_many_pods(koordctl, saved):
    pods = [pod(f"p{number}", cpu="1m", memory="100m") for number in range(2000)]
    dump = saved({"apiVersion": "v1", "kind": "List", "items": [node("a"), *pods]})
    said = koordctl("simulate", "-f", dump, exit_code=1).stderr
    assert "Pod default/p0:" in said and said.count("did you mean 100Mi") == 1


def test_pods_that_are_alike_keep_their_node(koordctl):
    objects = [node("a"), pod("p", cpu="2", nodeName="a"), pod("q", cpu="2", nodeName="a"), pod("new")]
    assert placements(simulate(koordctl, objects, exit_code=1)) == {"new": None}
