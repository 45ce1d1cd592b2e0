"""A directory tree that looks like a node's /sys and /proc, for `--root`."""

import shutil
from pathlib import Path

from .objects import Json

NO_V1_MEMORY_LIMIT = "9223372036854771712"
SCOPE_PREFIXES = {"containerd": "cri-containerd-", "docker": "docker-", "cri-o": "crio-"}
TIERS = ("Guaranteed", "Burstable", "BestEffort")


class NodeTree:
    """CPUs 0-7 are on NUMA node 0 and 8-15 on node 1, and neighbours are siblings."""

    def __init__(self, root: Path, version: int = 1, kubepods: str = "kubepods", bvt: bool = False) -> None:
        self.root, self.version, self.kubepods = root, version, kubepods
        self.files = ({"cpu.shares": "1024", "cpu.cfs_quota_us": "-1", "cpu.cfs_period_us": "100000",
                       "memory.limit_in_bytes": NO_V1_MEMORY_LIMIT, "memory.memsw.limit_in_bytes": NO_V1_MEMORY_LIMIT,
                       "cpuset.cpus": "0-15"} if version == 1 else
                      {"cpu.weight": "100", "cpu.max": "max 100000", "cpu.max.burst": "0", "cpu.idle": "0",
                       "memory.max": "max", "cpuset.cpus": ""}) | ({"cpu.bvt_warp_ns": "0"} if bvt else {})
        if version == 2:
            self.put("/sys/fs/cgroup/cgroup.controllers", "cpuset cpu memory")
        self.put("/sys/devices/system/cpu/online", "0-15")
        for cpu in range(16):
            self.put(f"/sys/devices/system/cpu/cpu{cpu}/topology/core_id", str(cpu % 8 // 2))
            self.put(f"/sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id", str(cpu // 8))
        for numa, cpus in enumerate(("0-7", "8-15")):
            self.put(f"/sys/devices/system/node/node{numa}/cpulist", cpus)
        for tier in TIERS:
            self.make_cgroup(self.tier(tier))

    def path(self, host_path: str) -> Path:
        return self.root / host_path.lstrip("/")

    def put(self, host_path: str, text: str) -> None:
        self.path(host_path).parent.mkdir(parents=True, exist_ok=True)
        self.path(host_path).write_text(text + "\n")

    def host_path(self, cgroup: str, file: str) -> str:
        return f"/sys/fs/cgroup/{file.split('.')[0] + '/' if self.version == 1 else ''}{cgroup}/{file}"

    def read(self, cgroup: str, file: str) -> str:
        return self.path(self.host_path(cgroup, file)).read_text().strip()

    def write(self, cgroup: str, file: str, value: object) -> None:
        self.put(self.host_path(cgroup, file), str(value))

    def make_cgroup(self, cgroup: str) -> None:
        for file, value in self.files.items():
            self.write(cgroup, file, value)

    def remove_cgroup(self, cgroup: str) -> None:
        for directory in {self.path(self.host_path(cgroup, file)).parent for file in self.files}:
            shutil.rmtree(directory)

    def tier(self, kube_qos: str) -> str:
        return self.kubepods if kube_qos == "Guaranteed" else self._below(self.kubepods, kube_qos.lower())

    def cgroup(self, pod: Json, container: str = "") -> str:
        """The pod's, or one of its containers'. Its sandbox goes by the name "sandbox"."""
        own = self._below(self.tier(pod["status"]["qosClass"]), "pod" + pod["metadata"]["uid"])
        if not container:
            return own
        runtime = pod["status"]["containerStatuses"][0]["containerID"].split(":")[0]
        identifier = f"{pod['metadata']['name']}-{container}"
        if runtime == "cri-o" and (container == "sandbox" or not own.endswith(".slice")):
            return f"{own}/crio-{identifier}"
        return f"{own}/{SCOPE_PREFIXES[runtime]}{identifier}.scope" if own.endswith(".slice") else f"{own}/{identifier}"

    def start(self, pod: Json) -> Json:
        """Makes the cgroups of a pod from objects.pod(), and returns it."""
        for container in ("", "sandbox", *(status["name"] for status in pod["status"]["containerStatuses"])):
            self.make_cgroup(self.cgroup(pod, container))
        return pod

    def enforce_limits(self, pod: Json, *containers: str, quota: int = 200000, period: int = 100000) -> Json:
        """Starts the pod, with the quota that a kubelet gives it and these containers."""
        self.start(pod)
        for container in ("", *containers):
            cgroup = self.cgroup(pod, container)
            if self.version == 2:
                self.write(cgroup, "cpu.max", f"{quota} {period}")
            else:
                self.write(cgroup, "cpu.cfs_quota_us", quota)
                self.write(cgroup, "cpu.cfs_period_us", period)
        return pod

    def snapshot(self) -> dict[str, str]:
        """Every file but koordctl's own."""
        return {f"/{path.relative_to(self.root)}": path.read_text() for path in self.root.rglob("*")
                if path.is_file() and "koordctl" not in path.relative_to(self.root).parts}

    @staticmethod
    def _below(parent: str, name: str) -> str:
        if not parent.endswith(".slice"):
            return f"{parent}/{name}"
        return f"{parent}/{parent.split('/')[-1].removesuffix('.slice')}-{name.replace('-', '_')}.slice"
