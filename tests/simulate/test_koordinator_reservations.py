"""Reservations. The tables marked "upstream" have the expected values of Koordinator's own tests."""
import pytest

from simulate.koordinator_objects import (K, NODE, SCHEDULING, available, config, dumped, inside, marked, pending_pod,
                                          reservation, running_pod)
from simulate.objects import node, workload

OWNER, BATCH_CPU = {"app": "owner"}, "kubernetes.io/batch-cpu"


def owner(cpu, memory="0", affinity=None, name="p"):
    return marked(pending_pod(name, cpu, memory, labels=OWNER), {},
                  {} if affinity is None else {SCHEDULING + "reservation-affinity": affinity})


def reusable(name, node_name, cpu, memory=None, **spec):
    return available(reservation(name, cpu, memory, allocateOnce=False, **spec), node_name)


@pytest.mark.parametrize("labels, policy, most", [({}, "", 2), (OWNER, "", 7), (OWNER, "Aligned", 7),
                                                  (OWNER, "Restricted", 5),
                                                  ({SCHEDULING + "reservation-ignored": "true"}, "", 7)])
def test_who_can_have_how_much(koord, labels, policy, most):
    cluster = [node("a", "16"), running_pod("plain", "a", "6"), reusable("r", "a", "8", allocatePolicy=policy),
               inside(running_pod("in", "a", "3"), "r")]
    koord([*cluster, pending_pod("p", most, labels=labels)])
    koord([*cluster, pending_pod("p", f"{most}001m", labels=labels)], exit_code=1)


def with_pod_limit(obj):
    obj["status"]["allocatable"]["pods"] = 2
    return marked(obj, {}, {NODE + "reservation": {"resources": {"cpu": "1"}}})


def restricted(cpu="6", name="r"):
    return reusable(name, "a", cpu, allocatePolicy="Restricted")


def batch_owner(millicores, affinity):
    obj = owner("0", affinity=affinity)
    obj["spec"]["containers"][0]["resources"] = {"requests": {BATCH_CPU: millicores}}
    return obj


TWO_INSIDE = [with_pod_limit(restricted("7")), *(inside(running_pod(name, "a", "1"), "r") for name in "xy")]
ANY, NAMED = {}, {"name": "r"}
# upstream: Test_filterWithReservations, on a node of 32 cores. The cores of ordinary pods, the Reservation with its
# pods, the new pod, and why it fails. NodeResourcesFit comes first here, and words the lack of room on the node.
FILTER = [
    (24, [reusable("r", "a", "6", allocatePolicy="Aligned")], owner("8", affinity=ANY), None),
    (26, [reusable("r", "a", "6", allocatePolicy="Aligned")], owner("8", affinity=ANY), "Insufficient cpu"),
    (24, [restricted()], owner("6"), None), (24, [restricted()], owner("6", affinity=ANY), None),
    (24, [restricted()], batch_owner(6000, ANY), None),
    (24, [restricted()], owner("8", affinity=ANY), "1 Reservation(s) Insufficient cpu."),
    (21, TWO_INSIDE, owner("3", affinity=ANY), "1 Reservation(s) Too many pods."),
    (24, [restricted()], batch_owner(8000, ANY), "Insufficient " + BATCH_CPU),
    (24, [restricted()], batch_owner(8000, None), "Insufficient " + BATCH_CPU),
    (24, [marked(restricted(), {}, {NODE + "reservation": {"resources": {"cpu": "2"}}})], owner("6", affinity=ANY),
     "1 Reservation(s) Insufficient cpu."),
    (21, TWO_INSIDE, owner("3", affinity=NAMED), "Reservation(s) Too many pods, requested: 1, used: 2, capacity: 2"),
    (21, TWO_INSIDE[:2], owner("6", affinity=NAMED),
     "Reservation(s) Insufficient cpu, requested: 6000, used: 1000, capacity: 6000"),
]


@pytest.mark.parametrize("ordinary, reserved, new, words", FILTER)
def test_the_filter_is_upstreams(koord, ordinary, reserved, new, words):
    host = node("a", "32", "32Gi")
    host["status"]["allocatable"][BATCH_CPU] = 7500
    entry = koord([host, running_pod("plain", "a", ordinary), *reserved, new], exit_code=int(bool(words))).pods["p"]
    assert words in entry["message"] if words else entry["node"] == "a"


