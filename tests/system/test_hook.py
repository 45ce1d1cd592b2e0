"""The hooks under the real containerd and kubelet: on this machine's cgroups, and on the guest's v2."""
import json
import os

import pytest

from mocks.objects import BATCH_SPEC, DEVICES, QOS, RATIO, RESOURCE_STATUS, as_text, batch, node, node_slo
from testbed import pod_manifest, wait_for

KUBELET = "--kubelet-url=http://127.0.0.1:10255"
V1_FILES = {"quota": "cpu/{}/cpu.cfs_quota_us", "shares": "cpu/{}/cpu.shares",
            "memory": "memory/{}/memory.limit_in_bytes", "cpus": "cpuset/{}/cpuset.cpus"}
V2_FILES = {"quota": "{}/cpu.max", "shares": "{}/cpu.weight", "memory": "{}/memory.max", "cpus": "{}/cpuset.cpus"}
# Prints what the container has at its very start, before a reconciler could have had a hand in it.
REPORTER = ["sh", "-c", "cd /sys/fs/cgroup; cat cpu/cpu.cfs_quota_us memory/memory.limit_in_bytes cpuset/cpuset.cpus "
            "cpu.max memory.max cpuset.cpus > /first 2> /dev/null; exec sleep 99999"]
LAST_CPU = str(max(os.sched_getaffinity(0)))


class Node:
    def __init__(self, bed, koordctl):
        self.bed, self.koordctl, self.daemon = bed, koordctl, None
        self.is_v2 = bed.path("/sys/fs/cgroup/cgroup.controllers").exists()

    def hook(self, *arguments, **options):
        return self.bed.run(self.koordctl.path, "hook", *arguments, **options)

    def serve(self, *flags):
        self.daemon = self.bed.start(
            "hook", self.koordctl.path, "hook", "serve", "--enable-runtime-proxy-hook=false",
            "--runtime-hooks-nri-backoff-cap=1s", "--status-address=9000", *flags)
        wait_for("the hooks", lambda: self.bed.http("GET", 9000, "/readyz")[0] == 200)

    def start(self, name, qos, annotations=None, resources=None):
        manifest = pod_manifest(name, {QOS: qos}, as_text(annotations), resources)
        manifest["spec"]["containers"][0]["command"] = REPORTER
        self.bed.create_pod(manifest)
        self.bed.wait_running(name)

    def start_job(self, name, **annotations):
        self.start(name, "BE", {BATCH_SPEC: {"containers": {"main": batch(500, 750, "64Mi")}}} | annotations)

    def process_file(self, pod, name):
        return self.bed.path(f"/proc/{self.bed.container_pid(pod)}/{name}")

    def first_values(self, pod):
        report = self.process_file(pod, "root/first")
        lines = wait_for("the report", lambda: report.read_text().count("\n") == 3 and report.read_text().split("\n"))
        return lines[0].split()[0].replace("max", "-1"), lines[1], lines[2]

    def file(self, pod, knob, level="container"):
        membership = self.bed.run("cat", f"/proc/{self.bed.container_pid(pod)}/cgroup").stdout
        cgroup = next(line.split(":/")[1] for line in membership.splitlines() if "kubepods" in line)
        cgroup = cgroup if level == "container" else os.path.dirname(cgroup)
        return self.bed.path("/sys/fs/cgroup/" + (V2_FILES if self.is_v2 else V1_FILES)[knob].format(cgroup))

    def quota(self, pod, level="container"):
        return int(self.file(pod, "quota", level).read_text().split()[0].replace("max", "-1"))


@pytest.fixture(scope="module", params=["host", pytest.param("guest", marks=pytest.mark.vm)])
def module_node(request, start_testbed, koordctl):
    return Node(start_testbed(), koordctl)


@pytest.fixture
def here(module_node):
    yield module_node
    if module_node.daemon:
        module_node.bed.stop("hook")


