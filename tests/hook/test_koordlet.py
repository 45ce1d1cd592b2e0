"""Living beside koordlet: its gates, its last two hooks, and what is left to it. Also doctor's other neighbour."""
import importlib
from concurrent import futures

import pytest

from mocks import nri
from mocks.objects import DEVICES, batch, batch_pod, cpu_qos, koordlet_pod, node_slo, pod
from testbed import wait_for

CHARTS_GATES = "BECPUEvict=true,BEMemoryEvict=true,CgroupReconcile=true,Accelerators=true"
HOOKS_OFF = "BatchResource=false,CPUSetAllocator=false,GroupIdentity=false"
JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))
SUPPRESSION = node_slo({"resourceUsedThresholdWithBE": {"enable": True, "cpuSuppressPolicy": "cfsQuota"}})
SCORE, SCORES = "koordinator.sh/oom-score-adj", "koordinator.sh/oom-score-adj-spec"
OOM, RDMA = "OOMScoreAdj=true", "RDMADeviceInject=true"


def run_koordlet(tree, *arguments, uid=0, capabilities="000001ffffffffff", pids="77"):
    tree.put("/proc/77/status", f"Name:\tkoordlet\nUid:\t{uid}\t0\t0\t0\nNSpid:\t{pids}\nCapEff:\t{capabilities}")
    tree.put("/proc/77/cmdline", "\0".join(["/koordlet", *arguments, ""]))
    tree.put("/proc/77/comm", "koordlet")


def findings(tree, *flags, **options):
    return {check["name"]: check for check in tree.json("doctor", *flags, **options)["checks"]}


def test_koordlets_whole_line_is_taken_and_the_hooks_that_are_missing_are_named(v1):
    gates = f"{CHARTS_GATES},Resctrl=true,TCNetworkQoS=true,{OOM},{RDMA},PerformanceCollector=false"
    result = v1.apply(JOB, gates=gates)
    assert len(result["changes"]) == 7
    assert [note["message"].split(",")[0].split()[-1] for note in result["notes"]] == ["Resctrl", "TCNetworkQoS"]


def test_what_nobody_enforces_is_said_at_start_in_the_status_and_by_doctor(v1):
    slo = cpu_qos("ls", policy="coreSched")
    slo["spec"] |= SUPPRESSION["spec"]
    v1.give(v1.start(JOB), slo)
    daemon = v1.serve(gates="Resctrl=true")
    daemon.wait_for_passes()
    wait_for("the daemon's inputs", v1.journal.with_name("hook-inputs.json").exists)
    features = ["Resctrl", "resourceUsedThresholdWithBE", "CoreSched"]
    status, text = daemon.get("/readyz")
    assert status == 200 and all(feature in text and feature in daemon.log() for feature in features)
    assert daemon.metric("unenforced_features") == 3 and v1.value(JOB, "main", "cpu.cfs_quota_us") == "100000"
    assert [findings(v1)[feature]["status"] for feature in features] == ["unsupported"] * 3

    run_koordlet(v1, "-feature-gates", f"Resctrl=true,{HOOKS_OFF}")
    wait_for("the lifted quota", lambda: v1.value(JOB, "main", "cpu.cfs_quota_us") == "-1")
    daemon.wait_for_passes()
    assert daemon.metric("unenforced_features") == 1
    assert [findings(v1)[feature]["status"] for feature in features] == ["ok", "ok", "unsupported"]
    v1.path("/proc/77/cmdline").write_text("")
    wait_for("the quota", lambda: v1.value(JOB, "main", "cpu.cfs_quota_us") == "100000")


@pytest.mark.parametrize("case", ["its quota is left behind", "its container is down", "BECPUSuppress=false",
                                  "AllBeta=false", "BECPUManager=true"])
def test_no_limit_is_lifted_for_a_koordlet_that_does_not_suppress(v1, case):
    v1.write(v1.tier("BestEffort"), "cpu.cfs_quota_us", 400000)
    koordlet = v1.start(koordlet_pod(f"-feature-gates={case if '=' in case else CHARTS_GATES}"))
    if case == "its container is down":
        v1.remove_cgroup(v1.cgroup(koordlet, "koordlet"))
    v1.apply(JOB, SUPPRESSION, *([] if case == "its quota is left behind" else [koordlet]), exit_code=1)
    assert v1.value(JOB, "main", "cpu.cfs_quota_us") == "100000"


@pytest.mark.parametrize("process", [{"uid": 1000}, {"capabilities": "00000000a80425fb"}, {"pids": "77\t1"}])
def test_no_limit_is_lifted_for_a_tenants_process_that_is_named_koordlet(v1, process):
    run_koordlet(v1, **process)
    v1.apply(JOB, SUPPRESSION, exit_code=1)
    assert v1.value(JOB, "main", "cpu.cfs_quota_us") == "100000"


