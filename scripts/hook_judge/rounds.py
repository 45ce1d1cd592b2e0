"""One round: the same pods on two nodes, without the daemon and with it."""

import os
import random
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Callable, Iterable, Iterator

from testbed import wait_for
from testbed.waiting import EMULATION_SLOWDOWN

from .cases import Setup, make_stories
from .cgroups import INNER, POD, UNLIMITED, Snapshot
from .node import HOOK_FLAGS, PODS, Node
from .rules import Rules, differences, failed_starts, in_whole_percents, inflated_requests


def _under(heading: str, breaches: Iterable[str]) -> Iterator[str]:
    return (f"{heading}: {breach}" for breach in breaches)


def _once_settled(find: Callable[[], Iterable[str]]) -> list[str]:
    """The kubelet and the daemon may have yet to catch up, so only what lasts counts."""
    try:
        wait_for("the values", lambda: not list(find()), seconds=15, gap=4)
        return []
    except TimeoutError:
        return list(find())


def _as_reloaded(snapshot: Snapshot) -> Snapshot:
    """The kubelet lifts the quota of a container that it pins. crun makes up a tiny one, which a reload takes away."""
    outer, inner = ("pinned", "main"), ("pinned", "main" + INNER)
    if inner in snapshot:
        snapshot = snapshot | {outer: replace(snapshot[outer], quota=snapshot[inner].quota)}
    return in_whole_percents(snapshot)


