"""ClusterColocationProfiles, and the batch and mid resources of nodes.

The tables marked "upstream" have the expected values of Koordinator's own tests."""
import json

import pytest

from manifests import manifest
from simulate.koordinator_objects import K, NODE, QUOTA, dumped, elastic_quota, marked, pod, running_pod
from simulate.objects import node, priority_class, workload

BATCH_CPU, BATCH_MEMORY = "kubernetes.io/batch-cpu", "kubernetes.io/batch-memory"
MID_CPU, MID_MEMORY = "kubernetes.io/mid-cpu", "kubernetes.io/mid-memory"
NOW, G = "2026-01-01T12:00:00Z", 10**9
SKIP_RESOURCES = "config.koordinator.sh/skip-update-resources"


def colocation_config(**strategy):
    return marked(manifest("v1", "ConfigMap", "slo-controller-config", "koordinator-system",
                           data={"colocation-config": json.dumps({"enable": True} | strategy)}))


def usage(cpu, gigabytes):
    return {"resources": {"cpu": cpu, "memory": f"{gigabytes}G"}}


def metric(name, pods, system=(7, 12), whole=(50, 55), time=NOW, **status):
    """`pods` has the cores and gigabytes that each uses, and may have its class."""
    return manifest("slo.koordinator.sh/v1alpha1", "NodeMetric", name, status={
        "updateTime": time,
        "nodeMetric": {"systemUsage": usage(*system), "nodeUsage": usage(*whole)} if whole else {},
        "podsMetric": [{"namespace": "default", "name": f"{name}-{key}", "podUsage": usage(*used[:2]),
                        "priority": "".join(used[2:])} for key, used in pods.items()]} | status)


def host_application(priority, cpu, gigabytes):
    return {"hostApplicationMetric": [{"name": "daemon", "priority": priority, "usage": usage(cpu, gigabytes)}]}


def residents(name, pods):
    """Each has its cores and gigabytes, its QoS class, its priority and its phase."""
    return [running_pod(f"{name}-{key}", name, cpu, f"{gigabytes}G", priority, {K + "qosClass": qos} if qos else {})
            | {"status": {"phase": phase}} for key, (cpu, gigabytes, qos, priority, phase) in pods.items()]


def sized_node(name, strategy, capacity, allocatable=None, reservation=None):
    obj = node(name, *(allocatable or capacity))
    obj["status"]["capacity"] = {"cpu": capacity[0], "memory": capacity[1]}
    return marked(obj, {}, {NODE + "colocation-strategy": strategy} | (
        {} if reservation is None else {NODE + "reservation": reservation}))


def allocatable(run, *names):
    """In the written state, by node; an amount is a whole number there."""
    def number(text):
        return int(text[:-2]) * 1024 ** ("KMGT".index(text[-2]) + 1) if text[-1] == "i" else int(text)

    nodes = [item for item in run.state if item["kind"] == "Node"]
    return {item["metadata"]["name"]: tuple(number(item["status"]["allocatable"][name]) for name in names
                                            if name in item["status"]["allocatable"]) for item in nodes}


USUAL = {"a": (20, 20, "LS", 0, "Running"), "b": (0, 0, "BE", 0, "Running"), "c": (20, 40, "", 0, "Pending"),
         "d": (10, 10, "BE", 0, "Succeeded")}
USUAL_USE = {"a": (11, 11), "b": (10, 10), "c": (22, 22)}
CLASSES = {"prod": (10, 10, "LS", 0, "Running"), "prod1": (10, 10, "", 9999, "Running"),
           "batch": (10, 10, "BE", 0, "Running"), "mid": (20, 40, "BE", 7000, "Pending"),
           "prod2": (10, 10, "", 0, "Succeeded")}
CLASSES_USE = {"prod": (5, 5), "prod1": (6, 6), "batch": (10, 10), "mid": (22, 22)}
WITH_LSE = CLASSES | {"prod": (10, 10, "LSE", 0, "Running")}