@pytest.mark.parametrize("of_pod, of_container", [
    ({"hostPID": False}, {}), ({}, {"securityContext": {}}), ({}, {"args": ["-feature-gates=$(GATES)"]}),
    ({}, {"command": ["sh", "-c", "/koordlet -feature-gates=BECPUSuppress=false"]})])
def test_no_limit_is_lifted_for_a_pod_that_is_not_known_to_be_a_koordlet_that_suppresses(v1, of_pod, of_container):
    item = koordlet_pod()
    item["spec"] |= of_pod
    item["spec"]["containers"][0] |= of_container
    v1.apply(JOB, SUPPRESSION, item, exit_code=1)
    assert v1.value(JOB, "main", "cpu.cfs_quota_us") == "100000"


def test_a_sysctl_in_the_nodeslo_is_left_to_koordlet_unless_it_is_only_a_default(v1):
    defaults = {"minFreeKbytesFactor": 100, "watermarkScaleFactor": 150, "memcgReapBackGround": 0}
    assert v1.apply(JOB, node_slo({"systemStrategy": defaults}))["notes"] == []
    slo = node_slo({"systemStrategy": defaults | {"watermarkScaleFactor": 50, "schedFeatures": {"A": True}}})
    [note] = v1.apply(JOB, slo, exit_code=1)["notes"]
    assert "NodeSLO's systemStrategy.watermarkScaleFactor, systemStrategy.schedFeatures, and" in note["message"]
    run_koordlet(v1, "-feature-gates=SystemConfig=true")
    assert v1.apply(JOB, slo)["notes"] == []


@pytest.mark.parametrize("where", ["a process", "a pod"])
def test_doctor_finds_a_koordlet_that_writes_the_same_files(v1, where):
    def start_koordlet(gates):
        if where == "a process":
            run_koordlet(v1, f"--feature-gates={gates}")
        v1.give(*([v1.start(koordlet_pod(f"-feature-gates={gates}"))] if where == "a pod" else []))

    assert findings(v1)["koordlet"]["status"] == "ok"
    start_koordlet(HOOKS_OFF)
    assert findings(v1, "-f", v1.input)["koordlet"]["status"] == "ok"
    start_koordlet(f"{CHARTS_GATES},GroupIdentity=false,CoreSched=true")
    finding = findings(v1, "-f", v1.input)["koordlet"]
    assert finding["status"] == "unsupported" and "add BatchResource=false,CPUSetAllocator=false to" in finding["fix"]
    daemon = v1.serve()
    daemon.wait_for_passes()
    assert daemon.metric("hooks_shared_with_koordlet") == 2 and "writes the same files" in daemon.get("/readyz")[1]
    assert findings(v1, "-f", v1.input, exit_code=1)["koordlet"]["status"] == "failed"


def test_doctor_finds_a_dead_runtime(v1, require):
    def statuses(**options):
        found = findings(v1, **options)
        return [found[name]["status"] for name in ("runtime", "NRI")]

    def list_pods(_, context):
        return b"" if is_well else context.abort(grpc.StatusCode.UNAVAILABLE, "the store is locked")

    require("grpcio")
    grpc = importlib.import_module("grpc")
    assert statuses() == ["unsupported", "unsupported"]
    v1.path("/run/containerd/io.containerd.runtime.v2.task").mkdir(parents=True)
    assert statuses(exit_code=1) == ["failed", "unsupported"]
    runtime = nri.Runtime(v1)
    containerd = grpc.server(futures.ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler(
        "runtime.v1.RuntimeService", {"ListPodSandbox": grpc.unary_unary_rpc_method_handler(list_pods)})])
    containerd.add_insecure_port(f"unix:{v1.path('/run/containerd/containerd.sock')}")
    containerd.start()
    is_well = True
    assert statuses() == ["ok", "ok"]
    is_well = False
    assert statuses(exit_code=1) == ["failed", "ok"]
    containerd.stop(None).wait()
    runtime.close()
    assert statuses(exit_code=1) == ["failed", "failed"]


def run_processes(tree, subject, container, scores):
    cgroup = tree.cgroup(subject, container)
    tree.put(f"/sys/fs/cgroup/cpu/{cgroup}/cgroup.procs", "\n".join(map(str, scores)))
    for pid, score in scores.items():
        tree.put(f"/proc/{pid}/oom_score_adj", str(score))
        tree.put(f"/proc/{pid}/cgroup", f"1:cpu:/{cgroup}")


def scores_of(tree, *pids):
    return [int(tree.path(f"/proc/{pid}/oom_score_adj").read_text()) for pid in pids]


