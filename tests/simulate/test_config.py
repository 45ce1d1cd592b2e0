"""A configuration is read as kube-scheduler reads it, and what that would accept in silence is warned of."""
import json

import pytest

from manifests import DEFAULT_CONFIG
from simulate.objects import config, node, pod, simulate


def effective(koordctl, written):
    return koordctl.json("simulate", "config", "-", stdin=json.dumps(written))


def weights(result):
    return {plugin["name"]: plugin["weight"] for plugin in result["profiles"][0]["plugins"]["score"]}


def test_default_weights(koordctl):
    assert weights(koordctl.json("simulate", "config")) == {
        "TaintToleration": 3, "NodeAffinity": 2, "NodeResourcesFit": 1, "VolumeBinding": 1, "PodTopologySpread": 2,
        "InterPodAffinity": 2, "NodeResourcesBalancedAllocation": 1, "ImageLocality": 1}


def test_the_text_lists_every_point(koordctl):
    text = koordctl("simulate", "config").stdout
    assert all(word in text for word in ("default-scheduler", "PrioritySort", "DefaultPreemption", "DefaultBinder"))


def test_a_star_disables_all_at_one_point(koordctl):
    score = {"disabled": [{"name": "*"}], "enabled": [{"name": "ImageLocality", "weight": 7}]}
    assert weights(effective(koordctl, config(plugins={"score": score}))) == {"ImageLocality": 7}


@pytest.mark.parametrize("profile", [
    {"plugins": {"score": {"disabled": [{"name": "ImageLocalty"}]}}},
    {"pluginConfig": [{"name": "ImageLocalty", "args": {}}]}])
def test_a_misspelt_plugin_is_accepted_with_a_suggestion(koordctl, profile):
    result = effective(koordctl, config(**profile))
    assert "ImageLocality" in weights(result)
    assert '"ImageLocality"' in result["warnings"][0]


def test_a_plugin_listed_again_loses_its_weight_with_a_warning(koordctl):
    result = effective(koordctl, config(plugins={"multiPoint": {"enabled": [{"name": "TaintToleration"}]}}))
    assert weights(result)["TaintToleration"] == 1
    assert "from 3 to 1" in result["warnings"][0]


def plugin_args(name, **args):
    return config(pluginConfig=[{"name": name, "args": args}])


def fit_args(**args):
    return plugin_args("NodeResourcesFit", **args)


def two_profiles(**first):
    return DEFAULT_CONFIG | {"profiles": [{"schedulerName": "a"} | first, {"schedulerName": "b"}]}


def extender(**fields):
    return DEFAULT_CONFIG | {"extenders": [{"urlPrefix": "http://127.0.0.1:1"} | fields]}


# kube-scheduler 1.34.3 does not start with any of these.
REFUSED = {
    "requestedToCapacityRatio": fit_args(scoringStrategy={"type": "RequestedToCapacityRatio"}),
    "scoringStrategy.type": fit_args(scoringStrategy={"type": "MostAlocated"}),
    "scoringStrategi": fit_args(scoringStrategi={}),
    "percentageOfNodesToScore": DEFAULT_CONFIG | {"percentageOfNodesToScore": 101},
    "apiVersion": DEFAULT_CONFIG | {"apiVersion": "kubescheduler.config.k8s.io/v1beta3"},
    "NodeAfinity": config(plugins={"filter": {"enabled": [{"name": "NodeAfinity"}]}}),
    "does not extend": config(plugins={"filter": {"enabled": [{"name": "ImageLocality"}]}}),
    "bind plugin": config(plugins={"bind": {"disabled": [{"name": "*"}]}}),
    "earlier profile": DEFAULT_CONFIG | {"profiles": [{"schedulerName": "a"}, {"schedulerName": "a"}]},
    "enableProfiling": DEFAULT_CONFIG | {"enableProfiling": "yes"},
    "greater than renewDeadline": DEFAULT_CONFIG | {"leaderElection": {"leaseDuration": "5s"}},
    "retryPeriod": DEFAULT_CONFIG | {"leaderElection": {"leaderElect": False, "retryPeriod": "soon"}},
    "resourceLock": DEFAULT_CONFIG | {"leaderElection": {"resourceLock": "endpoints"}},
    "burst": DEFAULT_CONFIG | {"clientConnection": {"burst": -1}},
    "args.kind": fit_args(kind="NodeAffinityArgs"),
    "args.apiVersion": fit_args(apiVersion="kubescheduler.config.k8s.io/v1beta3"),
    "ignoredResourceGroups": fit_args(ignoredResourceGroups=["a b"]),
    "no integer": plugin_args("NodeAffinity", addedAffinity={"requiredDuringSchedulingIgnoredDuringExecution": {
        "nodeSelectorTerms": [{"matchExpressions": [{"key": "a", "operator": "Gt", "values": ["x"]}]}]}}),
    "topologyKey": plugin_args("PodTopologySpread", defaultingType="List", defaultConstraints=[
        {"maxSkew": 1, "topologyKey": "a b", "whenUnsatisfiable": "DoNotSchedule"}]),
    "StorageCapacityScoring": plugin_args("VolumeBinding", shape=[]),
    "queueSort": two_profiles(plugins={"queueSort": {"enabled": [{"name": "PrioritySort"}]}}),
    "args of the queue sort": two_profiles(pluginConfig=[{"name": "PrioritySort", "args": {"a": 1}}]),
    "weight": extender(weight="x"),
    "not base64": extender(tlsConfig={"keyData": "!!"}),
    "not PEM": extender(tlsConfig={"caData": "YWJj"}),
    "insecure": extender(tlsConfig={"insecure": True, "caFile": "ca.pem"}),
}


@pytest.mark.parametrize("named", REFUSED)
def test_a_bad_config_is_refused(koordctl, named):
    assert named in koordctl("simulate", "config", "-", stdin=json.dumps(REFUSED[named]), exit_code=2).stderr


def test_leader_election_is_not_judged_while_it_is_off(koordctl):
    election = {"leaderElect": False, "leaseDuration": "5s", "resourceLock": "endpoints"}
    assert effective(koordctl, DEFAULT_CONFIG | {"leaderElection": election})["profiles"]


def test_a_config_map_with_two_configurations_is_refused(koordctl):
    written = {"apiVersion": "v1", "kind": "ConfigMap", "data": dict.fromkeys("ab", json.dumps(DEFAULT_CONFIG))}
    assert "more than one" in koordctl("simulate", "config", "-", stdin=json.dumps(written), exit_code=2).stderr


def test_a_config_map_is_unwrapped(koordctl):
    inner = config(plugins={"score": {"enabled": [{"name": "ImageLocality", "weight": 9}]}})
    written = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"config.yaml": json.dumps(inner)}}
    assert weights(effective(koordctl, written))["ImageLocality"] == 9


@pytest.mark.parametrize("assignment, words", [
    ("DRADeviceTaint=true", 'did you mean "DRADeviceTaints"'), ("SidecarContainers=false", "locked to true"),
    ("DRAAdminAccess=no", "NAME=true or NAME=false")])
def test_a_feature_gate_that_kube_scheduler_refuses_is_refused(koordctl, assignment, words):
    assert words in koordctl("simulate", "config", "--feature-gates", assignment, exit_code=2).stderr


def test_a_pod_of_another_scheduler_stays_pending(koordctl):
    result = simulate(koordctl, [node("a"), pod("web", schedulerName="volcano")], exit_code=1)
    assert "volcano" in result["pods"][0]["message"]
