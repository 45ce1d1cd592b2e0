"""hook serve as an NRI plugin, against a mock runtime. The real containerd is in tests/system."""
import fcntl
import json
import os
import select
import socket
import struct
import time

import pytest

from hook.test_grants import grant
from mocks import nri
from mocks.nri import CallError, Link, Runtime, container, sandbox, values
from mocks.objects import (DEVICES, RATIO, RESOURCE_STATUS, SYSTEM_CPUS, batch, batch_pod, cpu_limit, node, pinned_pod,
                           pod)
from testbed import wait_for

JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))
JOB_VALUES = {"shares": 512, "quota": 100000, "memory": 1 << 30}
WEB = pod("web", "LS", {"main": cpu_limit(2)})
TRAINER = pod("trainer", "BE", annotations={DEVICES: {"gpu": [{"minor": 3}, {"minor": 0}]}})
SHARED_GPU = pod("p", labels={"koordinator.sh/gpu-isolation-provider": "HAMi-core"}, annotations={DEVICES: {"gpu": [
    {"minor": 1, "resources": {"koordinator.sh/gpu-memory-ratio": 50, "koordinator.sh/gpu-memory": "1Gi"}}]}})
CACHE = "/usr/local/vgpu/containers/p-uid_main"
HAMI_MONITOR = "GPUEnvInject=true,HamiCoreVGPUMonitor=true"
NORMALIZE = "CPUNormalization=true,CPUSetAllocator=false"


def connect(tree, *flags, **options):
    runtime = Runtime(tree)
    daemon = tree.serve(*flags, nri=True, **options)
    link = runtime.accept()
    link.shake_hands()
    return daemon, link


def created(link, tree, subject, **amounts):
    return values(link.create(sandbox(tree, subject), container(tree, subject, **amounts))[6][2])


def test_the_bytes_on_the_wire(v1):
    runtime = Runtime(v1)
    v1.serve(nri=True)
    link = runtime.accept()
    link.configure("events: [RunPodSandbox, RemovePodSandbox, CreateContainer, UpdateContainer]")
    assert link.plugin == "00-koordlet_nri"
    assert link.last_bytes.hex() == "00000001" "0000000f" "00000005" "00000001" "0200" "1203108d01"
    link.call("Synchronize", {})
    pinned = pinned_pod("db", "0-3")
    pod_fields = sandbox(v1, pinned)
    assert link.call("CreateContainer", {1: pod_fields, 2: container(v1, pinned, quota=-1)}).encoded.hex() == (
        "0a0b3209120712053203302d33")
    assert link.create(pod_fields, container(v1, pinned, quota=200000, cpus="0-3"))[6][2][2].encoded.hex() == (
        "120b08ffffffffffffffffff01")
    with pytest.raises(CallError, match=r"^\(12,"):
        link.call("ValidateContainerAdjustment", {})
    with pytest.raises(CallError, match=r"^\(3,"):
        link.call("CreateContainer", b"\x0a\xff")


@pytest.mark.parametrize("way", ["StateChange", "a method of its own"])
def test_a_batch_pod_is_limited_from_its_start(v1, way):
    _, link = connect(v1, interval="1h")
    fields = sandbox(v1, v1.start(JOB))
    link.event(nri.RUN_SANDBOX, fields) if way == "StateChange" else link.call("RunPodSandbox", {1: fields})
    assert v1.value(JOB, "", "cpu.cfs_quota_us") == "100000"
    assert created(link, v1, JOB, shares=2) == JOB_VALUES


def test_a_bare_slice_name_is_expanded(v2):
    _, link = connect(v2)
    link.event(nri.RUN_SANDBOX, sandbox(v2, v2.start(JOB), parent="kubepods-besteffort-podjob_uid.slice"))
    assert v2.value(JOB, "", "cpu.max") == "100000"


def test_a_cgroup_parent_cannot_lead_out_of_the_root(v1):
    v1.make_cgroup("../../outside")
    before = v1.snapshot()
    daemon, link = connect(v1)
    link.event(nri.RUN_SANDBOX, sandbox(v1, JOB, parent="/../../outside"))
    daemon.wait_for_passes()
    assert v1.snapshot() == before and "is not a cgroup's path" in daemon.log()


