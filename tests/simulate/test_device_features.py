"""The API versions and features of devices that differ between releases. tests/oracle/releases has their recordings."""
import pytest

from manifests import manifest
from random_device_features import in_first_beta
from simulate.objects import messages, node, placements, pod, simulate, with_spec, workload
from simulate.test_versions import codes, dumped, kubelet, refusal

RESOURCE = "resource.k8s.io/v1"
DRIVER = "gpu.example.com"
NO_DEVICE = "cannot allocate all claims"


def gpus(*devices, on="a", name=None, slices=1, **spec):
    return manifest(RESOURCE, "ResourceSlice", name or on, spec=spec | {
        "driver": DRIVER, "nodeName": on, "devices": list(devices),
        "pool": {"name": on, "generation": 1, "resourceSliceCount": slices}})


def gpu_class(name="gpu", **spec):
    return manifest(RESOURCE, "DeviceClass", name, spec=spec)


def claimant(name="p", **wanted):
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu"} | wanted}
    return [manifest(RESOURCE, "ResourceClaim", name, "default", spec={"devices": {"requests": [request]}}),
            pod(name, "0", "0", resourceClaims=[{"name": "gpu", "resourceClaimName": name}])]


def asking(obj, resource, count=1):
    spec = obj["spec"]["template"]["spec"] if "template" in obj["spec"] else obj["spec"]
    spec["containers"][0]["resources"]["limits"] = {resource: count}
    return obj


def two_want_one():
    return [gpu_class(), gpus({"name": "gpu-0", "attributes": {"numa": {"int": 0}}}), *claimant("p"), *claimant("q")]


def in_version(version, objects):
    if version == "v1beta1":
        return [in_first_beta(obj) for obj in objects]
    return [obj | {"apiVersion": f"resource.k8s.io/{version}"} if obj["apiVersion"] == RESOURCE else obj
            for obj in objects]


@pytest.mark.parametrize("release, version", [("v1.32.3", "v1beta1"), ("v1.33.4", "v1beta2"), ("", "v1beta1")])
def test_a_beta_api_is_read_and_shows_that_devices_are_on(koordctl, saved, release, version):
    state = saved("")
    objects = [kubelet(release), *map(dumped, in_version(version, two_want_one()))]
    assert placements(simulate(koordctl, objects, "--write-state", state, exit_code=1)) == {"p": "a", "q": None}
    assert placements(koordctl.json("simulate", "-f", state, exit_code=1)) == {"q": None}


def test_a_fault_in_a_beta_manifest_has_its_line(koordctl):
    claim = in_first_beta(claimant(count="many")[0])
    assert "<stdin>:2: ResourceClaim default/p" in refusal(koordctl, [node("a"), claim], exit_code=2)


def test_an_alpha_api_is_a_gap_only_if_a_pod_claims_devices(koordctl):
    objects = [kubelet("v1.31.4"), *map(dumped, in_version("v1alpha3", two_want_one()))]
    assert "[old-device-api]" in refusal(koordctl, objects, exit_code=3)
    simulate(koordctl, [*objects[:3], pod("plain")])


def test_a_server_without_devices_drops_a_pods_claims(koordctl):
    result = simulate(koordctl, [kubelet("v1.33.4"), *claimant()])
    assert (placements(result), codes(result, "warning")) == ({"p": "a"}, ["feature-off"])


def test_a_taint_keeps_out_the_requests_that_do_not_tolerate_it(koordctl):
    cluster = [gpu_class(), gpus({"name": "gpu-0", "taints": [{"key": "broken", "effect": "NoSchedule"}]})]
    assert NO_DEVICE in messages(simulate(koordctl, [kubelet("v1.36.3"), *cluster, *claimant()], exit_code=1))
    simulate(koordctl, [kubelet("v1.36.3"), *cluster, *claimant(tolerations=[{"key": "broken", "operator": "Exists"}])])
    assert codes(simulate(koordctl, [kubelet("v1.35.6"), *cluster, *claimant()]), "warning") == ["feature-off"]
    unnamed = simulate(koordctl, [node("a"), *cluster, *claimant()], exit_code=1)
    assert unnamed["kubernetesVersion"] == "1.34"
    assert codes(unnamed, "assumption") == ["feature-gate-inferred", "fixed-nodes"]


def taint_rule(effect, **selector):
    return manifest(RESOURCE, "DeviceTaintRule", "broken",
                    spec={"deviceSelector": selector, "taint": {"key": "broken", "effect": effect}})


@pytest.mark.parametrize("release, rule, exit_code", [
    ("v1.37.1", taint_rule("NoSchedule", driver=DRIVER), 1),
    ("v1.37.1", taint_rule("NoSchedule", driver=DRIVER, device="gpu-1"), 0),
    ("v1.37.1", taint_rule("None", driver=DRIVER), 0),
    ("v1.36.3", taint_rule("NoSchedule", driver=DRIVER), 0)])
def test_a_rule_taints_the_devices_that_it_selects(koordctl, release, rule, exit_code):
    simulate(koordctl, [kubelet(release), gpu_class(), gpus({"name": "gpu-0"}), rule, *claimant()], exit_code=exit_code)


def test_evicting_a_pod_for_a_devices_taint_is_a_gap(koordctl, running, saved):
    def after_the_rule(tolerations, exit_code):
        state = running([kubelet("v1.37.1"), gpu_class(), gpus({"name": "gpu-0"}), *claimant(tolerations=tolerations)])
        return koordctl("simulate", "-f", state, "-f", saved(taint_rule("NoExecute")), exit_code=exit_code)

    assert "[device-taint-eviction]" in after_the_rule([], 3).stderr
    after_the_rule([{"operator": "Exists"}], 0)


