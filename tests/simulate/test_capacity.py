"""simulate capacity. tests/oracle holds its answers against the real scheduler."""
import pytest

from manifests import HOST, REQUIRED, ZONE, manifest
from simulate import koordinator_objects
from simulate.objects import bound, config, node, pod, priority_class, workload

TWO = [node("a"), node("b")]


def capacity(koordctl, saved, objects, *options, exit_code=0):
    return koordctl.json("simulate", "capacity", "-f", saved(objects), *options, exit_code=exit_code)


def test_pending_pods_come_first_and_the_next_copy_is_explained(koordctl, saved):
    result = capacity(koordctl, saved, TWO + [pod("big", cpu="3500m")], "--copies-of", saved(pod("web")))
    assert result["copies"] == 4 and "2 Insufficient cpu" in result["next"]["message"]
    assert result["next"]["nearest"][0]["needs"][0]["message"] == "needs 500m more cpu"


def test_copies_evict_nothing(koordctl, saved):
    objects = [node("a"), priority_class("high", 10), bound(pod("old", cpu="4"), "a")]
    urgent = saved(pod("web", priorityClassName="high"))
    assert capacity(koordctl, saved, objects, "--copies-of", urgent, exit_code=1)["copies"] == 0


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "Job"])
def test_more_replicas_of_a_workload_that_runs(koordctl, saved, kind):
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "web"}}}]}}
    web = workload(kind, "web", 1, affinity=apart)
    assert capacity(koordctl, saved, TWO + [node("c"), web], "--copies-of", saved(web))["copies"] == 2


def test_a_quota_stops_the_copies(koordctl, saved):
    quota = manifest("v1", "ResourceQuota", "few", "default", spec={"hard": {"pods": "3"}})
    result = capacity(koordctl, saved, TWO + [quota], "--copies-of", saved(pod("web")))
    assert (result["copies"], result["next"]["reason"]) == (3, "NotCreated")


def test_more_fit_than_requests_suggest(koordctl, saved):
    licensed = pod("web", cpu="100m", memory="1Mi")
    licensed["spec"]["containers"][0]["resources"]["limits"] = {"example.com/licence": "1"}
    ignoring = config(pluginConfig=[{"name": "NodeResourcesFit", "args": {"ignoredResourceGroups": ["example.com"]}}])
    assert capacity(koordctl, saved, TWO, "--copies-of", saved(licensed), "--config", saved(ignoring))["copies"] == 80


def test_at_least_sets_the_exit_code(koordctl, saved):
    options = ["--copies-of", saved(pod("web")), "--drain", "a", "--at-least"]
    result = capacity(koordctl, saved, TWO, *options, 4)
    assert (result["copies"], result["drain"]["nodes"]) == (4, ["a"])
    capacity(koordctl, saved, TWO, *options, 5, exit_code=1)


@pytest.mark.parametrize("copied, words", [([pod("a"), pod("b")], "holds 2"), ([node("c")], "holds 0"),
                                           ([workload("DaemonSet", "agent")], "one pod on each node")])
def test_what_cannot_be_copied(koordctl, saved, copied, words):
    assert words in koordctl("simulate", "capacity", "-f", saved(TWO), "--copies-of", saved(copied), exit_code=2).stderr


@pytest.mark.parametrize("daemons, new_nodes", [([], 3), ([workload("DaemonSet", "agent")], 5)])
def test_the_fewest_new_nodes(koordctl, saved, daemons, new_nodes):
    objects = TWO + daemons + [workload("Deployment", "web", 20)]
    result = capacity(koordctl, saved, objects, "--add-node", saved(node("n")))
    assert (result["newNodes"], result["summary"]["unplaced"]) == (new_nodes, 0)


def test_a_pod_that_fits_elsewhere_may_take_the_new_node(koordctl, saved):
    objects = [node("a", cpu="2"), pod("small"), pod("large", cpu="8")]
    assert capacity(koordctl, saved, objects, "--add-node", saved(node("n", cpu="8", memory="16Gi")))["newNodes"] == 2


def test_no_new_node_is_needed(koordctl, saved):
    assert capacity(koordctl, saved, TWO + [pod("web")], "--add-node", saved(node("n")))["newNodes"] == 0


def test_a_pod_that_no_such_node_takes_is_named(koordctl, saved):
    objects = TWO + [pod("huge", cpu="9"), workload("Deployment", "web", 9)]
    result = capacity(koordctl, saved, objects, "--add-node", saved(node("n")), exit_code=1)
    assert (result["newNodes"], [entry["name"] for entry in result["pods"] if not entry["node"]]) == (1, ["huge"])


def test_only_the_template_that_helps_is_copied(koordctl, saved):
    templates = saved([node(zone, labels={ZONE: zone}) for zone in "xy"])
    result = capacity(koordctl, saved, TWO + [pod("web", nodeSelector={ZONE: "y"})], "--add-node", templates)
    assert result["newNodeNames"] == ["y-new-1"]


def test_copies_of_a_running_pod_are_not_its_controllers(koordctl, saved):
    member = bound(pod("web-abc-x", labels={"app": "web"}), "a")
    member["metadata"] |= {"uid": "1", "ownerReferences": [
        {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-abc", "uid": "2", "controller": True}]}
    objects = TWO + [member, workload("Deployment", "web", 4)]
    assert capacity(koordctl, saved, objects, "--copies-of", saved(member))["copies"] == 4


@pytest.mark.parametrize("arrival", ["together", "one-by-one"])
@pytest.mark.parametrize("minimum, copies", [(3, 8), (9, 0)])
def test_copies_of_a_gangs_pod_come_together(koordctl, saved, arrival, minimum, copies):
    gang = "gang.scheduling.koordinator.sh/"
    member = koordinator_objects.pod("g", annotations={gang + "name": "g", gang + "min-available": str(minimum)})
    result = capacity(koordctl, saved, TWO + [koordinator_objects.config()], "--copies-of", saved(member),
                      "--arrival", arrival, exit_code=int(copies == 0))
    assert result["copies"] == copies


def test_a_drain_may_not_select_the_new_nodes(koordctl, saved):
    old, new = (node(name, labels={"pool": "x"}) for name in ("old", "new"))
    done = koordctl("simulate", "capacity", "-f", saved([old, pod("web")]), "--drain", "pool=x",
                    "--add-node", saved(new), exit_code=2)
    assert "the new nodes too" in done.stderr