def test_neighbours_leave_a_pinned_pods_cpus_at_once_and_come_back(v1):
    _, link = connect(v1, interval="1h")
    assert created(link, v1, v1.start(WEB)) == {"cpus": "0-15"}
    pinned = sandbox(v1, v1.start(pinned_pod("db", "2-3")))
    link.event(nri.RUN_SANDBOX, pinned)
    assert created(link, v1, pod("new", "LS")) == {"cpus": "0-1,4-15"}
    wait_for("the smaller pool", lambda: v1.value(WEB, "main", "cpuset.cpus") == "0-1,4-15")
    v1.remove_cgroup(v1.cgroup(pinned_pod("db", "2-3")))
    link.event(nri.STOP_SANDBOX, pinned)
    wait_for("the whole pool", lambda: v1.value(WEB, "main", "cpuset.cpus") == "0-15")


def test_a_shared_gpu_gets_its_variables_mounts_and_an_empty_cache(v1):
    v1.put(f"{CACHE}/old.cache", "")
    _, link = connect(v1, gates=HAMI_MONITOR)
    adjustment = link.create(sandbox(v1, SHARED_GPU), container(v1, SHARED_GPU))
    assert adjustment.mapping(4) == {
        "NVIDIA_VISIBLE_DEVICES": "1", "CUDA_DEVICE_MEMORY_LIMIT": "1073741824",
        "LD_PRELOAD": "/usr/local/vgpu/libvgpu.so",
        "CUDA_DEVICE_MEMORY_SHARED_CACHE": "/usr/local/vgpu/p-uid_main.cache"}
    assert [(mount.text(3), mount.text(1)) for mount in adjustment.all(3)] == [
        ("/usr/local/vgpu/containers/p-uid_main", "/usr/local/vgpu"),
        ("/usr/local/vgpu/libvgpu.so", "/usr/local/vgpu/libvgpu.so"), ("/tmp/vgpulock", "/tmp/vgpulock")]
    assert (list(v1.path(CACHE).iterdir()), v1.path(CACHE).stat().st_mode & 0o777) == ([], 0o777)


def test_undo_removes_a_cache_once_its_pod_has_gone(v1):
    daemon, link = connect(v1, gates=HAMI_MONITOR)
    for _ in range(2):
        link.create(sandbox(v1, v1.start(SHARED_GPU)), container(v1, SHARED_GPU))
    assert f"{CACHE}: (no directory) -> 0777" in daemon.log()
    daemon.stop()
    assert "is mounted in the pod" in v1.run("undo").stderr and v1.path(CACHE).exists()
    v1.remove_cgroup(v1.cgroup(SHARED_GPU))
    assert [(change["path"], change["to"]) for change in v1.json("undo")["changes"]] == [(CACHE, None)]
    assert not v1.path(CACHE).exists() and not v1.journal.exists()


@pytest.mark.parametrize("obstacle", ["--dry-run", "a damaged journal"])
def test_a_cache_is_not_touched_without_the_journal(v1, obstacle):
    v1.put(f"{CACHE}/old.cache", "")
    v1.put("/var/lib/koordctl/hook-journal.json", "{")
    _, link = connect(v1, *([obstacle] if obstacle == "--dry-run" else []), gates=HAMI_MONITOR)
    link.create(sandbox(v1, SHARED_GPU), container(v1, SHARED_GPU))
    assert v1.path(f"{CACHE}/old.cache").exists()


def test_an_update_carries_the_id_and_only_what_changes(v1):
    v1.give(node({SYSTEM_CPUS: {"cpuset": "0-1"}}))
    _, link = connect(v1)
    agent = pod("agent", "SYSTEM")
    fields = sandbox(v1, agent), container(v1, agent, cpus="0-1") | {1: "c1"}
    assert link.update(*fields, cpus="0-15") == {"c1": {"cpus": "0-1"}}
    assert link.update(*fields, cpus="0-1") == link.update(*fields, shares=4) == {}


def test_a_quota_is_scaled_once(v1):
    v1.give(node({RATIO: "1.5"}))
    _, link = connect(v1, gates=NORMALIZE)
    assert created(link, v1, WEB, quota=200000) == {"quota": 133334}
    fields = sandbox(v1, WEB), container(v1, WEB, quota=133334)
    for _ in range(2):
        assert link.update(*fields, quota=200000) == {"web-main": {"quota": 133334}}
    assert link.update(*fields, quota=133334) == link.update(*fields, cpus="3") == {}
    assert link.update(*fields, quota=300000) == {"web-main": {"quota": 200000}}