def thresholds(cpu, memory, cpu_policy="usage", memory_policy="usage", **more):
    return {"cpuReclaimThresholdPercent": cpu, "memoryReclaimThresholdPercent": memory,
            "cpuCalculatePolicy": cpu_policy, "memoryCalculatePolicy": memory_policy} | more


def reserving(cpus="", **resources):
    return {"reservation": {"reservedCPUs": cpus, "resources": resources}}


AT_65, BY_REQUEST = thresholds(65, 65), thresholds(70, 80, memory_policy="request")
ABOVE_100, OTHER_POLICIES = (150, 120, "maxUsageRequest", "request"), (150, 120, "usage", "maxUsageRequest")
KUBELET = {"allocatable": ("90", "100G")}
# upstream: TestPluginCalculate of batchresource, on a node of 100 cores and 120G. Cores and gigabytes of batch.
BATCH = [
    (AT_65, {}, 25, 33), (AT_65, reserving(), 25, 33), (AT_65, reserving("0-1"), 25, 33),
    (AT_65, reserving("0-19"), 12, 33), (AT_65, reserving(cpu=20), 12, 33), (AT_65, reserving("0-9", cpu=20), 22, 33),
    (AT_65, reserving(memory="20G"), 25, 25), (AT_65, reserving(memory="5G"), 25, 33),
    (AT_65, reserving(memory="5G", cpu=2), 25, 33), (AT_65, reserving(memory="20G", cpu=10), 22, 25),
    (AT_65, reserving("0-9", memory="20G"), 22, 25), (AT_65, reserving(memory="5G", cpu=2) | KUBELET, 22, 25),
    (BY_REQUEST, {}, 30, 36), (BY_REQUEST, reserving(memory="5G"), 30, 31),
    (BY_REQUEST, reserving(memory="5G") | KUBELET, 27, 16), (BY_REQUEST, reserving(memory="10G"), 30, 26),
    (AT_65, {"pods": CLASSES, "use": CLASSES_USE}, 25, 33),
    (AT_65, {"pods": {key: CLASSES[key] for key in ("prod", "prod1")}, "use": {"prod": (5, 5), "prod2": (10, 10)},
             "system": (5, 10)}, 35, 43),
    (AT_65, {"pods": WITH_LSE, "use": CLASSES_USE}, 20, 33),
    (thresholds(65, 65, memory_policy="request"), {"pods": WITH_LSE, "use": CLASSES_USE}, 20, 18),
    (thresholds(65, 65, memory_policy="request"), {"pods": WITH_LSE, "use": {
        "prod1": (6, 6, "koord-prod"), "prod2": (2, 4, "koord-prod"), "batch": (10, 10, "koord-batch"),
        "mid": (22, 22, "koord-mid")}}, 18, 18),
    (thresholds(70, 80, "maxUsageRequest", "request"), {}, 21, 36), (thresholds(*ABOVE_100), {}, 101, 84),
    (thresholds(*ABOVE_100, batchCPUThresholdPercent=100), {}, 100, 84),
    (thresholds(*ABOVE_100, batchMemoryThresholdPercent=100), {}, 101, 84),
    (thresholds(*ABOVE_100, batchCPUThresholdPercent=100, batchMemoryThresholdPercent=100), {}, 100, 84),
    (thresholds(*OTHER_POLICIES), {}, 110, 72),
    (thresholds(*OTHER_POLICIES, batchCPUThresholdPercent=100, batchMemoryThresholdPercent=100), {}, 100, 72),
    (AT_65, {"system": (4, 6), "status": host_application("koord-prod", 3, 6)}, 25, 33),
    (AT_65, {"system": (4, 6), "status": host_application("koord-mid", 3, 6)}, 25, 33),
    (AT_65, {"system": (4, 6), "status": host_application("koord-batch", 3, 6)}, 28, 39),
]