def test_pods_start_with_their_values_and_drift_is_repaired(here):
    here.serve("--feature-gates=GPUEnvInject=true", "--runtime-hooks-reconcile-interval=1s")
    here.start_job("job", **{DEVICES: {"gpu": [{"minor": 3}, {"minor": 0}]}})
    here.start("db", "LSR", {RESOURCE_STATUS: {"cpuset": LAST_CPU}}, {"limits": {"cpu": "500m", "memory": "64Mi"}})

    assert here.first_values("job")[:2] == ("75000", str(64 << 20))
    assert here.file("job", "shares").read_text().strip() in (("20", "59") if here.is_v2 else ("512",))
    assert here.quota("job", "pod") == 75000
    assert b"NVIDIA_VISIBLE_DEVICES=3,0" in here.process_file("job", "environ").read_bytes().split(b"\0")
    assert here.first_values("db") == ("-1", str(64 << 20), LAST_CPU)
    assert here.quota("db", "pod") == -1
    assert f"Cpus_allowed_list:\t{LAST_CPU}\n" in here.process_file("db", "status").read_text()

    wait_for("the journal", lambda: "set by the runtime: pod default/job" in here.bed.log("hook"))
    here.file("job", "quota").write_text("max" if here.is_v2 else "-1")
    wait_for("the repair", lambda: here.quota("job") == 75000 and "drift repaired" in here.bed.log("hook"))
    here.hook("plan", "--check", KUBELET)

    assert here.bed.stop("hook") == 0
    here.hook("undo")
    assert [here.quota(pod, level) for pod in ("job", "db") for level in ("pod", "container")] == [-1, -1, 50000, 50000]
    assert here.file("job", "memory").read_text().strip() in ("max", "9223372036854771712")
    assert here.file("db", "cpus").read_text() == here.file("db", "cpus", "pod").with_name(
        "cpuset.cpus.effective" if here.is_v2 else "cpuset.cpus").read_text()
    for pod in ("job", "db"):
        here.bed.delete_pod(pod)


def test_the_plugin_catches_up_and_returns_after_containerd_restarts(here):
    here.start_job("early", **{DEVICES: {"gpu": [{"minor": 1}]}})
    assert here.quota("early") == -1
    here.serve("--feature-gates=GPUEnvInject=true", "--runtime-hooks-reconcile-interval=1h")
    wait_for("the repair", lambda: (here.quota("early"), here.quota("early", "pod")) == (75000, 75000))
    assert "early-node1, container main was created without NVIDIA_VISIBLE_DEVICES=1" in here.bed.log("hook")
    # The runtime would make an update in its own time, perhaps after an undo.
    assert "set by the runtime: pod default/early" not in here.bed.log("hook")

    here.bed.restart("containerd")
    wait_for("the plugin", lambda: "nri_connections_total 2\n" in here.bed.http("GET", 9000, "/metrics")[1])
    here.start_job("late")
    assert here.first_values("late")[0] == "75000"
    for pod in ("early", "late"):
        here.bed.delete_pod(pod)


def test_apply_orders_its_writes_as_the_kernel_demands(here):
    def apply(ratio):
        here.hook("apply", KUBELET, "-f", "-", "--feature-gates=CPUNormalization=true",
                  stdin=json.dumps(node({RATIO: ratio})))
        return here.quota("web", "pod"), here.quota("web")

    here.start("web", "LS", resources={"limits": {"cpu": "1"}})
    assert [apply(ratio) for ratio in ("2", "1.25", "1000")] == [(50000, 50000), (80000, 80000), (1000, 1000)]
    shown = json.loads(here.hook("show", KUBELET, "-o", "json").stdout)["cgroups"][1]["children"]
    assert [pod["quota"] for pod in shown if pod["name"] == "default/web-node1"] == ["1000"]
    here.hook("undo")
    assert (here.quota("web", "pod"), here.quota("web")) == (100000, 100000)
    here.bed.delete_pod("web")


def test_exec_runs_a_command_in_its_class_and_leaves_nothing(here):
    weight = "cpu.weight" if here.is_v2 else "cpu.shares"
    script = f"grep Cpus_allowed_list /proc/self/status; cat $(find /sys/fs/cgroup -path '*-exec-*/{weight}'); exit 7"
    done = here.hook("exec", "--qos", "BE", "--cpus", LAST_CPU, "--", "sh", "-c", script, check=False)
    assert (done.returncode, done.stdout.split()[1:]) == (7, [LAST_CPU, "1" if here.is_v2 else "2"]), done.stderr
    assert here.hook("exec", "--qos", "LS", "--", "no-such-program", check=False).returncode == 127
    assert here.hook("exec", "--qos", "BE", "--cpus", "9999", "--", "true", check=False).returncode == 2
    sleeper = here.bed.spawn(here.koordctl.path, "hook", "exec", "--qos", "BE", "--", "sh", "-c",
                             "echo > /run/started; exec sleep 999")
    wait_for("the command", here.bed.path("/run/started").exists)
    sleeper.terminate()
    assert sleeper.wait() == 143
    assert here.bed.run("find", "/sys/fs/cgroup", "-name", "koordctl-exec-*").stdout == ""


def test_doctor_finds_this_node_usable(here):
    report = json.loads(here.hook("doctor", "-o", "json").stdout)
    checks = {check["name"]: check["status"] for check in report["checks"]}
    assert [checks[name] for name in ("cgroups", "kubepods", "quota", "cpuset", "runtime", "NRI")] == ["ok"] * 6
    here.bed.stop("containerd")
    done = here.hook("doctor", check=False)
    here.bed.start("containerd")
    assert done.returncode == 1 and "it does not answer" in done.stdout


