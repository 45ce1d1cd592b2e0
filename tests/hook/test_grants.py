"""No pod gets more than the kubelet granted, and none gets too little to start."""
import json

import pytest

from mocks.objects import BATCH_MEMORY, RATIO, batch, batch_pod, cpu_limit, node, pod

NORMALIZE = "CPUNormalization=true,CPUSetAllocator=false"
QUOTA, MEMORY = "cpu.cfs_quota_us", "memory.limit_in_bytes"
USUAL = {"requests": {"cpu": "250m"}, "limits": {"cpu": "2", "memory": "64Mi"}}


def grant(tree, subject, stage="allocated", **containers):
    entries = {subject["metadata"]["uid"]: {"ContainerResources": containers}}
    tree.put(f"/var/lib/kubelet/{stage}_pods_state", json.dumps({"data": json.dumps({"entries": entries})}))


def numbers(tree, subject, file, *containers):
    return [int(tree.value(subject, name, file)) for name in containers]


@pytest.mark.parametrize("status", [{}, {"conditions": [{"type": "PodResizePending", "reason": "Infeasible"}]}])
def test_a_quota_follows_the_kubelets_grant_whether_or_not_the_status_tells_of_the_refusal(v1, status):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(100)}), "a", quota=50000)
    v1.write(v1.cgroup(web), QUOTA, 60000)
    web["spec"]["overhead"] = {"cpu": "100m"}
    web["status"] |= status
    grant(v1, web, a=cpu_limit("500m"))
    v1.apply(web, node({RATIO: "1.25"}), gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a") == [48000, 40000]


@pytest.mark.parametrize("text", ["", "{", '{"data": "{"}', '{"data": 1}'])
def test_a_pending_resize_is_left_alone_while_the_grant_cannot_be_read(v1, text):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(100)}), "a", quota=50000)
    web["status"]["conditions"] = [{"type": "PodResizePending"}]
    v1.put("/var/lib/kubelet/allocated_pods_state", text)
    assert v1.apply(web, node({RATIO: "1.25"}), gates=NORMALIZE)["changes"] == []


def test_undo_follows_a_resize_to_just_the_quota_that_we_had_set(v1):
    v1.apply(v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(2)}), "a"), node({RATIO: "2"}), gates=NORMALIZE)
    web = pod("web", "LS", {"a": cpu_limit(1)})
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a") == [50000, 50000]
    v1.run("undo")
    assert numbers(v1, web, QUOTA, "", "a") == [100000, 100000]


def test_undo_follows_a_resize_to_a_quota_that_is_too_small_to_scale(v1):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit("20m")}), "a", quota=2000)
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a") == [1000, 1000]
    resized = pod("web", "LS", {"a": cpu_limit("10m")})
    assert v1.apply(resized, node({RATIO: "2"}), gates=NORMALIZE)["changes"] == []
    v1.run("undo")
    assert numbers(v1, web, QUOTA, "", "a") == [1000, 1000]


@pytest.mark.parametrize("ratio", ["1", "4"])
def test_undo_keeps_a_resize_that_we_wrote_before_the_kubelet_did(v1, ratio):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(1)}), "a")
    grant(v1, web, a=cpu_limit(2))
    v1.apply(web, node({RATIO: ratio}), gates=NORMALIZE)
    v1.run("undo")
    assert numbers(v1, web, QUOTA, "", "a") == [200000, 200000]


@pytest.mark.parametrize("resized", [cpu_limit(1), {"limits": {"cpu": "2", "memory": "1Gi"}}])
def test_a_pod_has_room_for_the_old_quota_until_the_kubelet_has_finished_a_resize(v1, resized):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(2)}), "a")
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    grant(v1, web, a=resized)
    grant(v1, web, "actuated", a=cpu_limit(2))
    v1.run("apply", gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a") == [200000, 100000]
    grant(v1, web, "actuated", a=resized)
    v1.run("apply", gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a") == [int(resized["limits"]["cpu"]) * 50000] * 2


@pytest.mark.parametrize("order, quota", [(["proxy", "setup"], 100000), (["setup", "proxy"], 200000)])
def test_an_init_container_after_a_limited_sidecar_leaves_its_pod_limited(v1, order, quota):
    web = v1.enforce_limits(pod("web", "LS", {"a": cpu_limit(1)}), "a")
    fields = {"proxy": {"restartPolicy": "Always", "resources": cpu_limit(1)}, "setup": {}}
    web["spec"]["initContainers"] = [{"name": name} | fields[name] for name in order]
    v1.write(v1.cgroup(web), QUOTA, 200000)
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "") == [quota]


def test_no_quota_is_scaled_where_only_crun_has_made_one_up(v2):
    web = v2.start(pod("web", "LS", {"a": cpu_limit(1)}))
    v2.write(v2.cgroup(web, "a"), "cpu.max", "1000 100000")
    v2.make_cgroup(v2.cgroup(web, "a") + "/container")
    assert v2.apply(web, node({RATIO: "2"}), gates=NORMALIZE)["changes"] == []


def test_an_ephemeral_container_under_a_pod_level_limit_is_scaled_with_its_pod(v1):
    web = v1.start(pod("web", "LS", {"a": {}}))
    web["spec"]["resources"] = cpu_limit(2)
    web["status"]["ephemeralContainerStatuses"] = [{"name": "debugger", "containerID": "containerd://web-debugger"}]
    v1.make_cgroup(v1.cgroup(web, "debugger"))
    v1.enforce_limits(web, "a", "debugger")
    v1.apply(web, node({RATIO: "2"}), gates=NORMALIZE)
    assert numbers(v1, web, QUOTA, "", "a", "debugger") == [100000] * 3


def test_a_batch_pod_has_room_for_a_container_with_usual_limits_and_for_its_overhead(v1):
    job = batch_pod("job", a=batch(500, 500, "32Mi"))
    job["spec"]["containers"].append({"name": "proxy", "resources": USUAL})
    job["spec"]["overhead"] = {BATCH_MEMORY: "8Mi"}
    v1.apply(job, node({RATIO: "1.25"}))
    assert [int(v1.value(job, "", file)) for file in ("cpu.shares", QUOTA, MEMORY)] == [768, 240000, 104 << 20]


def test_a_usual_limit_stays_where_there_is_no_batch_one(v1):
    job = v1.enforce_limits(batch_pod("job", a=USUAL | {"limits": {"cpu": "2", BATCH_MEMORY: "32Mi"}}), "a")
    v1.write(v1.cgroup(job, "a"), "cpu.shares", 256)
    v1.apply(job)
    assert numbers(v1, job, QUOTA, "", "a") == [200000, 200000] and v1.value(job, "a", "cpu.shares") == "256"
    assert numbers(v1, job, MEMORY, "", "a") == numbers(v1, job, "memory.memsw.limit_in_bytes", "a") * 2


def test_batch_resources_stay_within_the_pods_own_limits(v1):
    job = batch_pod("job", a=batch(500, 4000, "1Gi"))
    job["spec"]["resources"] = USUAL
    v1.apply(job)
    assert numbers(v1, job, QUOTA, "", "a") == [200000, 200000] and numbers(v1, job, MEMORY, "") == [64 << 20]