def test_batch_resources_are_upstreams(koord):
    cluster, expected = [colocation_config()], {}
    for number, (strategy, case, cores, gigabytes) in enumerate(BATCH):
        name = f"n{number}"
        cluster += [sized_node(name, strategy, ("100", "120G"), case.get("allocatable"), case.get("reservation")),
                    metric(name, case.get("use", USUAL_USE), case.get("system", (7, 12)), **case.get("status", {})),
                    *residents(name, case.get("pods", USUAL))]
        expected[name] = (cores * 1000, gigabytes * G)
    assert allocatable(koord(cluster), BATCH_CPU, BATCH_MEMORY) == expected


def reclaimable(cpu, gigabytes):
    return {"prodReclaimableMetric": {"resource": usage(cpu, gigabytes)}}


CAPPED = {"midCPUThresholdPercent": 10, "midMemoryThresholdPercent": 20, "midUnallocatedPercent": 10}


def static(percent):
    return CAPPED | {"midReclaimMode": "static", "midStaticCPUReservedPercent": percent,
                     "midStaticMemoryReservedPercent": percent}


# upstream: TestPluginCalculate of midresource. The strategy, the node's use, the rest of its metric, and what it gets.
MID = [
    ({"degradeTimeMinutes": 5}, (20, 45), {"time": "2026-01-01T11:30:00Z"}, ()),
    ({}, (20, 45), reclaimable(10, 15), (10000, 15 * G)), (CAPPED, (30, 50), reclaimable(15, 30), (10000, 42 * G)),
    ({}, (30, 50), {}, (0, 0)), (static(10), (30, 50), reclaimable(15, 30), (10000, 21 * G)),
    (static(100), (30, 50), reclaimable(15, 30), (10000, 42 * G)), ({}, None, reclaimable(20, 20), (0, 0)),
    ({}, (90, 200), reclaimable(20, 20), (10000, 10 * G)),
    ({}, (30, 50), host_application("koord-prod", 5, 15), (0, 0)),
    ({}, (30, 50), host_application("koord-mid", 5, 15), (0, 0)),
    ({}, (30, 50), host_application("koord-batch", 2, 10), (0, 0)),
]


def test_mid_resources_are_upstreams(koord):
    cluster = [colocation_config()]
    for number, (strategy, whole, rest, _) in enumerate(MID):
        name = f"n{number}"
        cluster += [sized_node(name, strategy, ("100", "210G"), ("100", "200G")),
                    metric(name, {}, (0, 0), whole, **rest),
                    *residents(name, {"a": (20, 40, "LS", 9000, "Running"), "b": (15, 30, "BE", 5999, "Running")})]
    assert allocatable(koord(cluster), MID_CPU, MID_MEMORY) == {f"n{at}": case[-1] for at, case in enumerate(MID)}


def idle(name, labels=None, annotations=None):
    return [marked(node(name, "100", "100G"), labels, annotations), metric(name, {}, (0, 0), (0, 0))]


def test_the_nearest_setting_wins_and_a_node_keeps_what_it_has(koord):
    rules = [{"name": "first", "nodeSelector": {"matchLabels": {"pool": "a"}}, "cpuReclaimThresholdPercent": 50},
             {"name": "second", "nodeSelector": {}, "cpuReclaimThresholdPercent": 40},
             {"name": "third", "nodeSelector": {}, "enable": False}]
    strategy = {NODE + "colocation-strategy": {"cpuReclaimThresholdPercent": 30}}
    others = {"allocations": [{"priority": "koord-batch", "resources": {BATCH_CPU: 1500}}]}
    has_some = idle("has-some")
    has_some[0]["status"]["allocatable"][BATCH_CPU] = "7"
    cluster = [colocation_config(nodeConfigs=rules), *idle("first", {"pool": "a"}), *idle("second"), *has_some,
               *idle("annotated", {"pool": "a"}, strategy), node("unmeasured"),
               *idle("labelled", {NODE + "cpu-reclaim-ratio": "0.2"}, strategy),
               *idle("off", {}, {NODE + "colocation-strategy": {"enable": False}}),
               *idle("normalised", {}, {NODE + "cpu-normalization-ratio": "1.5"}),
               *idle("shared", {}, {NODE + "thirdPartyAllocations": others})]
    assert allocatable(koord(cluster), BATCH_CPU) == {
        "first": (50000,), "second": (40000,), "annotated": (30000,), "labelled": (20000,), "has-some": (7,),
        "unmeasured": (), "off": (), "normalised": (60000,), "shared": (38500,)}


