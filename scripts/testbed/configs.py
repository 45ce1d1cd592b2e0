"""The addresses, credentials and configuration of the testbed's programs."""

import subprocess
from pathlib import Path
from typing import Any

Json = Any

NODE = "node1"
IMAGE = "localhost/busybox:test"
TOKEN = "testbed"
# Both addresses are on the jail's own loopback device, so pods reach the API server's Service with no kube-proxy.
NODE_IP = "192.0.2.1"
API_SERVICE_IP = "10.96.0.1"
API_PORT = 443
KUBELET_READ_ONLY_PORT = 10255
STATIC_PODS = "/run/manifests"
CNI_PLUGINS = Path("/usr/lib/cni")


def make_certificates(directory: Path) -> None:
    """Writes ca, server, admin and node, each as .crt and .key."""
    def issue(name: str, subject: str, *options: str) -> None:
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "2",
             "-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", subject, *options],
            cwd=directory, check=True, capture_output=True)

    leaf = ("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE")
    names = f"IP:127.0.0.1,IP:{NODE_IP},IP:{API_SERVICE_IP},DNS:localhost,DNS:{NODE}"
    issue("ca", "/CN=testbed")
    issue("server", f"/CN={NODE}", *leaf, "-addext", f"subjectAltName={names}")
    issue("admin", "/O=system:masters/CN=admin", *leaf)
    issue("node", f"/O=system:nodes/CN=system:node:{NODE}", *leaf)


def kubeconfig(directory: Path, user: Json) -> Json:
    cluster = {"server": f"https://127.0.0.1:{API_PORT}", "certificate-authority": f"{directory}/ca.crt"}
    return {"apiVersion": "v1", "kind": "Config", "current-context": "testbed",
            "clusters": [{"name": "testbed", "cluster": cluster}],
            "users": [{"name": "testbed", "user": user}],
            "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": "testbed"}}]}


def containerd(directory: Path, runtime: str, systemd: bool) -> str:
    return f"""version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]  # It would write to /opt.
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{IMAGE}"
  restrict_oom_score_adj = true  # Without CAP_SYS_RESOURCE no sandbox starts otherwise.
  disable_apparmor = true
  cni = {{bin_dir = "{CNI_PLUGINS}", conf_dir = "{directory}/cni"}}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {{BinaryName = "{runtime}", SystemdCgroup = {str(systemd).lower()}}}
[plugins."io.containerd.nri.v1.nri"]
  disable = false
  socket_path = "/run/nri/nri.sock"
  plugin_path = "/run/nri/plugins"
  plugin_config_path = "/run/nri/conf.d"
  # The defaults, 5 s and 2 s, can pass on a busy or an emulated machine.
  plugin_registration_timeout = "60s"
  plugin_request_timeout = "60s"
"""


POD_NETWORK = {"cniVersion": "0.4.0", "name": "pods", "plugins": [
    {"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}


def kubelet(directory: Path, with_api: bool, systemd: bool) -> Json:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "staticPodPath": STATIC_PODS, "fileCheckFrequency": "1s", "nodeStatusUpdateFrequency": "1s",
        "volumePluginDir": "/run/volumeplugins", "readOnlyPort": KUBELET_READ_ONLY_PORT,
        "tlsCertFile": f"{directory}/server.crt", "tlsPrivateKeyFile": f"{directory}/server.key",
        "authentication": {"anonymous": {"enabled": not with_api}, "webhook": {"enabled": with_api},
                           "x509": {"clientCAFile": f"{directory}/ca.crt"}},
        "authorization": {"mode": "Webhook" if with_api else "AlwaysAllow"},
        "cgroupDriver": "systemd" if systemd else "cgroupfs",
        "failSwapOn": False, "makeIPTablesUtilChains": False, "oomScoreAdj": 0,
        "protectKernelDefaults": True,  # Checks the sysctls, and never writes them.
        "resolvConf": "", "imageGCHighThresholdPercent": 100, "evictionHard": {"memory.available": "0%"},
        "localStorageCapacityIsolation": False}


def api_server_flags(directory: Path, with_controllers: bool) -> list[str]:
    # These two admission plugins leave work that only the controller manager finishes.
    admission = [] if with_controllers else ["--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"]
    return [
        "--etcd-servers=http://127.0.0.1:2379", f"--secure-port={API_PORT}", f"--advertise-address={NODE_IP}",
        "--endpoint-reconciler-type=none", f"--service-cluster-ip-range={API_SERVICE_IP}/24",
        f"--tls-cert-file={directory}/server.crt", f"--tls-private-key-file={directory}/server.key",
        f"--client-ca-file={directory}/ca.crt", f"--token-auth-file={directory}/tokens.csv",
        "--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction",
        "--allow-privileged", "--kubelet-preferred-address-types=InternalIP",
        f"--kubelet-client-certificate={directory}/admin.crt", f"--kubelet-client-key={directory}/admin.key",
        "--service-account-issuer=testbed", f"--service-account-key-file={directory}/ca.crt",
        f"--service-account-signing-key-file={directory}/ca.key", *admission]
