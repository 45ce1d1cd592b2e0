"""The order in which pods are tried, and how ties fall."""
import json

from manifests import HOST, REQUIRED
from simulate.objects import node, placements, pod, priority_class, simulate, text_of

CONTEST = [node("a"), priority_class("high", 10), pod("first", cpu="3"),
           pod("urgent", cpu="3", priorityClassName="high")]
BESIDE_DB = {"podAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "db"}}}]}}
DEPENDENT = [node("a"), pod("web", affinity=BESIDE_DB), pod("db", labels={"app": "db"})]
EQUALS = [node(f"n{i}") for i in range(20)] + [pod(f"p{i}") for i in range(5)]


def test_together_the_urgent_pod_goes_first(koordctl):
    result = simulate(koordctl, CONTEST, exit_code=1)
    assert placements(result) == {"first": None, "urgent": "a"}
    assert all("victims" not in entry for entry in result["pods"])


def test_one_by_one_the_urgent_pod_evicts(koordctl):
    first, urgent = simulate(koordctl, CONTEST, "--arrival", "one-by-one", exit_code=1)["pods"]
    assert (first["evictedBy"], urgent["victims"]) == ("default/urgent", ["default/first"])


def test_together_a_failure_is_retried(koordctl):
    assert placements(simulate(koordctl, DEPENDENT)) == {"web": "a", "db": "a"}


def test_one_by_one_a_failure_is_final(koordctl):
    assert placements(simulate(koordctl, DEPENDENT, "--arrival", "one-by-one", exit_code=1)) == {"web": None, "db": "a"}


def test_the_seed_decides_ties(koordctl):
    outputs = [koordctl("simulate", "-f", "-", "-o", "json", "--seed", seed, stdin=text_of(EQUALS)).stdout
               for seed in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]


def test_an_earlier_result_decides_ties(koordctl, tmp_path):
    earlier = simulate(koordctl, EQUALS, "--seed", 1)
    (tmp_path / "earlier.json").write_text(json.dumps(earlier))
    later = simulate(koordctl, EQUALS, "--seed", 2, "--prefer", tmp_path / "earlier.json")
    assert placements(later) == placements(earlier)


def test_an_earlier_result_decides_nothing_but_ties(koordctl, tmp_path):
    (tmp_path / "earlier.json").write_text(json.dumps({"pods": [{"name": "web", "node": "small"}]}))
    objects = [node("small", cpu="1", memory="1Gi"), node("large"), pod("web")]
    assert placements(simulate(koordctl, objects, "--prefer", tmp_path / "earlier.json")) == {"web": "large"}


def test_a_pod_is_explained_on_3000_nodes(koordctl):
    objects = [node(f"n{i}", cpu="1") for i in range(3000)] + [pod("web", cpu="2")]
    filters = simulate(koordctl, objects, "--explain", "default/web", exit_code=1)["pods"][0]["filters"]
    assert list(filters.values()) == [{"NodeResourcesFit": "Insufficient cpu"}] * 3000
