"""simulate diff."""
from manifests import DEFAULT_CONFIG, ZONE
from simulate.objects import bound, config, node, pod, priority_class, workload

PACK = config(pluginConfig=[{"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}])
EQUALS = [node(f"n{i}", labels={"rack": str(i % 2)}) for i in range(8)] + [pod(f"p{i}") for i in range(12)]


def diff(koordctl, saved, objects, against, *options, exit_code=1):
    return koordctl.json("simulate", "diff", "-f", saved(objects), "--config", saved(DEFAULT_CONFIG),
                         "--against", saved(against), *options, exit_code=exit_code)


def added_affinity(affinity):
    return config(pluginConfig=[{"name": "NodeAffinity", "args": {"addedAffinity": affinity}}])


def on_rack(rack):
    return {"matchExpressions": [{"key": "rack", "operator": "In", "values": [rack]}]}


def test_configs_that_decide_alike_show_no_change(koordctl, saved):
    heavier = config(plugins={"score": {"enabled": [{"name": "ImageLocality", "weight": 7}]}})
    assert diff(koordctl, saved, EQUALS, heavier, exit_code=0)["changes"] == []


def test_a_config_that_only_breaks_ties_shows_no_change(koordctl, saved):
    leaning = added_affinity({"preferredDuringSchedulingIgnoredDuringExecution": [
        {"weight": 1, "preference": on_rack("1")}]})
    assert diff(koordctl, saved, EQUALS[:12], leaning, exit_code=0)["changes"] == []


def test_packing_moves_pods_and_names_the_plugin(koordctl, saved):
    result = diff(koordctl, saved, EQUALS, PACK)
    assert {(change["change"], change["plugin"]) for change in result["changes"]} == {("moved", "NodeResourcesFit")}
    assert result["measures"]["nodesInUse"] == {"before": 8, "after": 3}


def test_moves_are_no_harm(koordctl, saved):
    assert diff(koordctl, saved, EQUALS, PACK, "--fail-on", "harm", exit_code=0)["changes"]


def test_a_pod_that_newly_fails_names_the_filter(koordctl, saved):
    nowhere = added_affinity({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [on_rack("9")]}})
    change, = diff(koordctl, saved, [node("a"), pod("web")], nowhere, "--fail-on", "harm")["changes"]
    assert (change["change"], change["from"], change["to"], change["plugin"]) == ("fails", "a", None, "NodeAffinity")


def test_a_spared_victim_is_a_change(koordctl, saved):
    objects = [node("a"), priority_class("high", 10), bound(pod("old", cpu="4"), "a"),
               pod("web", priorityClassName="high")]
    gentle = config(plugins={"multiPoint": {"disabled": [{"name": "DefaultPreemption"}]}})
    changes = diff(koordctl, saved, objects, gentle)["changes"]
    assert {change["name"]: change["change"] for change in changes} == {"web": "fails", "old": "spared"}


def test_with_nothing_pending_the_running_pods_are_compared(koordctl, saved):
    objects = EQUALS[:8] + [bound(pod(f"p{i}"), f"n{i}") for i in range(4)]
    assert len(diff(koordctl, saved, objects, PACK)["changes"]) == 3
    assert len(diff(koordctl, saved, objects, PACK, "--afresh")["changes"]) == 3


def test_running_pods_cannot_be_compared_under_a_configuration_that_has_no_profile_for_them(koordctl, saved):
    done = koordctl("simulate", "diff", "-f", saved([node("a"), node("b"), bound(pod("web"), "a")]),
                    "--against", saved(config(schedulerName="packer")), exit_code=2)
    assert "no profile for the pods of default-scheduler" in done.stderr


def test_another_schedulers_pods_keep_their_room_afresh(koordctl, saved):
    objects = [node("a"), bound(pod("foreign", schedulerName="other"), "a"), bound(pod("web"), "a")]
    result = koordctl.json("simulate", "-f", saved(objects), "--afresh")
    assert [entry["name"] for entry in result["pods"]] == ["web"] and result["resources"][0]["requested"] == 2000


def test_two_sets_of_manifests(koordctl, saved):
    nodes = saved([node("a", labels={ZONE: "a"}), node("b", labels={ZONE: "b"})])
    result = koordctl.json("simulate", "diff", "-f", nodes, "--before", saved([workload("Deployment", "web", 2)]),
                           "--after", saved([workload("Deployment", "web", 3, cpu="3")]), exit_code=1)
    assert [(change["name"], change["change"]) for change in result["changes"]] == [("web-2", "fails")]


def test_a_gpu_beside_no_cpu_is_stranded(koordctl, saved):
    gpu_node, trainer = node("gpu", cpu="8", memory="16Gi"), pod("train", cpu="6")
    gpu_node["status"]["allocatable"]["nvidia.com/gpu"] = "2"
    trainer["spec"]["containers"][0]["resources"]["limits"] = {"nvidia.com/gpu": "1"}
    result = diff(koordctl, saved, [gpu_node, node("plain"), pod("web", cpu="3"), trainer], PACK)
    assert result["measures"]["strandedGpus"] == {"before": 2, "after": 1}
    assert result["measures"]["unplaced"] == {"before": 1, "after": 0}


def test_an_eviction_is_laid_to_the_plugin_that_made_it(koordctl, saved):
    objects = [node("a"), priority_class("high", 10), bound(pod("old", cpu="4"), "a"),
               pod("new", priorityClassName="high"), config(plugins={"postFilter": {"disabled": [{"name": "*"}]}})]
    idle = saved('koord.plugin("Idle", {post_filter = function() end})', ".lua")
    against = saved(config(plugins={"multiPoint": {"enabled": [{"name": "Idle"}]}}))
    result = koordctl.json("simulate", "diff", "-f", saved(objects), "--against", against, "--plugin", idle,
                           exit_code=1)
    assert (result["changes"][0]["change"], result["changes"][0]["plugin"]) == ("evicted", "DefaultPreemption")
    assert result["before"] == "the input's configuration"
