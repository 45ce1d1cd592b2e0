"""What a script can see and do through pods, nodes and the handle."""
import json

import pytest

from manifests import HOST, REQUIRED, manifest
from simulate.objects import bound, node, placements, pod, priority_class, workload

FULL = [node("a"), node("b", cpu="2"), bound(pod("x", cpu="2"), "a"), bound(pod("y", cpu="2"), "a"),
        bound(pod("z", cpu="2"), "b")]


def seen(scripted, point, body, objects, **options):
    """What `body` passes to say() when it runs as that function of a plugin."""
    script = f"""
        local said
        local function say(...)
          local words = table.pack(...)
          for i = 1, words.n do words[i] = tostring(words[i]) end
          handle.event(said, "Normal", "said", table.concat(words, " "))
        end
        koord.plugin("Mine", {{{point} = function(pod, node) said = pod {body} end}})"""
    events = scripted(script, objects, **options).result["events"]
    return [event["message"] for event in events if event["reason"] == "said"]


@pytest.mark.parametrize("expression, value", [
    ("pod.key, pod.labels.app, pod.priority, pod.owner.kind", "default/web-0 web 0 ReplicaSet"),
    ("pod.requests.cpu, pod.requests.memory, pod.requests['nvidia.com/gpu']", f"1000 {1 << 30} 0"),
    ("pod.annotations.team, pod.manifest.spec.containers[1].image", "shop app:1"),
    ("#pod.manifest.spec.tolerations", "2"),
    ("pod.node == node, node.requested.cpu, node.allocatable.pods, #node.pods", "true 1000 110 1"),
    ("node.taints[1].effect, node.unschedulable, node.manifest.kind", "PreferNoSchedule false Node"),
    ("#handle.nodes(), handle.node('a'), handle.node('none'), #handle.pods('other')", "1 a nil 0"),
    ("handle.pod('default', 'web-0') == pod", "true"),
    ("handle.get('Deployment', 'default', 'web').spec.replicas, handle.get('PriorityClass', 'high').value", "1 10"),
    ("#handle.list('ReplicaSet'), #handle.list('Service')", "1 0"),
    ("handle.plugins().score[1].name, handle.plugins().score[1].weight, #handle.extenders()", "TaintToleration 3 0"),
    ("handle.profile(), handle.feature_gate('DynamicResourceAllocation')", "default-scheduler true"),
])
def test_what_a_script_sees(scripted, expression, value):
    web = workload("Deployment", "web", 1)
    web["spec"]["template"]["metadata"]["annotations"] = {"team": "shop"}
    objects = [node("a", taints=[{"key": "k", "effect": "PreferNoSchedule"}]), priority_class("high", 10), web]
    assert seen(scripted, "reserve", f"say({expression})", objects) == [value]


def test_filters_run_with_pods_taken_off_and_added(scripted):
    body = """
        say(handle.run_filters("a").message, handle.run_filters("a").plugin)
        say(handle.run_filters("a", {remove = {"default/x"}}).ok)
        say(handle.run_filters("a", {remove = {"default/x"}, add = {"default/z"}}).ok)
        say(handle.node("a").requested.cpu)"""
    assert seen(scripted, "post_filter", body, FULL + [pod("web")]) == [
        "Insufficient cpu NodeResourcesFit", "true", "false", "4000"]


def test_a_trial_reaches_the_built_in_plugins_counts(scripted):
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "db"}}}]}}
    objects = [node("a"), bound(pod("db", labels={"app": "db"}), "a"), pod("web", affinity=apart)]
    body = 'say(handle.run_filters("a").ok, handle.run_filters("a", {remove = {"default/db"}}).ok)'
    assert seen(scripted, "post_filter", body, objects) == ["false true"]


def test_nominated_pods_count_unless_told_not_to(scripted):
    body = """
        handle.nominate("default/rival", "a")
        say(handle.nominated_pods("a")[1], handle.run_filters("a").ok, handle.run_filters("a", {nominated = false}).ok)
        handle.nominate("default/rival", "b")
        say(#handle.nominated_pods("a"), handle.pod("default", "rival").nominated_node)
        handle.nominate("default/rival", nil)
        say(#handle.nominated_pods("b"))"""
    objects = [node("a"), node("b"), pod("web"), pod("rival", cpu="4", schedulingGates=[{"name": "a.b/c"}])]
    assert seen(scripted, "pre_score", body, objects) == ["default/rival false true", "0 b", "0"]


def test_scores_can_be_asked_for(scripted):
    body = 'local of = handle.run_scores({"a", "b"}) say(of.a.NodeResourcesFit, of.a.total > of.b.total)'
    objects = [node("a", cpu="8", memory="16Gi"), node("b"), pod("web", nodeSelector={"no": "such"})]
    assert seen(scripted, "post_filter", body, objects) == ["90 true"]


