"""What a new node comes with, and the search for the fewest or cheapest. tests/oracle holds that against all mixes."""
import pytest

from manifests import HOST, REQUIRED, ZONE, manifest, node_selector
from simulate.objects import bound, node, pod, workload
from simulate.pool_objects import added, codes, node_pools, pool, replica_set


@pytest.fixture
def capacity(koordctl, saved):
    def result_of(objects, offered, *options, exit_code=0):
        option = "--add-node" if isinstance(offered, list) else "--autoscale"
        return koordctl.json("simulate", "capacity", "-f", saved(objects), option, saved(offered), *options,
                             "--seed", 0, exit_code=exit_code)
    return result_of


def dumped(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | {"uid": obj["metadata"]["name"]} | metadata}


OLD = dumped(node("old", cpu="2"))
DAEMON = [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": True}]


@pytest.mark.parametrize("template", [OLD, node("other", cpu="2")], ids=["the node itself", "another"])
@pytest.mark.parametrize("metadata", [{"ownerReferences": DAEMON},
                                      {"annotations": {"kubernetes.io/config.mirror": "1"}}],
                         ids=["absent DaemonSet", "static"])
def test_a_pod_that_no_controller_would_make_is_copied(capacity, template, metadata):
    objects = [OLD, dumped(bound(pod("agent-old"), "old"), **metadata), workload("Deployment", "web", 5)]
    assert capacity(objects, [template])["newNodes"] == 4


def test_a_template_gets_what_every_kubelet_sets(capacity):
    web = pod("web", nodeSelector={"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"})
    web["spec"]["containers"][0]["resources"]["requests"]["ephemeral-storage"] = "50Mi"
    result = capacity([web], [node("n")])
    assert result["newNodes"] == 1 and "template-defaults" in codes(result)


def test_a_copy_attaches_as_few_disks(capacity):
    drivers = manifest("storage.k8s.io/v1", "CSINode", "old",
                       spec={"drivers": [{"name": "disk", "nodeID": "old", "allocatable": {"count": 1}}]})
    storage = manifest("storage.k8s.io/v1", "StorageClass", "ssd", provisioner="disk",
                       volumeBindingMode="WaitForFirstConsumer")
    claim = {"accessModes": ["ReadWriteOnce"], "storageClassName": "ssd", "resources": {"requests": {"storage": "1Gi"}}}
    web = workload("Deployment", "web", 4, cpu="1m",
                   volumes=[{"name": "v", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}}])
    assert capacity([OLD, drivers, storage, web], [OLD])["newNodes"] == 3


def test_a_label_that_names_the_node_is_not_copied(capacity):
    old = dumped(node("old", cpu="1", labels={"disks.example.com/owner": "old"}))
    tied = pod("db", cpu="1", affinity={"nodeAffinity": {REQUIRED: node_selector("disks.example.com/owner", "old")}})
    assert capacity([old, bound(pod("busy"), "old"), tied], [old], exit_code=1)["newNodes"] == 0


def test_a_template_brings_its_devices(capacity, koordctl, saved):
    group = "resource.k8s.io/v1"
    devices = manifest(group, "ResourceSlice", "n", spec={
        "driver": "gpu.example.com", "nodeName": "n", "devices": [{"name": "gpu-0"}],
        "pool": {"name": "n", "generation": 1, "resourceSliceCount": 1}})
    objects = [manifest(group, "DeviceClass", "gpu", spec={}),
               manifest(group, "ResourceClaimTemplate", "gpu", "default", spec={"spec": {"devices": {"requests": [
                   {"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}}),
               workload("Deployment", "train", 3, resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "gpu"}])]
    assert capacity(objects, [node("n"), devices])["newNodes"] == 3
    pools = node_pools({"name": "a", "template": [node("n"), devices]})
    assert added(koordctl.json("simulate", "-f", saved(objects), "--autoscale", saved(pools))) == {"a": 3}


def test_only_a_nodes_own_objects_come_with_it(koordctl, saved):
    done = koordctl("simulate", "capacity", "-f", saved([OLD]), "--add-node", saved([node("n"), pod("web")]),
                    exit_code=2)
    assert "Pod default/web: only Nodes can be templates" in done.stderr


def test_a_template_that_helps_no_pod_is_not_copied(capacity):
    tainted = node("gpu", taints=[{"key": "gpu", "effect": "NoSchedule"}])
    spread = [{"maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule",
               "labelSelector": {"matchLabels": {"app": "web"}}}]
    result = capacity([node("old"), workload("Deployment", "web", 12, topologySpreadConstraints=spread)],
                      [node("a"), node("b"), tainted])
    assert result["newNodeNames"] == ["a-new-1", "b-new-1"]


def test_nodes_that_are_enough_only_by_luck_are_not_enough(capacity, koordctl, saved):
    objects = [workload("Deployment", "large", 1, cpu="3"), workload("Deployment", "small", 5)]
    pools = node_pools(pool("a"))
    assert capacity(objects, pools)["newNodes"] == 2
    assert koordctl.json("simulate", "capacity", "-f", saved(objects), "--autoscale", saved(pools))["newNodes"] == 3
    result = koordctl.json("simulate", "capacity", "-f", saved(objects), "--add-node", saved(node("n")))
    assert result["newNodes"] == 2 and "fits-by-luck" in codes(result)


def test_the_cheapest_mix_beside_its_bound(capacity):
    pools = node_pools(pool("small", 2, price=0.12), pool("large", 8, "32Gi", price=0.4))
    result = capacity([workload("Deployment", "web", 9)], pools)
    assert added(result) == {"small": 1, "large": 1} and result["noCheaperMix"]
    assert (result["cost"]["after"]["hourly"], result["lowestCost"]["hourly"]) == (0.52, 0.45)


def test_the_mix_keeps_the_pools_limits(capacity):
    pools = node_pools(pool("cheap", price=1, max=1), pool("dear", price=2), pool("kept", 1, price=9, min=1))
    assert added(capacity([workload("Deployment", "web", 9)], pools)) == {"cheap": 1, "dear": 1, "kept": 1}


@pytest.mark.parametrize("label, nodes", [(ZONE, 6), (HOST, 5)])
def test_the_mix_survives_a_loss(capacity, label, nodes):
    pools = node_pools(pool("a", price=1, zones=["x", "y", "z"]))
    assert capacity([workload("Deployment", "web", 16)], pools, "--survive", label)["newNodes"] == nodes


def test_running_pods_need_room_after_a_loss_too(capacity):
    objects = [node("old", labels={ZONE: "x"}), *replica_set("web", ["old"] * 4)]
    assert capacity(objects, [node("n", labels={ZONE: "y"})], "--survive", ZONE)["newNodes"] == 1
    result = capacity(objects, [node("n", labels={ZONE: "x"})], "--survive", ZONE, exit_code=1)
    assert f"without {ZONE}=x" in result["lossesNotSurvived"][0]


@pytest.mark.parametrize("pools, options, words", [
    (node_pools(pool("a")), ["--survive", ZONE], "have no label"),
    (node_pools(pool("a", price=1), pool("b")), [], "pools[1]: needs a price")])
def test_what_the_search_refuses(koordctl, saved, pools, options, words):
    assert words in koordctl("simulate", "capacity", "-f", saved([pod("web")]), "--autoscale", saved(pools), *options,
                             exit_code=2).stderr
