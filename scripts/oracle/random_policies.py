"""Random namespaces with Pod Security levels, quotas and limit ranges, and random objects to offer them."""

import random

from manifests import GPU, Json, manifest
from random_templates import VOLUME_SOURCES, json_copy

CONFINED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
PROFILES = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "a"}]
OF_BOTH: Json = {
    "runAsNonRoot": [True, False, None], "runAsUser": [0, 1000], "seccompProfile": PROFILES + [None],
    "appArmorProfile": PROFILES,
    "seLinuxOptions": [{"type": "container_t"}, {"type": "container_engine_t"}, {"type": "spc_t", "user": "a"},
                       {"role": "a"}, {"level": "s0"}],
}
OF_CONTAINERS: Json = OF_BOTH | {
    "privileged": [True, False], "allowPrivilegeEscalation": [True, None], "procMount": ["Default", "Unmasked"],
    "capabilities": [None, {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}, {"drop": ["all"]}, {"add": ["CHOWN"]},
                     {"drop": ["ALL"], "add": ["SYS_TIME", "NET_ADMIN"]}],
}
SYSCTLS = ["kernel.shm_rmid_forced", "net.ipv4.ip_local_reserved_ports", "net.ipv4.tcp_keepalive_time",
           "net.ipv4.tcp_rmem", "net.core.somaxconn", "kernel.msgmax"]
ANNOTATIONS = [
    {"container.apparmor.security.beta.kubernetes.io/z": value} for value in ("unconfined", "runtime/default")
] + [{"seccomp.security.alpha.kubernetes.io/pod": "unconfined"},
     {"container.seccomp.security.alpha.kubernetes.io/z": "localhost/a"}]
POD_AMOUNTS: Json = {"cpu": ["100m", "500m", "1"], "memory": ["128Mi", "1Gi"], "ephemeral-storage": ["1Gi"]}
HARD: Json = {
    "pods": [1, 3], "count/pods": [2, 4], "cpu": ["1"], "requests.cpu": ["1", "2"], "limits.cpu": ["2"],
    "requests.memory": ["1Gi"], "limits.memory": ["2Gi"], "ephemeral-storage": ["1Gi"],
    "limits.ephemeral-storage": ["1Gi"], f"requests.{GPU}": [0, 1], f"limits.{GPU}": [1], GPU: [1],
    "requests.storage": ["5Gi", "12Gi"], "persistentvolumeclaims": [1, 2], "count/persistentvolumeclaims": [2],
    "fast.storageclass.storage.k8s.io/requests.storage": ["4Gi"],
    "slow.storageclass.storage.k8s.io/persistentvolumeclaims": [0, 1],
    "configmaps": [0, 1], "count/secrets": [1], "services": [1, 2], "services.nodeports": [0, 2],
    "services.loadbalancers": [0, 1], "count/deployments.apps": [0, 1], "count/networkpolicies.networking.k8s.io": [1],
}
STORAGE_CLASSES = [manifest("storage.k8s.io/v1", "StorageClass", name, provisioner="disk.example.com",
                            volumeBindingMode="WaitForFirstConsumer") for name in ("fast", "slow")]