@pytest.mark.parametrize("policy, lesser_inside, lesser_outside, fits", [
    ("", 4, 0, True), ("", 2, 2, True), ("", 2, 0, False), ("", 0, 2, False),
    ("Restricted", 4, 0, True), ("Restricted", 0, 4, False), ("Restricted", 2, 2, False)])
def test_what_evictions_free_for_an_owner(chart, policy, lesser_inside, lesser_outside, fits):
    """upstream: the cases of Test_filterWithReservations with preemption. The node and its Reservation are full."""
    cluster = [node("a", "32"), reusable("r", "a", "6", allocatePolicy=policy),
               inside(running_pod("in", "a", 6 - lesser_inside, priority=100), "r"),
               inside(running_pod("lesser-in", "a", lesser_inside), "r"),
               running_pod("out", "a", 26 - lesser_outside, priority=100),
               running_pod("lesser-out", "a", lesser_outside)]
    new = owner("4", affinity=ANY)
    new["spec"]["priority"] = 100
    assert bool(chart([*cluster, new], exit_code=1).placed) == fits


def test_evicting_a_pod_inside_frees_nothing_for_a_stranger(chart):
    cluster = [node("a"), reusable("r", "a", "4"), inside(running_pod("in", "a", "4"), "r")]
    run = chart([*cluster, pending_pod("p", priority=100)], exit_code=1)
    assert not run.placed and not run.victims


def test_two_reservations_do_not_add_up(koord):
    run = koord([node("a", "8"), reusable("r", "a", "4"), reusable("s", "a", "4"), owner("6")], exit_code=1)
    assert "1 Insufficient cpu by node. 2 Reservation(s) for node reason that Insufficient cpu by node, " \
           "2 Reservation(s) matched owner total" in run.pods["p"]["message"]


def of_stateful_set(obj):
    obj["metadata"]["ownerReferences"] = [
        {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "set", "uid": "1", "controller": True}]
    return obj


def by_labels(**labels):
    return {"labelSelector": {"matchLabels": labels}}


@pytest.mark.parametrize("owners, matches", [
    ([{"object": {"name": "p", "namespace": "default"}}], True),
    ([{"controller": {"name": "set", "controller": True, "namespace": "default"}}], True),
    ([by_labels(aaa="bbb")], True), ([{"object": {"name": "q"}} | by_labels(aaa="bbb", xxx="yyy")], False),
    ([{"object": {"name": "q", "namespace": "default"}}, by_labels(aaa="bbb")], True),
    # The rest are ours.
    ([{}], True), ([{"controller": {"name": "set", "kind": "Job"}}], False), ([{"object": {"uid": "other"}}], False),
    ([{"labelSelector": {"matchExpressions": [{"key": "ccc", "operator": "In", "values": ["x", "ddd"]}]}}], True),
])
def test_who_is_an_owner(koord, owners, matches):
    """upstream: TestMatchReservationOwners."""
    new = of_stateful_set(pending_pod("p", labels={"aaa": "bbb", "ccc": "ddd"}))
    koord([node("a"), reusable("r", "a", "4", owners=owners), new], exit_code=int(not matches))


def requiring(key, value="true", **rest):
    return {"requiredDuringSchedulingIgnoredDuringExecution": {"reservationSelectorTerms": [
        {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}]}} | rest


EXACT = {SCHEDULING + "exact-match-reservation": {"resourceNames": ["cpu"]}}


