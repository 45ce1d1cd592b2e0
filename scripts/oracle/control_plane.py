"""A throw-away real control plane (etcd, kube-apiserver, kube-scheduler, controllers) on loopback.

Needs `etcd` and `openssl` on PATH, and finds or fetches Kubernetes as the testbed does.
"""

import argparse
import contextlib
import http.client
import json
import re
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from manifests import Json, namespace_of

sys.path.append(str(Path(__file__).resolve().parent.parent))

from testbed import fetch  # noqa: E402

KUBERNETES_VERSION = fetch.KUBERNETES_VERSION
TOKEN = "oracle"
CLUSTER_SCOPED = {
    "Node", "Namespace", "PriorityClass", "RuntimeClass", "PersistentVolume", "StorageClass",
    "CSINode", "VolumeAttachment", "CSIDriver", "DeviceClass", "ResourceSlice", "DeviceTaintRule",
}
# Each of these admission plugins waits for something, or adds something, that only a controller provides or removes.
NEEDS_CONTROLLERS = ("ServiceAccount", "TaintNodesByCondition", "StorageObjectInUseProtection")


def add_version_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kube-version", default=KUBERNETES_VERSION, metavar="1.N[.PATCH]",
                        help="the release of Kubernetes to run, from conda-forge (default: %(default)s)")


def find_program(name: str, kube_version: str = KUBERNETES_VERSION) -> str:
    """Raises fetch.Unavailable if it cannot be had."""
    program = str(fetch.kubernetes_bin(kube_version) / name) if name.startswith("kube") else name
    fetch.require(program)
    return program


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(what: str, ready: Callable[[], Any], seconds: float = 120, step: float = 0.02) -> Any:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if answer := ready():
                return answer
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(step)
    raise TimeoutError(f"gave up waiting for {what}")


def plural_of(kind: str) -> str:
    return kind.lower()[:-1] + {"s": "ses", "y": "ies"}.get(kind[-1], kind[-1] + "s")


def collection_path(obj: Json) -> str:
    kind, version = obj["kind"], obj["apiVersion"]
    plural = plural_of(kind)
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    if kind in CLUSTER_SCOPED:
        return f"{root}/{plural}"
    return f"{root}/namespaces/{namespace_of(obj['metadata'])}/{plural}"