STORAGE_CLASSES[1]["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}


class Policies:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice

    def some(self, choices: Json, chance: float) -> Json:
        return {key: self.dice.choice(values) for key, values in choices.items() if self.dice.random() < chance}

    def secured_namespace(self, name: str) -> Json:
        namespace = manifest("v1", "Namespace", name)
        labels = {"enforce": self.dice.choice(["baseline", "restricted"])}
        if self.dice.random() < 0.7:
            minor = self.dice.choice([0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 29, 30, 31, 32, 33, 34, 40])
            labels["enforce-version"] = f"v1.{minor}"
        namespace["metadata"]["labels"] = {f"pod-security.kubernetes.io/{key}": text for key, text in labels.items()}
        return namespace

    def secured_pod(self, name: str, namespace: str) -> Json:
        """It is a few changes away from meeting the restricted level. It may be invalid."""
        chance = self.dice.choice([0.03, 0.1, 0.25])

        def container(container_name: str) -> Json:
            action = self.dice.choice(["httpGet", "tcpSocket"])
            handler = {action: {"port": 80, "host": self.dice.choice(["a", "b", ""])}}
            port = self.dice.randint(1, 2000)
            own: Json = {"name": container_name, "image": "app",
                         "securityContext": CONFINED | self.some(OF_CONTAINERS, chance)}
            own |= self.some({"ports": [[{"containerPort": port}], [{"containerPort": port, "hostPort": port}]],
                              "lifecycle": [{"preStop": handler}]}, chance)
            return own | self.some({"livenessProbe": [handler]}, chance / 2)

        sysctls = [{"name": sysctl, "value": "1"} for sysctl in self.dice.sample(SYSCTLS, 2)]
        context = {"runAsNonRoot": True, "seccompProfile": PROFILES[0]}
        spec: Json = {"containers": [container(one) for one in "za"[:self.dice.randint(1, 2)]],
                      "securityContext": context | self.some(OF_BOTH | {"sysctls": [sysctls, sysctls[:1]]}, chance)}
        volumes = [{"name": f"v{at}"} | source for at, source in enumerate(self.dice.sample(VOLUME_SOURCES, 2))]
        volumes = [volume for volume in volumes if "ephemeral" not in volume and "downwardAPI" not in str(volume)]
        spec |= self.some({"initContainers": [[container("m")]], "volumes": [volumes]}, 0.3)
        spec |= self.some({key: [True] for key in ("hostNetwork", "hostPID", "hostIPC")}, chance / 2)
        if "Unmasked" in str(spec):
            spec["hostUsers"] = False
        if self.dice.random() < 0.1:
            windows = self.some({"runAsNonRoot": [True], "windowsOptions": [{"hostProcess": True}]}, 0.6)
            spec = {"os": {"name": "windows"}, "hostNetwork": "windowsOptions" in windows,
                    "securityContext": windows, "containers": [{"name": "z", "image": "app"}]}
        pod = manifest("v1", "Pod", name, namespace, spec=spec)
        pod["metadata"] |= self.some({"annotations": ANNOTATIONS}, chance)
        return json_copy(pod)

    def limits(self, namespace: str) -> list[Json]:
        """One quota, since the server looks at several in no fixed order, and perhaps a LimitRange on claims."""
        spec: Json = {"hard": self.some(HARD, 0.25) or {"pods": 2}}
        if self.dice.random() < 0.2:
            spec = {"hard": {"pods": 1}, "scopes": [self.dice.choice(["BestEffort", "NotBestEffort", "Terminating"])]}
        objects = [manifest("v1", "ResourceQuota", "quota", namespace, spec=spec)]
        if bounds := self.some({"min": [{"storage": "2Gi"}], "max": [{"storage": "4Gi"}]}, 0.25):
            objects.append(manifest("v1", "LimitRange", "range", namespace,
                                    spec={"limits": [{"type": "PersistentVolumeClaim"} | bounds]}))
        return objects

    def counted_object(self, name: str, namespace: str) -> Json:
        kind = self.dice.choice(["Pod"] * 4 + ["PersistentVolumeClaim"] * 3 + ["Service"] * 2 + [
            "ConfigMap", "Secret", "Deployment", "NetworkPolicy"])
        amounts = self.some(POD_AMOUNTS, 0.8) | self.some({GPU: [1]}, 0.4)
        container = {"name": "main", "image": "app", "resources": {"limits": amounts}}
        ports = [{"name": f"p{at}", "port": 80 + at} for at in range(self.dice.randint(1, 2))]
        specs: Json = {
            "Pod": {"containers": [container]} | self.some({"activeDeadlineSeconds": [600]}, 0.3),
            "PersistentVolumeClaim": self.some({"storageClassName": ["fast", "slow", ""]}, 0.7) | {
                "accessModes": ["ReadWriteOnce"],
                "resources": {"requests": {"storage": self.dice.choice(["1Gi", "3Gi", "5Gi"])}}},
            "Service": {"ports": ports} | self.dice.choice([
                {}, {"type": "NodePort"}, {"type": "LoadBalancer"},
                {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": False}]),
            "Deployment": {"replicas": 0, "selector": {"matchLabels": {"app": name}},
                           "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}},
            "NetworkPolicy": {"podSelector": {}},
        }
        version = {"Deployment": "apps/v1", "NetworkPolicy": "networking.k8s.io/v1"}.get(kind, "v1")
        return manifest(version, kind, name, namespace) | ({"spec": specs[kind]} if kind in specs else {})
