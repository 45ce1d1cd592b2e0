"""A yes on tight room must hold with other seeds, and one on plentiful room costs one run."""
import xml.etree.ElementTree as xml

import pytest

import check_luck
from manifests import HOST, REQUIRED, ZONE, manifest
from simulate.objects import node, pod, quota, simulate, text_of, workload
from simulate.test_device_features import RESOURCE, gpu_class, gpus

FOUR = [node(f"n{i}", memory="64Gi", labels={ZONE: "ab"[i % 2]}) for i in range(4)]
ROOMY = [node(f"n{i}", "16", "64Gi", {ZONE: "abc"[i]}) for i in range(3)]
# They fit only if the second pod of small does not come before the last of big.
BIG_AND_SMALL = [workload("Deployment", "big", 3, cpu="3"), workload("Deployment", "small", 2, cpu="1500m")]


def apart(app, key=HOST):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}]}}


def spread(app):
    return [{"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule",
             "labelSelector": {"matchLabels": {"app": app}}}]


def with_port(obj):
    spec = obj["spec"].get("template", obj)["spec"]
    spec["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return obj


def test_a_fit_that_depends_on_the_order_of_pods_fails(koordctl):
    result = simulate(koordctl, FOUR + BIG_AND_SMALL, exit_code=1)
    assert result["summary"]["unplaced"] == 0
    assert result["seeds"]["tight"] and result["seeds"]["tried"] == 100 and 0 < result["seeds"]["good"] < 100
    seed = result["expectations"][0]["failedSeeds"][0]
    assert simulate(koordctl, FOUR + BIG_AND_SMALL, "--seed", seed, exit_code=1)["summary"]["unplaced"] == 1


def test_each_report_tells_of_it(koordctl):
    def report(form):
        return koordctl("simulate", "-f", "-", "-o", form, stdin=text_of(FOUR + BIG_AND_SMALL), exit_code=1).stdout
    headline, _, heading, *rest = report("text").splitlines()
    assert headline.startswith("FAILED") and "of 100 seeds" in headline and heading == "With other seeds"
    assert "default/big" in rest[0] and "--seed " in rest[1]
    assert xml.fromstring(report("junit")).get("failures") == "1"


@pytest.mark.parametrize("options", [("--seed", 0), ("--arrival", "one-by-one"), ("--seeds", 1), ("--prefer",)])
def test_some_options_ask_for_one_run(koordctl, saved, options):
    if options == ("--prefer",):
        options += (saved(simulate(koordctl, FOUR + BIG_AND_SMALL, "--seed", 0)),)
    assert "seeds" not in simulate(koordctl, FOUR + BIG_AND_SMALL, *options)


def test_a_tight_fit_that_always_works_passes(koordctl):
    objects = FOUR + [workload("Deployment", "big", 3, cpu="3"), workload("Deployment", "small", 4, cpu="500m")]
    assert simulate(koordctl, objects)["seeds"] == {"tried": 100, "good": 100, "tight": True}


@pytest.mark.parametrize("first, second", [
    (pod("any", cpu="9"), pod("picky", cpu="9", nodeSelector={HOST: "?"})),
    (with_port(pod("any")), with_port(pod("picky", nodeSelector={HOST: "?"}))),
    (pod("any", labels={"app": "any"}), pod("picky", nodeSelector={HOST: "?"}, affinity=apart("any"))),
    (pod("any", affinity=apart("picky")), pod("picky", labels={"app": "picky"}, nodeSelector={HOST: "?"})),
], ids=["cpu", "port", "its own anti-affinity", "another's anti-affinity"])
@pytest.mark.parametrize("only_node", ["n0", "n1", "n2"])
def test_a_tie_that_can_take_a_pods_only_node_fails(koordctl, first, second, only_node):
    second["spec"]["nodeSelector"] = {HOST: only_node}
    simulate(koordctl, ROOMY + [first, second], exit_code=1)


@pytest.mark.parametrize("objects", [
    BIG_AND_SMALL,
    [workload("Deployment", "web", 12, cpu="4")],
    [workload("StatefulSet", "db", 3, affinity=apart("db")), workload("Deployment", "web", 5)],
    [workload("Deployment", "db", 3, affinity=apart("db", ZONE)), workload("Deployment", "web", 5)],
    [workload("Deployment", "web", 6, topologySpreadConstraints=spread("web")), workload("Job", "batch", 2)],
    [with_port(workload("DaemonSet", "agent")), workload("Deployment", "web", 5)],
    [pod("large", cpu="8"), workload("Deployment", "web", 30, cpu="100m", memory="100Mi")],
], ids=["plain", "all alike", "apart", "apart by zone", "spread", "daemons", "uneven"])
def test_plentiful_room_is_one_run(koordctl, objects):
    assert "seeds" not in simulate(koordctl, ROOMY + objects)


def test_expectations_must_not_hold_by_luck(koordctl, saved):
    def expecting(app, exit_code):
        expect = saved({"expect": [{"pods": f"app={app}", "allPlaced": True}]})
        return simulate(koordctl, FOUR + BIG_AND_SMALL, "--expect", expect, exit_code=exit_code)["seeds"]
    assert expecting("big", 1)["good"] < expecting("small", 0)["good"] == 100


@pytest.mark.parametrize("objects", [
    [quota(pods="3"), workload("Deployment", "ours", 2), workload("Deployment", "theirs", 2)],
    [workload("DaemonSet", "ours", affinity=apart("theirs")), workload("DaemonSet", "theirs")],
    [workload("Deployment", "ours", 3), workload("Deployment", "theirs", 9, affinity=apart("ours", ZONE))],
], ids=["a quota", "daemons", "another's rule about zones"])
def test_an_order_that_decides_on_plentiful_room_fails(koordctl, saved, objects):
    expect = ("--expect", saved({"expect": [{"pods": "app=ours", "allPlaced": True}]}))
    simulate(koordctl, ROOMY + objects, *expect, "--seed", 0)
    assert simulate(koordctl, ROOMY + objects, *expect, exit_code=1)["seeds"]["tight"]


def test_no_random_release_passes_in_one_run_by_luck(koordctl):
    assert check_luck.main(str(koordctl.path), range(1015, 1019), seeds=20, keep=None) == 0


def test_no_random_release_with_devices_passes_in_one_run_by_luck(koordctl):
    assert check_luck.main(str(koordctl.path), range(1, 5), seeds=20, keep=None, devices=True) == 0


def with_gpus(*models, count=2):
    """Each node of ROOMY has `count` of its model."""
    return ROOMY + [gpu_class()] + [
        gpus(*({"name": f"gpu-{i}", "attributes": {"model": {"string": model}, "numa": {"int": i % 2}}}
               for i in range(count)), on=f"n{number}") for number, model in enumerate(models)]


def claiming(name, replicas, model=None, count=1, same=None, is_shared=False, cpu="1m"):
    selectors = [{"cel": {"expression": f"device.attributes['gpu.example.com'].model == '{model}'"}}] if model else []
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu", "count": count, "selectors": selectors}}
    constraints = [{"matchAttribute": f"gpu.example.com/{same}"}] if same else []
    spec = {"devices": {"requests": [request], "constraints": constraints}}
    kind = "ResourceClaim" if is_shared else "ResourceClaimTemplate"
    source = {"name": "gpu", f"r{kind[1:]}Name": name}
    return [manifest(RESOURCE, kind, name, "default", spec=spec if is_shared else {"spec": spec}),
            workload("Deployment", name, replicas, cpu=cpu, memory="1Mi", resourceClaims=[source])]


@pytest.mark.parametrize("objects", [
    with_gpus("a", "a", "a") + claiming("train", 4) + claiming("serve", 2),
    with_gpus("a", "a", "b") + claiming("train", 4, "a") + claiming("serve", 2, "b"),
    with_gpus("a", "a", "a", count=8) + claiming("train", 3, count=2, same="numa") + claiming("serve", 8),
    with_gpus("a", "a", "a") + claiming("train", 4, cpu="6") + claiming("serve", 2, cpu="7"),
], ids=["to the last device", "each its own model", "a constraint", "much CPU too"])
def test_devices_that_suffice_in_any_order_are_one_run(koordctl, objects):
    assert "seeds" not in simulate(koordctl, objects)
    simulate(koordctl, objects, "--seeds", 20)


# No score tells it from the others.
ONE_SLOT = [node("n3", labels={ZONE: "d"}) | {"status": {"allocatable": {"cpu": "16", "memory": "64Gi", "pods": "1"}}},
            gpus({"name": "gpu-0"}, on="n3")]


def attached(*models):
    devices = [{"name": model, "attributes": {"model": {"string": model}}} for model in models]
    return ROOMY + [gpu_class(), manifest(RESOURCE, "ResourceSlice", "attached", spec={
        "driver": "gpu.example.com", "allNodes": True, "devices": devices,
        "pool": {"name": "attached", "generation": 1, "resourceSliceCount": 1}})]


@pytest.mark.parametrize("objects", [
    with_gpus("a", "a", "a") + claiming("pairs", 2, count=2) + claiming("single", 2),
    with_gpus("a", "b", "b") + claiming("picky", 2, "a") + claiming("any", 2),
    with_gpus("a", "a", count=4) + claiming("pairs", 3, count=2, same="numa") + claiming("single", 2),
    attached("a", "b") + claiming("picky", 1, "a") + claiming("any", 1),
    with_gpus("a", "a", "a") + ONE_SLOT + claiming("shared", 2, is_shared=True),
], ids=["fragments", "a model", "a constraint", "a device that every node reaches", "a shared claim"])
def test_devices_that_suffice_by_luck_fail(koordctl, objects):
    simulate(koordctl, objects, "--seed", 0)
    assert simulate(koordctl, objects, exit_code=1)["seeds"]["tight"]


@pytest.mark.parametrize("name", ["web", "api", "shop", "blog"])
def test_a_rollout_that_needs_its_new_pod_beside_the_disk_fails(koordctl, running, name):
    disks = manifest("storage.k8s.io/v1", "StorageClass", "disks", provisioner="disks.example.com")
    claim = manifest("v1", "PersistentVolumeClaim", "data", "default", spec={
        "storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
    web = workload("Deployment", name, 1, cpu="1m", memory="1Mi",
                   volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
    koordctl("simulate", "-f", running(ROOMY[:2] + [disks, claim, web]), "--restart", name, exit_code=1)


def test_a_step_must_not_go_well_by_luck(koordctl, saved):
    steps = saved({"apiVersion": "koordctl/v1", "kind": "Steps", "steps": [
        {"name": "install", "apply": str(saved(BIG_AND_SMALL))},
        {"name": "tidy", "delete": ["Deployment/default/big"]}]})
    verdict, = simulate(koordctl, FOUR, "--steps", steps, exit_code=1)["expectations"]
    assert verdict["message"].startswith('in step "install"')
    simulate(koordctl, FOUR, "--steps", steps, "--seed", 0)


def test_a_drill_must_not_pass_by_luck(koordctl, running, saved):
    state = running([node("a", "5", labels={"doomed": "yes"}), workload("Deployment", "large", 1, cpu="3"),
                     workload("Deployment", "small", 1, cpu="2")])
    drill = ["simulate", "drill", "--each", "doomed", "-f", state, "-f", saved([node("b", "4"), node("c", "2")])]
    koordctl(*drill, "--seed", 0)
    loss, = koordctl.json(*drill, exit_code=1)["losses"]
    assert loss["seeds"] == 100 and [each["pod"] for each in loss["stranded"]] == ["default/large-0"]


def test_copies_must_not_survive_a_loss_by_luck(koordctl, running, saved):
    state = running([node("a", "5", labels={"doomed": "yes"}), workload("Deployment", "large", 1, cpu="3"),
                     workload("Deployment", "small", 1, cpu="2")])
    capacity = ["simulate", "capacity", "--survive", "doomed", "--copies-of", saved(pod("idle", cpu="0")), "-f", state,
                "-f", saved([node("b", "4"), node("c", "2")])]
    assert "with room for the loss of any one value of doomed" in koordctl(*capacity, "--seed", 0).stdout
    assert koordctl.json(*capacity, exit_code=1)["copies"] == 0


def test_an_upgrade_must_not_pass_by_luck(koordctl, running, saved):
    state = running([node("a", "5"), workload("Deployment", "large", 1, cpu="3"),
                     workload("Deployment", "small", 1, cpu="2")])
    upgrade = ["simulate", "upgrade", "--nodes", "a", "--to", saved(node("new", "4")), "-f", state,
               "-f", saved([node("c", "2")])]
    koordctl(*upgrade, "--seed", 0)
    assert 0 < koordctl.json(*upgrade, exit_code=1)["seeds"]["good"] < 100