def object_path(obj: Json) -> str:
    return f"{collection_path(obj)}/{obj['metadata']['name']}"


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class ControlPlane:
    def __init__(self, *api_flags: str, disabled_admission: Sequence[str] = NEEDS_CONTROLLERS,
                 kube_version: str = KUBERNETES_VERSION, feature_gates: str = "") -> None:
        """Every component gets the feature gates, which are written as for --feature-gates."""
        self._kube_version = kube_version
        self._gate_flags = [f"--feature-gates={feature_gates}"] if feature_gates else []
        self._api_flags = [*api_flags, "--disable-admission-plugins=" + ",".join(disabled_admission)]
        self.dir = Path(tempfile.mkdtemp(prefix="oracle-"))
        self.kubeconfig = self.dir / "kubeconfig"
        self.port = free_port()
        self.scheduler_port = free_port()
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._local = threading.local()

    def __enter__(self) -> "ControlPlane":
        try:
            self._start_api_server()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for program in reversed(list(self.processes)):
            self.stop(program)
        shutil.rmtree(self.dir)

    def stop(self, program: str) -> None:
        process = self.processes.pop(program)
        process.kill()
        process.wait()

    def kubectl_command(self, *arguments: str) -> list[str]:
        kubectl = find_program("kubectl", self._kube_version)
        return [kubectl, f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.dir}/cache", *arguments]

    def kubectl(self, *arguments: str) -> str:
        return subprocess.check_output(self.kubectl_command(*arguments), text=True)

    def version(self) -> str:
        """What the API server runs, such as 1.30.3."""
        return str(re.findall(r"\d+\.\d+\.\d+", self.call("GET", "/version")["gitVersion"])[0])

    def is_at_least(self, minor: int) -> bool:
        return int(self.version().split(".")[1]) >= minor

    def synchronous_preemption(self) -> list[str]:
        """kube-scheduler's flags for it. A preemptor can miss that its victims were deleted in the background."""
        return ["--feature-gates=SchedulerAsyncPreemption=false"] if self.is_at_least(32) else []

    def log(self, program: str) -> Path:
        return self.dir / f"{program}.log"

    def _spawn(self, program: str, *flags: str) -> None:
        binary = find_program(program, self._kube_version)
        with self.log(program).open("wb") as log:
            self.processes[program] = subprocess.Popen([binary, *flags], stdout=log, stderr=log)

    def _start_api_server(self) -> None:
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        key, tokens = self.dir / "sa.key", self.dir / "tokens.csv"
        subprocess.run([find_program("openssl"), "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{TOKEN},admin,1,system:masters\n")
        self._spawn(
            "etcd", f"--data-dir={self.dir}/etcd", "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}")
        self._spawn(
            "kube-apiserver", f"--etcd-servers={etcd}", f"--cert-dir={self.dir}/certs",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.1.0.0/16",
            f"--token-auth-file={tokens}", "--enable-priority-and-fairness=false",
            "--service-account-issuer=oracle", f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}", *self._api_flags, *self._gate_flags)
        wait_for("kube-apiserver", lambda: self._send("GET", "/api/v1/namespaces/default")[0] == 200, step=0.2)
        self.kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "c",
            "clusters": [{"name": "c", "cluster": {
                "server": f"https://127.0.0.1:{self.port}", "insecure-skip-tls-verify": True}}],
            "users": [{"name": "c", "user": {"token": TOKEN}}],
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}]}))

    def start_scheduler(self, config: Json, *flags: str) -> None:
        """Starts kube-scheduler with `config`, unthrottled, logging JSON lines, and waits until it is ready."""
        self.spawn_scheduler(
            config, *flags, "--bind-address=127.0.0.1", f"--secure-port={self.scheduler_port}",
            "--authorization-always-allow-paths=/metrics,/readyz,/healthz")
        probe = "/readyz" if self.is_at_least(31) else "/healthz"
        wait_for("kube-scheduler", lambda: self._ask_scheduler(probe)[0] == 200, step=0.1)

    def spawn_scheduler(self, config: Json, *flags: str) -> None:
        path = self.dir / "scheduler.json"
        path.write_text(json.dumps(config | {
            "leaderElection": {"leaderElect": False},
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 10000, "burst": 10000}}))
        self._spawn("kube-scheduler", f"--config={path}", "--logging-format=json", *self._gate_flags, *flags)

    def start_controllers(self, names: list[str], *flags: str) -> None:
        self._spawn(
            "kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0",
            "--controllers=" + ",".join(f"{name}-controller" for name in names),
            "--kube-api-qps=10000", "--kube-api-burst=10000", *self._gate_flags, *flags)

    def scheduler_metric(self, prefix: str) -> float:
        lines = self._ask_scheduler("/metrics")[1].splitlines()
        return sum(float(line.rsplit(" ", 1)[1]) for line in lines if line.startswith(prefix))

    def _connect(self, port: int) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("127.0.0.1", port, context=ssl._create_unverified_context())

    def _ask_scheduler(self, path: str) -> tuple[int, str]:
        connection = self._connect(self.scheduler_port)
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()

    def _send(self, method: str, path: str, body: Json = None) -> tuple[int, bytes]:
        connection = getattr(self._local, "connection", None) or self._connect(self.port)
        self._local.connection = None
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        connection.request(method, path, None if body is None else json.dumps(body),
                           {"Authorization": f"Bearer {TOKEN}", "Content-Type": kind})
        reply = connection.getresponse()
        answer = reply.status, reply.read()
        self._local.connection = connection
        return answer

    def call(self, method: str, path: str, body: Json = None) -> Json:
        status, text = self._send(method, path, body)
        if status >= 300:
            raise ApiError(status, f"{method} {path}: {json.loads(text).get('message')}")
        return json.loads(text)

    def watch(self, path: str) -> Iterator[Json]:
        """Gives an ADDED event for each object that exists, and then each change, until the server ends."""
        connection = self._connect(self.port)
        connection.request("GET", f"{path}?watch=true&resourceVersion=0&timeoutSeconds=86400", None,
                           {"Authorization": f"Bearer {TOKEN}"})
        with contextlib.suppress(OSError, http.client.HTTPException):
            yield from map(json.loads, connection.getresponse())

    def create(self, obj: Json) -> Json:
        """Creates `obj`, then writes its status, which a plain create would drop."""
        if (obj["kind"], obj["metadata"]["name"]) == ("Namespace", "default"):
            return self.call("PATCH", object_path(obj), obj)
        stored = self.call("POST", collection_path(obj), obj)
        if "status" in obj and obj["kind"] != "Node":
            return self.set_status(obj, obj["status"])
        return stored

    def set_status(self, obj: Json, status: Json) -> Json:
        return self.call("PATCH", object_path(obj) + "/status", {"status": status})
