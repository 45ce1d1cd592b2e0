"""ElasticQuota. The tables marked "upstream" have the expected values of Koordinator's own tests."""
import pytest

from simulate.koordinator_objects import QUOTA, config, elastic_quota, marked, pending_pod, running_pod
from simulate.objects import budget, node, workload

GPU = "nvidia.com/gpu"
NON_PREEMPTIBLE = {QUOTA + "preemptible": "false"}


def in_quota(obj, name, labels=None):
    return marked(obj, {QUOTA + "name": name} | (labels or {}))


def runtimes(koord, total, quotas, requests, resource="cpu", **args):
    """Amounts are in millicores, bytes or units. No pod is placed, so nothing but the requests counts."""
    def amount(number):
        return {resource: f"{number}m" if resource == "cpu" else number}

    cluster = [node("a", unschedulable=True)]
    cluster[0]["status"]["allocatable"] |= amount(total)
    parents = {parent for parent, *_ in quotas.values()}
    for name, (parent, maximum, minimum, lends, *weight) in quotas.items():
        cluster.append(elastic_quota(name, amount(minimum), amount(maximum), parent, name in parents, lends))
        marked(cluster[-1], {}, weight and {QUOTA + "shared-weight": amount(weight[0]) | {"other": 1}})
    for name, request in requests.items():
        cluster.append(in_quota(pending_pod(name), name))
        cluster[-1]["spec"]["containers"][0]["resources"] = {"requests": amount(request), "limits": amount(request)}
    run = koord(cluster, exit_code=(0, 1), ElasticQuota=args)
    return [run.quota(name, resource)["runtime"] for name in quotas]


def four(last_weight):
    return {name: (None, 1000, minimum, True, weight)
            for name, minimum, weight in [("a", 10, 40), ("b", 15, 60), ("c", 20, 50), ("d", 15, last_weight)]}


def family(parent_lends, second_lends):
    return {"p": (None, 96, 60, parent_lends), "a": ("p", 96, 20, False), "b": ("p", 96, 20, second_lends)}


def chain(*limits):
    return {name: (parent, *limit, True) for name, parent, limit in zip("pqa", [None, "p", "q"], limits)}


THIRDS = {"p": (None, 10**6, 300000, True)} | {name: ("p", 10**6, 100000, True) for name in "abc"}
HUNGRY = dict.fromkeys("abc", 200000)
# upstream: the total, each quota's parent, max, min, whether it lends and its weight, the requests, and the runtimes.
RUNTIMES = [
    # TestRuntimeQuotaCalculator_IterationAdjustQuota
    (100, four(80), {"a": 5, "b": 20, "c": 40, "d": 70}, [5, 20, 35, 40]),
    (100, four(0), {"a": 5, "b": 20, "c": 40, "d": 70}, [5, 20, 40, 15]),
    # TestGroupQuotaManager_NotAllowLentResource, and its _2, _3 and _4
    (100, {"a": (None, 96, 60, True), "b": (None, 96, 40, False)}, {"a": 120}, [60, 40]),
    (100, family(False, False), {}, [60, 20, 20]), (100, family(False, False), {"a": 40}, [60, 40, 20]),
    (100, family(False, False), {"a": 60}, [80, 60, 20]),
    (100, family(True, True), {}, [20, 20, 0]), (100, family(True, True), {"a": 40}, [40, 40, 0]),
    (100, family(True, True), {"a": 60}, [60, 60, 0]),
    (100, family(True, False), {}, [40, 20, 20]), (100, family(True, False), {"a": 40}, [60, 40, 20]),
    (100, family(True, False), {"a": 60}, [80, 60, 20]),
    # TestGroupQuotaManager_MultiUpdateQuotaRequest, and its 2
    (96, chain((96, 50), (96, 50), (96, 50)), {"a": 96}, [96, 96, 96]),
    (96, chain((96, 50), (96, 50), (64, 50)), {"a": 96}, [64, 64, 64]),
    (96, chain((96, 80), (60, 50), (30, 20)), {"a": 10}, [10, 10, 10]),
    (96, chain((96, 80), (60, 50), (30, 20)), {"a": 25}, [25, 25, 25]),
    (96, chain((96, 80), (60, 50), (30, 20)), {"a": 55}, [30, 30, 30]),
    # The same with _WithScaledMinQuota1 and 2
    (200000, THIRDS, HUNGRY, [200000, 66667, 66667, 66666]), (600000, THIRDS, HUNGRY, [600000] + [200000] * 3),
    (200000, THIRDS, {"a": 200000, "c": 200000}, [200000, 100000, 0, 100000]),
]