def profile(name="batch", **spec):
    return manifest("config.koordinator.sh/v1alpha1", "ClusterColocationProfile", name, spec=spec)


AS_BATCH = [priority_class("koord-batch", 5000),
            profile(selector={"matchLabels": {"app": "spark"}}, qosClass="BE", priorityClassName="koord-batch",
                    schedulerName="koord-scheduler")]


def test_a_manifest_of_the_config_changes_how_much_batch_work_a_running_cluster_takes(koord):
    state = koord([colocation_config(), *AS_BATCH, *idle("a")]).state
    release = [workload("Deployment", "spark", 10, cpu="10")]
    assert len(koord(state + release, exit_code=1).placed) == 6
    assert len(koord(state + release + [colocation_config(cpuReclaimThresholdPercent=70)], exit_code=1).placed) == 7


def roomy_node():
    obj = node("a", "64", "64Gi")
    obj["status"]["allocatable"] |= {name: "64Gi" for name in (BATCH_CPU, BATCH_MEMORY, MID_CPU, MID_MEMORY)}
    return obj


def admitted(koord, objects, exit_code=(0, 1)):
    run = koord([roomy_node(), *objects], exit_code=exit_code)
    return next(item for item in run.state if item["kind"] == "Pod")


WHOLE, RENAMED = {"cpu": "1", "memory": "4Gi"}, {BATCH_CPU: "1000", BATCH_MEMORY: "4Gi"}
BOTH = {"limits": WHOLE, "requests": WHOLE}
PROFILE = {"namespaceSelector": {"matchLabels": {"colocate": "true"}}, "selector": {"matchLabels": {"own": "true"}},
           "labels": {"a": "valueA"}, "annotations": {K + "a": "valueA"}, "schedulerName": "koord-scheduler",
           "qosClass": "BE", "priorityClassName": "koordinator-batch", "koordinatorPriority": 1111,
           "patch": {"metadata": {"labels": {"patched": "patch-a"}, "annotations": {K + "patched": "patch-b"}}}}
LABELS = {"a": "valueA", "patched": "patch-a", K + "qosClass": "BE", K + "priority": "1111"}
MAPPING = {"labelKeysMapping": {"load": "store", "absent": "store-absent"}}
# upstream: TestClusterColocationProfileMutatingPod. What differs in the profile, the container's resources before and
# after, and the labels that it gains.
PROFILES = [
    ({}, BOTH, {"limits": RENAMED, "requests": RENAMED}, LABELS),
    ({}, {"limits": WHOLE}, {"limits": RENAMED, "requests": RENAMED}, LABELS),
    ({}, {"requests": WHOLE}, {"requests": RENAMED}, LABELS),
    ({"probability": 100}, BOTH, {"limits": RENAMED, "requests": RENAMED}, LABELS),
    ({"labelKeysMapping": {"load": "store"}}, {}, {}, LABELS | {"store": "value"}),
    (MAPPING, {}, {}, LABELS | {"store": "value", "store-absent": ""}),
    ({"annotationKeysMapping": {K + "load": K + "store"}}, {}, {}, LABELS),
    (MAPPING | {"labelSuffixes": {"one": "suffix", "store": "suffix-0", "none": "suffix-1"}}, {}, {},
     LABELS | {"store": "valuesuffix-0", "store-absent": "", "one": "1suffix"}),
]
OWN_LABELS = {"own": "true", "load": "value", "one": "1"}


def colocated(resources, the_profile, labels=OWN_LABELS, **spec):
    obj = pod("p", labels=labels, annotations={K + "load": "note"}, schedulerName="other", **spec)
    obj["spec"]["containers"][0]["resources"] = resources
    obj["spec"]["initContainers"] = [{"name": "init", "image": "app:1", "resources": {"limits": {"cpu": "500m"}}}]
    return [marked(manifest("v1", "Namespace", "default"), {"colocate": "true"}), obj, the_profile,
            priority_class("koordinator-batch", 5999) | {"preemptionPolicy": "Never"}]


