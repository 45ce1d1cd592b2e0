"""Runs the real controllers, the real scheduler and the stand-in kubelets in turns, until the cluster is at rest.

Turns are one of the timings that a cluster can have. What does not depend on timing is the same under it.
"""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator

import idleness
from control_plane import ControlPlane, object_path
from observer import Observer, app_of
from scheduler_brake import SchedulerBrake
from stand_ins import StandIns, unless_outdated

CONTROLLERS = [
    "deployment", "replicaset", "statefulset", "daemonset", "job", "disruption", "resourcequota", "garbage-collector",
    "node-lifecycle", "taint-eviction", "ephemeral-volume", "persistentvolume-binder", "persistentvolume-attach-detach",
    "persistentvolume-protection", "persistentvolumeclaim-protection"]
# No kubelet sends heartbeats. Only a sync of everything makes the binder retry after a conflict, and corrects a quota
# that was charged for a pod whose creation then failed.
CONTROLLER_FLAGS = ["--node-monitor-grace-period=24h", "--node-startup-grace-period=24h", "--node-monitor-period=1h",
                    "--pvclaimbinder-sync-period=1s", "--resource-quota-sync-period=1s"]
# The Job controller gathers changes for a second, and the scheduler looks each second for the volumes it asked for.
TIMER_S = 1.1
# Longer than a controller's first retries after a conflict, which come after 5 and 10 ms.
SILENCE_S = 0.015
LAST_LOOK_S = 0.2
PATIENCE_S = 90
MOST_ROUNDS = 60


class Restless(Exception):
    """The cluster does not come to rest."""