def test_a_resize_to_just_the_scaled_quota_is_no_echo(v1):
    v1.give(node({RATIO: "1.25"}))
    _, link = connect(v1, gates=NORMALIZE)
    assert created(link, v1, WEB, quota=200000) == {"quota": 160000}
    fields = sandbox(v1, WEB), container(v1, WEB, quota=160000)
    grant(v1, WEB, main=cpu_limit(2))
    assert link.update(*fields, quota=160000) == {}
    grant(v1, WEB, main=cpu_limit("1600m"))
    assert link.update(*fields, quota=160000) == {"web-main": {"quota": 128000}}


@pytest.mark.parametrize("millicores, scaled, resized, rescaled", [(500, 40000, 400, 32000), (12, 1000, 10, 1000)])
def test_undo_keeps_a_resize_to_just_the_scaled_quota(v1, millicores, scaled, resized, rescaled):
    web = v1.start(pod("web", "LS", {"main": cpu_limit(f"{millicores}m")}))
    cgroup = v1.cgroup(web, "main")
    v1.give(node({RATIO: "1.25"}))
    daemon, link = connect(v1, gates=NORMALIZE)
    assert created(link, v1, web, quota=100 * millicores) == {"quota": scaled}
    grant(v1, web, main=cpu_limit(f"{resized}m"))
    fields = sandbox(v1, web), container(v1, web, quota=scaled)
    assert link.update(*fields, quota=100 * resized) == {"web-main": {"quota": rescaled}}
    v1.write(cgroup, "cpu.cfs_quota_us", rescaled)
    daemon.stop()
    v1.run("undo")
    assert int(v1.value(web, "main", "cpu.cfs_quota_us")) == 100 * resized


@pytest.mark.parametrize("live, listed, wanted", [(200000, False, 133334), (133334, False, None), (133334, True, None),
                                                  (160000, True, 133334)])
def test_a_quota_is_scaled_once_across_a_restart(v1, live, listed, wanted):
    v1.give(node({RATIO: "1.5"}), *([WEB] if listed else []))
    runtime = Runtime(v1)
    v1.serve(nri=True, gates=NORMALIZE)
    updates = runtime.accept().shake_hands([sandbox(v1, WEB, quota=200000)], [container(v1, WEB, quota=live)])
    assert updates == ({"web-main": {"quota": wanted}} if wanted else {})


def test_synchronize_in_parts_repairs_containers_and_reports_missed_variables(v1):
    runtime = Runtime(v1)
    daemon = v1.serve(nri=True, gates="GPUEnvInject=true")
    link = runtime.accept()
    link.configure()
    jobs = [batch_pod(f"job{index}", main=batch(500, 1000, "1Gi")) for index in range(150)]
    parts = [{1: [sandbox(v1, item) for item in [*jobs, TRAINER, JOB]], 3: 1},
             {2: [container(v1, job, shares=2) for job in jobs], 3: 1},
             {2: [container(v1, TRAINER), container(v1, TRAINER, "fine", ["NVIDIA_VISIBLE_DEVICES=3,0"]),
                  container(v1, JOB, **JOB_VALUES), container(v1, JOB, shares=2) | {1: "stopped", 4: 4}]}]
    replies = [link.call("Synchronize", part, frame_size=97) for part in parts]
    assert [(reply.number(2), len(reply.all(1))) for reply in replies] == [(1, 0), (1, 0), (0, 150)]
    assert nri.updates(replies[-1])["job7-main"] == JOB_VALUES
    assert "container main was created without NVIDIA_VISIBLE_DEVICES=3,0" in daemon.log()
    assert daemon.metric("containers_without_variables") == 1


@pytest.mark.parametrize("sent, message", [
    (struct.pack(">IIIIBB", 1, 10, (4 << 20) + 1, 3, 1, 0), "exceeds ttrpc's limit of 4 MiB"),
    (nri.frames(1, 3, 1, b"\xff\xff"), "not a ttrpc request"),
    (nri.frames(2, 1, 2, b"\x0a\x06\x08\x03\x12\x02no"), "refused the plugin: no"),
    (b"", "did not answer in time")], ids=["oversized", "garbage", "refused", "silent"])
