"""The guest's own kernel, with cgroups and directories laid out as a kubelet would."""

import json
import random
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from testbed import IN_GUEST

from .scenario import Scenario, closing_checks, disagreements

# Only messages since the last sweep count. A busy machine stalls the emulated CPU, and two mounts are the machine's.
CONFIG = {"kernelLog": {"lookback": "1ms", "ignore": ["soft lockup", "rcu: INFO: "]}, "kubelet": False,
          "containerRuntime": False, "linkFlaps": {"include": "uplink*"},
          **dict.fromkeys(["mountpointStorage", "mountpointInode"], {"exclude": ["/", "/run/job"]})}


def shell(script: str, check: bool = True) -> str:
    done = subprocess.run(["sh", "-ec", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if check and done.returncode != 0:
        raise RuntimeError(f"{script} exited with {done.returncode}:\n{done.stdout}")
    return done.stdout.strip()


@dataclass(frozen=True)
class Owner:
    """A pod or a systemd unit."""
    label: str
    cgroup: Path
    volume: str = ""

    def start(self, script: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(["sh", "-c", f"echo 0 > {self.cgroup}/cgroup.procs; {script}"],
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def kill(self) -> None:
        (self.cgroup / "cgroup.kill").write_text("1")


class GuestNode:
    def __init__(self, koordctl: Path, seed: int) -> None:
        if not IN_GUEST:
            raise RuntimeError("these faults would harm this machine: run them in the guest")
        self.koordctl, self.random = koordctl, random.Random(seed)
        Path("/run/health.json").write_text(json.dumps(CONFIG))
        self._closing = closing_checks(self.health("list", "--config", "/run/health.json", "-o", "json"))
        shell("mkdir -p /var/lib/kubelet/pods /var/lib/data; cd /sys/fs/cgroup; for top in kubepods system.slice; do "
              "mkdir -p $top; echo +memory +pids > $top/cgroup.subtree_control; done")
        self.sweep()

    def new_pod(self) -> Owner:
        uid = uuid.UUID(int=self.random.getrandbits(128))
        name = f"web-{self.random.randrange(1000)}"
        pod = Owner(f"pod shop/{name}", Path(f"/sys/fs/cgroup/kubepods/pod{uid}"),
                    f"/var/lib/kubelet/pods/{uid}/volumes/kubernetes.io~csi/pvc/mount")
        shell(f"mkdir -p {pod.cgroup} {pod.volume} /var/log/pods/shop_{name}_{uid}")
        return pod

    def new_unit(self) -> Owner:
        name = f"job{self.random.randrange(10 ** 6)}.service"
        unit = Owner(f"unit {name}", Path("/sys/fs/cgroup/system.slice", name))
        unit.cgroup.mkdir()
        return unit

    def health(self, *arguments: str) -> str:
        return subprocess.run([self.koordctl, "health", *arguments], stdout=subprocess.PIPE, text=True).stdout

    def sweep(self) -> str:
        return self.health("--config", "/run/health.json", "--state", "/run/state.json", "--timeout", "120s",
                           "--sample", "1ms", "-o", "json")

    def judge(self, scenario: Scenario) -> list[str]:
        """What is wrong with the verdict of one sweep, and with that after the repair and `health ack`."""
        with scenario.cause(self) as findings:
            wrong = disagreements(json.loads(self.sweep()), findings, self._closing, scenario.closes_node)
        if scenario.closes_node:
            self.sweep()  # which reads what the repair has logged
            self.health("ack", "--state", "/run/state.json")
        afterwards = disagreements(json.loads(self.sweep()), [], self._closing, closes_node=False)
        return wrong + [f"afterwards, {text}" for text in afterwards]