def test_explain_and_top_show_what_the_kernel_has_done_to_a_pod(here):
    here.serve(KUBELET, "--kubelet-sync-interval=500ms")
    annotations = {BATCH_SPEC: {"containers": {"main": batch(50, 50, "16Mi")}}}
    manifest = pod_manifest("greedy", {QOS: "BE"}, as_text(annotations))
    manifest["spec"]["containers"][0]["command"] = [
        "sh", "-c", "(dd if=/dev/zero of=/dev/null bs=64M count=1); while :; do :; done"]
    here.bed.create_pod(manifest)
    here.start("calm", "LS")

    def worst_off():
        pod = json.loads(here.hook("top", "-o", "json").stdout)["pods"][0]
        return (pod["oomKills"] or 0) > 0 and pod["throttling"]["throttledPeriods"] > 0 and pod

    assert wait_for("a kill and throttling", worst_off)["name"] == "default/greedy-node1"

    def quota():
        cgroups = json.loads(here.hook("explain", "greedy-node1", "-o", "json").stdout)["cgroups"]
        values = [value for cgroup in cgroups if cgroup["name"] == "main" for value in cgroup["values"]]
        return next((value for value in values if value["asked"] == "batch-cpu limit 50" and value["set"]), None)

    value = wait_for("the list and the journal", quota)
    assert (value["kubelet"].split()[0], value["kernel"].split()[0], value["set"]["gate"]) == (
        "max" if here.is_v2 else "-1", "5000", "BatchResource")
    for pod in ("greedy", "calm"):
        here.bed.delete_pod(pod)


def test_a_container_gets_its_oom_score_and_its_rdma_devices(here):
    # The daemon finds a card under /run/card, whose devices are the machine's null and zero.
    for name, device in {"rdma_cm": "null", "uverbs0": "zero"}.items():
        link = here.bed.path(f"/run/card/dev/infiniband/{name}")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"/dev/{device}")
    here.bed.path("/run/card/sys/bus/pci/devices/0000:1f:00.0/infiniband_verbs/uverbs0").mkdir(parents=True)
    paths = ["--root=/run/card", "--cgroup-root-dir=/sys/fs/cgroup", "--proc-root-dir=/proc", "--var-run-root-dir=/run"]
    card = {DEVICES: {"rdma": [{"id": "0000:1f:00.0"}]}}
    flags = [*paths, "--feature-gates=AllBeta=false,RDMADeviceInject=true,OOMScoreAdj=true"]
    here.start("missed", "LS", card)
    here.serve(*flags)
    assert "missed-node1, container main was created without /dev/infiniband/rdma_cm" in here.bed.log("hook")
    here.start("rdma", "LS", card | {"koordinator.sh/oom-score-adj": "1000"},
               {"limits": {"cpu": "1", "memory": "64Mi"}, "requests": {"memory": "64Mi", "cpu": "10m"}})
    device = here.process_file("rdma", "root/dev/infiniband/uverbs0").stat()
    assert (device.st_rdev, device.st_mode & 0o777) == (os.stat("/dev/zero").st_rdev, 0o666)
    score = here.process_file("rdma", "oom_score_adj")
    wait_for("the score", lambda: score.read_text() == "1000\n")
    here.bed.stop("hook")
    here.serve(*flags)
    assert "containers_without_variables 1\n" in here.bed.http("GET", 9000, "/metrics")[1]
    here.bed.stop("hook")
    here.hook("undo", *paths)
    assert int(score.read_text()) < 1000
    for pod in ("missed", "rdma"):
        here.bed.delete_pod(pod)


def test_containerd_launches_the_plugin(here):
    link, config = here.bed.path("/run/nri/plugins/10-koordctl"), here.bed.path("/run/nri/conf.d/koordctl.conf")
    for path in (link, config):
        path.parent.mkdir(exist_ok=True)
    link.symlink_to(here.koordctl.build / "tools/koordctl-hook-serve")
    config.write_text("args: [--feature-gates=GPUEnvInject=true, --status-address=9001, --log-file=/run/hook.log]\n")
    here.bed.restart("containerd")
    wait_for("the hooks", lambda: here.bed.http("GET", 9001, "/readyz")[0] == 200)
    here.start_job("launched", **{DEVICES: {"gpu": [{"minor": 1}]}})
    assert here.first_values("launched")[0] == "75000"
    assert b"NVIDIA_VISIBLE_DEVICES=1" in here.process_file("launched", "environ").read_bytes()
    link.unlink()
    here.bed.restart("containerd")


