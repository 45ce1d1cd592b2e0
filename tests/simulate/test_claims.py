"""Claims that controllers make and release, and the disks behind them."""
import pytest

from manifests import HOST, ZONE, manifest
from simulate.objects import changed, messages, node, placements, quota, with_spec, workload

DRIVER = "disk.example.com"
CLAIM = {"storageClassName": "disk", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}}


def cluster(names=("a1", "a2", "b1"), mode="WaitForFirstConsumer", key=ZONE):
    """A node's zone is the first letter of its name."""
    objects = [manifest("storage.k8s.io/v1", "StorageClass", "disk", provisioner=DRIVER, volumeBindingMode=mode)]
    for name in names:
        objects += [node(name, labels={ZONE: name[0]}), manifest("storage.k8s.io/v1", "CSINode", name, spec={
            "drivers": [{"name": DRIVER, "nodeID": name, "topologyKeys": [key]}]})]
    return objects


def database(replicas, **pod_options):
    return with_spec(workload("StatefulSet", "db", replicas, **pod_options),
                     volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}])


def sharing_a_claim(**pod_options):
    return [manifest("v1", "PersistentVolumeClaim", "data", "default", spec=CLAIM),
            workload("Deployment", "web", 1, volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
                     **pod_options)]


@pytest.mark.parametrize("key, node_after", [(ZONE, "a2"), (HOST, None)])
def test_a_new_disk_follows_its_pod_within_its_drivers_topology(ask, running, key, node_after):
    state = running(cluster(["a1"], key=key) + [database(1)])
    result = ask([state, cluster(["a2", "b1"], key=key)], "--drain", "a1", exit_code=int(node_after is None))
    assert placements(result) == {"db-0": node_after}
    drill = ask([cluster(["a1", "a2"], key=key) + [database(1)]], "--each", HOST, command=["drill"],
                exit_code=int(node_after is None))
    assert drill["harmful"] == int(node_after is None)


def test_a_disk_that_is_made_at_once_may_be_where_its_pod_cannot_run(ask, koordctl, saved):
    nodes = cluster(["a1", "b1"], mode="Immediate")
    assert sorted(placements(ask([nodes + [database(2)]])).values()) == ["a1", "b1"]
    tied = nodes + [database(2, nodeSelector={ZONE: "a"})]
    assert "[disk-zone-unknown]" in koordctl("simulate", "-f", saved(tied), exit_code=3).stderr
    assert set(placements(ask([tied], "--assume", "disk-zone-unknown")).values()) == {"a1"}


@pytest.mark.parametrize("strategy, exit_code", [("RollingUpdate", 1), ("Recreate", 0)])
def test_a_disk_is_attached_to_one_node_at_a_time(ask, running, strategy, exit_code):
    claim, web = sharing_a_claim(cpu="3")
    web = with_spec(web, strategy={"type": strategy})
    result = ask([running(cluster(["a1", "a2"]) + [claim, web]), [changed(web)]], exit_code=exit_code)
    assert ("Multi-Attach" in messages(result)) == (exit_code == 1)


def test_a_pod_of_the_input_starts_once_the_disk_that_it_waits_for_is_free(ask, running, koordctl, saved):
    claim, web = sharing_a_claim(cpu="3")
    stuck = saved("")
    koordctl("simulate", "-f", running(cluster(["a1"]) + [claim, web]), "-f", saved(cluster(["a2"]) + [changed(web)]),
             "--write-state", stuck, exit_code=1)
    assert "Multi-Attach" in ask([stuck], exit_code=1)["stuck"][0]["waitsFor"]
    assert ask([stuck], "--drain", "a1", "--loss", "removed", "--seed", 1)["rollouts"][0]["finished"]


def test_a_pod_that_names_its_node_gets_no_disk_that_waits_for_the_scheduler(ask):
    assert "WaitForFirstConsumer" in messages(ask([cluster() + sharing_a_claim(nodeName="a1")], exit_code=1))


def test_the_successor_of_a_pod_gets_an_ephemeral_volume_of_its_own(ask, running):
    web = workload("Deployment", "web", 1,
                   volumes=[{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}}])
    state = running(cluster(["a1"]) + [web])
    assert placements(ask([state, cluster(["b1"])], "--drain", "a1")) == {"web-0": "b1"}


@pytest.mark.parametrize("limit, placed, words", [
    (quota(**{"requests.storage": "25Gi"}), 2, "exceeded quota"),
    (manifest("v1", "LimitRange", "small", "default", spec={
        "limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "5Gi"}}]}), 0, "maximum storage usage"),
])
def test_a_pod_whose_claim_is_refused_is_never_made(ask, limit, placed, words):
    result = ask([cluster() + [limit, database(3)]], exit_code=1)
    assert result["summary"]["placed"] == placed and words in messages(result)


def devices(*node_names):
    group = "resource.k8s.io/v1"
    request = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}
    return [manifest(group, "DeviceClass", "gpu", spec={}),
            manifest(group, "ResourceClaimTemplate", "one-gpu", "default", spec={"spec": request}),
            *map(node, node_names),
            *(manifest(group, "ResourceSlice", name, spec={
                "driver": "gpu.example.com", "nodeName": name, "devices": [{"name": "card"}],
                "pool": {"name": name, "generation": 1, "resourceSliceCount": 1}}) for name in node_names)]


def trainer(name, replicas):
    return with_spec(workload("Deployment", name, replicas,
                              resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}]),
                     strategy={"type": "Recreate"})


def test_a_pods_devices_go_with_it(ask, running):
    state = running(devices("a", "b") + [trainer("train", 2)])
    assert sorted(placements(ask([state, [changed(trainer("train", 2))]])).values()) == ["a", "b"]


def test_a_successor_needs_the_template_of_its_claim(ask, running):
    state = running(devices("a", "b") + [trainer("train", 1)])
    ask([state], "--each", HOST, command=["drill"])
    result = ask([state], "--delete", "ResourceClaimTemplate/default/one-gpu", "--delete", "Pod/default/train-0",
                 exit_code=1)
    assert "one-gpu" in messages(result)


def test_a_device_is_not_given_away_if_the_dump_lacks_its_claim(koordctl, running, saved):
    state = running(devices("a") + [trainer("train", 1)])
    log = koordctl("simulate", "-f", state, "-f", saved(trainer("late", 1)),
                   "--delete", "ResourceClaim/default/train-0-gpu", exit_code=3).stderr
    assert "[claims-not-in-input]" in log