@pytest.mark.parametrize("changes, before, after, labels", PROFILES)
def test_a_profile_changes_a_pod_as_upstreams_does(koord, changes, before, after, labels):
    got = admitted(koord, colocated(before, profile(**PROFILE | changes)), 0)
    assert got["metadata"]["labels"] == OWN_LABELS | labels
    notes = got["metadata"]["annotations"]
    assert (notes[K + "a"], notes[K + "patched"]) == ("valueA", "patch-b")
    assert notes.get(K + "store") == ("note" if "annotationKeysMapping" in changes else None)
    assert json.loads(notes.get(NODE + "extended-resource-spec", "{}")) == (after and {"containers": {"main": after}})
    spec = got["spec"]
    assert spec["containers"][0].get("resources", {}) == after
    assert spec["initContainers"][0]["resources"] == {"limits": {BATCH_CPU: "500"}, "requests": {BATCH_CPU: "500"}}
    assert [spec[key] for key in ("schedulerName", "priorityClassName", "priority", "preemptionPolicy")] == [
        "koord-scheduler", "koordinator-batch", 5999, "Never"]


def test_a_profile_that_never_applies_still_renames_and_one_may_forbid_renaming(koord):
    """upstream: the cases "percent 0" and "skip update resource by profile annotation"."""
    labels = OWN_LABELS | {K + "qosClass": "BE"}
    got = admitted(koord, colocated(BOTH, profile(**PROFILE, probability="0%"), labels,
                                    priorityClassName="koordinator-batch"))
    assert (got["metadata"]["labels"], got["spec"]["schedulerName"]) == (labels, "other")
    assert got["spec"]["containers"][0]["resources"]["requests"] == RENAMED
    got = admitted(koord, colocated(BOTH, marked(profile(**PROFILE), {}, {SKIP_RESOURCES: "true"})))
    assert (got["metadata"]["labels"], got["spec"]["containers"][0]["resources"]) == (OWN_LABELS | LABELS, BOTH)


def test_profiles_match_the_pod_as_it_came_and_the_last_name_wins(koord):
    got = admitted(koord, [profile("b", labels={"winner": "b"}), profile("a", labels={"winner": "a"}), pod("p"),
                           profile("c", selector={"matchLabels": {"winner": "b"}}, labels={"winner": "c"})])
    assert got["metadata"]["labels"] == {"winner": "b"}


def test_a_patch_reaches_what_scheduling_reads(koord):
    patch = {"metadata": {"labels": {"old": None}}, "spec": {
        "nodeSelector": {"pool": "batch"}, "tolerations": [{"key": "batch", "operator": "Exists"}],
        "terminationGracePeriodSeconds": 5,
        "containers": [{"name": "main", "resources": {"requests": {"cpu": "3"}},
                        "env": [{"name": "A", "value": "b"}]}]}}
    tainted = node("b", labels={"pool": "batch"}, taints=[{"key": "batch", "effect": "NoSchedule"}])
    got = admitted(koord, [profile(patch=patch), tainted, pod("p", labels={"old": "1", "kept": "1"})], 0)
    assert (got["spec"]["nodeName"], got["metadata"]["labels"]) == ("b", {"kept": "1"})
    assert got["spec"]["containers"][0]["resources"]["requests"] == {"cpu": "3", "memory": "1Gi"}


def test_a_share_of_a_gpu_is_spelt_out(koord):
    got = admitted(koord, [*AS_BATCH, pod("p", limits={K + "gpu": 200})])
    assert got["spec"]["containers"][0]["resources"]["limits"] == {
        K + "gpu-core": "200", K + "gpu-memory-ratio": "200", K + "gpu.shared": "2"}