@pytest.fixture(scope="module")
def module_cluster(start_testbed, koordctl):
    return Node(start_testbed(api=True), koordctl)


@pytest.fixture
def cluster(module_cluster):
    yield module_cluster
    module_cluster.bed.stop("hook")


def test_the_node_and_its_slo_come_from_the_api_server_and_a_resize_is_scaled_once(cluster):
    bed = cluster.bed
    bed.api("PATCH", "/api/v1/nodes/node1", {"metadata": {"annotations": {RATIO: "2"}}})
    cluster.serve("--kube-api", "--feature-gates=CPUNormalization=true", "--kubelet-sync-interval=500ms")
    cluster.start("web", "LS", resources={"requests": {"cpu": "100m"}, "limits": {"cpu": "600m"}})
    assert cluster.first_values("web")[0] == "30000"
    wait_for("the pod's quota", lambda: cluster.quota("web", "pod") == 30000)
    bed.kubectl("patch", "pod", "web", "--subresource=resize", "--patch",
                json.dumps({"spec": {"containers": [{"name": "main", "resources": {"limits": {"cpu": "800m"}}}]}}))
    wait_for("the resize", lambda: (cluster.quota("web", "pod"), cluster.quota("web")) == (40000, 40000))

    cluster.start_job("job")
    assert cluster.first_values("job")[0] == "37500"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    bed.api("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
        "metadata": {"name": "nodeslos.slo.koordinator.sh"},
        "spec": {"group": "slo.koordinator.sh", "scope": "Cluster", "names": {"kind": "NodeSLO", "plural": "nodeslos"},
                 "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}]}})
    slos = "/apis/slo.koordinator.sh/v1alpha1/nodeslos"
    wait_for("the new kind", lambda: bed.api("GET", slos))
    bed.api("POST", slos, node_slo({"resourceUsedThresholdWithBE": {"enable": True, "cpuSuppressPolicy": "cfsQuota"}}))
    wait_for("the NodeSLO", lambda: "only koordlet enforces" in bed.log("hook"))
    tenant = pod_manifest("tenant")
    tenant["spec"]["containers"][0] |= {"name": "koordlet", "command": [
        "sh", "-c", "echo -n koordlet > /proc/self/comm; while sleep 9999; do :; done"]}
    bed.create_pod(tenant)
    bed.wait_running("tenant")
    wait_for("its name", lambda: any(comm.read_text() == "koordlet\n" for comm in bed.path("/proc").glob("*/comm")))
    assert "none was found" in cluster.hook("doctor", "--kube-api").stdout and cluster.quota("job") == 37500
    bed.path("/run/koordlet-stand-in").mkdir()
    bed.path("/run/koordlet-stand-in/koordlet").symlink_to("/bin/sleep")
    koordlet = bed.spawn("/run/koordlet-stand-in/koordlet", "9999")
    wait_for("the NodeSLO's effect", lambda: cluster.quota("job") == -1)
    koordlet.kill()


def test_pods_are_protected_with_a_full_disk_and_without_the_api_server(cluster):
    bed = cluster.bed
    bed.path("/run/small").mkdir()
    bed.run("mount", "-t", "tmpfs", "-o", "size=64k", "small", "/run/small")
    state = "--state-dir=/run/small"
    bed.api("PATCH", "/api/v1/nodes/node1", {"metadata": {"annotations": {RATIO: "3"}}})
    cluster.serve("--kube-api", state, "--runtime-hooks-reconcile-interval=500ms")
    wait_for("the daemon's inputs", bed.path("/run/small/hook-inputs.json").exists)
    assert "No space" in bed.run("dd", "if=/dev/zero", "of=/run/small/filler", "bs=1k", check=False).stderr
    cluster.start_job("first")
    wait_for("the pod's quota", lambda: cluster.quota("first", "pod") == 25000)
    wait_for("the metric", lambda: "state_in_memory 1\n" in bed.http("GET", 9000, "/metrics")[1])
    wait_for("the journal", lambda: "set by the runtime: pod default/first" in bed.log("hook"))
    quotas = [cluster.file("first", "quota", level) for level in ("container", "pod")]

    bed.stop("hook")
    bed.kill("kube-apiserver")
    quotas[0].write_text("1000")
    bed.start("hook")
    wait_for("the repair", lambda: quotas[0].read_text().split()[0] == "25000")
    wait_for("the status", lambda: "before the daemon started" in bed.http("GET", 9000, "/readyz")[1])
    bed.start("kube-apiserver")
    wait_for("readiness", lambda: bed.http("GET", 9000, "/readyz")[0] == 200)
    bed.stop("hook")
    cluster.hook("undo", state)
    assert quotas[1].read_text().split()[0] in ("-1", "max")