def test_oom_scores_go_to_each_containers_processes_and_can_be_undone(v1):
    item = v1.start(pod("p", "BE", {"main": {}, "log": {}}, {SCORE: "-500", SCORES: {"log": 200, "absent": 1}}))
    run_processes(v1, item, "sandbox", {10: -998})
    run_processes(v1, item, "main", {11: 1000, 12: 1000})
    run_processes(v1, item, "log", {13: 999})
    assert v1.apply(item)["changes"] == []
    assert len(v1.apply(item, gates=OOM)["changes"]) == 2
    assert scores_of(v1, 10, 11, 12, 13) == [-998, -500, -500, 200]
    v1.run("plan", "--check", gates=OOM)

    # As kubectl exec starts one.
    run_processes(v1, item, "main", {11: -500, 12: -500, 14: 1000})
    daemon = v1.serve(gates=OOM)
    daemon.wait_for_passes()
    assert (scores_of(v1, 14), daemon.metric("drifts_total"), daemon.stop()) == ([-500], 0, 0)
    v1.run("undo")
    assert scores_of(v1, 10, 11, 12, 13, 14) == [-998, 1000, 1000, 999, 1000]


def test_no_oom_score_goes_to_a_process_that_is_not_the_containers(v1):
    item = v1.start(pod("p", "BE", annotations={SCORE: "5"}))
    run_processes(v1, item, "main", {11: 1000})
    v1.put("/proc/11/cgroup", "1:cpu:/system.slice/sshd.service")
    [note] = v1.apply(item, gates=OOM, exit_code=1)["notes"]
    assert "PID namespace" in note["message"] and scores_of(v1, 11) == [1000]


@pytest.mark.parametrize("annotations", [{SCORE: "1001"}, {SCORE: "high"}, {SCORES: {"main": -1001}, SCORE: "1"},
                                         {SCORES: "[", SCORE: "1"}])
def test_a_bad_oom_score_is_its_pods_problem(v1, annotations):
    item = v1.start(pod("p", "BE", annotations=annotations))
    run_processes(v1, item, "main", {11: 1000})
    [note] = v1.apply(item, gates=OOM, exit_code=1)["notes"]
    assert (note["subject"], note["gate"], scores_of(v1, 11)) == ("pod default/p", "OOMScoreAdj", [1000])


def add_rdma_devices(tree):
    """Links to devices that every machine has stand for them."""
    tree.path("/dev/infiniband").mkdir(parents=True)
    for name, device in {"rdma_cm": "null", "uverbs0": "zero", "uverbs3": "full"}.items():
        tree.path(f"/dev/infiniband/{name}").symlink_to(f"/dev/{device}")
    for address, name in {"0000:1f:00.0": "uverbs0", "0000:90:00.2": "uverbs3"}.items():
        tree.path(f"/sys/bus/pci/devices/{address}/infiniband_verbs/{name}").mkdir(parents=True)


def test_rdma_devices_are_planned_and_given_at_creation(v1):
    add_rdma_devices(v1)
    item = pod("p", "BE", annotations={DEVICES: {"rdma": [
        {"minor": 0, "id": "0000:1f:00.0"},
        {"minor": 1, "id": "0000:90:00.0", "extension": {"vfs": [{"minor": 0, "busID": "0000:90:00.2"}]}}]}})
    paths = [f"/dev/infiniband/{name}" for name in ("rdma_cm", "uverbs0", "uverbs3")]
    assert "devices" not in v1.apply(item)
    assert [device["path"] for device in v1.apply(item, gates=RDMA)["devices"]] == paths
    assert "<uverbs of 0000:90:00.2>" in v1.run("plan", "--assume=v2-systemd", gates=RDMA).stdout

    runtime = nri.Runtime(v1)
    v1.serve(nri=True, gates=RDMA)
    link = runtime.accept()
    link.shake_hands()
    devices = link.create(nri.sandbox(v1, item), nri.container(v1, item))[6].all(1)
    assert [(device.text(1), device.text(2), device.number(3), device.number(4), device[5].number(1))
            for device in devices] == [(path, "c", 1, minor, 0o666) for path, minor in zip(paths, (3, 5, 7))]


@pytest.mark.parametrize("address, message", [("0000:77:00.0", "PCI function 0000:77:00.0"),
                                              ("../../..", "is not a PCI address")])
def test_a_pod_whose_rdma_device_is_missing_gets_none(v1, address, message):
    add_rdma_devices(v1)
    item = pod("p", "BE", annotations={DEVICES: {"rdma": [{"id": "0000:1f:00.0"}, {"id": address}]}})
    result = v1.apply(item, gates=RDMA, exit_code=1)
    assert "devices" not in result and message in result["notes"][0]["message"]