def test_add_pod_and_remove_pod_let_preemption_see_a_scripts_state(scripted):
    script = """koord.plugin("Mine", {
        pre_filter = function(pod, state) state.count = #handle.node("a").pods end,
        add_pod = function(pod, other, node, state) state.count = state.count + 1 end,
        remove_pod = function(pod, other, node, state) state.count = state.count - 1 end,
        filter = function(pod, node, state) if state.count > 1 then return koord.unschedulable("crowded") end end})"""
    objects = [node("a"), priority_class("high", 10), bound(pod("x"), "a"), bound(pod("y"), "a"),
               pod("web", priorityClassName="high")]
    entry, = scripted(script, objects).result["pods"]
    assert (entry["node"], len(entry["victims"])) == ("a", 1)


def test_a_waiting_pod_times_out_on_the_simulated_clock_and_keeps_its_state(scripted):
    script = """koord.plugin("Mine", {
        permit = function(pod, node, state) state.own = pod.name return koord.wait(), 600 end,
        unreserve = function(pod, node, state) handle.event(pod, "Warning", state.own, handle.now()) end})"""
    result = scripted(script, [node("a"), pod("one"), pod("two")]).result
    assert "timeout after waiting 10m0s at plugin Mine" in result["pods"][0]["message"]
    assert [(event["reason"], event["message"]) for event in result["events"]] == [("one", "600.0"), ("two", "600.0")]


def test_a_script_orders_the_queue(scripted):
    script = 'koord.plugin("Mine", {less = function(left, right) return left.name > right.name end})'
    profile = {"plugins": {"queueSort": {"enabled": [{"name": "Mine"}], "disabled": [{"name": "*"}]}}}
    result = scripted(script, [node("a"), pod("p", cpu="3"), pod("q", cpu="3")], profile=profile).result
    assert placements(result) == {"p": None, "q": "a"}


def test_the_volume_binder(scripted):
    storage = manifest("storage.k8s.io/v1", "StorageClass", "ssd", provisioner="csi.example.com",
                       volumeBindingMode="WaitForFirstConsumer")
    claim = manifest("v1", "PersistentVolumeClaim", "data", "default", spec={
        "storageClassName": "ssd", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Ki"}}})
    user = pod("web", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
    body = """
        say(handle.find_volumes(pod, "b")[1].claim, handle.volume_claims(pod)[1].bytes)
        say(handle.assume_volumes(pod, "b"), handle.volume_claims(pod)[1].selected_node)
        handle.revert_volumes(pod)
        say(handle.volume_claims(pod)[1].selected_node)"""
    assert seen(scripted, "pre_score", body, [node("a"), node("b"), storage, claim, user]) == [
        "data 1024", "true b", "nil"]


def test_the_device_manager(scripted):
    group = "resource.k8s.io/v1"
    cards = manifest(group, "ResourceSlice", "a", spec={
        "driver": "gpu.example.com", "nodeName": "a", "pool": {"name": "a", "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": f"card{i}", "attributes": {"index": {"int": i}}} for i in range(2)]})
    claim = manifest(group, "ResourceClaim", "one", "default", spec={
        "devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}})
    objects = [node("a"), manifest(group, "DeviceClass", "gpu", spec={}), cards, claim,
               pod("web", resourceClaims=[{"name": "gpu", "resourceClaimName": "one"}])]
    body = """
        for _, card in ipairs(handle.devices(node)) do say(card.attributes["gpu.example.com/index"], card.allocated) end
        say(handle.resource_claims(pod)[1].devices[1], handle.resource_claims(pod)[1].reserved_for[1])"""
    assert seen(scripted, "post_bind", body, objects) == ["0 true", "1 false", "gpu.example.com/a/card0 web"]


def test_custom_results_and_annotations_reach_the_result(scripted):
    script = """koord.plugin("Mine", {reserve = function(pod)
        handle.add_custom_result("a.b/c", 7) handle.annotate(pod, "d", "e") end})"""
    entry, = scripted(script, [node("a"), pod("web")], "--explain", "all").result["pods"]
    assert (entry["customResults"], entry["annotations"]) == ({"a.b/c": "7"}, {"d": "e"})


@pytest.mark.parametrize("pods, placed", [(4, 4), (5, 0)])
def test_the_example_binds_a_job_whole_or_not_at_all(koordctl, scripted, pods, placed):
    script = (koordctl.project / "examples/lua/all_or_none.lua").read_text().replace("AllOrNone", "Mine")
    done = scripted(script, [node("a"), workload("Job", "train", pods)])
    assert done.result["summary"]["placed"] == placed, json.dumps(done.result["pods"])


def test_a_victim_is_no_longer_among_the_pods(scripted):
    script = """koord.plugin("Mine", {post_filter = function(pod)
      handle.evict("default/old")
      handle.annotate(pod, "left", tostring(#handle.pods()))
      return koord.success(), "a"
    end})"""
    done = scripted(script, [node("a"), bound(pod("old", cpu="4"), "a"), pod("new")])
    assert done.result["pods"][0]["annotations"] == {"left": "1"}