@pytest.mark.parametrize("total, quotas, requests, expected", RUNTIMES)
def test_runtimes_are_upstreams(koord, total, quotas, requests, expected):
    assert runtimes(koord, total, quotas, requests) == expected


def test_mins_that_are_not_scaled_may_promise_more_than_there_is(koord):
    """upstream: _WithScaledMinQuota3."""
    assert runtimes(koord, 200000, THIRDS, HUNGRY, enableMinQuotaScale=False) == [300000] + [100000] * 3


def test_rounding_loses_no_gpu(koord):
    """upstream: TestRuntimeQuotaCalculator_IterationAdjustQuota_IntegerDistribution."""
    borrowers = {f"b{at}": (None, 100, 8 if at < 8 else 7, True, 1) for at in range(10)}
    shares = runtimes(koord, 81, borrowers | {"donor": (None, 100, 3, True, 1)}, dict.fromkeys(borrowers, 100), GPU)
    assert shares == [9, 9, 9, 8, 8, 8, 8, 8, 7, 7, 0]


def amounts(cpu, memory):
    return {"cpu": cpu, "memory": memory}


# upstream: TestPlugin_Prefilter_QuotaNonPreempt. The node, the max of memory, the running pods with whether they are
# preemptible, the new pod, and its message.
NON_PREEMPT = [
    ((10, 10), 10, [(2, 1, True), (1, 1, True), (1, 1, True)], (2, 2), None),
    ((8, 5), 8, [(2, 1, True), (2, 1, False), (2, 1, False)], (2, 2),
     "Insufficient non-preemptible quotas, quotaName: test1, min: cpu:5,memory:5, nonPreemptibleUsed: cpu:4,memory:2, "
     "pod's request: cpu:2,memory:2, exceedDimensions: [cpu]"),
    ((7, 5), 8, [(2, 1, True), (2, 1, True), (2, 2, False)], (2, 1),
     "Insufficient quotas, quotaName: test1, runtime: cpu:7,memory:5, used: cpu:6,memory:4, "
     "pod's request: cpu:2,memory:1, exceedDimensions: [cpu]"),
]


@pytest.mark.parametrize("size, most_memory, running, request_, message", NON_PREEMPT)
def test_a_pod_that_may_not_be_preempted_stays_within_min(koord, size, most_memory, running, request_, message):
    cluster = [node("a", *size), elastic_quota("test1", amounts(5, 5), amounts(10, most_memory)),
               in_quota(pending_pod("p", *request_), "test1", NON_PREEMPTIBLE)]
    cluster += [in_quota(running_pod(f"old-{at}", "a", cpu, memory), "test1", {} if may_go else NON_PREEMPTIBLE)
                for at, (cpu, memory, may_go) in enumerate(running)]
    entry = koord(cluster, exit_code=int(bool(message))).pods["p"]
    assert entry["message"].startswith(f"0/1 nodes are available: {message}.") if message else entry["node"] == "a"


