"""minReady and maxRequested, and what drill, diff and upgrade make of availability."""
import xml.etree.ElementTree as xml

import pytest

from manifests import HOST, ZONE, manifest
from simulate.objects import bound, budget, cautious, changed, config, node, pod, simulate, with_spec, workload

ZONES = [node(zone, "16", "64Gi", {ZONE: zone, "pool": "main"}) for zone in "abc"]
PACK = config(pluginConfig=[{"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}],
              plugins={"score": {"disabled": [{"name": "PodTopologySpread"}]}})


@pytest.fixture
def expecting(saved):
    return lambda *entries: ("--expect", saved({"expect": list(entries)}))


def message(result):
    return result["expectations"][0]["message"]


def zonal_database(replicas=3):
    disks = manifest("storage.k8s.io/v1", "StorageClass", "zonal", provisioner="disks.example.com",
                     volumeBindingMode="WaitForFirstConsumer")
    drivers = [manifest("storage.k8s.io/v1", "CSINode", zone, spec={"drivers": [
        {"name": "disks.example.com", "nodeID": zone, "topologyKeys": [ZONE]}]}) for zone in "abc"]
    claim = {"metadata": {"name": "data"}, "spec": {
        "storageClassName": "zonal", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}
    return [disks, *drivers, with_spec(workload("StatefulSet", "db", replicas), volumeClaimTemplates=[claim])]


@pytest.mark.parametrize("strategy, lowest", [
    ({"rollingUpdate": {"maxUnavailable": 0}}, 4), ({"rollingUpdate": {"maxUnavailable": 2}}, 2),
    ({"type": "Recreate"}, 0)])
def test_min_ready_sees_the_worst_moment_of_a_rollout(ask, running, expecting, strategy, lowest):
    web = with_spec(workload("Deployment", "web", 4), strategy=strategy)
    inputs = [running(ZONES + [web]), [changed(web)]]
    result = ask(inputs, *expecting({"pods": "app=web", "minReady": lowest + 1}), exit_code=1)
    assert f" {lowest} ready" in message(result)
    if lowest:
        ask(inputs, *expecting({"workload": "deployment/default/web", "minReady": lowest}))


def test_min_ready_holds_each_workload_to_it_and_no_job(koordctl, expecting):
    objects = ZONES + [workload("Deployment", "web", 3), workload("Deployment", "api", 2), workload("Job", "once", 1)]
    simulate(koordctl, objects, *expecting({"namespace": "default", "minReady": 2}))
    result = simulate(koordctl, objects, *expecting({"namespace": "default", "minReady": 3}), exit_code=1)
    assert message(result) == "Deployment default/api ends with 2 ready"


@pytest.mark.parametrize("entry", [{"pods": "app=wbe", "minReady": 1},
                                   {"workload": "StatefulSet/default/web", "minReady": 1},
                                   {"workload": "other/web", "maxRequested": "90%"}])
def test_an_expectation_over_no_pods_fails(koordctl, expecting, entry):
    result = simulate(koordctl, ZONES + [workload("Deployment", "web", 3)], *expecting(entry), exit_code=1)
    assert message(result) == "no pod matches"


def test_the_namespace_option_places_a_workloads_bare_name(koordctl, expecting):
    objects, expect = ZONES + [workload("Deployment", "web", 3)], expecting({"workload": "web", "minReady": 3})
    simulate(koordctl, objects, *expect, "-n", "default")
    simulate(koordctl, objects, *expect, "-n", "other", exit_code=1)


def test_min_ready_holds_in_every_step(koordctl, running, saved, expecting):
    steps = saved({"apiVersion": "koordctl/v1", "kind": "Steps", "steps": [
        {"name": "down", "scale": ["default/web=1"]}, {"name": "up", "scale": ["default/web=3"]}]})
    command = ["simulate", "-f", running(ZONES + [workload("Deployment", "web", 3)]), "--steps", steps]
    koordctl(*command, *expecting({"pods": "app=web", "minReady": 1}))
    result = koordctl.json(*command, *expecting({"pods": "app=web", "minReady": 2}), exit_code=1)
    assert 'in step "down"' in message(result)


@pytest.mark.parametrize("entry, options, met, words", [
    ({"maxRequested": "25%"}, (), True, "25% of cpu"),
    ({"maxRequested": "24.9%"}, (), False, "25% of cpu"),
    ({"maxRequested": {"memory": "2%"}}, (), True, "1.1% of memory"),
    ({"maxRequested": {"cpu": "40%"}, "topologyKey": ZONE}, (), False, "50% of cpu in a"),
    ({"maxRequested": {"cpu": "30%"}, "topologyKey": ZONE, "pods": "app=small"}, (), True, "25% of cpu in b"),
    ({"maxRequested": {"cpu": "20%"}, "nodes": f"{ZONE}!=a"}, (), True, "12.5% of cpu"),
    ({"maxRequested": {"cpu": "30%"}}, ("--drain", "c"), False, "37.5% of cpu"),
    ({"maxRequested": "90%", "nodes": "pool=mian"}, (), False, "no node"),
    ({"maxRequested": "90%", "topologyKey": "rack"}, (), False, "no node has the label"),
    ({"maxRequested": {"cpus": "90%"}}, (), False, "none of the nodes has cpus"),
])
def test_max_requested(koordctl, expecting, entry, options, met, words):
    objects = ZONES + [bound(pod("large", cpu="8"), "a"), bound(pod("small", cpu="4", labels={"app": "small"}), "b")]
    assert words in message(simulate(koordctl, objects, *expecting(entry), *options, exit_code=int(not met)))


@pytest.mark.parametrize("entry, words", [
    ({"maxRequested": 0.8}, "such as 80%"), ({"maxRequested": {"cpu": "180%"}}, "maxRequested.cpu"),
    ({"maxRequested": {}}, "names no resource"), ({"minReady": 0}, "minReady"),
    ({"minReady": 1, "nodes": "a=b"}, "without maxRequested"), ({"minReady": 1, "workload": "web"}, "NAMESPACE/NAME"),
    ({"minReady": 1, "namespace": "a", "workload": "b/web"}, "another namespace")])
def test_a_bad_entry_is_refused(koordctl, saved, expecting, entry, words):
    assert words in koordctl("simulate", "-f", saved(ZONES), *expecting(entry), exit_code=2).stderr


def test_only_an_entry_that_names_a_workloads_pods_lets_its_rollout_be_stuck(ask, running, expecting):
    state = running([node("a"), cautious(workload("Deployment", "web", 4))])
    ask([state], "--restart", "web", *expecting({"noVictims": True}), exit_code=1)
    ask([state], "--restart", "web", *expecting({"pods": "app=web", "minReady": 4}))


def test_a_stateful_set_on_zonal_disks_that_keeps_its_quorum_can_pass_a_drill(ask, running, expecting):
    state = running(ZONES + zonal_database() + [budget("quorum", "db", minAvailable=2)])

    def drill(*options, exit_code):
        return ask([state], "--each", ZONE, *options, command=["drill"], exit_code=exit_code)
    assert [(len(loss["stranded"]), loss["outages"]) for loss in drill(exit_code=1)["losses"]] == [(1, [])] * 3
    drill("--fail-on", "outage", exit_code=0)
    drill(*expecting({"pods": "app=db", "minReady": 2}), exit_code=0)
    drill(*expecting({"pods": "app=db", "minReady": 2}), "--fail-on", "harm", exit_code=1)
    verdict, = drill(*expecting({"pods": "app=db", "minReady": 3}), exit_code=1)["expectations"]
    assert verdict["failedLosses"] == ["a", "b", "c"]


@pytest.mark.parametrize("objects, outage, exit_code", [
    (zonal_database(1), {"budget": None, "wanted": 1, "before": 1, "lowest": 0, "after": 0, "lasting": True}, 1),
    (zonal_database() + [budget("all", "db", minAvailable=3)],
     {"budget": "default/all", "wanted": 3, "before": 3, "lowest": 2, "after": 2, "lasting": True}, 1),
    ([workload("StatefulSet", "db", 1)],
     {"budget": None, "wanted": 1, "before": 1, "lowest": 0, "after": 1, "lasting": False}, 0),
])
def test_a_drill_names_the_workloads_that_fall(koordctl, running, objects, outage, exit_code):
    command = ["simulate", "drill", "-f", running(ZONES + objects), "--each", ZONE, "--fail-on", "outage"]
    worst = koordctl.json(*command, exit_code=exit_code)["losses"][0]
    assert worst["outages"] == [outage | {"workload": "StatefulSet default/db"}]
    assert "StatefulSet default/db" in koordctl(*command, exit_code=exit_code).stdout
    report = xml.fromstring(koordctl(*command, "-o", "junit", exit_code=exit_code).stdout)
    assert (report.get("failures") != "0") == exit_code


def test_a_drill_checks_the_headroom_that_each_loss_leaves(ask, running, expecting):
    state = running(ZONES + [workload("Deployment", "web", 6, cpu="4")])
    ask([state], "--each", ZONE, *expecting({"maxRequested": "75%"}), command=["drill"])
    ask([state], "--each", ZONE, *expecting({"maxRequested": "74%"}), command=["drill"], exit_code=1)


def test_a_drill_that_only_an_expectation_fails_says_so(koordctl, running, expecting):
    report = koordctl("simulate", "drill", "-f", running(ZONES + [workload("Deployment", "web", 3)]), "--each", ZONE,
                      *expecting({"pods": "app=web", "minReady": 3}), exit_code=1).stdout
    assert report.startswith(f"FAILED: Of 3 values of {ZONE}, the loss of 3 fails")


@pytest.mark.parametrize("budgets, exit_code", [([], 1), ([budget("web", "web", maxUnavailable=1)], 0)])
def test_an_upgrade_takes_expectations(ask, running, expecting, budgets, exit_code):
    state = running(ZONES[:1] + [workload("Deployment", "web", 3)] + budgets)
    ask([state], "--nodes", "pool=main", *expecting({"pods": "app=web", "minReady": 2}), command=["upgrade"],
        exit_code=exit_code)


def test_an_upgrade_that_stops_fails_whatever_is_expected(ask, running, expecting):
    state = running(ZONES + [workload("Deployment", "web", 3), budget("web", "web", maxUnavailable=0)])
    ask([state], "--nodes", "pool=main", *expecting({"pods": "app=web", "minReady": 2}), command=["upgrade"],
        exit_code=1)


def test_replicas_that_end_up_together_are_harm(ask, saved):
    result = ask([ZONES + [workload("Deployment", "web", 3)]], "--against", saved(PACK), "--fail-on", "harm",
                 command=["diff"], exit_code=1)
    spreads = [(each["unit"], each["before"], each["after"]) for each in result["together"]]
    assert spreads == [("node", 3, 1), ("zone", 3, 1)]


def test_fewer_replicas_are_not_together(ask, saved):
    ask([ZONES], "--before", saved([workload("Deployment", "web", 3)]),
        "--after", saved([workload("Deployment", "web", 2)]), "--fail-on", "harm", command=["diff"])


def test_a_diff_takes_several_configurations_and_expectations(koordctl, saved, expecting):
    command = ["simulate", "diff", "-f", saved(ZONES + [workload("Deployment", "web", 3)])]
    both = ["--against", "default", "--against", saved(PACK)]
    assert [each["good"] for each in koordctl.json(*command, *both, exit_code=1)["comparisons"]] == [True, False]
    assert "1 of 2 configurations pass" in koordctl(*command, *both, exit_code=1).stdout
    koordctl(*command, *both, *expecting({"pods": "app=web", "allPlaced": True}))
    spread = expecting({"pods": "app=web", "maxSkew": 1, "topologyKey": HOST})
    result = koordctl.json(*command, *both, *spread, exit_code=1)
    assert [each["met"] for each in result["expectations"]] == [True, False]
