"""The testbed's kubelet and containerd, watched by `koordctl health` and by the device plugin."""

import json
import random
from pathlib import Path

from testbed import NODE, Testbed, wait_for

from .scenario import Json, Scenario, closing_checks, disagreements

RESOURCE = "koordctl.koordinator.sh/health"
DATA = "/var/lib/data"
OWN_MOUNTS = {"exclude": ["/", "/[!rv]*", "/root*", "/var/[!l]*"]}
# The testbed shares the machine's kernel, memory and disks, and others' use of them must not count.
CONFIG: Json = {
    **dict.fromkeys(["kernelLog", "freeMemory", "processNum", "fileDescriptor", "inotify", "memoryErrors",
                     "softwareRaid"], False),
    **dict.fromkeys(["mountpointStorage", "mountpointInode", "readOnlyMounts"], OWN_MOUNTS),
    "serviceRestarts": {"lookback": "2m"}}


class RealNode:
    def __init__(self, bed: Testbed, koordctl: Path, seed: int) -> None:
        """`bed` needs an API server."""
        self.bed, self.koordctl, self.random = bed, koordctl, random.Random(seed)
        # A scenario in which something never answers shortens it.
        self.timeout = "60s"
        bed.run("sh", "-ec", f"mkdir {DATA}; mount -t tmpfs -o size=1m,nr_inodes=200 none {DATA}")
        bed.path("/run/health.json").write_text(json.dumps(CONFIG))
        self._options = ["--config", "/run/health.json", "--sample", "1ms"]
        self._closing = closing_checks(bed.run(koordctl, "health", "list", *self._options[:2], "-o", "json").stdout)
        bed.start("device-plugin", koordctl, "device-plugin", "serve", *self._options, "--devices", "10",
                  "--interval", "1s", "--timeout", "20s", "--unhealthy-after", "1", "--healthy-after", "1")
        self.wait_until_offered("10")

    def sweep(self) -> Json:
        """One run, with the state of the runs before it."""
        done = self.bed.run(self.koordctl, "health", *self._options, "--kube-api", "--state", "/run/state.json",
                            "--timeout", self.timeout, "-o", "json", check=False)
        return json.loads(done.stdout)

    def wait_for_the_plugin_to_sweep(self) -> None:
        """Two of its sweeps end, so one has begun since this call."""
        state = self.bed.path("/run/koordctl/device-plugin.json")
        for _ in range(2):
            before = state.read_text()
            wait_for("a sweep of the device plugin", lambda: state.read_text() != before)

    def condition(self, kind: str) -> str:
        conditions = self.bed.api("GET", f"/api/v1/nodes/{NODE}")["status"]["conditions"]
        return str(next(condition["status"] for condition in conditions if condition["type"] == kind))

    def wait_until_offered(self, count: str) -> None:
        def offered() -> Json:
            return self.bed.api("GET", f"/api/v1/nodes/{NODE}")["status"]["allocatable"].get(RESOURCE)

        wait_for(f"the kubelet to offer {count} of {RESOURCE}", lambda: offered() == count, seconds=300)

    def judge(self, scenario: Scenario) -> list[str]:
        """What is wrong with the verdict of one sweep, and with that of the device plugin."""
        closings = self._count_closings()
        try:
            with scenario.cause(self) as findings:
                wrong = disagreements(self.sweep(), findings, self._closing, scenario.closes_node)
                if scenario.closes_node and not wrong:
                    self.wait_until_offered("0")
        finally:
            self.timeout = "60s"
        self.wait_until_offered("10")
        if scenario.closes_node:
            wait_for("the sweeps to agree", lambda: not disagreements(self.sweep(), [], self._closing, False), 300)
        if not scenario.closes_node and self._count_closings() > closings:
            wrong.append("the device plugin closed the node:\n" + self.bed.log("device-plugin"))
        return wrong

    def _count_closings(self) -> int:
        return self.bed.log("device-plugin").count("Unhealthy: ")