@pytest.mark.parametrize("size, memory, args, words", [
    ((0, 20), 2, {}, "runtime: cpu:0,memory:2, used: <empty>, pod's request: cpu:1,memory:2, exceedDimensions: [cpu]"),
    ((10, 20), 2, {}, None),
    ((1, 2), 3, {},
     "runtime: cpu:1,memory:2, used: <empty>, pod's request: cpu:1,memory:3, exceedDimensions: [memory]"),
    ((1, 2), 3, {"enableRuntimeQuota": False}, "1 Insufficient memory"),
])
def test_pre_filter_holds_a_pod_against_the_runtime(koord, size, memory, args, words):
    """upstream: TestPlugin_PreFilter, with a node that gives the runtime which that test sets by hand."""
    cluster = [node("a", *size), elastic_quota("default", {}, amounts(10, 20)), pending_pod("p", 1, memory)]
    run = koord(cluster, exit_code=int(bool(words)), ElasticQuota=args)
    assert words in run.pods["p"]["message"] if words else run.placed


def test_ancestors_are_checked_only_on_request(koord):
    """upstream: the message is that of TestPlugin_PreFilter_CheckParent."""
    cluster = [node("a"), elastic_quota("test", {}, amounts(1, 2), is_parent=True),
               elastic_quota("test-child", {}, amounts(10, 30), "test"), in_quota(pending_pod("p", 1, 3), "test-child")]
    koord(cluster, ElasticQuota={"enableRuntimeQuota": False})
    run = koord(cluster, exit_code=1, ElasticQuota={"enableRuntimeQuota": False, "enableCheckParentQuota": True})
    assert ("Insufficient quotas, quotaNameTopo: [test test-child], runtime: cpu:1,memory:2, used: <empty>, "
            "pod's request: cpu:1,memory:3, exceedDimensions: [memory]") in run.pods["p"]["message"]


@pytest.mark.parametrize("quota, labels, is_in_it", [
    (elastic_quota("team"), {QUOTA + "name": "team"}, True), (elastic_quota("default"), {}, True),
    (elastic_quota("default", namespace="other"), {}, False), (elastic_quota("default"), {QUOTA + "name": "x"}, False),
    (marked(elastic_quota("team", namespace="other"), {}, {QUOTA + "namespaces": ["default"]}), {}, True),
])
def test_which_quota_a_pod_is_in(koord, quota, labels, is_in_it):
    run = koord([node("a"), quota, pending_pod("p", labels=labels)])
    assert run.quota(quota["metadata"]["name"])["used"] == 1000 * is_in_it


VICTIM = in_quota(running_pod("victim", "a", priority=5), "q1")


@pytest.mark.parametrize("victim, quota, is_evicted", [
    (VICTIM, "q1", True), (in_quota(running_pod("victim", "a", priority=5), "q1", NON_PREEMPTIBLE), "q1", False),
    (running_pod("victim", "a", priority=5), "none", False), (VICTIM, "q2", False),
    (in_quota(running_pod("victim", "a", priority=10), "q1"), "q1", False),
    (in_quota(running_pod("victim", "a", priority=15), "q1"), "q1", False),
])
def test_a_victim_is_a_lesser_pod_of_the_same_quota(koordctl, saved, victim, quota, is_evicted):
    """upstream: TestPlugin_canPreempt."""
    alone = config()
    alone["profiles"][0]["plugins"]["postFilter"]["enabled"] = [{"name": "ElasticQuota"}]
    cluster = [alone, node("a", "1"), elastic_quota("q1"), elastic_quota("q2"), victim,
               in_quota(pending_pod("p", priority=10), quota)]
    (entry,) = koordctl.json("simulate", "-f", saved(cluster), exit_code=1)["pods"]
    assert (entry["node"] == "a") == is_evicted
    assert is_evicted or quota == "none" or "No victims found on node a for preemptor pod p" in entry["message"]


def test_only_as_many_go_as_the_quota_needs_and_budgets_are_heeded(koord):
    """The rules of TestPlugin_SelectVictimsOnNode and TestFilterPodsWithPDBViolation."""
    old = [in_quota(running_pod(name, "a", labels={"app": name}), "q") for name in "xyz"]
    cluster = [node("a", "16"), elastic_quota("q", maximum={"cpu": 3}), *old,
               in_quota(pending_pod("p", priority=10), "q")]
    assert koord(cluster, exit_code=1).victims == {"z"}
    assert koord([*cluster, budget("b", "z", minAvailable=1)], exit_code=1).victims == {"y"}


