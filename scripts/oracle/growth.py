"""How the CPU time of `koordctl simulate` grows with the cluster, for each shape and each question."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import race
from manifests import HOST, ZONE, Json, manifest, read_objects
from shapes import SHAPES, write_shape

# For ten times the nodes and the pods.
MOST_GROWTH = 30
SCRIPT = """
koord.plugin("Mine", {
  filter = function(pod, node)
    if node.name == "node-00000" then return koord.unschedulable("it is reserved") end
  end,
  score = function(pod, node) return #node.name end,
})
"""
Arguments = list[str | Path]


class Question(NamedTuple):
    shape: str
    # The question is about the cluster in which the shape's pods have been placed.
    starts_placed: bool
    arguments: Callable[[Path], Arguments]
    # Its answer has something for each pod and node, so time may grow as that does.
    grows_with_answer: bool = False


def written(path: Path, content: Json) -> Path:
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def restart_all(case: Path) -> Arguments:
    return [f"--restart={obj['metadata']['name']}" for obj in read_objects(case) if obj["kind"] == "Deployment"]


def new_node(case: Path) -> Path:
    node = manifest("v1", "Node", "new", status={"allocatable": {"cpu": "32", "memory": "128Gi", "pods": "110"}})
    return written(case / "node.json", node)


def small_pod(case: Path) -> Path:
    container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "2"}}}
    return written(case / "pod.json", manifest("v1", "Pod", "copy", spec={"containers": [container]}))


def pools(case: Path) -> Arguments:
    pool = {"name": "general", "selector": HOST, "zones": list("abc"), "price": 1}
    return ["--autoscale", written(case / "pools.json", {"balance": True, "pools": [pool]})]


def with_script(case: Path) -> Arguments:
    profile = {"plugins": {"multiPoint": {"enabled": [{"name": "Mine"}]}}}
    config = json.loads((case / "config.json").read_text()) | {"profiles": [profile]}
    return ["--plugin", written(case / "mine.lua", SCRIPT), "--config", written(case / "mine.json", config)]


def trace(case: Path) -> Path:
    """Twenty tasks for each node arrive within an hour. They need more than the nodes have, so a queue builds up."""
    tasks = 20 * sum(obj["kind"] == "Node" for obj in read_objects(case))
    rows = [f"task-{i},{3600 * i // tasks}s,{600 + i * 7919 % 3000}s,{1 + i % 7},4Gi" for i in range(tasks)]
    return written(case / "trace.csv", "\n".join(["name,arrival,duration,cpu,memory", *rows, ""]))


def steps(case: Path) -> Path:
    zone = f"{ZONE}=a"
    return written(case / "steps.json", {"steps": [{"drain": zone}, {"uncordon": zone}, {"drain": f"{ZONE}=b"}]})


QUESTIONS = {
    "rollout": Question("services", True, restart_all),
    "large-rollout": Question("one_big", True, restart_all),
    "disk-rollout": Question("sts_csi", True, lambda case: [
        f"--restart={obj['metadata']['name']}" for obj in read_objects(case) if obj["kind"] == "StatefulSet"]),
    "drain": Question("services", True, lambda _: ["--drain", f"{ZONE}=a"]),
    "drill-zones": Question("services", True, lambda _: ["drill", "--each", ZONE]),
    "drill-nodes": Question("services", True, lambda _: ["drill", "--each", HOST]),
    "upgrade": Question("services", True, lambda _: ["upgrade", "--nodes", HOST]),
    "shrink": Question("services", True, lambda case: ["shrink", *pools(case)]),
    "afresh": Question("services", True, lambda _: ["--afresh"]),
    "copies": Question("services", True, lambda case: ["capacity", "--copies-of", small_pod(case)]),
    "add-node": Question("backlog", False, lambda case: ["capacity", "--add-node", new_node(case)]),
    "scale-up": Question("backlog", False, pools),
    "diff": Question("services", False, lambda _: ["diff", "--against-version", "1.36"]),
    "steps": Question("services", True, lambda case: ["--steps", steps(case)]),
    "replay": Question("services", True, lambda case: ["replay", "--trace", trace(case)]),
    "tune": Question("sts_zonal", False, lambda case: [
        "tune", "--goal", "nodes", "--budget", "8", "--seeds", "4", "--write-config", case / "tuned.yaml"]),
    "one-by-one": Question("services", False, lambda _: ["--arrival", "one-by-one"]),
    "write-state": Question("services", False, lambda _: ["--write-state", "/dev/null"]),
    "text": Question("backlog", False, lambda _: ["-o", "text"]),
    "html": Question("services", False, lambda _: ["-o", "html"]),
    "script": Question("jobs", False, with_script),
    "explain": Question("sts_capacity", False, lambda _: ["--explain", "all"], grows_with_answer=True),
}
NAMES = [*SHAPES, *QUESTIONS]


def command_for(name: str, nodes: int, koordctl: str, work: Path) -> Arguments:
    """`name` is a question, a shape, or the seed of a mix."""
    question = QUESTIONS.get(name, Question(name, False, lambda _: []))
    case = work / f"{question.shape}-{nodes}"
    if not (case / "config.json").exists():  # It is written last.
        write_shape(question.shape, nodes, case)
    cluster = case / ("state.json" if question.starts_placed else "cluster.json")
    if not cluster.exists():
        subprocess.run([koordctl, "simulate", "-f", case / "cluster.json", "--write-state", cluster],
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    arguments = question.arguments(case)
    defaults: dict[str, str | Path] = {"--config": case / "config.json", "-o": "json"}
    return [koordctl, "simulate", *arguments, "-f", cluster,
            *(word for pair in defaults.items() if pair[0] not in arguments for word in pair)]


class Growth(NamedTuple):
    small: race.Cost
    large: race.Cost
    bound: float

    @property
    def factor(self) -> float:
        return self.large.cpu_seconds / self.small.cpu_seconds

    @property
    def holds(self) -> bool:
        return self.factor <= self.bound


def measure(name: str, nodes: int, koordctl: str, work: Path, runs: int) -> Growth:
    """From `nodes` to ten times as many."""
    small, large = (race.median_cost(command_for(name, size, koordctl, work), runs) for size in (nodes, 10 * nodes))
    # The bound leaves three times the room that linear growth needs, and so it does for an answer that grows faster.
    answer_growth = large.output_bytes / small.output_bytes
    is_by_answer = name in QUESTIONS and QUESTIONS[name].grows_with_answer
    return Growth(small, large, MOST_GROWTH * answer_growth / 10 if is_by_answer else MOST_GROWTH)
