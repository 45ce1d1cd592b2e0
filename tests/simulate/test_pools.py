"""--autoscale and `simulate pools`. tests/oracle holds their answers against the real cluster-autoscaler."""
import json

import pytest

from manifests import GPU, HOST, REQUIRED, ZONE, manifest
from simulate.objects import budget, cautious, changed, node, pod, priority_class, text_of, workload
from simulate.pool_objects import added, codes, node_pools, pool, replica_set

WEB = workload("Deployment", "web", 8)
TYPE = "node.kubernetes.io/instance-type"


@pytest.fixture
def grow(ask, saved):
    def result_of(objects, pools, *options, **keywords):
        return ask([objects], "--autoscale", saved(pools), *options, **keywords)
    return result_of


def test_manifests_and_pools_are_enough(grow):
    result = grow([WEB], node_pools(pool("a", price=0.2), pool("gpu", 8, min=1, price=1, template={
        "taints": [{"key": GPU, "effect": "NoSchedule"}]})))
    assert added(result) == {"a": 2, "gpu": 1} and len(result["pools"][0]["forPods"]) == 8
    assert result["cost"]["before"]["hourly"] == 0 and result["cost"]["after"] == {"hourly": 1.4, "monthly": 1022}
    assert result["autoscaler"]["rules"].startswith("cluster-autoscaler")


def test_without_pools_a_no_is_about_todays_nodes(ask):
    assert "fixed-nodes" in codes(ask([[node("a"), WEB]], exit_code=1))
    assert "fixed-nodes" not in codes(ask([[node("a"), pod("web")]]))


def test_each_pool_says_why_it_does_not_help(grow):
    pools = node_pools(pool("small"), pool("full", 16, max=0),
                       pool("tainted", 16, template={"taints": [{"key": "x", "effect": "NoSchedule"}]}))
    spare = [priority_class("spare", -11), pod("spare", priorityClassName="spare")]
    groups = grow([pod("big", cpu="9"), *spare], pools, exit_code=1)["notHelped"]
    big, expendable = sorted(groups, key=lambda group: group["pods"])
    assert "Insufficient cpu" in big["pools"]["small"] and "maximum of 0" in big["pools"]["full"]
    assert "taint" in big["pools"]["tainted"] and "priority below -10" in expendable["pools"]["small"]


@pytest.mark.parametrize("expander, chosen", [
    ("least-waste", {"small": 4}), ("least-nodes", {"large": 1}), ("priority", {"preferred": 2}),
    ("price", {"cheap": 4}), (["most-pods", "least-nodes"], {"large": 1}), ("most-pods, priority", {"preferred": 2})])
def test_expanders(grow, expander, chosen):
    pools = [pool("small", 2, "2Gi", price=1), pool("large", 16, "64Gi", price=9, priority=1),
             pool("preferred", 4, price=3, priority=2), pool("cheap", 2, "4Gi", price=0.5)]
    assert added(grow([WEB], node_pools(*pools, expander=expander))) == chosen


def test_the_seed_decides_a_tie_and_balancing_shares_the_nodes(grow):
    zonal = pool("a", 2, zones=["x", "y"])
    first, second = (grow([WEB], node_pools(zonal), "--seed", seed) for seed in (0, 1))
    assert (added(first), added(second)) == ({"a-x": 4}, {"a-y": 4}) and "expander-tie" in codes(first)
    balanced = grow([WEB], node_pools(zonal | {"max": 2}, pool("other", 1, "4Gi"), balance=True))
    assert added(balanced) == {"a-x": 2, "a-y": 2}


def test_the_cluster_has_a_maximum(grow):
    result = grow([node("old"), workload("Deployment", "web", 16)], node_pools(pool("a"), maxNodesTotal=3), exit_code=1)
    assert added(result) == {"a": 2} and "maxNodesTotal" in result["notHelped"][0]["pools"]["a"]


def test_more_nodes_than_the_requests_suggest_from_a_pipe(koordctl, saved):
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "web"}}}]}}
    result = koordctl.json("simulate", "-f", "-", "--autoscale", saved(node_pools(pool("a"))), "--seed", 0,
                           stdin=text_of([workload("Deployment", "web", 80, cpu="1m", memory="1Mi", affinity=apart)]))
    assert added(result) == {"a": 80}


