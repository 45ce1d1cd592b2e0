"""What would make an unplaced pod fit."""
import pytest

from manifests import HOST, REQUIRED, ZONE, node_selector
from simulate.objects import bound, node, pod, simulate

DB = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "db"}}}


def nearest(koordctl, objects):
    entry, = simulate(koordctl, objects, "--explain", "all", exit_code=1)["pods"]
    return [(near["node"], [need["message"] for need in near["needs"]]) for near in entry["nearest"]]


def test_all_that_a_node_lacks_is_named(koordctl):
    taints = [{"key": key, "effect": "NoSchedule"} for key in ("spot", "old")]
    objects = [node("a", taints=taints, unschedulable=True), bound(pod("db", cpu="3300m", memory="7680Mi"), "a"),
               pod("web", nodeSelector={"disk": "ssd"})]
    assert nearest(koordctl, objects) == [("a", [
        "uncordon the node", "add a toleration for spot:NoSchedule", "add a toleration for old:NoSchedule",
        "needs the label disk=ssd", "needs 300m more cpu", "needs 512Mi more memory"])]


def test_the_nearest_come_first(koordctl):
    objects = [node(name, cpu=cpu) for name, cpu in {"tiny": "1", "near": "4", "far": "4", "tinier": "500m"}.items()]
    objects += [bound(pod("x", cpu="3"), "far"), bound(pod("y", cpu="2100m"), "near"), pod("web", cpu="2")]
    assert [name for name, _ in nearest(koordctl, objects)] == ["near", "far", "tiny"]


@pytest.mark.parametrize("spec, need", [
    ({"affinity": {"nodeAffinity": {REQUIRED: node_selector("arch", "arm")}}}, "needs a label to match arch=arm"),
    ({"affinity": {"podAntiAffinity": {REQUIRED: [DB]}}}, f"needs no pod with app=db in its {HOST}"),
    ({"topologySpreadConstraints": [DB | {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]},
     f"needs the label {ZONE}"),
    ({"containers": [{"name": "main", "image": "a", "ports": [{"containerPort": 80, "hostPort": 80}]}]},
     "needs host port 80, which default/db holds"),
])
def test_a_rule_is_put_in_words(koordctl, spec, need):
    database = bound(pod("db", labels={"app": "db"}), "a")
    database["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    assert nearest(koordctl, [node("a"), database, pod("web", **spec)]) == [("a", [need])]
