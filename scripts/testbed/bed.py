"""Starts the testbed's programs in a jail, and talks to them."""

import contextlib
import http.client
import json
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Self

from . import configs, fetch
from .configs import IMAGE as IMAGE, NODE as NODE, NODE_IP as NODE_IP, Json
from .jail import Jail, Word
from .waiting import wait_for

READINESS = {"kubelet": (configs.KUBELET_READ_ONLY_PORT, "/pods"), "kube-apiserver": (configs.API_PORT, "/readyz")}


def pod_manifest(name: str, labels: Json = None, annotations: Json = None, resources: Json = None,
                 **spec: Json) -> Json:
    """A pod with one sleeping container, "main", on the testbed's node. A `spec` field set to None is left out."""
    container = {"name": "main", "image": IMAGE, "imagePullPolicy": "Never", "resources": resources or {}}
    defaults = {"nodeName": NODE, "hostNetwork": True, "automountServiceAccountToken": False,
                "terminationGracePeriodSeconds": 1, "containers": [container]}
    metadata = {"name": name, "namespace": "default", "labels": labels or {}, "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {field: value for field, value in (defaults | spec).items() if value is not None}}


class Testbed(Jail):
    __test__ = False

    def __init__(self, node: bool = True, api: bool = False, scheduler: bool = False, controllers: bool = False,
                 kubelet_config: Json = None, systemd: bool = False, runtime: str = "runc",
                 api_flags: Iterable[str] = ()) -> None:
        self.has_systemd = systemd
        self.has_api = api or scheduler or controllers
        fetch.require("openssl", *(["runc", "busybox"] if node else []), *(["etcd"] if self.has_api else []))
        if node and not configs.CNI_PLUGINS.is_dir():
            raise fetch.Unavailable(f"{configs.CNI_PLUGINS} not found: see scripts/install-deps")
        super().__init__(systemd)
        self.dir = Path(tempfile.mkdtemp(prefix="koord-testbed-"))
        self.kubeconfig = self.dir / "kubeconfig"
        self.kubelet_kubeconfig = self.dir / "kubelet.conf"
        self._commands: dict[str, tuple[Word, ...]] = {}
        self._daemons: dict[str, subprocess.Popen[str]] = {}
        try:
            if systemd:
                wait_for("systemd", lambda: self.run("systemctl", "is-active", "multi-user.target",
                                                     check=False).returncode == 0)
            self._prepare(node)
            if self.has_api:
                self._start_control_plane(scheduler, controllers, api_flags)
            if node:
                self._start_node(kubelet_config or {}, runtime)
        except BaseException as error:
            error.add_note(self.log_tails())
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        super().close()
        shutil.rmtree(self.dir, ignore_errors=True)

    def start(self, name: str, *command: Word, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        """Starts a daemon that logs to `log(name)`. With no command, starts it as it was started before."""
        self._commands[name] = command or self._commands[name]
        with (self.dir / f"{name}.log").open("a") as log:
            self._daemons[name] = self.spawn(*self._commands[name], env=env, stdin=subprocess.DEVNULL,
                                             stdout=log, stderr=log)
        wait_for(name, lambda: self._is_serving(name))
        return self._daemons[name]

    def stop(self, name: str) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self._daemons[name].terminate()
        return self._daemons[name].wait(timeout=120)

    def kill(self, name: str) -> None:
        """As in a crash. An API server that is stopped waits a minute for its watches."""
        self._daemons[name].kill()
        self._daemons[name].wait(timeout=120)

    def restart(self, name: str) -> None:
        self.stop(name)
        self.start(name)

    def log(self, name: str) -> str:
        return (self.dir / f"{name}.log").read_text(errors="replace")

    def log_tails(self, lines: int = 15) -> str:
        return "\n".join(f"--- {name}\n" + "\n".join(self.log(name).splitlines()[-lines:]) for name in self._daemons)

    def http(self, method: str, port: int, path: str, body: Json = None) -> tuple[int, str]:
        """Asks a server on the jail's loopback. The API server is asked over TLS, as the administrator."""
        with self._connection(port) as ask:
            return ask(method, path, body)

    def create_many(self, path: str, manifests: Iterable[Json]) -> None:
        """On one connection, as a TLS handshake costs the API server more than an object does."""
        with self._connection(configs.API_PORT) as ask:
            for manifest in manifests:
                status, text = ask("POST", path, manifest)
                if status >= 300:
                    raise RuntimeError(f"POST {path}: {status} {text}")

    def api(self, method: str, path: str, body: Json = None) -> Json:
        """PATCH is a merge patch. An object that does not exist reads as None."""
        status, text = self.http(method, configs.API_PORT, path, body)
        if status == 404 and method == "GET":
            return None
        if status >= 300:
            raise RuntimeError(f"{method} {path}: {status} {text}")
        return json.loads(text)

    def kubectl(self, *arguments: Word, stdin: str = "") -> str:
        return self.run("kubectl", f"--cache-dir={self.dir}/kubectl", *arguments, stdin=stdin).stdout

    def write_kubeconfig(self, name: str, user: Json) -> Path:
        """`user` is a kubeconfig's user block, such as {"token": ...}."""
        return self._write(name, configs.kubeconfig(self.dir, user))

    def import_image(self, archive: Path) -> None:
        self.run("ctr", "--namespace=k8s.io", "images", "import", archive)

    def create_pod(self, manifest: Json) -> None:
        """Through the API server if there is one, and otherwise as a static pod."""
        metadata = manifest["metadata"]
        if self.has_api:
            self.api("POST", f"/api/v1/namespaces/{metadata.get('namespace', 'default')}/pods", manifest)
        else:
            # The kubelet ignores dot files, so it never reads half a manifest.
            partial = self.path(f"{configs.STATIC_PODS}/.partial")
            partial.write_text(json.dumps(manifest))
            partial.rename(partial.with_name(f"{metadata['name']}.json"))

    def delete_pod(self, name: str) -> None:
        if self.has_api:
            self.api("DELETE", f"/api/v1/namespaces/default/pods/{name}")
        else:
            self.path(f"{configs.STATIC_PODS}/{name}.json").unlink()
        wait_for(f"pod {name} to go", lambda: self.pod(name) is None)

    def pod(self, name: str) -> Json:
        """The kubelet's view of a pod, or None. It adds the node's name to a static pod's."""
        pods = json.loads(self.http("GET", configs.KUBELET_READ_ONLY_PORT, "/pods")[1])["items"] or []
        return next((pod for pod in pods if pod["metadata"]["name"] in (name, f"{name}-{NODE}")), None)

    def wait_running(self, name: str) -> Json:
        def running() -> Json:
            pod = self.pod(name)
            return pod if pod and pod["status"].get("phase") == "Running" else None

        return wait_for(f"pod {name} to run", running)

    def container_pid(self, pod: str, container: str = "main") -> int:
        """As numbered inside, so its files are under `path(f"/proc/{pid}")`."""
        status = next(s for s in self.wait_running(pod)["status"]["containerStatuses"] if s["name"] == container)
        task = status["containerID"].removeprefix("containerd://")
        return int(self.path(f"/run/containerd/io.containerd.runtime.v2.task/k8s.io/{task}/init.pid").read_text())

    @contextlib.contextmanager
    def _connection(self, port: int) -> Iterator[Callable[[str, str, Json], tuple[int, str]]]:
        def ask(method: str, path: str, body: Json) -> tuple[int, str]:
            kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
            content = None if body is None else json.dumps(body)
            connection.request(method, path, content, headers | {"Content-Type": kind})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

        headers = {}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.sock = self.connect(port)
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if port == configs.API_PORT:
                connection.sock = self._tls.wrap_socket(connection.sock, server_hostname=NODE)
                headers["Authorization"] = f"Bearer {configs.TOKEN}"
            yield ask

    def _is_serving(self, name: str) -> bool:
        if (status := self._daemons[name].poll()) is not None:
            raise RuntimeError(f"{name} exited with {status}")
        if name == "containerd":
            return self.run("ctr", "--connect-timeout=1s", "version", check=False).returncode == 0
        return name not in READINESS or self.http("GET", *READINESS[name])[0] == 200

    def _write(self, name: str, content: Any) -> Path:
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def _prepare(self, node: bool) -> None:
        directories = [fetch.kubernetes_bin(), *([fetch.containerd_bin()] if node else []), os.environ["PATH"]]
        self.environment = {name: value for name, value in self.environment.items()
                            if not name.lower().endswith("_proxy") and not name.startswith("KUBE")}
        self.environment["PATH"] = os.pathsep.join(map(str, directories))
        self.run("sh", "-ec", f"hostname {NODE}; mkdir {configs.STATIC_PODS}; "
                              f"ip address add {NODE_IP} dev lo; ip address add {configs.API_SERVICE_IP} dev lo")
        configs.make_certificates(self.dir)
        self._tls = ssl.create_default_context(cafile=self.dir / "ca.crt")

    def _start_control_plane(self, scheduler: bool, controllers: bool, api_flags: Iterable[str]) -> None:
        self._write("tokens.csv", f"{configs.TOKEN},admin,1,system:masters\n")
        for config, user in ((self.kubeconfig, "admin"), (self.kubelet_kubeconfig, "node")):
            self.write_kubeconfig(config.name, {"client-certificate": f"{self.dir}/{user}.crt",
                                                "client-key": f"{self.dir}/{user}.key"})
        self.environment["KUBECONFIG"] = str(self.kubeconfig)
        self.start("etcd", "etcd", "--data-dir=/run/etcd")
        self.start("kube-apiserver", "kube-apiserver", *configs.api_server_flags(self.dir, controllers), *api_flags)
        wait_for("the default namespace", lambda: self.api("GET", "/api/v1/namespaces/default"))
        common = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        if scheduler:
            self.start("kube-scheduler", "kube-scheduler", *common)
        if controllers:
            self.start("kube-controller-manager", "kube-controller-manager", *common,
                       f"--root-ca-file={self.dir}/ca.crt", "--flex-volume-plugin-dir=/run/volumeplugins")
            wait_for("the controllers", lambda: self.api("GET", "/api/v1/namespaces/default/serviceaccounts/default"))

    def _start_node(self, kubelet_config: Json, runtime: str) -> None:
        self._write("cni/pods.conflist", configs.POD_NETWORK)
        program = str(fetch.crun()) if runtime == "crun" else runtime
        config = self._write("containerd.toml", configs.containerd(self.dir, program, self.has_systemd))
        self.start("containerd", "containerd", "--config", config)
        self.import_image(self._make_workload_image())
        config = self._write("kubelet.json", configs.kubelet(self.dir, self.has_api, self.has_systemd) | kubelet_config)
        self.start("kubelet", "kubelet", f"--config={config}", f"--node-ip={NODE_IP}",
                   *([f"--kubeconfig={self.kubelet_kubeconfig}"] if self.has_api else []))
        if self.has_api:
            wait_for("the node to be ready", lambda: self._is_serving("kubelet") and self._node_is_ready())

    def _node_is_ready(self) -> bool:
        node = self.api("GET", f"/api/v1/nodes/{NODE}")
        return bool(node) and not node["spec"].get("taints") and any(
            (condition["type"], condition["status"]) == ("Ready", "True") for condition in node["status"]["conditions"])

    def _make_workload_image(self) -> Path:
        """Busybox, which serves as the pause image too."""
        programs = self.dir / "image/bin"
        programs.mkdir(parents=True)
        shutil.copy(shutil.which("busybox") or "busybox", programs)
        for applet in ("sh", "sleep", "cat", "env", "wget"):
            (programs / applet).symlink_to("busybox")
        archive = self.dir / "busybox.tar"
        self.run(fetch.HERE.parents[1] / "packaging/oci-archive", programs.parent, IMAGE, archive,
                 "--cmd", "sleep", "2147483647")
        return archive
