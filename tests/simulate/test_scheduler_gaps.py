"""What kube-scheduler does and the model does not is a gap only for a pod that depends on it. Tables have limits."""
import pytest

from manifests import manifest
from simulate.objects import node, placements, pod, simulate, text_of

DRA = "resource.k8s.io/v1"
URL_SELECTOR = {"selectors": [{"cel": {"expression": "isURL(device.driver)"}}]}


def resource_slice(name, devices, **reach):
    return manifest(DRA, "ResourceSlice", name, spec={
        "driver": "gpu.example.com", "pool": {"name": name, "generation": 1, "resourceSliceCount": 1},
        "devices": devices} | reach)


def with_a_claim(request=None, device=None):
    """A node with one device, and a claim for it."""
    wanted = {"name": "gpu", "exactly": {"deviceClassName": "gpu"} | (request or {})}
    return [node("a"), manifest(DRA, "DeviceClass", "gpu", spec={}),
            resource_slice("a", [{"name": "gpu-0"} | (device or {})], nodeName="a"),
            manifest(DRA, "ResourceClaim", "claim", "default", spec={"devices": {"requests": [wanted]}})]


CLAIMANT = pod("p", resourceClaims=[{"name": "gpu", "resourceClaimName": "claim"}])
SPREADER = pod("p", labels={"app": "p"}, topologySpreadConstraints=[{
    "maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "DoNotSchedule",
    "labelSelector": {}, "matchLabelKeys": ["app"]}])
# The code, the cluster, a pod that depends on the gap, and the feature gates.
GAPS = [
    ("cel-feature", with_a_claim(URL_SELECTOR), CLAIMANT, []),
    ("device-feature", with_a_claim(device={"attributes": {"ports": {"ints": [1, 2]}}}), CLAIMANT, []),
    ("feature-gate", with_a_claim(), CLAIMANT, ["--feature-gates=DRAResourceClaimDeviceStatus=false"]),
    ("feature-gate", [node("a")], SPREADER, ["--feature-gates=MatchLabelKeysInPodTopologySpread=false"]),
]


@pytest.mark.parametrize("code, cluster, dependant, options", GAPS, ids=[gap[0] for gap in GAPS])
def test_a_gap_stops_only_a_pod_that_depends_on_it(koordctl, code, cluster, dependant, options):
    assert placements(simulate(koordctl, [*cluster, pod("p")], *options)) == {"p": "a"}
    done = koordctl("simulate", "-f", "-", *options, stdin=text_of([*cluster, dependant]), exit_code=3)
    assert f"--assume {code} " in done.stderr
    assert placements(simulate(koordctl, [*cluster, dependant], *options, "--assume", code)) == {"p": "a"}


def test_a_selector_that_meets_no_device_is_no_gap(koordctl):
    cluster = [obj for obj in with_a_claim(URL_SELECTOR) if obj["kind"] != "ResourceSlice"]
    entry, = simulate(koordctl, [*cluster, CLAIMANT], exit_code=1)["pods"]
    assert "cannot allocate all claims" in entry["message"]


def test_another_components_feature_gate_is_no_gap(koordctl):
    result = simulate(koordctl, [*with_a_claim(), CLAIMANT], "--feature-gates=EventedPLEG=true")
    assert placements(result) == {"p": "a"}


def test_devices_that_every_node_reaches_count_for_each_node(koordctl):
    devices = [{"name": f"gpu-{number}"} for number in range(128)]
    slices = [resource_slice(f"pool-{number}", devices, allNodes=True) for number in range(200)]
    nodes = [node(f"node-{number}") for number in range(2000)]
    done = koordctl("simulate", "-f", "-", stdin=text_of([*with_a_claim(), *slices, *nodes, CLAIMANT]), exit_code=2)
    assert "limit of 50000000 pairs of a node and a device" in done.stderr
