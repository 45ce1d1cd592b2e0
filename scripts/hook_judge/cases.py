"""Makes a random node and its pods from a seed."""

import json
import random
from dataclasses import dataclass, field

from mocks.objects import BATCH_SPEC, QOS, RESOURCE_STATUS
from testbed import IMAGE, pod_manifest
from testbed.configs import Json

BATCH_CPU, BATCH_MEMORY = "kubernetes.io/batch-cpu", "kubernetes.io/batch-memory"
MEBIBYTE = 1 << 20
OVERHEAD = {"cpu": "15m", "memory": "8Mi"}
# The containers of a pod share /dev/shm, and it outlives each of them.
FAIL_ONCE = ["sh", "-c", "[ -e /dev/shm/ran ] && exec sleep 2147483647; : > /dev/shm/ran; exit 1"]
# What a node of two CPUs has left beside one pinned pod and the kubelet's reserve, less room for resizes.
MILLICORES_TO_REQUEST = 800


@dataclass(frozen=True)
class Setup:
    systemd: bool
    runtime: str
    # Of CFS, in microseconds.
    period: int = 100000
    enforces_quota: bool = True
    is_static: bool = False
    ratio: float = 1

    @staticmethod
    def of(seed: int) -> "Setup":
        """Twenty seeds in a row cover each driver and runtime with each of the kubelet's settings."""
        settings: list[Json] = [{}, {"is_static": True}, {"period": 50000}, {"enforces_quota": False},
                                {"is_static": True, "period": 200000}]
        ratio = random.Random(seed).choice([1, 1.25, 1.5, 2])
        return Setup(seed % 2 == 1, ["runc", "crun"][seed // 2 % 2], ratio=ratio, **settings[seed % 5])

    def __str__(self) -> str:
        return ", ".join([
            "systemd" if self.systemd else "cgroupfs", self.runtime,
            f"period {self.period // 1000} ms" if self.enforces_quota else "quota off",
            "static policy" if self.is_static else "no CPU policy", f"ratio {self.ratio}"])


@dataclass
class Story:
    """A pod, and what happens to it once it runs."""

    manifest: Json
    # The CPUs that koord-scheduler gave it.
    own_cpus: frozenset[int] = frozenset()
    is_pinned_by_kubelet: bool = False
    # The new resources of the container "main".
    resize: Json = None
    is_debugged: bool = False
    features: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return str(self.manifest["metadata"]["name"])

    @property
    def qos(self) -> str:
        return str(self.manifest["metadata"]["labels"].get(QOS, ""))

    @property
    def finishes(self) -> bool:
        return bool(self.manifest["spec"].get("restartPolicy") == "Never")

    @property
    def containers(self) -> list[Json]:
        return [*self.manifest["spec"].get("initContainers", []), *self.manifest["spec"]["containers"]]

    def requested_millicores(self) -> int:
        """At most."""
        spec = self.manifest["spec"]
        requests = [part.get("resources", {}).get("requests", {}).get("cpu", "0m") for part in [spec, *self.containers]]
        return sum(int(request.removesuffix("m")) for request in requests) + 15 * ("runtimeClassName" in spec)


def _resources(dice: random.Random, kind: str) -> Json:
    memory = f"{dice.choice([32, 48, 64, 200])}Mi"
    if kind == "Guaranteed":
        limits = {"cpu": f"{dice.choice([20, 25, 33])}m", "memory": memory}
        return {"requests": limits, "limits": limits}
    if kind == "Burstable":
        limits = {"cpu": f"{dice.choice([100, 250, 333, 500, 1500])}m", "memory": memory}
        return {"requests": {"cpu": f"{dice.choice([1, 3, 5])}m", "memory": "16Mi"},
                "limits": {name: limit for name, limit in limits.items() if dice.random() < 0.85}}
    if kind == "batch":
        limits = {BATCH_CPU: str(dice.choice([100, 250, 333, 500, 2000])), BATCH_MEMORY: memory}
        limits = {name: limit for name, limit in limits.items() if dice.random() < 0.9}
        return {"requests": limits, "limits": limits}
    if kind == "half batch":
        return {"requests": {"cpu": "5m", BATCH_MEMORY: memory}, "limits": {"cpu": "300m", BATCH_MEMORY: memory}}
    return {}


def _add_containers(dice: random.Random, story: Story, kind: str) -> None:
    def container(name: str, **fields: Json) -> Json:
        own_kind = kind
        # As when a mesh injects a proxy after Koordinator's webhook has run.
        if kind == "batch" and dice.random() < 0.2:
            own_kind = dice.choice(["Burstable", "BestEffort", "half batch"])
            story.features.add("batch beside other resources")
        return {"name": name, "image": IMAGE, "imagePullPolicy": "Never",
                "resources": _resources(dice, own_kind)} | fields

    spec = story.manifest["spec"]
    spec["containers"] = [container("main"), *([container("second")] if dice.random() < 0.2 else [])]
    spec["initContainers"] = []
    if dice.random() < 0.2:
        spec["initContainers"].append(container("setup", command=["sh", "-c", ":"]))
        story.features.add("init container")
    if dice.random() < 0.2:
        spec["initContainers"].append(container("proxy", restartPolicy="Always"))
        story.features.add("sidecar")
    dice.shuffle(spec["initContainers"])
    # Koordinator's webhook leaves out the init containers.
    annotated = {part["name"]: {side: {name: amount for name, amount in amounts.items() if "batch" in name}
                                for side, amounts in part["resources"].items()}
                 for part in spec["containers"] if "batch" in str(part["resources"])}
    if annotated:
        story.manifest["metadata"]["annotations"][BATCH_SPEC] = json.dumps({"containers": annotated})


def _add_resize(dice: random.Random, story: Story, kind: str) -> None:
    resources = story.manifest["spec"]["containers"][0]["resources"]
    is_refused = dice.random() < 0.4
    if is_refused:
        story.resize = {"requests": {"cpu": "100"}, "limits": {"cpu": "100"}}
    elif kind == "Guaranteed":
        limits = {"cpu": f"{dice.choice([15, 40])}m", "memory": "256Mi"}
        story.resize = {"requests": limits, "limits": limits}
    elif "cpu" in resources["limits"]:
        story.resize = {"limits": {"cpu": f"{dice.choice([50, 200, 400, 1000])}m"}}
    else:
        story.resize = {"requests": {"cpu": "8m"}}
    story.features.add("resize beyond the node" if is_refused else "resize")


def _add_life(dice: random.Random, story: Story, kind: str) -> None:
    spec = story.manifest["spec"]
    if dice.random() < 0.1:
        spec["restartPolicy"] = "Never"
        for container in spec["containers"]:
            container["command"] = ["sh", "-c", f"exit {dice.choice([0, 1])}"]
        story.features.add("finished")
        return
    if dice.random() < 0.15:
        spec["containers"][0]["command"] = FAIL_ONCE
        story.features.add("restart")
    if dice.random() < 0.15:
        story.is_debugged = True
        story.features.add("ephemeral container")
    if kind in ("Guaranteed", "Burstable") and "resources" not in spec and dice.random() < 0.45:
        _add_resize(dice, story, kind)


def _story(dice: random.Random, name: str, qos: str, own_cpus: frozenset[int] = frozenset()) -> Story:
    kinds = {"BE": ["batch"], "LSE": ["Guaranteed"], "LSR": ["Guaranteed"]}
    kind = dice.choice(kinds.get(qos, ["Guaranteed", "Burstable", "Burstable", "Burstable", "BestEffort"]))
    annotations = {RESOURCE_STATUS: json.dumps({"cpuset": ",".join(map(str, sorted(own_cpus)))})} if own_cpus else {}
    story = Story(pod_manifest(name, {QOS: qos} if qos else {}, annotations), own_cpus,
                  features={f"class {qos or 'none'}", kind})
    spec = story.manifest["spec"]
    has_pod_level = kind == "Burstable" and dice.random() < 0.2
    _add_containers(dice, story, dice.choice([kind, "BestEffort"]) if has_pod_level else kind)
    if has_pod_level:
        spec["resources"] = {"requests": {"cpu": "20m", "memory": "64Mi"},
                             "limits": {"cpu": "1600m", "memory": "900Mi"}}
        story.features.add("pod-level resources")
    if dice.random() < 0.15:
        spec["runtimeClassName"] = "with-overhead"
        story.features.add("overhead")
    _add_life(dice, story, kind)
    return story


def _exclusive_stories(dice: random.Random, setup: Setup, cpus: list[int]) -> list[Story]:
    """The first CPU stays shared. The kubelet pins the second, and koord-scheduler hands out the last ones."""
    stories = []
    spare = cpus[1:]
    if setup.is_static and dice.random() < 0.5:
        limits = {"cpu": "1000m", "memory": "64Mi"}
        stories.append(Story(pod_manifest("pinned", resources={"requests": limits, "limits": limits}),
                             is_pinned_by_kubelet=True, features={"pinned by the kubelet"}))
        spare = spare[1:]
    for cpu in spare[-2:]:
        if dice.random() < 0.85:
            stories.append(_story(dice, f"owner{cpu}", dice.choice(["LSE", "LSR"]), frozenset([cpu])))
            stories[-1].features.add("CPUs of its own")
    return stories


def make_stories(seed: int, count: int, cpus: list[int]) -> list[Story]:
    dice = random.Random(seed)
    stories = _exclusive_stories(dice, Setup.of(seed), cpus)
    left = MILLICORES_TO_REQUEST - sum(story.requested_millicores() for story in stories if story.own_cpus)
    while len(stories) < count:
        qos = dice.choice(["LS", "LS", "LS", "BE", "BE", "BE", "", "", "LSR", "SYSTEM"])
        story = _story(dice, f"p{len(stories)}", qos)
        if story.requested_millicores() <= left:
            left -= story.requested_millicores()
            stories.append(story)
    dice.shuffle(stories)
    return stories