class Rounds:
    """Between calls, the controller manager is stopped and the scheduler is held, so changes happen together."""

    def __init__(self, plane: ControlPlane, seen: Observer) -> None:
        self.plane = plane
        self.seen = seen
        self.stand_ins = StandIns(plane, seen)
        self.refusals: dict[str, str] = {}
        plane.start_controllers(CONTROLLERS, *CONTROLLER_FLAGS)
        self.brake = SchedulerBrake(plane)
        self._nudges = 0
        self._scheduled_at: int | None = None
        self._backoff_end = 0.0
        self._waited_for = {"ended": 0, "jobs": 0, "volumes": 0}

    def await_idle(self, *others: int) -> None:
        """Returns when the control plane, the stand-ins and the processes `others` all wait for a timer or for us."""
        deadline = time.monotonic() + PATIENCE_S
        for program, process in self.plane.processes.items():
            if process.poll() is not None:
                last_words = self.plane.log(program).read_text()[-2000:]
                raise Restless(f"{program} ended with {process.returncode}:\n{last_words}")
        pids = [*others, *(process.pid for process in self.plane.processes.values())]
        answered = None
        while time.monotonic() < deadline:
            changes = self.seen.changes
            time.sleep(SILENCE_S)
            if changes == self.seen.changes and idleness.are_asleep(pids) and changes == self.seen.changes:
                if answered == changes:
                    return
                answered = changes
                self.stand_ins.respond()
        raise Restless("the control plane is never idle")

    @contextlib.contextmanager
    def controllers_running(self) -> Iterator[None]:
        self.plane.processes["kube-controller-manager"].send_signal(signal.SIGCONT)
        try:
            self.await_idle()
            yield
        finally:
            self.plane.processes["kube-controller-manager"].send_signal(signal.SIGSTOP)

    def await_condition(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not holds():
            if time.monotonic() > deadline:
                raise Restless(f"gave up waiting for {what}")
            self._pause(0.05)

    def run_to_rest(self, retry_pending: bool = True) -> None:
        """With `retry_pending`, every pending pod is tried once more at the end, as it would be after five minutes."""
        retried_at = None
        for _ in range(MOST_ROUNDS):
            before = self.seen.progress
            self._controllers_turn()
            self._schedulers_turn()
            self._kubelets_turn()
            if self.seen.progress != before or self._timers_change_something():
                continue
            pending = [pod["metadata"]["uid"] for pod in self.seen.all("Pod") if "nodeName" not in pod["spec"]]
            if not retry_pending or not pending or pending == retried_at:
                return
            retried_at = pending
            self.brake.restart()
            self._scheduled_at, self._backoff_end = None, 0
            self._schedulers_turn()
            if self.seen.progress == before:
                return
        raise Restless(f"still changing after {MOST_ROUNDS} rounds")

    def forget(self) -> None:
        """Drops the refusals and timers of objects that no longer exist."""
        self.seen.new_refusals()
        self.refusals = {}
        self._waited_for = {"ended": self.seen.job_pods_ended, "jobs": self.seen.job_changes,
                            "volumes": self.stand_ins.volumes_for_waiting_pods}

    def _pause(self, seconds: float) -> None:
        time.sleep(seconds)
        self.await_idle()

    def _wait_once(self, timer: str, count: int) -> bool:
        """Lets a timer of a second run out, if `count` shows that one was set since the last wait."""
        if self._waited_for[timer] == count:
            return False
        self._waited_for[timer] = count
        self._pause(TIMER_S)
        return True

    def _controllers_turn(self) -> None:
        with self.controllers_running():
            before = None
            while before != self.seen.progress:
                while self._wait_once("ended", self.seen.job_pods_ended):
                    pass
                before = self.seen.progress
                self._retry_refused()
            self._expire_disruptions()

    def _expire_disruptions(self) -> None:
        """If an evicted pod's namesake comes very soon, the budget counts it as disrupted for two more minutes."""
        for budget in self.seen.all("PodDisruptionBudget"):
            if budget["status"].get("disruptedPods"):
                self.plane.set_status(budget, {"disruptedPods": None})
                self.await_idle()

    def _retry_refused(self) -> None:
        """A refused controller backs off for up to 16 minutes. Any change of its object makes it try at once."""
        refused = self.refusals | self.seen.new_refusals()
        if not refused:
            return
        self._nudges += 1
        kinds = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job")
        owners = [obj for kind in kinds for obj in self.seen.all(kind) if app_of(obj) in refused]
        for owner in owners:
            with unless_outdated():
                self.plane.call("PATCH", object_path(owner),
                                {"metadata": {"labels": {"example.com/retry": str(self._nudges)}}})
        self.await_idle()
        if any(owner["kind"] == "Job" for owner in owners):
            self._pause(TIMER_S)
        self.refusals = self.seen.new_refusals()

    def _schedulers_turn(self) -> None:
        pending = [pod for pod in self.seen.all("Pod") if "nodeName" not in pod["spec"]]
        if not pending or self._scheduled_at == self.seen.progress:
            return
        # A pod that failed and is still backing off would come after all new pods, whatever their priority.
        templates = {str(pod["metadata"]["labels"]) for pod in pending}
        if len(templates) > 1 and any(pod["status"].get("conditions") for pod in pending):
            self._pause(max(0, self._backoff_end - time.time()))
        self.brake.release()
        self.await_idle()
        self.brake.hold()
        self._scheduled_at = self.seen.progress
        # The back-off is one second, and the queue ends it at the next whole second.
        self._backoff_end = int(time.time()) + 2.05

    def _kubelets_turn(self) -> None:
        if not self._disks_are_settled():
            with self.controllers_running():
                self.await_condition("claims", self._claims_are_settled)
                self._wait_once("volumes", self.stand_ins.volumes_for_waiting_pods)
                self.await_condition("attachments", self.stand_ins.attachments_are_settled)
        self.stand_ins.start_pods()
        self.await_idle()

    def _claims_are_settled(self) -> bool:
        return all(claim["status"]["phase"] == "Bound" or not claim["metadata"].get("annotations", {}).keys() & {
            "volume.kubernetes.io/selected-node", "volume.kubernetes.io/storage-provisioner"}
            for claim in self.seen.all("PersistentVolumeClaim"))

    def _disks_are_settled(self) -> bool:
        return (self._claims_are_settled() and self.stand_ins.attachments_are_settled()
                and self._waited_for["volumes"] == self.stand_ins.volumes_for_waiting_pods)

    def _timers_change_something(self) -> bool:
        before = self.seen.progress
        with self.controllers_running():
            if not self._wait_once("jobs", self.seen.job_changes):
                self._pause(TIMER_S if self.seen.all("ResourceQuota") else LAST_LOOK_S)
            if self.seen.progress == before and self._has_expiring_toleration():
                self.await_condition("a toleration to run out", lambda: self.seen.progress != before)
        return self.seen.progress != before

    def _has_expiring_toleration(self) -> bool:
        tainted = {(node["metadata"]["name"], taint["key"]) for node in self.seen.all("Node")
                   for taint in node["spec"].get("taints", []) if taint["effect"] == "NoExecute"}
        return any((pod["spec"].get("nodeName"), toleration.get("key")) in tainted
                   for pod in self.seen.all("Pod") for toleration in pod["spec"].get("tolerations", [])
                   if toleration.get("tolerationSeconds", PATIENCE_S) < PATIENCE_S)
