"""hook serve while its disk, its log or its servers have trouble. A real node has the same in tests/system."""
import fcntl
import http.server
import json
import os
import subprocess
import threading
import time

import pytest

from mocks import nri
from mocks.objects import (DEVICES, RATIO, RESERVATION, RESOURCE_STATUS, batch, batch_pod, cpu_limit, cpu_qos,
                           koordlet_pod, node, node_slo, pinned_pod, pod)
from testbed import wait_for

JOB, OTHER = (batch_pod(name, main=batch(500, 1000, "1Gi")) for name in ("job", "other"))
WEB = pod("web", "LS", {"main": cpu_limit(2)})
QUOTA, CPUS = "cpu.cfs_quota_us", "cpuset.cpus"
LAST_INPUTS = "/var/lib/koordctl/hook-inputs.json"


@pytest.fixture
def api(require, tmp_path):
    """An API server with a Node, a NodeSLO and pods. It answers with `status`, and notes when it is asked for what."""
    require("curl")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            kind = "slo" if "nodeslos" in self.path else "node" if "/nodes/" in self.path else "pods"
            server.requests.append((kind, time.monotonic()))
            objects = {"slo": server.slo, "node": server.node, "pods": {"kind": "PodList", "items": server.pods}}
            body = json.dumps(objects[kind]).encode()
            self.send_response(server.status if objects[kind] or server.status != 200 else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.node, server.slo, server.pods, server.requests = 200, node(), None, [], []
        server.kubeconfig = tmp_path / "kubeconfig"
        server.kubeconfig.write_text(json.dumps({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}]}))
        server.flags = [f"--kubeconfig={server.kubeconfig}", "--kube-node=node1"]
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def wait_for_value(tree, subject, file, value):
    wait_for(f"{file} to be {value}", lambda: tree.value(subject, "main", file) == str(value), 60)


def let_a_daemon_learn(tree, api, *flags, **options):
    daemon = tree.serve(*api.flags, *flags, **options)
    daemon.wait_for_passes()
    wait_for("the inputs to be kept", tree.path(LAST_INPUTS).exists)
    assert daemon.stop() == 0


def test_a_daemon_that_starts_without_its_api_server_goes_on_from_the_last_inputs(v1, api):
    api.node, api.pods = node({RATIO: "2", RESERVATION: {"reservedCPUs": "0"}}), [v1.start(JOB), v1.start(WEB)]
    let_a_daemon_learn(v1, api)
    api.status = 503
    v1.write(v1.cgroup(JOB, "main"), QUOTA, -1)
    runtime = nri.Runtime(v1)
    daemon = v1.serve(*api.flags, nri=True)
    link = runtime.accept()
    link.shake_hands()
    wait_for_value(v1, JOB, QUOTA, 50000)
    link.event(nri.RUN_SANDBOX, nri.sandbox(v1, v1.start(pinned_pod("db", "2-3"))))
    wait_for_value(v1, WEB, CPUS, "1,4-15")
    assert nri.values(link.create(nri.sandbox(v1, OTHER), nri.container(v1, OTHER))[6][2])["quota"] == 50000
    status, text = daemon.get("/readyz")
    assert status == 503 and "cannot read the Node; going on with what was read last, before the daemon" in text
    assert daemon.metric("stale_inputs") == 3 and daemon.get("/healthz")[0] == 200

    # The Node may have reserved those CPUs meanwhile.
    v1.remove_cgroup(v1.cgroup(pinned_pod("db", "2-3")))
    link.event(nri.STOP_SANDBOX, nri.sandbox(v1, pinned_pod("db", "2-3")))
    daemon.wait_for_passes()
    assert v1.value(WEB, "main", CPUS) == "1,4-15"
    api.status = 200
    wait_for_value(v1, WEB, CPUS, "1-15")
    wait_for("readiness", lambda: daemon.get("/readyz") == (200, "ok\n"))
    assert daemon.metric("stale_inputs") == 0


def test_the_last_inputs_are_not_applied_while_the_server_answers(v1, api):
    api.node, api.pods = node({RATIO: "2"}), [v1.start(JOB)]
    let_a_daemon_learn(v1, api)
    api.node = node({RATIO: "4"})
    v1.write(v1.cgroup(JOB, "main"), QUOTA, 25000)
    daemon = v1.serve(*api.flags)
    daemon.wait_for_passes(5)
    assert daemon.metric("changes_total") == 1 and "50000 (" not in daemon.log()


