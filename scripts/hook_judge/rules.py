"""What must hold between a run without the hooks and a run with them. Each function yields what does not."""

import math
from dataclasses import asdict, replace
from typing import Iterator

from testbed.configs import Json

from .cases import BATCH_CPU, BATCH_MEMORY, MEBIBYTE, Setup, Story
from .cgroups import INNER, POD, SANDBOX, UNLIMITED, Snapshot, Values, container_statuses

LEAST_QUOTA, USUAL_PERIOD = 1000, 100000


def _bytes(quantity: str) -> int:
    return int(quantity.removesuffix("Mi")) * MEBIBYTE


def _weight(shares: int, is_v2: bool) -> int:
    return 1 + (shares - 2) * 9999 // 262142 if is_v2 else shares


def _text(value: object) -> str:
    return str(sorted(value) if isinstance(value, frozenset) else value)


def differences(expected: Snapshot, found: Snapshot) -> Iterator[str]:
    for key in sorted(expected.keys() | found.keys()):
        if key not in expected or key not in found:
            yield f"{' '.join(key)}: {'is missing' if key in expected else 'should not be there'}"
            continue
        for name, value in asdict(expected[key]).items():
            if (other := getattr(found[key], name)) != value:
                yield f"{' '.join(key)}: {name} is {_text(other)}, and not {_text(value)}"


def in_whole_percents(snapshot: Snapshot) -> Snapshot:
    """As a reload leaves them: a quota is rounded up to a whole percentage of a CPU, and no quota has no period."""
    def rounded(values: Values) -> Values:
        quota = values.quota if values.quota == UNLIMITED else math.ceil(values.quota * 100 / values.period) * 1000
        return replace(values, quota=quota, period=USUAL_PERIOD)

    return {key: rounded(values) for key, values in snapshot.items()}


def failed_starts(without: dict[str, Json], with_hooks: dict[str, Json]) -> Iterator[str]:
    """A container that failed once and then started shows in its count of restarts."""
    def runs(pod: Json) -> Json:
        return pod["status"]["phase"], {status["name"]: status["restartCount"] for status in container_statuses(pod)}

    for name, pod in with_hooks.items():
        if runs(pod) != runs(without[name]):
            ends = [state["terminated"].get("message", "") for status in container_statuses(pod)
                    for state in (status["state"], status["lastState"]) if "terminated" in state]
            yield f"{name}: ran as {runs(pod)}, and not {runs(without[name])} {' '.join(ends)}"


def inflated_requests(without: dict[str, Json], with_hooks: dict[str, Json]) -> Iterator[str]:
    """The scheduler and the kubelet's admission count what a container's status says that it has."""
    def requests(pod: Json) -> Json:
        return {status["name"]: status.get("resources", {}).get("requests") for status in container_statuses(pod)
                if "running" in status["state"]}

    for name, pod in with_hooks.items():
        if requests(pod) != requests(without[name]):
            yield f"{name}: its status has the requests {requests(pod)}, and not {requests(without[name])}"