@pytest.mark.parametrize("affinity, annotations, taken", [
    (None, {}, "open"), (requiring("a"), {}, "open"), (requiring("a", "false"), {}, None),
    (requiring("a"), EXACT, None),
    ({"name": "open"}, {}, "open"), ({"name": "other"}, {}, None), ({"name": "open"}, EXACT, None),
    (requiring("b"), {}, None),
    (requiring("b", tolerations=[{"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}]), {}, "closed"),
    # The rest are ours.
    ({"name": "closed"}, {}, "closed"), ({"reservationSelector": {"a": "true", "zone": "z"}}, {}, "open"),
    (requiring("c"), {}, None), (requiring("c", tolerations=[{"key": "t", "operator": "Exists"}]), {}, "tainted"),
])
def test_affinity_narrows_the_choice(koord, affinity, annotations, taken):
    """upstream: TestBeforePreFilterWithReservationAffinity."""
    cluster = [node("a", "32", labels={"zone": "z"}), marked(reusable("open", "a", "8"), {"a": "true"}),
               marked(reusable("closed", "a", "8", unschedulable=True), {"b": "true"}),
               marked(reusable("tainted", "a", "8", taints=[{"key": "t", "effect": "NoSchedule"}]), {"c": "true"})]
    run = koord([*cluster, marked(owner("1", affinity=affinity), {}, annotations)], exit_code=int(not taken))
    if taken:
        assert run.annotation("p", "reservation-allocated")["name"] == taken
    else:
        assert "node(s) no reservations match reservation affinity" in run.pods["p"]["message"]
        assert "3 Reservation(s) matched owner total" in run.pods["p"]["message"]


LARGE, SMALL = reusable("large", "a", "4", "8Gi"), reusable("small", "a", "2", "4Gi")


def ordered(obj, order):
    return marked(obj, {SCHEDULING + "reservation-order": str(order)})


@pytest.mark.parametrize("reserved, size, score, taken", [
    ([], ("2", "4Gi"), 0, None), ([SMALL], ("0", "0"), 0, None), ([LARGE], ("2", "4Gi"), 50, "large"),
    ([SMALL, inside(running_pod("in", "a", "2", "3Gi"), "small")], ("2", "4Gi"), 0, "small"),
    ([LARGE, SMALL], ("2", "4Gi"), 100, "small"),
    ([LARGE, SMALL, inside(running_pod("in", "a", "2", "4Gi"), "small")], ("2", "4Gi"), 50, "large"),
    ([SMALL, ordered(reusable("z", "a", "2", "4Gi"), 100)], ("2", "4Gi"), 1000, "z"),
])
def test_scores_and_the_choice_on_a_node_are_upstreams(koord, reserved, size, score, taken):
    """TestScore and TestNominateReservation."""
    new = owner(*size)
    if size == ("0", "0"):
        new["spec"]["containers"][0]["resources"] = {}
    # The second node gives a choice, and is the worse one.
    worse = node("b", taints=[{"key": "t", "effect": "PreferNoSchedule"}])
    run = koord([node("a", "16", "128Gi"), worse, *reserved, new], "--explain", "default/p")
    assert run.raw_scores("p", "Reservation").get("a", 0) == score
    assert (run.annotation("p", "reservation-allocated") or {}).get("name") == taken


def test_the_lowest_order_wins_among_nodes(koord):
    """upstream: TestScoreWithOrder."""
    reserved = [reusable(name, name, "4", "8Gi") for name in "abcd"]
    ordered(reserved[-1], 123456)
    run = koord([*map(node, "abcd"), *reserved, owner("4", "8Gi")], "--explain", "default/p")
    assert run.scores("p", "Reservation") == {"a": 10 * 5000, "b": 10 * 5000, "c": 10 * 5000, "d": 100 * 5000}


def test_a_new_reservation_is_placed_first_and_its_first_owner_frees_the_rest(koord):
    cluster = [node("a"), node("b", "1"), pending_pod("stranger", "2"), reservation("r", "3")]
    run = koord(cluster, exit_code=1)
    assert run.nodes == {"stranger": None} and run.reservation("r", "phase", "node") == ("Available", "a")
    run = koord([*run.state, owner("2")])
    assert run.nodes == {"stranger": "a", "p": "a"} and run.reservation("r", "phase", "pods") == (
        "Succeeded", ["default/p"])
    assert koord(run.state).reservation("r", "phase") == ("Succeeded",)


def test_a_state_keeps_who_is_inside_and_applying_the_manifest_again_changes_nothing(koord):
    manifest = reservation("r", "3", allocateOnce=False, allocatePolicy="Restricted")
    state = koord([node("a"), manifest, owner("2", affinity=ANY)]).state
    run = koord([*state, manifest, owner("2", affinity=ANY, name="q"), pending_pod("stranger")], exit_code=1)
    assert run.nodes == {"q": None, "stranger": "a"}


def on_node(obj, name):
    obj["spec"]["template"]["spec"]["nodeName"] = name
    return obj


@pytest.mark.parametrize("cluster, words", [
    ([reservation("r", "5")], "Insufficient cpu"),
    ([on_node(reservation("r", "1"), "b")], "didn't match the nodeName specified by reservation"),
    ([restricted("1", "other"), reservation("r", "1")], "reservation allocate policy conflict"),
])
def test_a_reservation_that_finds_no_node_fails_the_run(koord, koordctl, saved, cluster, words):
    phase, message = koord([node("a"), *cluster], exit_code=1).reservation("r", "phase", "message")
    assert phase == "Pending" and words in message
    report = koordctl("simulate", "-f", saved([config(), node("a"), *cluster]), exit_code=1).stdout
    assert "1 Reservation found no node" in report and words in " ".join(report.split())


def test_a_reservation_without_a_priority_preempts(chart):
    cluster = [node("a"), running_pod("old", "a", "4", priority=10**9)]
    assert chart([*cluster, reservation("r", "1")], exit_code=1).victims == {"old"}
    assert not chart([*cluster, marked(reservation("r", "1"), {K + "priority": "5"})], exit_code=1).victims


def test_a_reservation_gets_the_room_that_a_rollout_frees(koord):
    state = koord([node("a"), workload("Deployment", "web", 4, schedulerName="koord-scheduler")]).state
    humble = marked(reservation("r", "2"), {K + "priority": "0"})
    assert koord([*state, humble], "--scale", "default/web=2").reservation("r", "node") == ("a",)


def aged(hours_old, **spec):
    obj = reusable("r", "a", "4", **spec)
    obj["metadata"]["creationTimestamp"] = f"2026-01-02T{12 - hours_old:02}:00:00Z"
    return obj


def stranger_at_noon():
    obj = pending_pod("p")
    obj["metadata"]["creationTimestamp"] = "2026-01-02T12:00:00Z"
    return obj


@pytest.mark.parametrize("reserved, holds", [
    (aged(3, ttl="2h"), False), (aged(1, ttl="2h"), True), (aged(3, ttl="0s"), True),
    (aged(3, ttl="24h", expires="2026-01-02T11:00:00Z"), False), (aged(3, expires="2026-01-02T13:00:00Z"), True),
    # An older snapshot has neither, and its phase is all that is known.
    (dumped(reusable("r", "a", "4")), True),
])
def test_a_reservation_holds_until_it_expires(koord, reserved, holds):
    run = koord([node("a"), reserved, stranger_at_noon()], exit_code=int(holds))
    assert run.reservation("r", "phase") == ("Available" if holds else "Failed",)


def test_it_expires_as_the_clock_moves(koord):
    tainted = node("b", taints=[{"key": "t", "effect": "NoExecute"}])
    patient = running_pod("patient", "b", tolerations=[{"key": "t", "operator": "Exists", "tolerationSeconds": 7200}])
    assert koord([node("a"), tainted, patient, aged(1, ttl="2h"), stranger_at_noon()], exit_code=1).placed == {"p"}


def test_it_ends_with_its_node_and_is_no_pod_to_drain_or_to_count(koord):
    cluster = [node("a"), node("b"), reusable("r", "a", "4")]
    assert koord(cluster, "--delete", "node/a").reservation("r", "phase") == ("Failed",)
    run = koord(cluster, "--drain", "a")
    assert run.reservation("r", "phase") == ("Available",) and not any(item["kind"] == "Pod" for item in run.state)
    assert [entry["requested"] for entry in run.result["resources"] if entry["name"] == "cpu"] == [0]


def test_the_kubelet_knows_nothing_of_it(koord):
    pinned = workload("Deployment", "pinned", 1, nodeName="a")
    koord([node("a"), reusable("r", "a", "4"), pinned, pending_pod("p", "0")])


@pytest.mark.parametrize("missing", ["template", "owners"])
def test_an_incomplete_one_is_bad_input(koordctl, saved, missing):
    broken = reservation("r", "1")
    del broken["spec"][missing]
    assert "spec." + missing in koordctl("simulate", "-f", saved([config(), node("a"), broken]), exit_code=2).stderr
