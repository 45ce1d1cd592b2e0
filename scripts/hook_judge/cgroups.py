"""Reads what the kernel has for each pod, without koordctl."""

from dataclasses import dataclass
from pathlib import Path

from testbed import Testbed
from testbed.configs import Json

UNLIMITED = float("inf")
POD, SANDBOX = "(pod)", "(sandbox)"
# crun's cgroup inside a container's, under systemd.
INNER = "/container"


@dataclass(frozen=True)
class Values:
    # cpu.shares or cpu.weight.
    weight: int
    quota: float
    period: int
    memory: float
    # With memory on v1, and without it on v2.
    swap: float
    # Those on which its processes may run.
    cpus: frozenset[int]


# By the pod's name, and by POD, SANDBOX or a running container's name.
Snapshot = dict[tuple[str, str], Values]


def _limit(text: str) -> float:
    return UNLIMITED if text in ("max", "-1") or int(text) >= 1 << 62 else int(text)


def _cpu_set(text: str) -> frozenset[int]:
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    return frozenset(cpu for span in spans for cpu in range(span[0], span[-1] + 1))


def container_statuses(pod: Json) -> list[Json]:
    lists = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
    return [status for name in lists for status in pod["status"].get(name, [])]


class Cgroups:
    def __init__(self, bed: Testbed) -> None:
        self._root = bed.path("/sys/fs/cgroup")
        self.is_v2 = (self._root / "cgroup.controllers").exists()
        self._tree = self._root if self.is_v2 else self._root / "memory"

    def snapshot(self, pods: list[Json]) -> Snapshot:
        directories = {path.name.removesuffix(".slice").split("pod")[-1].replace("_", "-"): path
                       for pattern in ("kubepods*/*pod*", "kubepods*/*/*pod*") for path in self._tree.glob(pattern)}
        return {(pod["metadata"]["name"], part): self._read(path.relative_to(self._tree))
                for pod in pods if pod["status"]["phase"] == "Running"
                for part, path in self._parts(pod, directories[pod["metadata"]["uid"]]).items()}

    def _parts(self, pod: Json, directory: Path) -> dict[str, Path]:
        names = {status["containerID"].split("://")[1]: status["name"]
                 for status in container_statuses(pod) if "running" in status["state"]}
        parts = {POD: directory}
        for child in filter(Path.is_dir, directory.iterdir()):
            if not any(path.read_text() for path in child.rglob("cgroup.procs")):
                continue
            name = next((name for container_id, name in names.items() if container_id in child.name), SANDBOX)
            parts[name] = child
            if (child / "container").is_dir():
                parts[name + INNER] = child / "container"
        return parts

    def _read(self, cgroup: Path) -> Values:
        def text(name: str) -> str:
            return (self._root / ("" if self.is_v2 else name.split(".")[0]) / cgroup / name).read_text().strip()

        if self.is_v2:
            quota, period = text("cpu.max").split()
            return Values(int(text("cpu.weight")), _limit(quota), int(period), _limit(text("memory.max")),
                          _limit(text("memory.swap.max")), _cpu_set(text("cpuset.cpus.effective")))
        return Values(int(text("cpu.shares")), _limit(text("cpu.cfs_quota_us")), int(text("cpu.cfs_period_us")),
                      _limit(text("memory.limit_in_bytes")), _limit(text("memory.memsw.limit_in_bytes")),
                      _cpu_set(text("cpuset.effective_cpus")))