def test_a_rollout_a_drain_and_an_upgrade_get_the_node_that_they_wait_for(ask, saved, running):
    web = cautious(workload("Deployment", "web", 4))
    state = running([node("old", labels={"pool": "a"}), web, budget("web", "web", maxUnavailable=1)])
    autoscale = ["--autoscale", saved(node_pools({"name": "a", "selector": "pool=a"}))]
    for inputs, options, command in [([state, [changed(web)]], [], []), ([state], ["--drain", "old"], []),
                                     ([state], ["--nodes", "old", "--surge", "0"], ["upgrade"])]:
        ask(inputs, *options, command=command, exit_code=1)
        assert "a-new-1" in ask(inputs, *options, *autoscale, command=command)["pools"][0]["newNodes"]


def test_a_hook_gets_a_node_too(grow):
    hook = workload("Job", "migrate", 1, cpu="6")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    assert added(grow([hook, pod("web")], node_pools(pool("small"), pool("large", 8)))) == {"large": 1}


def test_daemons_come_first_on_the_nodes_that_a_pool_starts_with(grow):
    assert added(grow([WEB, workload("DaemonSet", "agent")], node_pools(pool("a", min=2)))) == {"a": 3}


def test_a_zone_that_is_down_gets_no_new_node(grow):
    objects = [node(zone, labels={ZONE: zone, "pool": "a"}) for zone in "xy"] + replica_set("web", "xxxyyy")
    zonal = {"name": "a", "selector": "pool=a", "zones": ["x", "y"]}
    result = grow(objects, node_pools(zonal), "--each", ZONE, command=["drill"])
    assert {loss["value"]: loss["newNodes"] for loss in result["losses"]} == {"x": ["a-y-new-1"], "y": ["a-x-new-1"]}
    result = grow(objects, node_pools(zonal | {"zones": ["x"]}), "--drain", f"{ZONE}=x", "--loss", "unreachable",
                  exit_code=1)
    assert "among those that are lost" in result["notHelped"][0]["pools"]["a-x"]


def test_steps_add_up_and_the_state_has_only_the_nodes_that_joined(koordctl, saved):
    drivers = manifest("storage.k8s.io/v1", "CSINode", "old", spec={"drivers": [{"name": "disk", "nodeID": "old"}]})
    steps, state = saved({"steps": [{"scale": "default/web=12"}, {"scale": "default/web=16"}]}), saved("")
    result = koordctl.json("simulate", "-f", saved([node("old", labels={"pool": "a"}), drivers, WEB]), "--steps", steps,
                           "--autoscale", saved(node_pools({"name": "a", "selector": "pool=a"})),
                           "--write-state", state)
    assert (result["pools"][0]["before"], added(result)) == (1, {"a": 3})
    items = json.loads(state.read_text())["items"]
    for kind in ("Node", "CSINode"):
        assert sorted(obj["metadata"]["name"] for obj in items if obj["kind"] == kind) == [
            "a-new-1", "a-new-2", "a-new-3", "old"]


def test_a_static_pod_takes_its_room_on_each_new_node(grow):
    proxy = pod("proxy-old", nodeName="old")
    proxy["metadata"] |= {"uid": "1", "annotations": {"kubernetes.io/config.mirror": "1"}}
    result = grow([node("old", labels={"pool": "a"}), proxy, workload("Deployment", "web", 10)],
                  node_pools({"name": "a", "selector": "pool=a"}))
    assert added(result) == {"a": 3} and result["resources"][0]["requested"] == 14000


@pytest.mark.parametrize("template, millicores, mebibytes", [
    ({"provider": "eks", "cpu": 2, "memory": "8Gi", "pods": 29}, 1930, 6903),
    ({"provider": "eks", "cpu": 4, "memory": "16Gi", "pods": 58, "labels": {"kubernetes.io/arch": "arm64"}},
     3920, 14103),
    ({"provider": "eks", "cpu": 16, "memory": "32Gi", "pods": 234}, 15890, 27381),
    ({"provider": "gke", "cpu": 4, "memory": "16Gi"}, 3920, 13256),
    ({"provider": "aks", "cpu": 8, "memory": "32Gi", "pods": 30}, 7820, 29560)])
