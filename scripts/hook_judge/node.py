"""Plays the pods' stories on a testbed, and runs koordctl there."""

import subprocess
import time
from pathlib import Path
from typing import Callable

from mocks.objects import RATIO
from testbed import IMAGE, NODE, Testbed, wait_for
from testbed.configs import Json
from testbed.waiting import EMULATION_SLOWDOWN, PATIENCE

from .cases import BATCH_CPU, BATCH_MEMORY, OVERHEAD, Setup, Story
from .cgroups import Cgroups, Snapshot, container_statuses

PODS = "/api/v1/namespaces/default/pods"
HOOK_FLAGS = ["--kube-api", "--feature-gates=CPUNormalization=true"]
STATUS_PORT = 9000
# One node and a few dozen pods need none of these, and they cost CPU time.
LEAN_API_SERVER = ["--watch-cache=false", "--enable-priority-and-fairness=false",
                   "--feature-gates=SizeBasedListCostEstimate=false"]
# Pods that make no progress for this long never will.
STUCK_SECONDS = 120 * EMULATION_SLOWDOWN * PATIENCE


def _kubelet_config(setup: Setup) -> Json:
    return {"featureGates": {"CustomCPUCFSQuotaPeriod": True, "KubeletCrashLoopBackOffMax": True},
            "crashLoopBackOff": {"maxContainerRestartPeriod": "2s"}, "fileCheckFrequency": "1h",
            "cpuCFSQuota": setup.enforces_quota, "cpuCFSQuotaPeriod": f"{setup.period}us",
            "cpuManagerPolicy": "static" if setup.is_static else "none", "cpuManagerReconcilePeriod": "2s",
            "kubeReserved": {"cpu": "50m"}, "nodeStatusUpdateFrequency": "10s"}


def _has_started(story: Story, pod: Json) -> bool:
    if story.finishes:
        return pod["status"]["phase"] in ("Succeeded", "Failed")
    statuses = {status["name"]: status for status in container_statuses(pod)}
    if pod["status"]["phase"] != "Running" or ("restart" in story.features and statuses["main"]["restartCount"] == 0):
        return False
    return all("running" in status["state"] for name, status in statuses.items() if name != "setup")


def _has_played(story: Story, pod: Json) -> bool:
    conditions = {condition["type"] for condition in pod["status"].get("conditions", [])}
    is_current = pod["status"].get("observedGeneration") == pod["metadata"]["generation"]
    if story.resize and (not is_current or "PodResizeInProgress" in conditions):
        return False
    return _has_started(story, pod) and story.is_debugged == ("ephemeralContainerStatuses" in pod["status"])


class Node(Testbed):
    def __init__(self, setup: Setup, koordctl: Path) -> None:
        super().__init__(api=True, systemd=setup.systemd, runtime=setup.runtime, kubelet_config=_kubelet_config(setup),
                         api_flags=LEAN_API_SERVER)
        self.koordctl = koordctl
        self.cgroups = Cgroups(self)
        batch = {BATCH_CPU: "1M", BATCH_MEMORY: "1Ti"}
        self.api("PATCH", f"/api/v1/nodes/{NODE}/status", {"status": {"capacity": batch, "allocatable": batch}})
        self.api("PATCH", f"/api/v1/nodes/{NODE}", {"metadata": {"annotations": {RATIO: str(setup.ratio)}}})
        self.api("POST", "/apis/node.k8s.io/v1/runtimeclasses",
                 {"metadata": {"name": "with-overhead"}, "handler": "runc", "overhead": {"podFixed": OVERHEAD}})

    def pods(self) -> dict[str, Json]:
        return {pod["metadata"]["name"]: pod for pod in self.api("GET", PODS)["items"]}

    def snapshot(self) -> Snapshot:
        """Waits out a container that is between two runs."""
        return dict(wait_for("the cgroups", lambda: [self.cgroups.snapshot(list(self.pods().values()))])[0])

    def hook(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.run(self.koordctl, "hook", *arguments, check=False)

    def start_daemon(self, has_nri: bool = True) -> subprocess.Popen[str]:
        log = self.dir / "hook.log"
        self.daemon_log_start = len(log.read_text()) if log.exists() else 0
        return self.start("hook", self.koordctl, "hook", "serve", *HOOK_FLAGS, "--enable-runtime-proxy-hook=false",
                          f"--enable-nri-runtime-hook={has_nri}", f"--status-address={STATUS_PORT}",
                          "--runtime-hooks-reconcile-interval=5s")

    def wait_for_daemon(self) -> None:
        wait_for("the hooks", lambda: self.http("GET", STATUS_PORT, "/readyz")[0] == 200)

    def play(self, stories: list[Story], at_once: int, pause: Callable[[], None] = lambda: time.sleep(3)) -> list[str]:
        """Returns the names of the pods that never got to the end of their stories."""
        waiting, starting, changing = list(stories), list[Story](), list[Story]()
        deadline = time.monotonic() + STUCK_SECONDS
        while (waiting or starting or changing) and time.monotonic() < deadline:
            while waiting and len(starting) < at_once:
                starting.append(waiting.pop())
                self.create_pod(starting[-1].manifest)
            pause()
            pods = self.pods()
            started = [story for story in starting if _has_started(story, pods[story.name])]
            played = [story for story in changing if _has_played(story, pods[story.name])]
            for story in started:
                self._change(story)
            starting = [story for story in starting if story not in started]
            changing = [story for story in changing if story not in played] + started
            if started or played:
                deadline = time.monotonic() + STUCK_SECONDS
        return [story.name for story in waiting + starting + changing]

    def _change(self, story: Story) -> None:
        path = f"{PODS}/{story.name}"
        if story.is_debugged:
            debugger = {"name": "debugger", "image": IMAGE, "imagePullPolicy": "Never"}
            self.api("PATCH", f"{path}/ephemeralcontainers", {"spec": {"ephemeralContainers": [debugger]}})
        if story.resize:
            containers = self.api("GET", path)["spec"]["containers"]
            for side, amounts in story.resize.items():
                containers[0]["resources"][side] = containers[0]["resources"].get(side, {}) | amounts
            self.api("PATCH", f"{path}/resize", {"spec": {"containers": containers}})
