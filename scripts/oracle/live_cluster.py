"""A real control plane that keeps its own timing, with stand-in kubelets, for real Helm to install into."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import idleness
from control_plane import ControlPlane, find_program, wait_for
from manifests import DEFAULT_CONFIG, Json
from observer import Observer
from rounds import CONTROLLER_FLAGS, Restless
from stand_ins import StandIns

SILENCE_S = 0.04
PATIENCE_S = 300
# A pod that was refused is tried again after its back-off of one second, at the queue's next whole second.
BACKOFF_S = 2.2


class LiveCluster:
    """Unlike in `Rounds`, nothing takes turns: the controllers and the scheduler race as they do in any cluster."""

    def __init__(self, plane: ControlPlane, controllers: Sequence[str]) -> None:
        self.plane = plane
        self.seen = Observer(plane, Path(os.devnull))
        self.stand_ins = StandIns(plane, self.seen)
        plane.start_controllers(list(controllers), *CONTROLLER_FLAGS, "--horizontal-pod-autoscaler-sync-period=2s")
        plane.start_scheduler(DEFAULT_CONFIG | {"podInitialBackoffSeconds": 1, "podMaxBackoffSeconds": 1})
        log = plane.log("kube-controller-manager")
        wait_for("the controllers", lambda: "Caches are synced" in log.read_text(), PATIENCE_S, step=0.3)

    def helm_command(self, *arguments: str) -> list[str]:
        return [find_program("helm"), f"--kubeconfig={self.plane.kubeconfig}", *arguments]

    def helm(self, *arguments: str) -> str:
        return subprocess.run(self.helm_command(*arguments), text=True, check=True, stdout=subprocess.PIPE).stdout

    def dump(self, kinds: str) -> Json:
        return json.loads(self.plane.kubectl("get", kinds, "-A", "-o", "json"))

    def pending_pods(self) -> list[Json]:
        return [pod for pod in self.seen.all("Pod") if "nodeName" not in pod["spec"]]

    def await_idle(self) -> None:
        """Returns when the control plane waits for a timer or for us."""
        pids = [process.pid for process in self.plane.processes.values()]
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            changes = self.seen.changes
            time.sleep(SILENCE_S)
            if changes == self.seen.changes and idleness.are_asleep(pids) and changes == self.seen.changes:
                return
        raise Restless("the control plane is never idle")

    def run_to_rest(self, kubelets: Callable[[], None], has_timers: Callable[[], bool]) -> None:
        """Calls `kubelets` whenever all else is idle, until nothing changes. If it `has_timers`, they run out."""
        has_waited = False
        deadline = time.monotonic() + PATIENCE_S
        self.await_idle()
        while time.monotonic() < deadline:
            before = self.seen.progress
            kubelets()
            self.await_idle()
            if self.seen.progress != before:
                has_waited = False
            elif has_waited or not has_timers():
                return
            else:
                time.sleep(BACKOFF_S)
                self.await_idle()
                has_waited = self.seen.progress == before
        raise Restless("the cluster does not come to rest")

    def cpu_seconds(self) -> float:
        running = sum(idleness.cpu_time(process.pid) for process in self.plane.processes.values())
        return running / 1e9 + sum(os.times()[:4])


@contextlib.contextmanager
def live_cluster(controllers: Sequence[str]) -> Iterator[LiveCluster]:
    # No container runs, so the webhooks that a chart registers have nobody to call.
    idle_plugins = ["ServiceAccount", "TaintNodesByCondition", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"]
    with ControlPlane("--allow-privileged", disabled_admission=idle_plugins) as plane:
        yield LiveCluster(plane, controllers)