@pytest.mark.parametrize("flaw", ["damaged", "another node's", "undone"])
def test_last_inputs_that_do_not_hold_are_not_used(v1, api, flaw):
    api.pods = [v1.start(JOB)]
    let_a_daemon_learn(v1, api)
    file = v1.path(LAST_INPUTS)
    if flaw == "undone":
        v1.run("undo")
    else:
        file.write_text(file.read_text()[:50] if flaw == "damaged" else file.read_text().replace("node1", "node2"))
    api.status = 503
    v1.write(v1.cgroup(JOB, "main"), QUOTA, -1)
    daemon = v1.serve(*api.flags)
    wait_for("failed reads", lambda: daemon.metric("input_errors_total") > 6)
    assert daemon.metric("passes_total") == 0 and "cannot read the Node\n" in daemon.get("/readyz")[1]
    api.status = 200
    wait_for_value(v1, JOB, QUOTA, 100000)


def test_the_last_inputs_give_the_plan_that_the_objects_gave(make_node, api):
    tree = make_node(bvt=True)
    job = batch_pod("job", main=batch(500, 1000, "1Gi"))
    job["spec"]["initContainers"] = [{"name": "proxy", "restartPolicy": "Always", "resources": batch(100, 300, "1Mi")}]
    resized = pod("resized", "LS", {"main": cpu_limit(3)})
    resized["status"]["conditions"] = [{"type": "PodResizePending", "status": "True", "reason": "Infeasible"}]
    ended = pinned_pod("ended", "12-13")
    ended["status"]["phase"] = "Succeeded"
    static = pod("static", "LS")
    mirror = static | {"metadata": static["metadata"] | {
        "uid": "other", "annotations": {"kubernetes.io/config.mirror": "static-uid"},
        "ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "node1", "uid": "n", "controller": True}]}}
    numa = pod("numa", "LS", annotations={
        RESOURCE_STATUS: {"NumaNodeResources": [{"node": 1, "resources": {"cpu": "2"}}]},
        "koordinator.sh/cpuQOS": {"enable": True, "groupIdentity": 1},
        "koordinator.sh/networkQOS": {"ingressLimit": "10M", "egressLimit": "1G"},
        "koordinator.sh/oom-score-adj": "-5", "koordinator.sh/oom-score-adj-spec": {"main": 7},
        DEVICES: {"gpu": [{"minor": 1}], "rdma": [{"extension": {"vfs": [{"busID": "0000:1f:00.2"}]}}]}})
    api.pods = [job, WEB, resized, ended, mirror, numa, pinned_pod("db", "2-3")]
    for item in api.pods:
        tree.enforce_limits(static if item is mirror else item, "main")
    api.node = node({RATIO: "1.5", RESERVATION: {"resources": {"cpu": "2"}}})
    api.slo = cpu_qos("ls", "be", groupIdentity=1)
    api.slo["spec"]["resourceQOSStrategy"]["policies"]["netQOSPolicy"] = "terway-qos"
    api.slo["spec"] |= {"systemStrategy": {"totalNetworkBandwidth": "10G", "watermarkScaleFactor": 50},
                        "cpuBurstStrategy": {"policy": "auto"}, "hostApplications": [{"name": "agent", "qos": "LS"}]}
    let_a_daemon_learn(tree, api, gates="AllBeta=false")

    def plan(*flags):
        result = tree.json("plan", *flags, gates="AllAlpha=true", exit_code=1)
        return {key: sorted(map(json.dumps, value)) for key, value in result.items() if isinstance(value, list)}

    from_objects = plan(*api.flags)
    kept = json.loads(tree.path(LAST_INPUTS).read_text())
    api.node, api.slo, api.pods = kept["node"], kept["nodeSLO"], kept["pods"]
    assert plan(*api.flags) == from_objects and len(from_objects["changes"]) > 30


@pytest.mark.parametrize("gates, quota", [("BECPUEvict=true", -1), ("BECPUSuppress=false", 100000)])
def test_the_last_inputs_have_koordlets_gates_and_no_other_argument(v1, api, gates, quota):
    api.pods = [v1.start(JOB), v1.start(koordlet_pod("-feature-gates", gates))]
    api.slo = node_slo({"resourceUsedThresholdWithBE": {"enable": True, "cpuSuppressPolicy": "cfsQuota"}})
    let_a_daemon_learn(v1, api)
    assert "9316" not in v1.path(LAST_INPUTS).read_text()
    api.status = 500
    v1.write(v1.cgroup(JOB, "main"), QUOTA, 5000)
    v1.serve(*api.flags)
    wait_for_value(v1, JOB, QUOTA, quota)


def test_the_daemons_list_lets_a_pod_be_paused_where_the_kubelets_logs_are_not_seen(v1, api):
    api.pods = [v1.start(pod("untouched", kube_qos="BestEffort"))]
    let_a_daemon_learn(v1, api)
    assert not v1.journal.exists()
    assert 'did you mean "default/untouched"' in v1.run("pause", "untuched", exit_code=2).stderr
    v1.run("pause", "untouched")


def test_credentials_may_come_late_and_may_be_replaced(v1, api):
    api.pods = [v1.start(JOB)]
    later = api.kubeconfig.rename(api.kubeconfig.with_name("later"))
    daemon = v1.serve(*api.flags)
    daemon.wait_for_log("cannot read the pods")
    assert daemon.get("/readyz")[0] == 503
    api.kubeconfig.write_text('{"current-context": "half written"}')
    daemon.wait_for_log("half written")
    later.rename(api.kubeconfig)
    wait_for_value(v1, JOB, QUOTA, 100000)

    url = f"127.0.0.1:{api.server_port}"
    later.write_text(api.kubeconfig.read_text().replace(url, f"{url}/moved"))
    api.status = 403
    later.rename(api.kubeconfig)
    daemon.wait_for_log("/moved/api/v1/nodes")


def test_a_busy_api_server_is_asked_less_and_less_often(v1, api):
    api.status = 500
    v1.serve(*api.flags)

    def lists():
        # New pods would have a healthy server asked at once.
        v1.start(pod(f"p{len(api.requests)}"))
        return [when for kind, when in api.requests if kind == "pods"]

    times = wait_for("five lists", lambda: len(lists()) >= 5 and lists())
    assert all(times[index + 1] - times[index] >= 0.05 * 2**index for index in range(4))


def test_a_pause_runs_out(v1):
    v1.give(v1.start(JOB))
    assert "is paused until 20" in v1.run("pause", "job", "--force", "--for=1h").stdout
    daemon = v1.serve(interval="1h")
    daemon.wait_for_log("default/job is paused")
    assert v1.value(JOB, "main", QUOTA) == "-1"
    v1.run("pause", "job", "--for=1ms")
    wait_for_value(v1, JOB, QUOTA, 100000)
    assert "paused" not in v1.run("doctor").stdout
    for length in ("0", "-1s", "soon"):
        v1.run("pause", "job", f"--for={length}", exit_code=2)


def test_undo_beside_the_daemon_outlasts_a_pause_that_would_run_out(v1):
    v1.give(v1.start(JOB))
    v1.serve().wait_for_passes()
    v1.run("pause", "job", "--for=1h")
    v1.run("undo", "--pod", "job")
    assert json.loads(v1.journal.with_name("hook-paused.json").read_text()) == {
        "apiVersion": "koordctl/v1", "kind": "HookPausedPods", "pods": ["default/job"]}


def test_what_a_reboot_has_reset_is_no_drift(v1):
    v1.apply(JOB, OTHER)
    for item in (JOB, OTHER):
        v1.start(item)
    before = v1.snapshot()
    boot = int(v1.journal.stat().st_ctime) + 1
    v1.put("/proc/stat", f"btime {boot}")
    wait_for("the boot", lambda: time.time() > boot + 0.1)
    v1.give(JOB)
    daemon = v1.serve()
    daemon.wait_for_passes()
    v1.give(JOB, OTHER)
    wait_for_value(v1, OTHER, QUOTA, 100000)
    daemon.wait_for_passes()
    assert (daemon.metric("changes_total"), daemon.metric("drifts_total"), daemon.stop()) == (14, 0, 0)
    v1.run("undo")
    assert v1.snapshot().items() >= before.items()


def test_a_log_that_blocks_holds_up_no_answer(v1, require):
    require("grpc")
    runtime = nri.Runtime(v1)
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with subprocess.Popen([v1.koordctl.path, *v1.arguments("serve", "--enable-runtime-proxy-hook=false")],
                          stderr=writer) as daemon, open(reader) as log:
        os.close(writer)
        try:
            link = runtime.accept()
            link.configure(timeout_ms=100)
            link.call("Synchronize", {})
            for index in range(100):
                odd = pod(f"odd{index}", "LSR", annotations={RESOURCE_STATUS: "{"})
                link.create(nri.sandbox(v1, odd), nri.container(v1, odd))
            assert any("pod default/odd99" in line for line in log)
        finally:
            daemon.kill()


class SmallDisk:
    """A tmpfs on one of the tree's directories, which only the commands in `jail` see."""

    def __init__(self, jail, tree, host_path):
        self.jail, self.tree = jail, tree
        self.directory = jail.path(tree.path(host_path))
        tree.path(host_path).mkdir(parents=True)
        jail.run("mount", "-t", "tmpfs", "-o", "size=64k", "small", tree.path(host_path))

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.directory / "filler").write_bytes(bytes(1 << 20))

    def make_room(self):
        (self.directory / "filler").unlink()

    def run(self, verb, *flags):
        return self.jail.run(self.tree.koordctl.path, *self.tree.arguments(verb, *flags), check=False)

    def serve(self, *flags):
        self.tree.require("grpc")
        self.log = self.tree.input.with_name("jailed.log")
        arguments = self.tree.arguments("serve", "--enable-nri-runtime-hook=false", "--status-address=9000",
                                        "--runtime-hooks-reconcile-interval=20ms", *flags)
        with self.log.open("w") as log:
            return self.jail.spawn(self.tree.koordctl.path, *arguments, stderr=log)

    def page(self, path):
        with self.jail.connect(9000) as connection:
            connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
            return connection.makefile().read()


@pytest.mark.parametrize("ending", ["room is made", "undo while it is full"])
def test_the_daemon_goes_on_with_a_full_disk_and_all_can_be_undone(v1, jail, ending):
    disk = SmallDisk(jail, v1, "/var/lib/koordctl")
    database = pinned_pod("db", "2-3")
    for item in (JOB, WEB, OTHER, database):
        v1.start(item)
    before = v1.snapshot()
    v1.give(JOB, WEB)
    assert disk.run("apply").returncode == 0
    disk.fill()
    v1.give(JOB, WEB, OTHER, database, node_slo({"resourceQOSStrategy": {"policies": {"netQOSPolicy": "terway-qos"}}}))
    assert disk.run("apply").returncode == 3 and v1.value(OTHER, "main", QUOTA) == "-1"

    daemon = disk.serve("--enable-runtime-proxy-hook=false", "--feature-gates=TerwayQoS=true")
    wait_for("the metric", lambda: "state_in_memory 1\n" in disk.page("/metrics"))
    assert (v1.value(OTHER, "main", QUOTA), v1.value(WEB, "main", CPUS)) == ("100000", "0-1,4-15")
    assert "ok\nnotice: the disk of" in disk.page("/readyz") and "kept in memory" in disk.run("doctor").stdout
    terways_file = v1.path("/var/lib/terway/qos/pod.json")
    assert not terways_file.exists() and "could not be undone after a reboot" in disk.log.read_text()
    assert "a reboot would end this pause" in disk.run("pause", "job").stderr
    wait_for("the pause", lambda: "paused_pods 1\n" in disk.page("/metrics"))

    if ending == "room is made":
        disk.make_room()
        wait_for("the metric", lambda: "state_in_memory 0\n" in disk.page("/metrics"))
        wait_for("Terway's file", terways_file.exists)
        assert "default/other" in (disk.directory / "hook-journal.json").read_text()
    daemon.terminate()
    assert daemon.wait(60) == disk.run("undo").returncode == disk.run("resume", "job").returncode == 0
    assert v1.snapshot() == before
    assert list(disk.directory.glob("*.json")) == list(v1.path("/var/run").rglob("*.json")) == []


def test_a_full_disk_only_puts_off_the_proxys_registration(v1, jail):
    disk = SmallDisk(jail, v1, "/etc/runtime")
    disk.fill()
    v1.give(v1.start(JOB))
    disk.serve()
    wait_for_value(v1, JOB, QUOTA, 100000)
    assert "may not know of us yet" in disk.page("/readyz")
    disk.make_room()
    wait_for("the registration", (disk.directory / "hookserver.d/koordlet.json").exists)


def test_the_unit_restarts_the_daemon_after_any_exit(koordctl):
    """At first boot, a kubeconfig may name a certificate that the kubelet has yet to write, which is exit 2."""
    settings = (koordctl.project / "packaging/systemd/koordctl-hook.service").read_text().splitlines()
    assert {"Restart=always", "StartLimitIntervalSec=0"} <= set(settings)
    assert not any(line.startswith("RestartPreventExitStatus") for line in settings)