def test_a_limit_range_fills_in_again_what_was_renamed(koord):
    limits = manifest("v1", "LimitRange", "defaults", "default",
                      spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": "100m"}}]})
    got = admitted(koord, [*AS_BATCH, limits, workload("Deployment", "spark", 1)])
    assert got["spec"]["containers"][0]["resources"]["requests"] == {
        "cpu": "100m", BATCH_CPU: "1000", BATCH_MEMORY: "1Gi"}


def of_class(qos, priority, **rest):
    return [priority_class("given", priority),
            pod("p", labels={K + "qosClass": qos}, priorityClassName="given", **rest)]


@pytest.mark.parametrize("objects, words", [
    (of_class("LS", 5000, limits={BATCH_CPU: 100}), "must specify koordinator QoS BE"),
    (of_class("BE", 9000), "qosClass=BE and priorityClass=koord-prod cannot be used in combination"),
    (of_class("BE", 1), "qosClass=BE and priorityClass= cannot"),
    (of_class("LSR", 7000), "qosClass=LSR and priorityClass=koord-mid cannot"),
    (of_class("LSE", 9000, cpu="0"), "LSR Pod must declare the requested CPUs"),
    (of_class("LSR", 9000, cpu="1500m"), '"1500m": the requested CPUs of LSR Pod must be integer'),
    ([profile("other", priorityClassName="absent"), workload("Job", "j", 1)], '"absent" not found'),
    ([elastic_quota("org", is_parent=True), pod("p", labels={QUOTA + "name": "org"})], "linked to a parentQuotaGroup"),
])
def test_what_the_webhooks_refuse_is_not_created(koord, objects, words):
    (refused,) = koord([roomy_node(), *AS_BATCH, *objects], exit_code=1).pods.values()
    assert refused["node"] is None and words in refused["message"] and "admission webhook" in refused["message"]


def test_the_charts_webhook_is_known_and_spares_the_control_plane(koord):
    rules = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]
    webhooks = dumped(manifest("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "koord", webhooks=[
        {"name": "mpod-create.koordinator.sh", "rules": rules,
         "namespaceSelector": {"matchExpressions": [{"key": "control-plane", "operator": "DoesNotExist"}]}}]))
    koord([roomy_node(), webhooks, *of_class("BE", 1)], exit_code=1)
    spared = marked(manifest("v1", "Namespace", "default"), {"control-plane": "yes"})
    koord([roomy_node(), webhooks, spared, *of_class("BE", 1)])


def test_a_profiles_priority_preempts_and_the_victim_comes_back_from_its_template(koord):
    state = koord([node("a"), workload("Deployment", "old", 1, cpu="4", schedulerName="koord-scheduler")]).state
    urgent = profile(selector={"matchLabels": {"app": "new"}}, priorityClassName="high",
                     schedulerName="koord-scheduler")
    run = koord(state + [priority_class("high", 9000), urgent, workload("Deployment", "new", 1)], exit_code=1)
    assert run.nodes == {"new-0": "a", "old-0": None}


@pytest.mark.parametrize("unknown, words", [
    (profile(probability=50, labels={"a": "b"}), "by chance"),
    (profile(patch={"spec": {"topologySpreadConstraints": []}}), "topologySpreadConstraints"),
    (dumped(profile(selector={})), "only its selectors"),
])
def test_a_profile_whose_effect_is_not_known_is_a_gap(koordctl, saved, unknown, words):
    files = ["-f", saved([node("a"), unknown, workload("Deployment", "web", 1)])]
    assert words in koordctl("simulate", *files, exit_code=3).stderr
    koordctl("simulate", *files, "--assume", "colocation-profile-not-run")


@pytest.mark.parametrize("text, words", [('{"enable": tru', "colocation-config"),
                                         ('{"cpuReclaimThresholdPercent": -1}', "cpuReclaimThresholdPercent")])
def test_a_bad_config_is_named(koordctl, saved, text, words):
    config = colocation_config() | {"data": {"colocation-config": text}}
    assert words in koordctl("simulate", "-f", saved([config, *idle("a")]), exit_code=2).stderr
