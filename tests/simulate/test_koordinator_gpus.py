"""DeviceShare. Every card has 16Gi."""
import pytest

from simulate.koordinator_objects import K, NODE, SCHEDULING, config, gpu_node, marked, pod
from simulate.objects import priority_class

WHOLE, PERCENT, CORE, BYTES, RATIO, CARDS = "nvidia.com/gpu", *(
    K + name for name in ("gpu", "gpu-core", "gpu-memory", "gpu-memory-ratio", "gpu.shared"))
PACK = {"scoringStrategy": {"type": "MostAllocated", "resources": [{"name": RATIO, "weight": 1}]}}
TWO_TO_A_SWITCH = [(minor // 4, f"switch-{minor // 2}") for minor in range(8)]


def asking(name, limits, **rest):
    return pod(name, limits=limits, **rest)


def holder(percent_by_minor):
    return pod("holder", nodeName="a", annotations={SCHEDULING + "device-allocated": {"gpu": [
        {"minor": minor, "resources": {CORE: percent, RATIO: percent, BYTES: percent * 2**34 // 100}}
        for minor, percent in percent_by_minor.items()]}})


def minors(run, name="p"):
    return [card["minor"] for card in run.annotation(name, "device-allocated")["gpu"]]


@pytest.mark.parametrize("limits, cards, each", [
    ({WHOLE: 2}, 2, {CORE: "100", BYTES: "16Gi", RATIO: "100"}),
    ({PERCENT: 200}, 2, {CORE: "100", BYTES: "16Gi", RATIO: "100"}),
    ({PERCENT: 25}, 1, {CORE: "25", BYTES: "4Gi", RATIO: "25"}),
    ({CORE: 50, BYTES: "5Gi"}, 1, {CORE: "50", BYTES: "5Gi", RATIO: "31"}),
    ({CARDS: 2, RATIO: 100}, 2, {BYTES: "8Gi", RATIO: "50"}),
])
def test_each_form_of_request(koord, limits, cards, each):
    assert koord([*gpu_node("a"), asking("p", limits)]).annotation("p", "device-allocated") == {
        "gpu": [{"minor": minor, "id": f"GPU-{minor}", "resources": each} for minor in range(cards)]}


@pytest.mark.parametrize("limits", [{PERCENT: 150}, {CORE: 50}, {WHOLE: 1, RATIO: 50}, {BYTES: "1Gi", RATIO: 50},
                                    {CARDS: 2, RATIO: 51}])
def test_a_request_that_makes_no_sense(koord, limits):
    run = koord([*gpu_node("a"), asking("p", limits)], exit_code=1)
    assert "invalid resource device requests" in run.pods["p"]["message"]


@pytest.mark.parametrize("args, expected", [({}, [[0], [1], [0]]), (PACK, [[0], [0], [1]])])
@pytest.mark.parametrize("places", [None, [(0, "x"), (0, "x")]])
def test_shares_spread_or_pack(koord, args, expected, places):
    run = koord([*gpu_node("a", places=places), *(asking(name, {PERCENT: 40}) for name in "pqr")], DeviceShare=args)
    assert [minors(run, name) for name in "pqr"] == expected


@pytest.mark.parametrize("cluster, limits, reason", [
    (gpu_node("a") + [holder({0: 60, 1: 60})], {PERCENT: 50}, "Insufficient gpu devices"),
    (gpu_node("a") + [holder({0: 1})], {WHOLE: 2}, "Insufficient gpu devices"),
    (gpu_node("a", unhealthy=[1]), {WHOLE: 2}, "Insufficient gpu devices"),
    (gpu_node("a", places=TWO_TO_A_SWITCH), {BYTES: "17Gi"}, "Insufficient GPU Devices"),
])
def test_room_on_the_node_is_not_room_on_a_card(koord, cluster, limits, reason):
    assert f"1 {reason}" in koord([*cluster, asking("p", limits)], exit_code=1).pods["p"]["message"]


@pytest.mark.parametrize("held, limits, expected", [
    ({0: 100}, {WHOLE: 2}, [2, 3]),
    ({6: 100}, {WHOLE: 1}, [7]),
    ({6: 100}, {WHOLE: 2}, [4, 5]),
    ({0: 100}, {WHOLE: 4}, [4, 5, 6, 7]),
    ({0: 100}, {WHOLE: 5}, [1, 2, 3, 4, 5]),
    ({6: 30}, {PERCENT: 30}, [7]),
])
def test_cards_come_from_the_narrowest_and_busiest_part_of_the_topology(koord, held, limits, expected):
    assert minors(koord([*gpu_node("a", 8, TWO_TO_A_SWITCH), holder(held), asking("p", limits)])) == expected


def test_hopper_boards_keep_their_larger_partitions_whole(koord):
    assert minors(koord([*gpu_node("a", 8, labels={NODE + "gpu-model": "H100"}), holder({5: 100}),
                         asking("p", {WHOLE: 2})])) == [6, 7]


def test_an_honoured_partition_table_is_the_only_way_to_get_whole_cards(koord):
    node, device = gpu_node("a", 4)
    marked(device, {NODE + "gpu-partition-policy": "Honor"},
           {SCHEDULING + "gpu-partitions": {"2": [{"minors": [1, 3]}]}})
    run = koord([node, device, asking("p", {WHOLE: 2}), asking("q", {WHOLE: 2}), asking("r", {WHOLE: 1})], exit_code=1)
    assert minors(run) == [1, 3]
    assert "Insufficient Partitioned GPU Devices" in run.pods["q"]["message"]
    assert "Unsupported number of GPU requests" in run.pods["r"]["message"]


def test_a_model_that_cannot_be_shared(koord):
    cluster = gpu_node("a", labels={NODE + "gpu-vendor": "v", NODE + "gpu-model": "m"})
    run = koord([*cluster, asking("part", {PERCENT: 50}), asking("whole", {WHOLE: 1})], exit_code=1,
                DeviceShare={"gpuShareUnsupportedModels": [{"vendor": "v", "model": "m"}]})
    assert run.placed == {"whole"}


def test_scores_are_scaled_to_the_best(koord):
    run = koord([*gpu_node("a"), *gpu_node("b"), holder({0: 100}), asking("p", {PERCENT: 50})], "--explain=all")
    # Free after the pod, by ratio and by bytes, which it does not state: a (25 + 50) / 2, b (75 + 100) / 2.
    assert run.scores("p", "DeviceShare") == {"a": 37 * 100 // 87, "b": 100}


def test_a_victims_card_goes_to_its_preemptor(koord):
    run = koord([*gpu_node("a"), holder({0: 60, 1: 60}), priority_class("high", 100),
                 asking("p", {WHOLE: 1}, priorityClassName="high"), asking("q", {WHOLE: 1})], exit_code=(0, 1))
    assert (run.pods["p"]["victims"], minors(run), minors(run, "q")) == (["default/holder"], [0], [1])


def test_a_node_without_a_device_object_gives_no_card(koord):
    run = koord([gpu_node("a")[0], asking("p", {WHOLE: 1})])
    assert run.annotation("p", "device-allocated") is None
    assert any("without a Device" in warning for warning in run.result["warnings"])


def test_a_diff_counts_what_is_idle_of_a_shared_card(koordctl, saved):
    result = koordctl.json("simulate", "diff", "-f", saved([config(), *gpu_node("a")]),
                           "--after", saved([asking("p", {PERCENT: 25})]), exit_code=1)
    assert result["measures"]["idleGpus"] == {"before": 2, "after": 1.75}


def test_a_drill_remembers_the_shares_that_were_just_given(koordctl, saved):
    pods = [asking(f"p{i}", {PERCENT: 60}) for i in range(4)]
    for obj in pods:
        obj["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "infer", "controller": True}]
    result = koordctl.json("simulate", "drill", "-f", saved([config(), *gpu_node("a"), *gpu_node("b"), *pods]),
                           "--each", "kubernetes.io/hostname", exit_code=1)
    assert [loss["harm"] for loss in result["losses"]] == [2, 2]


def test_a_pod_that_has_left_its_node_keeps_no_card_in_the_state(koord):
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "train", "uid": "1", "controller": True}
    member = pod("train-0", limits={"nvidia.com/gpu": 1})
    member["metadata"]["ownerReferences"] = [owner]
    before = koord([*gpu_node("a"), member])
    after = koord(before.state, "--drain", "a", exit_code=1)
    assert before.annotation("train-0", "device-allocated") and not after.annotation("train-0", "device-allocated")
    assert any("made again as it was" in text for text in after.result["assumptions"])