def test_a_broken_link_is_explained_and_replaced(v1, sent, message):
    runtime = Runtime(v1)
    daemon = v1.serve("--runtime-hooks-nri-connect-timeout", "60s" if sent else "200ms", nri=True)
    broken = runtime.accept()
    broken.socket.sendall(sent)
    daemon.wait_for_log(message)
    assert runtime.accept().plugin == "00-koordlet_nri"


def test_it_waits_for_the_socket_and_never_has_two_links(v1):
    daemon = v1.serve("--runtime-hooks-nri-backoff-cap=20ms", nri=True)
    daemon.wait_for_log("cannot connect")
    daemon.wait_for_passes()
    assert daemon.get("/readyz") == (503, "NRI is not connected\n") and daemon.get("/healthz")[0] == 200
    runtime = Runtime(v1)
    for _ in range(2):
        runtime.accept().close()
    link = runtime.accept()
    link.shake_hands()
    daemon.wait_for_passes(10)
    assert select.select([runtime.listener], [], [], 0)[0] == []
    assert daemon.get("/readyz")[0] == 200 and daemon.log().count("cannot connect") == 1


def test_the_wait_between_links_grows(v1):
    runtime = Runtime(v1)
    v1.serve("--runtime-hooks-nri-backoff-factor=20", "--runtime-hooks-nri-backoff-steps=2", nri=True)
    for _ in range(3):
        link = runtime.accept()
        dropped = time.monotonic()
        link.close()
    runtime.accept()
    assert time.monotonic() - dropped >= 0.4


@pytest.mark.parametrize("policy", ["Ignore", "Fail"])
def test_a_malformed_annotation_under_each_policy(v1, policy):
    _, link = connect(v1, f"-runtime-hooks-plugin-failure-policy={policy}")
    odd = batch_pod("odd", main=batch(500, 1000, "1Gi"))
    odd["metadata"]["annotations"][RESOURCE_STATUS] = "{"
    if policy == "Fail":
        with pytest.raises(CallError, match="resource-status"):
            created(link, v1, odd)
    else:
        assert created(link, v1, odd) == JOB_VALUES
    assert created(link, v1, JOB) == JOB_VALUES


def test_quotas_are_in_the_runtimes_period(v1):
    v1.give(node({RATIO: "1.5"}))
    _, link = connect(v1, gates=NORMALIZE)
    assert created(link, v1, JOB, period=10000)["quota"] == 6666
    assert "quota" not in created(link, v1, batch_pod("tiny", main=batch(50, 50)), period=10000)
    assert created(link, v1, WEB, quota=20000, period=10000) == {"quota": 13333}
    fields = sandbox(v1, WEB), container(v1, WEB, quota=13333, period=10000)
    assert link.update(*fields, quota=13333, period=10000) == {}
    assert link.update(*fields, quota=30000) == {"web-main": {"quota": 20000}}


def test_no_memory_limit_is_asked_for_that_a_runtime_would_refuse(v1):
    daemon, link = connect(v1)
    assert created(link, v1, batch_pod("p", main=batch(500, 1000)), memory=4096) == {"shares": 512, "quota": 100000}
    del v1.files["memory.memsw.limit_in_bytes"]
    v1.path(v1.host_path("kubepods", "memory.memsw.limit_in_bytes")).unlink()
    daemon.wait_for_passes()
    assert "memory" not in created(link, v1, v1.start(JOB))
    wait_for("the limit", lambda: v1.value(JOB, "main", "memory.limit_in_bytes") == str(1 << 30))


def test_a_new_container_keeps_off_unknown_cpus_while_the_kubelets_state_cannot_be_read(v1):
    v1.put("/var/lib/kubelet/cpu_manager_state", "{")
    v1.give(node({SYSTEM_CPUS: {"cpuset": "0"}}))
    _, link = connect(v1)
    assert created(link, v1, WEB, cpus="0-7") == {"cpus": "1-7"}