def test_victims_may_be_on_many_nodes(koord):
    cluster = [elastic_quota("default", maximum={"cpu": 6}), pending_pod("p", "6", priority=10)]
    for name in "abcdef":
        cluster += [node(name, "8"), running_pod("on-" + name, name)]
    run = koord(cluster, exit_code=1)
    assert run.placed == {"p"} and len(run.victims) == 6


def test_a_pod_that_no_eviction_helps_ends_the_run(koord):
    low = workload("Deployment", "low", 2, schedulerName="koord-scheduler")
    state = koord([node("a", "16"), elastic_quota("default", maximum={"cpu": 4}), low]).state
    run = koord([*state, pending_pod("p", "5", priority=10)], exit_code=1)
    assert "p" not in run.placed and "koordinator-futile-preemption" in run.codes


def test_what_is_borrowed_does_not_come_back_and_the_report_says_who_has_it(koord, koordctl, saved):
    cluster = [node("a", "10", "64Gi"), *(elastic_quota(name, {"cpu": 5}, {"cpu": 10}) for name in ("ml", "web")),
               *(in_quota(running_pod(f"ml-{at}", "a", "4"), "ml") for at in range(2)),
               in_quota(pending_pod("web", "3"), "web")]
    run = koord(cluster, exit_code=1)
    assert "Insufficient cpu" in run.pods["web"]["message"]
    assert run.quota("ml") == {"name": "cpu", "min": 5000, "max": 10000, "request": 8000, "runtime": 7000, "used": 8000,
                               "borrowed": 3000, "lenders": ["web"]}
    report = koordctl("simulate", "-f", saved([config(), *cluster]), exit_code=1).stdout
    assert "ml cpu 5 10 8 7 8 3 from web" in " ".join(report.split())
    assert "monitorAllQuotas" in koordctl(
        "simulate", "-f", saved([config(ElasticQuota={"monitorAllQuotas": True}), *cluster]), exit_code=3).stderr


def test_the_default_quota_and_lost_nodes_shrink_what_is_shared(koord):
    cluster = [node("a"), node("b"), elastic_quota("q", maximum={"cpu": 100}), running_pod("other", "a", "3"),
               in_quota(pending_pod("p", "50"), "q")]
    assert koord(cluster, exit_code=1).quota("q")["runtime"] == 5000
    assert koord(cluster, "--delete", "node/b", exit_code=1).quota("q")["runtime"] == 1000


PARENT = elastic_quota("p", {"cpu": 2}, is_parent=True)


@pytest.mark.parametrize("quotas, words", [
    ([elastic_quota("q", {"cpu": 5})], "above its max"), ([elastic_quota("q", {GPU: 1})], "not in its max"),
    ([elastic_quota("q", {"cpu": -1})], "negative"), ([elastic_quota("q", parent="absent")], "absent"),
    ([elastic_quota("p"), elastic_quota("q", parent="p")], "is-parent"),
    ([PARENT, elastic_quota("q", maximum={GPU: 1}, parent="p")], "same resources"),
    ([PARENT, *(elastic_quota(name, {"cpu": "1500m"}, parent="p") for name in "qr")], "add up to more"),
    ([elastic_quota(name, parent=other, is_parent=True) for name, other in ("pq", "qp")], "own ancestor"),
    ([elastic_quota("q"), elastic_quota("q", namespace="other")], "go by name alone"),
])
def test_a_quota_that_the_webhook_refuses_is_bad_input(koordctl, saved, quotas, words):
    done = koordctl("simulate", "-f", saved([config(), node("a"), *quotas]), exit_code=2)
    assert "ElasticQuota" in done.stderr and words in done.stderr


def test_a_quota_that_is_used_to_its_runtime_does_not_make_room_tight(koord):
    cluster = [node("a", "64"), node("b", "64"), elastic_quota("q", maximum={"cpu": 3})]
    run = koord([*cluster, *(in_quota(pending_pod(name), "q") for name in "xyz")])
    assert "seeds" not in run.result
