"""Faults of the runtime, the kubelet and the disks, and pods that hurt only themselves."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from testbed import pod_manifest, wait_for

from .real_node import DATA, RealNode
from .scenario import Finding, Json, Scenario

Findings = Iterator[Sequence[Finding]]
CHECK_OF = {"containerd": "containerRuntime", "kubelet": "kubelet"}
DEAD_FILESYSTEM = Path(__file__).with_name("dead_filesystem.py")


def _pid_of(node: RealNode, daemon: str) -> str:
    return node.bed.run("busybox", "pidof", daemon).stdout.split()[0]


@contextmanager
def stopped(daemon: str, node: RealNode) -> Findings:
    node.bed.stop(daemon)
    try:
        yield [Finding(CHECK_OF[daemon], "critical", ["does not answer"])]
    finally:
        node.bed.start(daemon)


@contextmanager
def killed(daemon: str, node: RealNode) -> Findings:
    """Unlike a daemon that stops, it leaves its socket behind."""
    node.bed.run("busybox", "kill", "-KILL", _pid_of(node, daemon))
    with stopped(daemon, node) as findings:
        yield findings


@contextmanager
def frozen(daemon: str, node: RealNode) -> Findings:
    pid = _pid_of(node, daemon)
    node.bed.run("busybox", "kill", "-STOP", pid)
    node.timeout = "8s"
    try:
        yield [Finding(CHECK_OF[daemon], "critical", ["timed out"])]
    finally:
        node.bed.run("busybox", "kill", "-CONT", pid)


@contextmanager
def not_ready(node: RealNode) -> Findings:
    with stopped("containerd", node) as findings:
        wait_for("the kubelet to notice", lambda: node.condition("Ready") == "False")
        yield [*findings, Finding("nodeReady", "critical", ["container runtime is down"]), Finding("kubelet", "ok")]
    wait_for("the node to be ready", lambda: node.condition("Ready") == "True")


@contextmanager
def restarted_between_sweeps(daemon: str, node: RealNode) -> Findings:
    for _ in range(5):
        node.sweep()
        node.wait_for_the_plugin_to_sweep()
        node.bed.restart(daemon)
    yield [Finding("serviceRestarts", "critical", [f"{daemon} has run for"])]


def start_journal(bed: Json) -> None:
    """`bed` has systemd."""
    bed.path("/etc/systemd/journald.conf").write_text("[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=\n")
    # systemd logs there only while units of these two names run.
    bed.path("/run/systemd/system/systemd-journald.socket").write_text(
        "[Unit]\nDefaultDependencies=no\n[Socket]\nListenDatagram=/run/systemd/journal/socket\nPassCredentials=yes\n")
    bed.path("/run/systemd/system/systemd-journald.service").write_text(
        "[Unit]\nDefaultDependencies=no\nRequires=systemd-journald.socket\nAfter=systemd-journald.socket\n"
        "[Service]\nType=notify\nExecStart=/lib/systemd/systemd-journald\nStandardOutput=null\n")
    bed.run("sh", "-ec", "systemctl daemon-reload; systemctl start systemd-journald; systemctl log-target journal")


def count_restarts(bed: Json, unit: str) -> int:
    return int(bed.run("journalctl", "--quiet", f"UNIT={unit}.service").stdout.count("Scheduled restart job"))


@contextmanager
def _run_by_systemd(daemon: str, command: Sequence[str], node: RealNode) -> Iterator[int]:
    """Runs `command` in the daemon's place. Gives the number of restarts that the journal already has."""
    bed = node.bed
    bed.path(f"/run/systemd/system/{daemon}.service").write_text(
        "[Unit]\nDefaultDependencies=no\nStartLimitIntervalSec=0\n[Service]\nRestart=always\nKillMode=process\n"
        f"Environment=PATH={bed.environment['PATH']}\nStandardOutput=null\n"
        f"ExecStart=/usr/bin/env {shlex.join(command)}\n")
    start_journal(bed)
    earlier = count_restarts(bed, daemon)
    bed.stop(daemon)
    bed.run("systemctl", "start", daemon)
    try:
        yield earlier
    finally:
        bed.run("systemctl", "stop", daemon)
        bed.start(daemon)


@contextmanager
def restarted_by_systemd(daemon: str, node: RealNode) -> Findings:
    """No run of `koordctl health` sees any of the restarts."""
    bed = node.bed
    command = bed.path(f"/proc/{_pid_of(node, daemon)}/cmdline").read_text().split("\0")[:-1]

    def kill_once_more() -> bool:
        bed.run("systemctl", "kill", "--signal=KILL", "--kill-whom=main", daemon, check=False)
        return count_restarts(bed, daemon) >= earlier + 5

    with _run_by_systemd(daemon, command, node) as earlier:
        wait_for("five restarts", kill_once_more, seconds=300)
        wait_for(daemon, lambda: bed.run("busybox", "pidof", daemon, check=False).stdout)
        yield [Finding("serviceRestarts", "critical", [f"{daemon} has run for"])]


