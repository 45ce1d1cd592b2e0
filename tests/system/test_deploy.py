"""The manifests of deploy/ and the built image, on a whole cluster with RBAC on."""

import json
import os
import subprocess

import pytest

from mocks.objects import BATCH_CPU, BATCH_MEMORY, BATCH_SPEC, QOS, as_text, batch
from testbed import NODE, pod_manifest, wait_for

DAEMON_SETS = "/apis/apps/v1/namespaces/kube-system/daemonsets"
NODE_PATH = f"/api/v1/nodes/{NODE}"
RESOURCE = "koordctl.koordinator.sh/health"
# The machine that runs the tests may itself be short of space or memory, so one disk of our own decides.
HEALTH_CONFIG = {"mountpointStorage": {"include": "/run/data"}}
DEPLOYED_FLAGS = ["--only=mountpointStorage", "--interval=300ms"]


def overlay(deploy):
    """As docs/fleet.md has users write it."""
    flags = [{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": flag} for flag in DEPLOYED_FLAGS]
    config = [{"op": "replace", "path": "/data/health.yaml", "value": json.dumps(HEALTH_CONFIG)}]
    return {"resources": [deploy], "components": [f"{deploy}/taint"], "patches": [
        {"target": {"kind": "DaemonSet", "name": "koordctl-device-plugin"}, "patch": json.dumps(flags)},
        {"target": {"kind": "ConfigMap", "name": "koordctl-health"}, "patch": json.dumps(config)}]}


def wait_for_rollout(bed):
    def is_done(daemon_set):
        status = daemon_set["status"]
        return (status.get("observedGeneration"), status.get("updatedNumberScheduled"), status["numberReady"]) == (
            daemon_set["metadata"]["generation"], 1, 1)

    wait_for("both DaemonSets", lambda: sum(map(is_done, bed.api("GET", DAEMON_SETS)["items"])) == 2, 300)


def pod_of(bed, name):
    pods = bed.api("GET", f"/api/v1/namespaces/kube-system/pods?labelSelector=app.kubernetes.io/name={name}")["items"]
    return pods[0]["metadata"]["name"]


@pytest.fixture(scope="module")
def bed(start_testbed, koordctl, tmp_path_factory):
    bed = start_testbed(scheduler=True, controllers=True, kubelet_config={"healthzPort": 10248})
    # As Koordinator's manager would. It comes early, since the kubelet refuses a pod until it has seen this itself.
    amounts = {BATCH_CPU: "1000", BATCH_MEMORY: "1Gi"}
    bed.api("PATCH", f"{NODE_PATH}/status", {"status": {"capacity": amounts, "allocatable": amounts}})
    image = tmp_path_factory.mktemp("image") / "koordctl.tar"
    subprocess.run([koordctl.project / "packaging/build-image", image], check=True,
                   env=os.environ | {"KOORD_BUILD": str(koordctl.build)})
    bed.import_image(image)
    bed.kubectl("apply", "-k", koordctl.project / "deploy")
    wait_for_rollout(bed)
    return bed


def test_a_batch_pod_gets_its_limits(bed):
    resources = batch(750, 750, "64Mi")
    bed.create_pod(pod_manifest("job", {QOS: "BE"}, as_text({BATCH_SPEC: {"containers": {"main": resources}}}),
                                resources, nodeName=None))
    cgroups = bed.path(f"/proc/{bed.container_pid('job')}/root/sys/fs/cgroup")
    is_v2 = (cgroups / "cpu.max").exists()
    quota, memory = ("cpu.max", "memory.max") if is_v2 else ("cpu/cpu.cfs_quota_us", "memory/memory.limit_in_bytes")
    assert [(cgroups / file).read_text().split()[0] for file in (quota, memory)] == ["75000", str(64 << 20)]

    # The runtime set those. The pod's own cgroup is written by the daemon, which has no capability.
    uid = bed.pod("job")["metadata"]["uid"]
    pod_quota = bed.path(f"/sys/fs/cgroup/{'' if is_v2 else 'cpu/'}kubepods/besteffort/pod{uid}/{quota.split('/')[-1]}")
    wait_for("the pod's quota", lambda: pod_quota.read_text().split()[0] == "75000")
    log = bed.kubectl("logs", "--namespace=kube-system", "daemonset/koordctl-hook")
    assert "error" not in log and "refused" not in log, log


def test_the_operator_can_pause_a_pod_through_the_daemons_pod(bed, koordctl):
    def hook(*words):
        return bed.run("kubectl", f"--cache-dir={bed.dir}/kubectl", "exec", "--namespace=kube-system",
                       pod_of(bed, "koordctl-hook"), "--", "koordctl", "hook", *words, "--root=/host", check=False)

    # No hook changes this pod, so only the daemon's list has its name.
    bed.create_pod(pod_manifest("untouched"))
    bed.wait_running("untouched")
    wait_for("the daemon's list", lambda: hook("pause", "untouched").returncode == 0)
    assert "paused: default/untouched" in bed.run(koordctl.path, "hook", "doctor").stdout


def test_the_device_plugins_pod_sees_what_root_on_the_node_sees(bed, koordctl):
    def blind_checks(output):
        return {check["name"] for check in json.loads(output)["checks"] if check["status"] in ("skipped", "unknown")}

    sweep = ["health", "--kube-api", "--sample=10ms", "--timeout=60s", "-o", "json"]
    in_pod = bed.run("kubectl", f"--cache-dir={bed.dir}/kubectl", "exec", "--namespace=kube-system",
                     pod_of(bed, "koordctl-device-plugin"), "--", "koordctl", *sweep, "--root=/host", check=False)
    on_node = bed.run(koordctl.path, *sweep, check=False)
    assert blind_checks(in_pod.stdout) - blind_checks(on_node.stdout) <= {"inotify"}, in_pod.stdout


def test_the_device_plugin_may_change_only_its_own_node(bed, koordctl):
    bed.api("POST", "/api/v1/nodes", {"metadata": {"name": "other", "labels": {"kubernetes.io/os": "none"}}})
    token = bed.kubectl("create", "token", "--namespace=kube-system", "koordctl-device-plugin",
                        "--bound-object-kind=Pod", f"--bound-object-name={pod_of(bed, 'koordctl-device-plugin')}")
    config = bed.write_kubeconfig("device-plugin", {"token": token.strip()})
    done = bed.run(koordctl.path, "health", "--only=processNum", "--publish", "--kubeconfig", config,
                   "--kube-node=other", check=False)
    bed.api("DELETE", "/api/v1/nodes/other")
    assert "may change only the Node that it runs on" in done.stderr


def test_a_snapshot_predicts_whether_a_pod_fits(bed, koordctl):
    def pod(name, millicores):
        return pod_manifest(name, resources={"requests": {"cpu": f"{millicores}m"}}, nodeName=None)

    def predict(manifest):
        bed.path("/run/new.json").write_text(json.dumps(manifest))
        done = bed.run("sh", "-c", '"$0" simulate snapshot | "$0" simulate -f - -f /run/new.json -o json',
                       koordctl.path, check=False)
        assert done.returncode in (0, 1), done.stderr
        [result] = json.loads(done.stdout)["pods"]
        return result

    def scheduled(name):
        conditions = bed.api("GET", f"/api/v1/namespaces/default/pods/{name}")["status"].get("conditions", [])
        return next((condition for condition in conditions if condition["type"] == "PodScheduled"), None)

    # The two DaemonSets request 20m each.
    room = 1000 * int(bed.api("GET", NODE_PATH)["status"]["allocatable"]["cpu"]) - 40
    too_large, exact = pod("too-large", room + 1), pod("exact", room)
    refusal, placement = predict(too_large), predict(exact)
    assert (refusal["node"], placement["node"]) == (None, NODE)
    bed.create_pod(too_large)
    assert wait_for("the scheduler", lambda: scheduled("too-large"))["message"] == refusal["message"]
    bed.create_pod(exact)
    bed.wait_running("exact")
    for name in ("too-large", "exact"):
        bed.delete_pod(name)


def test_a_failing_check_closes_the_node_and_shows_in_the_fleet(bed, koordctl):
    def fleet():
        return json.loads(bed.run(koordctl.path, "health", "fleet", "--all", "-o", "json", check=False).stdout)["nodes"]

    def wait_for_node(status, tainted, allocatable):
        wait_for(status, lambda: [(row["status"], row["tainted"]) for row in fleet()] == [(status, tainted)])
        wait_for("the resource", lambda: bed.api("GET", NODE_PATH)["status"]["allocatable"][RESOURCE] == allocatable)

    deploy = os.path.relpath(koordctl.project / "deploy", bed.dir)
    (bed.dir / "kustomization.yaml").write_text(json.dumps(overlay(deploy)))
    bed.kubectl("apply", "-k", bed.dir)
    wait_for_rollout(bed)
    # After the pod has started, so it is seen only if mounts propagate.
    bed.run("sh", "-ec", "mkdir /run/data; mount -t tmpfs -o size=4k none /run/data")
    wait_for_node("ok", False, "1k")

    bed.path("/run/data/filler").write_text("x")
    wait_for_node("critical", True, "0")
    assert "mountpointStorage critical: /run/data" in fleet()[0]["message"]
    assert "HealthCritical" in bed.kubectl("get", "events")

    def in_pod(*arguments):
        return bed.kubectl("exec", "--namespace=kube-system", pod_of(bed, "koordctl-device-plugin"), "--",
                           "koordctl", "health", *arguments, "--state=/run/koordctl/device-plugin.json")

    assert "/run/data" in in_pod("history")
    in_pod("silence", "mountpointStorage", "--for=2h", "--reason=known", "--reopen")
    wait_for_node("ok", False, "1k")
    in_pod("unsilence", "mountpointStorage")
    wait_for_node("critical", True, "0")
    bed.path("/run/data/filler").unlink()
    wait_for_node("ok", False, "1k")