class Rules:
    def __init__(self, setup: Setup, stories: list[Story], without: Snapshot, is_v2: bool) -> None:
        self._setup, self._without, self._is_v2 = setup, without, is_v2
        self._stories = {story.name: story for story in stories}
        self._owners = [story for story in stories if story.own_cpus and not story.finishes]

    def breaches(self, found: Snapshot) -> Iterator[str]:
        common = self._without.keys() & found.keys()
        expected = self._without | {key: self._expected(*key, found[key]) for key in common}
        yield from differences(expected, found)

    def _expected(self, pod: str, part: str, found: Values) -> Values:
        """Every value that no gate concerns stays as it is without the hooks."""
        story, values = self._stories[pod], self._without[pod, part]
        name = part.removesuffix(INNER)
        if story.own_cpus:
            return replace(values, quota=UNLIMITED, cpus=values.cpus if name == POD else story.own_cpus)
        if name != POD:
            values = replace(values, cpus=self._shared_cpus(story, name, values.cpus, found.cpus))
        if story.qos in ("LS", ""):
            # After a resize, crun leaves the old quota in the outer cgroup.
            quota = self._without.get((pod, part + INNER), values).quota
            if quota == UNLIMITED:
                return values
            rounding = self._setup.systemd * found.period / 100
            if name == POD:
                rounding += self.unmade_decrease(pod)
            room = self._room_for_rounding(found) if name == POD else 0
            return replace(values, quota=self._scaled(quota, found, rounding, room))
        if story.qos == "BE" and name == POD:
            return self._batch_pod(story, values, found)
        if story.qos == "BE":
            resources: Json = next((item["resources"] for item in story.containers if item["name"] == name), {})
            return self._batch_container(resources.get("limits", {}), values, found)
        return values

    def unmade_decrease(self, pod: str) -> float:
        """On v1, the old quota in crun's outer cgroup can keep the kubelet from lowering that of the pod."""
        outer, inner = self._without.get((pod, "main")), self._without.get((pod, "main" + INNER))
        if self._is_v2 or not outer or not inner or not inner.quota < outer.quota < UNLIMITED:
            return 0
        return outer.quota - inner.quota

    def _room_for_rounding(self, pod: Values) -> float:
        """On v1 under systemd, a pod's quota is rounded up to a whole percentage, as those of its containers may be."""
        is_whole = pod.quota % (pod.period / 100) == 0
        return pod.period / 100 - 1 if self._setup.systemd and not self._is_v2 and is_whole else 0

    def _scaled(self, quota: float, found: Values, rounding: float = 0, room: float = 0) -> float:
        """`quota` may be too high by `rounding`, and the result by `room`.

        The hooks keep to the kernel's least as for a period of 100 ms.
        """
        if quota == UNLIMITED:
            return quota
        ratio, factor = self._setup.ratio, max(found.period / USUAL_PERIOD, 1)
        least = max((quota - rounding) / ratio - 1, LEAST_QUOTA)
        most = max(quota / ratio + factor + room, LEAST_QUOTA * factor)
        return found.quota if least <= found.quota <= most else max(math.ceil(quota / ratio), LEAST_QUOTA)

    def _shared_cpus(self, story: Story, name: str, without: frozenset[int], found: frozenset[int]) -> frozenset[int]:
        """Koordinator lends an LSR pod's CPUs to BestEffort pods, and an LSE pod's to none."""
        has_native = any(key in ("cpu", "memory") for item in [story.manifest["spec"], *story.containers]
                         for amounts in item.get("resources", {}).values() for key in amounts)
        may_borrow = not has_native and story.qos != "LS"
        cpus = without.difference(*(owner.own_cpus for owner in self._owners if owner.qos == "LSE" or not may_borrow))
        # The kubelet leaves a sandbox on the CPUs that it pins, where it never runs. It may be moved off them.
        pinned = self._without.get(("pinned", "main"))
        return found if name == SANDBOX and pinned and found == cpus - pinned.cpus else cpus

    def _batch_container(self, limits: Json, values: Values, found: Values) -> Values:
        if BATCH_CPU in limits:
            millicores = int(limits[BATCH_CPU])
            values = replace(values, quota=self._scaled(millicores * found.period // 1000, found), period=found.period,
                             weight=_weight(millicores * 1024 // 1000, self._is_v2))
        if BATCH_MEMORY in limits:
            memory = _bytes(limits[BATCH_MEMORY])
            values = replace(values, memory=memory, swap=values.swap if self._is_v2 else memory)
        return values

    def _batch_pod(self, story: Story, values: Values, found: Values) -> Values:
        """Its limits must leave room for each container, and be no more than all were granted."""
        if "batch-" not in str(story.manifest["metadata"]["annotations"]):
            return values
        limits = [item["resources"]["limits"] for item in story.containers if item["resources"].get("limits")]
        quotas = [self._scaled(int(limit[BATCH_CPU]) * found.period // 1000, found) if BATCH_CPU in limit
                  else int(limit["cpu"][:-1]) * found.period // 1000 if "cpu" in limit else UNLIMITED
                  for limit in limits]
        memories = [_bytes(text) if (text := limit.get(BATCH_MEMORY, limit.get("memory"))) else UNLIMITED
                    for limit in limits]

        def within(value: float, parts: list[float], overhead: float) -> float:
            return min(max(value, *(part for part in parts if part != UNLIMITED), 0), sum(parts) + overhead)

        has_overhead = "runtimeClassName" in story.manifest["spec"]
        spare_quota = (has_overhead * 15 + len(limits)) * found.period // 1000 + self._room_for_rounding(found)
        return replace(values, weight=found.weight, quota=within(found.quota, quotas, spare_quota),
                       memory=within(found.memory, memories, has_overhead * 8 * MEBIBYTE))