@contextmanager
def crashes_at_its_start(node: RealNode) -> Findings:
    with _run_by_systemd("containerd", ["sh", "-c", "sleep 0.5; exit 1"], node) as earlier:
        wait_for("five restarts", lambda: count_restarts(node.bed, "containerd") >= earlier + 5)
        yield [Finding("serviceRestarts", "critical", ["containerd does not run"]),
               Finding("containerRuntime", "critical")]


@contextmanager
def disk_used(least: int, most: int, status: str, node: RealNode) -> Findings:
    filler = node.bed.path(f"{DATA}/filler")
    filler.write_bytes(bytes(node.random.randint(least, most) * (1 << 20) // 100))
    try:
        yield [Finding("mountpointStorage", status, [DATA])]
    finally:
        filler.unlink()


@contextmanager
def out_of_inodes(node: RealNode) -> Findings:
    files = [node.bed.path(f"{DATA}/{number}") for number in range(node.random.randint(191, 199))]
    for file in files:
        file.touch()
    try:
        yield [Finding("mountpointInode", "critical", [DATA])]
    finally:
        for file in files:
            file.unlink()


@contextmanager
def hung_mount(node: RealNode) -> Findings:
    """A file server that dies must not close all its clients at once, so the verdict is `unknown`."""
    if not node.bed.path("/dev/fuse").exists():
        os.mknod(node.bed.path("/dev/fuse"), 0o20600, os.stat("/dev/fuse").st_rdev)
    server = node.bed.spawn(sys.executable, DEAD_FILESYSTEM, "/var/lib/dead", stdout=subprocess.PIPE)
    assert server.stdout and server.stdout.readline() == "mounted\n"
    node.timeout = "8s"
    try:
        yield [Finding("mountpointStorage", "unknown", ["/var/lib/dead does not answer"]),
               Finding("containerRuntime", "ok")]
    finally:
        server.send_signal(signal.SIGKILL)
        server.wait()
        node.bed.run("sh", "-ec", "umount --lazy --no-canonicalize /var/lib/dead; rmdir /var/lib/dead")


@contextmanager
def _pod(node: RealNode, script: str, resources: Json = None, mount: str = "", **spec: Json) -> Iterator[str]:
    """Gives the pod's name once `script` has run in it. Its shell then stays, and reaps nothing."""
    name = f"pod-{node.random.randrange(10 ** 6)}"
    manifest = pod_manifest(name, resources=resources, **spec)
    container = manifest["spec"]["containers"][0]
    container["command"] = ["sh", "-c", f"{script}\necho > /done; exec sleep 100000"]
    container["volumeMounts"] = [{"name": "own", "mountPath": mount}] if mount else []
    node.bed.create_pod(manifest)
    try:
        wait_for("the pod's script", node.bed.path(f"/proc/{node.bed.container_pid(name)}/root/done").exists)
        yield name
    finally:
        node.bed.delete_pod(name)


@contextmanager
def pod_fills_its_memory_mounts(node: RealNode) -> Findings:
    volumes = [{"name": "own", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}}]
    with _pod(node, "cat /dev/zero > /dev/shm/x; cat /dev/zero > /own/x", mount="/own", volumes=volumes):
        yield [Finding("mountpointStorage", "ok")]


@contextmanager
def pod_fills_the_nodes_disk(file: str, node: RealNode) -> Findings:
    """The disk is in memory, and is shrunk to little more than it holds."""
    script = f"busybox dd if=/dev/zero of={file} bs=1M count={node.random.randint(8, 16)}"
    with _pod(node, script, mount="/own", volumes=[{"name": "own", "emptyDir": {}}]) as name:
        disk = os.statvfs(node.bed.path("/var/lib"))
        used = (disk.f_blocks - disk.f_bfree) * disk.f_frsize
        node.bed.run("mount", "-o", f"remount,size={used * 100 // 92}", "/var/lib")
        try:
            yield [Finding("mountpointStorage", "critical", [f"pod default/{name} takes at least"])]
        finally:
            node.bed.run("mount", "-o", f"remount,size={disk.f_blocks * disk.f_frsize}", "/var/lib")


@contextmanager
def pod_fills_its_local_volume(node: RealNode) -> Findings:
    bed, disk = node.bed, "/var/lib/disks/ssd1"
    bed.run("sh", "-ec", f"mkdir -p {disk}; mount -t tmpfs -o size=1m none {disk}")
    affinity = {"required": {"nodeSelectorTerms": [{"matchExpressions": [
        {"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}
    name = f"local-{node.random.randrange(10 ** 6)}"
    claims = "/api/v1/namespaces/default/persistentvolumeclaims"
    claim = bed.api("POST", claims, {"metadata": {"name": name}, "spec": {
        "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}, "volumeName": name}})
    bed.api("POST", "/api/v1/persistentvolumes", {"metadata": {"name": name}, "spec": {
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Mi"}, "local": {"path": disk},
        "nodeAffinity": affinity, "claimRef": {"namespace": "default", "name": name, "uid": claim["metadata"]["uid"]}}})
    bed.api("PATCH", f"{claims}/{name}/status", {"status": {"phase": "Bound", "capacity": {"storage": "1Mi"}}})
    volumes = [{"name": "own", "persistentVolumeClaim": {"claimName": name}}]
    with _pod(node, "cat /dev/zero > /own/x", mount="/own", volumes=volumes):
        yield [Finding("mountpointStorage", "ok")]
        bed.path(f"{disk}/x").unlink()


@contextmanager
def pod_leaks_zombies(node: RealNode) -> Findings:
    count = node.random.randint(510, 560)
    script = f"busybox mkfifo /gate; for i in $(busybox seq {count}); do : < /gate & done"
    with _pod(node, script) as name:
        gate = os.open(node.bed.path(f"/proc/{node.bed.container_pid(name)}/root/gate"), os.O_RDWR)
        try:
            wait_for("zombies", lambda: node.bed.run("busybox", "ps", "-o", "stat").stdout.count("Z") >= count)
        finally:
            os.close(gate)
        yield [Finding("zProcessNum", "warning", [f"in pod default/{name}"])]


@contextmanager
def pod_poses_as_a_runtime(node: RealNode) -> Findings:
    script = "echo -e '#!/bin/sh\\nsleep 0.5; :' > /crio; busybox chmod +x /crio; while :; do /crio; done &"
    with _pod(node, script):
        for _ in range(6):
            node.sweep()
        yield []


@contextmanager
def busy_pods(node: RealNode) -> Findings:
    script = "for i in 1 2 3 4; do while :; do cat /bin/busybox > /copy; done & done"
    with _pod(node, script, {"limits": {"cpu": "200m"}}), _pod(node, script, {"limits": {"cpu": "100m"}}):
        yield [Finding("containerRuntime", "ok"), Finding("kubelet", "ok"), Finding("nodeReady", "ok")]


@contextmanager
def restarted_once(node: RealNode) -> Findings:
    node.bed.restart("kubelet")
    yield [Finding("kubelet", "ok")]


SCENARIOS = [
    Scenario("containerd stops", partial(stopped, "containerd"), True),
    Scenario("containerd is killed", partial(killed, "containerd"), True),
    Scenario("containerd freezes", partial(frozen, "containerd"), True),
    Scenario("containerd stays down", not_ready, True),
    # A kubelet that does not answer starts no pods anyway.
    Scenario("the kubelet stops", partial(stopped, "kubelet"), False),
    Scenario("the kubelet freezes", partial(frozen, "kubelet"), False),
    *(Scenario(f"{daemon} restarts between sweeps", partial(restarted_between_sweeps, daemon), True)
      for daemon in CHECK_OF),
    *(Scenario(f"systemd restarts {daemon} in a loop", partial(restarted_by_systemd, daemon), True)
      for daemon in CHECK_OF),
    Scenario("containerd crashes at each start", crashes_at_its_start, True),
    Scenario("a disk fills", partial(disk_used, 91, 100, "critical"), True),
    Scenario("a pod's emptyDir fills the node's disk", partial(pod_fills_the_nodes_disk, "/own/x"), True),
    Scenario("a container's own files fill the node's disk", partial(pod_fills_the_nodes_disk, "/x"), True),
    Scenario("a disk runs out of inodes", out_of_inodes, True),
    Scenario("a mount hangs", hung_mount, False),

    Scenario("images fill a disk until they are collected", partial(disk_used, 80, 85, "ok"), False),
    Scenario("a pod fills its /dev/shm and its emptyDir", pod_fills_its_memory_mounts, False),
    Scenario("a pod fills its local volume", pod_fills_its_local_volume, False),
    Scenario("a pod leaks zombies", pod_leaks_zombies, False),
    Scenario("a pod restarts a process named crio", pod_poses_as_a_runtime, False),
    Scenario("pods are busy", busy_pods, False),
    Scenario("the kubelet restarts once", restarted_once, False),
]