def test_shares_of_a_device_add_up_and_outlast_a_run(koordctl, running, saved):
    def share(name, amount):
        return claimant(name, capacity={"requests": {"memory": amount}})

    policy = {"default": "2Gi", "validRange": {"min": "2Gi", "step": "2Gi"}}
    device = {"name": "gpu-0", "allowMultipleAllocations": True,
              "capacity": {"memory": {"value": "8Gi", "requestPolicy": policy}}}
    state = running([kubelet("v1.36.3"), gpu_class(), gpus(device), *share("three", "3Gi"), *claimant("default")])
    koordctl("simulate", "-f", state, "-f", saved(share("two", "2Gi")))
    koordctl("simulate", "-f", state, "-f", saved(share("more", "2049Mi")), exit_code=1)


def partition(name, slots):
    return {"name": name, "consumesCounters": [{"counterSet": "card", "counters": {"slots": {"value": str(slots)}}}]}


def test_partitions_draw_on_counters_in_another_slice_of_their_pool(koordctl):
    counters = gpus(name="counters", slices=2, sharedCounters=[{"name": "card", "counters": {"slots": {"value": "4"}}}])
    devices = gpus(partition("large", 3), partition("half", 2), partition("small", 1), slices=2)
    wanting = [obj for name in "pqr" for obj in claimant(name)]
    result = simulate(koordctl, [kubelet("v1.36.3"), gpu_class(), counters, devices, *wanting], exit_code=1)
    assert placements(result) == {"p": "a", "q": "a", "r": None}


@pytest.mark.parametrize("release, devices, message", [
    ("v1.34.3", gpus({"name": "gpu-0"}, slices=2), ""),
    ("v1.35.6", gpus({"name": "gpu-0"}, slices=2), NO_DEVICE),
    ("v1.36.3", gpus(partition("lost", 1)), "invalid resource pools were encountered")])
def test_later_releases_pass_over_an_unusable_pool(koordctl, release, devices, message):
    result = simulate(koordctl, [kubelet(release), gpu_class(), devices, *claimant()], exit_code=1 if message else 0)
    assert message in messages(result)


def test_binding_conditions_are_taken_to_be_met(koordctl):
    device = {"name": "gpu-0", "bindingConditions": ["attached"], "bindingFailureConditions": ["failed"]}
    result = simulate(koordctl, [kubelet("v1.36.3"), gpu_class(), gpus(device), *claimant()])
    assert "device-becomes-ready" in codes(result, "assumption")


@pytest.mark.parametrize("resource", ["example.com/gpu", "deviceclass.resource.kubernetes.io/gpu"])
def test_a_class_serves_an_extended_resource(koordctl, running, saved, resource):
    cluster = [kubelet("v1.36.3"), gpu_class(extendedResourceName="example.com/gpu"), gpus({"name": "gpu-0"})]
    state = running([*cluster, asking(pod("p"), resource)])
    later = saved(asking(pod("q"), resource))
    assert NO_DEVICE in messages(koordctl.json("simulate", "-f", state, "-f", later, exit_code=1))
    koordctl("simulate", "-f", state, "-f", later, "--delete", "Pod/default/p")
    older = simulate(koordctl, [*cluster, asking(pod("p"), resource)], "--kube-version", "1.35", exit_code=1)
    assert f"Insufficient {resource}" in messages(older)


def test_a_rollout_frees_the_devices_of_an_extended_resource(ask, running):
    trainer = with_spec(asking(workload("Deployment", "train", 1), "example.com/gpu"), strategy={"type": "Recreate"})
    state = running([kubelet("v1.36.3"), gpu_class(extendedResourceName="example.com/gpu"), gpus({"name": "gpu-0"}),
                     trainer])
    assert list(placements(ask([state], "--restart", "default/train")).values()) == ["a"]


def test_a_score_counts_the_devices_of_an_extended_resource(koordctl):
    strategy = {"type": "MostAllocated", "resources": [{"name": "example.com/gpu", "weight": 1}]}
    config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "profiles": [
        {"pluginConfig": [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}]}]}
    objects = [kubelet("v1.36.3"), kubelet("v1.36.3", "b"), gpu_class(extendedResourceName="example.com/gpu"),
               *(gpus(*({"name": f"gpu-{i}"} for i in range(count)), on=on) for on, count in (("a", 4), ("b", 2))),
               asking(pod("p"), "example.com/gpu"), asking(pod("q"), "example.com/gpu"), config]
    for path in ([], ["--plain"]):
        result = simulate(koordctl, objects, "--explain", "all", *path)
        assert [[each["scores"][on]["NodeResourcesFit"] for on in "ab"] for each in result["pods"]] == [
            [25, 50], [25, 100]]


def test_a_field_that_is_still_alpha_is_a_gap_once_a_claim_matches_its_device(koordctl):
    listed = dumped(gpus({"name": "gpu-0", "attributes": {"links": {"ints": [1, 2]}}}))
    cluster = [kubelet("v1.36.3"), gpu_class(), listed]
    assert "[device-feature]" in refusal(koordctl, [*cluster, *claimant()], exit_code=3)
    simulate(koordctl, [*cluster, pod("plain")])


def test_a_selector_may_ask_about_sharing_only_where_devices_can_be_shared(koordctl):
    selectors = [{"cel": {"expression": "!device.allowMultipleAllocations"}}]
    cluster = [gpu_class(), gpus({"name": "gpu-0"}), *claimant(selectors=selectors)]
    assert placements(simulate(koordctl, [kubelet("v1.36.3"), *cluster])) == {"p": "a"}
    assert "DRAConsumableCapacity" in refusal(koordctl, [kubelet("v1.34.3"), *cluster], exit_code=2)
