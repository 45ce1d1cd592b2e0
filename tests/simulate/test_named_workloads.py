"""--explain and --copies-of with the name of a workload."""
import pytest

from manifests import HOST, REQUIRED, ZONE
from simulate.objects import node, pod, simulate, workload

NODES = [node(zone, labels={ZONE: zone}) for zone in "abc"]
APART = {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "web"}}}]}}


@pytest.mark.parametrize("name", ["web", "default/web", "deployment/default/web"])
def test_a_workloads_new_pods_are_explained(koordctl, name):
    result = simulate(koordctl, NODES + [workload("Deployment", "web", 2), pod("other")], "--explain", name)
    assert [entry["name"] for entry in result["pods"] if "filters" in entry] == ["web-0", "web-1"]


def test_a_running_workload_is_explained_and_nothing_moves(koordctl, ask, running):
    state = running(NODES + [workload("Deployment", "web", 2, affinity=APART)])
    result = ask([state], "--explain", "default/web")
    explained, = result.pop("runningPods")
    assert explained["placedAgain"]["node"] == explained["runsOn"]
    assert sorted(map(list, explained["placedAgain"]["filters"].values())) == [[], [], ["InterPodAffinity"]]
    assert result == ask([state])
    assert "Placed again, it goes to" in koordctl("simulate", "-f", state, "--explain", "default/web").stdout


@pytest.mark.parametrize("name, words", [
    ("default/idle", "--scale default/idle=1"), ("Job/default/idle", "no workload")])
def test_a_workload_without_pods_cannot_be_explained(koordctl, saved, name, words):
    objects = saved(NODES + [workload("Deployment", "idle", 0)])
    assert words in koordctl("simulate", "-f", objects, "--explain", name, exit_code=2).stderr


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet"])
@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize("rules, copies", [({}, 10), ({"affinity": APART}, 1)])
def test_copies_of_a_workload_of_the_input(ask, running, kind, is_running, rules, copies):
    objects = NODES + [workload(kind, "web", 2, **rules)]
    result = ask([running(objects) if is_running else objects], "--copies-of", "default/web", command=["capacity"])
    assert result["copies"] == copies


@pytest.mark.parametrize("source, words", [("default/wbe", 'did you mean "default/web"'), ("web.yaml", "web.yaml")])
def test_copies_of_nothing(koordctl, saved, source, words):
    objects = saved(NODES + [workload("Deployment", "web", 2)])
    assert words in koordctl("simulate", "capacity", "-f", objects, "--copies-of", source, exit_code=2).stderr


@pytest.mark.parametrize("original, label, copies", [
    ("default/web", ZONE, 6), (pod("bare"), ZONE, 6), ("default/web", "all", 0)])
def test_copies_leave_room_for_a_loss(koordctl, running, saved, original, label, copies):
    nodes = [node(zone, labels={ZONE: zone, "all": "one"}) for zone in "abc"]
    command = ["simulate", "capacity", "-f", running(nodes + [workload("Deployment", "web", 2)]), "--survive", label,
               "--copies-of", original if isinstance(original, str) else saved(original)]
    result = koordctl.json(*command, exit_code=int(copies == 0))
    assert result["copies"] == sum(result["nodes"].values()) == copies
    assert result["next"]["message"].startswith(f"Without {label}=")