def test_a_provider_keeps_its_share(grow, template, millicores, mebibytes):
    cpu, memory = grow([pod("web")], node_pools(pool("a", template=template)))["resources"][:2]
    assert (cpu["allocatable"], memory["allocatable"] / 2**20) == (millicores, mebibytes)


@pytest.mark.parametrize("form", ["text", "wide", "markdown", "html"])
def test_reports_show_the_cost_and_no_spare_node(koordctl, saved, form):
    report = koordctl("simulate", "-f", saved([node("old", labels={"pool": "a"}), WEB]), "-o", form,
                      "--autoscale", saved(node_pools(pool("a", price=0.1)))).stdout
    assert "73.00 a month before, and 146.00 after" in report and "a-new-2" not in report


@pytest.mark.parametrize("text, words", [
    ("pools: []", ":1: pools: must list"),
    ("kind: Steps", "kind"),
    ("pools:\n- name: a\n  selector: pool=a\n  maximum: 3", ":4: pools[0].maximum"),
    ("pools:\n- {name: a, selector: pool=a, min: 3, max: 2}", ":2: pools[0].min: is larger than max"),
    ("pools:\n- {name: a, selector: 'pool in (a'}", ":2: pools[0].selector"),
    ("pools:\n- {name: a, selector: pool=a, price: -1}", ":2: pools[0].price"),
    ("pools:\n- {name: a, selector: pool=a}\n- {name: a, selector: pool=b}", ":3: pools[1].name"),
    ("pools:\n- {name: a, selector: pool=a}\n- {name: b, selector: pool}", ":3: pools[1]: selects node old"),
    ("pools:\n- {name: b, selector: pool=b}", ":2: pools[0]: pool b has no template"),
    ("pools:\n- {name: b, template: {cpu: 4, memory: 16}}", ":2: pools[0].template.memory"),
    ("pools:\n- {name: b, template: {cpu: 4}}", "pools[0].template.memory"),
    ("pools:\n- {name: b, template: {cpu: 1, memory: 1Gi, provider: eks}}", "leaves no memory"),
    ("pools:\n- {name: b, template: {cpu: 4, memory: 8Gi, provider: aws}}", "pools[0].template.provider"),
    ("pools:\n- {name: b, selector: pool=b, template: {cpu: 4, memory: 8Gi, labels: {pool: c}}}", "does not match"),
    ("expander: least-wast\npools:\n- {name: a, selector: pool=a}", 'did you mean "least-waste"'),
    ("expander: price\npools:\n- {name: a, selector: pool=a}", ":3: pools[0]: needs a price")])
def test_a_bad_file_gets_an_error_with_its_place(koordctl, saved, text, words):
    pools = saved(text + "\n", ".yaml")
    dump = saved([node("old", labels={"pool": "a"})])
    error = koordctl("simulate", "-f", dump, "--autoscale", pools, exit_code=2).stderr
    assert f"{pools}:" in error and words in error


def test_pools_are_found_by_the_providers_labels(koordctl, saved):
    labels = [{"eks.amazonaws.com/nodegroup": "Web_1", ZONE: "x"}, {"eks.amazonaws.com/nodegroup": "Web_1", ZONE: "y"},
              {"cloud.google.com/gke-nodepool": "gke"}, {"kubernetes.azure.com/agentpool": "aks", "agentpool": "aks"},
              {"karpenter.sh/nodepool": "k", TYPE: "m5.large"}, {"karpenter.sh/nodepool": "k", TYPE: "c5.large"}, {}]
    dump = saved([node(f"n{number}", labels=own) for number, own in enumerate(labels)])
    done = koordctl("simulate", "pools", "-f", dump)
    assert "n6 [node-in-no-pool]" in done.stderr
    result = koordctl.json("simulate", "shrink", "-f", dump, "--autoscale", saved(done.stdout, ".yaml"))
    assert [entry["pool"] for entry in result["nodes"]] == [
        "Web_1-x", "Web_1-y", "gke", "aks", "k-m5.large", "k-c5.large", None]
    assert "karpenter-not-modelled" in codes(result)


def test_pools_by_a_label_of_ones_own(koordctl, saved):
    dump = saved([node("old", labels={"pool": "a"})])
    assert "--by LABEL" in koordctl("simulate", "pools", "-f", dump, exit_code=2).stderr
    assert "pool=a" in koordctl("simulate", "pools", "-f", dump, "--by", "pool").stdout