class Round:
    def __init__(self, seed: int, pods: int, koordctl: Path, logs: Path | None = None) -> None:
        self.setup = Setup.of(seed)
        self.stories = make_stories(seed, pods, sorted(os.sched_getaffinity(0)))
        self.kills = 0
        self._seed, self._koordctl, self._logs = seed, koordctl, logs

    def breaches(self, kills: int = 0) -> Iterator[str]:
        """With `kills`, the daemon is killed at least that often while the pods start."""
        with Node(self.setup, self._koordctl) as node:
            if stuck := node.play(self.stories, at_once=20):
                raise RuntimeError(f"even without the hooks, these pods are stuck: {[node.pods()[n] for n in stuck]}")
            self._pods, self._without = node.pods(), self._settled_snapshot(node)
            self._is_v2 = node.cgroups.is_v2
            self._rules = Rules(self.setup, self.stories, self._without, self._is_v2)
            yield from _under("apply", self._judge_apply(node))
            yield from _under("the reconciler", self._judge_late_daemon(node, has_nri=False))
            yield from _under("NRI, connecting late", self._judge_late_daemon(node, has_nri=True))
            self._keep_logs(node, "first")
        with Node(self.setup, self._koordctl) as node:
            yield from _under("NRI", self._judge_kills(node, kills) if kills else self._judge_daemon(node))
            self._keep_logs(node, "second")

    def _keep_logs(self, node: Node, which: str) -> None:
        if self._logs:
            self._logs.mkdir(parents=True, exist_ok=True)
            for name in ("hook", "kubelet", "containerd"):
                (self._logs / f"{self._seed}-{which}-{name}.log").write_text(node.log(name))

    @staticmethod
    def _settled_snapshot(node: Node) -> Snapshot:
        """The CPU manager moves containers off a pinned CPU only at its next pass."""
        def unchanged() -> list[Snapshot]:
            first = node.snapshot()
            time.sleep(3 * EMULATION_SLOWDOWN)
            return [first] if first == node.snapshot() else []

        return dict(wait_for("the kubelet to settle", unchanged)[0])

    @staticmethod
    def _command(node: Node, *arguments: str) -> Iterator[str]:
        if (done := node.hook(*arguments)).returncode != 0:
            yield f"{arguments[0]} exits with {done.returncode}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}"

    def _judge_apply(self, node: Node) -> Iterator[str]:
        yield from self._command(node, "apply", *HOOK_FLAGS)
        self._applied = node.snapshot()
        yield from self._rules.breaches(self._applied)
        yield from self._judge_the_end(node)

    def _judge_late_daemon(self, node: Node, has_nri: bool) -> Iterator[str]:
        node.start_daemon(has_nri)
        yield from self._judge_running_daemon(node)
        yield from self._drifts(node)
        yield from self._judge_the_end(node)

    def _judge_daemon(self, node: Node) -> Iterator[str]:
        node.start_daemon()
        node.wait_for_daemon()
        yield from (f"{name} is stuck" for name in node.play(self.stories, at_once=20))
        yield from failed_starts(self._pods, node.pods())
        yield from self._judge_running_daemon(node)
        yield from inflated_requests(self._pods, node.pods())
        yield from self._drifts(node)
        yield from self._judge_the_end(node)

    def _judge_kills(self, node: Node, kills: int) -> Iterator[str]:
        dice = random.Random(self._seed)
        visitors = [story.manifest for story in self.stories if not story.own_cpus and not story.requested_millicores()]

        def live_and_die() -> None:
            daemon = node.start_daemon()
            # The other kills come while it starts.
            if dice.random() < 0.8:
                node.wait_for_daemon()
            if visitors and self.kills % 4 == 0:
                visitor = dice.choice(visitors)
                node.create_pod(visitor | {"metadata": visitor["metadata"] | {"name": f"visitor{self.kills}"}})
            elif visitors and self.kills % 4 == 3:
                node.api("DELETE", f"{PODS}/visitor{self.kills - 3}")
            time.sleep(dice.uniform(0, 2) * EMULATION_SLOWDOWN)
            daemon.kill()
            daemon.wait()
            self.kills += 1

        yield from (f"{name} is stuck" for name in node.play(self.stories, at_once=4, pause=live_and_die))
        while self.kills < kills or self.kills % 4 != 0:
            live_and_die()
        wait_for("the visitors to go", lambda: node.pods().keys() <= self._pods.keys())
        node.start_daemon()
        yield from self._judge_running_daemon(node)
        yield from inflated_requests(self._pods, node.pods())
        yield from self._judge_the_end(node)

    def _judge_running_daemon(self, node: Node) -> Iterator[str]:
        """Stops the daemon."""
        node.wait_for_daemon()
        applied = self._comparable(self._applied)
        unlike = _once_settled(lambda: differences(applied, self._comparable(node.snapshot())))
        yield from _under("unlike apply", unlike)
        node.stop("hook")

    def _drifts(self, node: Node) -> Iterator[str]:
        """Only for a resize does the kubelet overwrite a value."""
        resized = {story.name for story in self.stories if story.resize}
        for line in node.log("hook")[node.daemon_log_start:].splitlines():
            if (match := re.search(r"(drift repaired|refused): pod default/(\w+)", line)) and match[2] not in resized:
                yield line

    def _judge_the_end(self, node: Node) -> Iterator[str]:
        """With no daemon there to repair anything."""
        yield from self._command(node, "plan", "--check", *HOOK_FLAGS)
        if self.setup.systemd:
            yield from _under("daemon-reload", self._judge_reload(node))
        yield from self._command(node, "undo")
        yield from _under("undo", differences(self._comparable(self._without), self._comparable(node.snapshot())))
        if self.setup.systemd:
            yield from _under("undo, then daemon-reload", self._judge_reload(node))

    def _comparable(self, snapshot: Snapshot) -> Snapshot:
        """Under systemd, a reload may have rounded any quota, and crun gives a resize only to its inner cgroup."""
        stale = {(story.name, "main") for story in self.stories
                 if story.resize and (story.name, "main" + INNER) in snapshot}
        snapshot = {key: values for key, values in snapshot.items() if key not in stale}
        snapshot |= {(pod, POD): replace(values, quota=UNLIMITED) for (pod, part), values in snapshot.items()
                     if part == POD and self._rules.unmade_decrease(pod)}
        # crun gives systemd a plugin's limit of memory and swap together as one of swap. The inner cgroup's is lower.
        snapshot |= {(pod, part): replace(values, swap=min(values.swap, snapshot[pod, part + INNER].swap))
                     for (pod, part), values in snapshot.items() if self._is_v2 and (pod, part + INNER) in snapshot}
        # The kubelet never moves an ephemeral container, so its CPUs depend on whether it began before the pinned pod.
        if pinned := self._without.get(("pinned", "main")):
            snapshot |= {key: replace(values, cpus=values.cpus - pinned.cpus) for key, values in snapshot.items()
                         if key[1].startswith("debugger")}
        return _as_reloaded(snapshot) if self.setup.systemd else snapshot

    def _judge_reload(self, node: Node) -> Iterator[str]:
        before = node.snapshot()
        node.run("systemctl", "daemon-reload")
        # systemd answers this only once it has written the cgroups again.
        node.run("systemctl", "is-active", "multi-user.target")
        yield from differences(self._comparable(before), self._comparable(node.snapshot()))