def test_a_busy_journal_holds_up_no_answer(v1):
    _, link = connect(v1, gates=HAMI_MONITOR)
    link.configure(timeout_ms=100)
    with v1.journal.with_name("hook.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        link.event(nri.RUN_SANDBOX, sandbox(v1, v1.start(JOB)))
        assert created(link, v1, JOB) == JOB_VALUES and v1.value(JOB, "", "cpu.cfs_quota_us") == "-1"
        with pytest.raises(CallError, match="journal is busy"):
            created(link, v1, SHARED_GPU)
    wait_for("the pod's quota", lambda: v1.value(JOB, "", "cpu.cfs_quota_us") == "100000")


def test_a_cgroup_that_the_runtime_has_yet_to_fill_in_is_no_drift(v1):
    daemon, link = connect(v1)
    with v1.journal.with_name("hook-paused.json").open("w") as paused:
        # No pass runs while this file is damaged, so the next one finds the whole cgroup.
        wait_for("the passes to stop", lambda: daemon.metric("failed_passes_total") > 0)
        v1.start(JOB)
        created(link, v1, JOB, shares=2)
        os.unlink(paused.name)
    wait_for("the repair", lambda: v1.value(JOB, "main", "cpu.shares") == "512")
    assert daemon.stop() == 0 and "drift" not in daemon.log()
    v1.run("undo")
    assert v1.value(JOB, "main", "cpu.shares") == "2"


def test_disabled_stages_hold_under_nri(v1):
    _, link = connect(v1, "--runtime-hooks-disable-stages", "PreCreateContainer")
    assert created(link, v1, JOB) == {}
    assert link.update(sandbox(v1, JOB), container(v1, JOB), shares=2) == {"job-main": JOB_VALUES}


def test_a_paused_pod_gets_only_its_variables(v1):
    job = batch_pod("job", main=batch(500))
    job["metadata"]["annotations"] |= TRAINER["metadata"]["annotations"]
    v1.run("pause", "job", "--force")
    _, link = connect(v1, gates="GPUEnvInject=true")
    adjustment = link.create(sandbox(v1, job), container(v1, job))
    assert (values(adjustment[6][2]), adjustment.mapping(4)) == ({}, {"NVIDIA_VISIBLE_DEVICES": "3,0"})


def test_a_dry_run_adjusts_nothing(v1):
    v1.start(JOB)
    before = v1.snapshot()
    daemon, link = connect(v1, "--dry-run", proxy=True)
    link.event(nri.RUN_SANDBOX, sandbox(v1, JOB))
    assert created(link, v1, JOB) == {}
    daemon.wait_for_passes(5)
    assert "container main: shares 512, quota 100000" in daemon.log() and daemon.log().count("would set") == 7
    assert v1.snapshot() == before and not v1.journal.parent.exists()


def test_undo_takes_back_what_the_runtime_set_for_us(v2):
    daemon, link = connect(v2, interval="1h")
    link.event(nri.RUN_SANDBOX, sandbox(v2, JOB))
    daemon.wait_for_log("connected")
    created(link, v2, JOB, shares=2)
    v2.files |= {"cpu.weight": "59", "cpu.max": "100000 100000", "memory.max": str(1 << 30)}
    v2.start(JOB)
    link.event(nri.POST_START, sandbox(v2, JOB), container(v2, JOB))
    daemon.wait_for_log("set by the runtime")
    daemon.stop()
    v2.run("undo")
    assert [v2.value(JOB, "main", file) for file in ("cpu.weight", "cpu.max", "memory.max")] == [
        "1", "max 100000", "max"]


@pytest.mark.needs("grpc")
def test_a_launched_plugin_takes_its_flags_from_its_config_and_ends_with_its_link(koordctl, v1):
    ours, theirs = socket.socketpair()
    environment = {"NRI_PLUGIN_NAME": "koordctl", "NRI_PLUGIN_IDX": "10", "NRI_PLUGIN_SOCKET": str(theirs.fileno())}
    daemon = v1.watch([koordctl.build / "tools/koordctl-hook-serve"], env=environment, pass_fds=[theirs.fileno()])
    theirs.close()
    link = Link(ours)
    link.shake_hands(config=json.dumps({"args": ["--root", str(v1.root), "--feature-gates=GPUEnvInject=true"]}))
    assert link.plugin == "10-koordctl"
    assert link.create(sandbox(v1, TRAINER), container(v1, TRAINER)).mapping(4) == {"NVIDIA_VISIBLE_DEVICES": "3,0"}
    link.close()
    assert daemon.process.wait(60) == 0
