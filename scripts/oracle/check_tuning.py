#!/usr/bin/env python3
"""Holds `koordctl simulate tune` against the real kube-scheduler.

`accept` tunes random configurations on random clusters, and has kube-scheduler build its profiles from each result.
`space` does that with random points of the search's space, 25 from each of COUNT random starts. It needs the ninja
target tests/unit/sim/random-configs in koordctl's build.
`record` tunes the default configuration on three orders of some tasks, and records what the real scheduler makes of a
fourth, with the start in DIRECTORY/start and with the result in DIRECTORY/tuned.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import record
from control_plane import add_version_option, find_program, free_port
from manifests import DEFAULT_CONFIG, GPU, Json, read_json, write_case, write_list
from workloads import node, pod

FIT, BALANCE = "NodeResourcesFit", "NodeResourcesBalancedAllocation"
# cpu, GiB and GPUs.
NODE_SIZES = [(64, 512, 8), (128, 1024, 8), (32, 128, 2)]
TASK_SIZES = [(4, 32, 1)] * 5 + [(14, 64, 1), (16, 64, 0), (12, 96, 2), (12, 96, 2), (24, 192, 4), (56, 448, 8)]


def amounts(cpu: int, gibibytes: int, gpus: int) -> Json:
    return {"cpu": str(cpu), "memory": f"{gibibytes}Gi"} | ({GPU: str(gpus)} if gpus else {})


def gpu_nodes(count: int) -> list[Json]:
    return [node(f"node-{at:02}", amounts(*NODE_SIZES[at % len(NODE_SIZES)]), {}) for at in range(count)]


def gpu_tasks(rng: random.Random, count: int) -> list[Json]:
    return [pod(f"task-{at:03}", "task", amounts(*rng.choice(TASK_SIZES))) for at in range(count)]


def random_profile(rng: random.Random, name: str) -> Json:
    """With the two resource plugins in any of the places where a profile can name them."""
    plugins: Json = {}
    for plugin in (FIT, BALANCE):
        places: list[list[tuple[str, str]]] = [
            [], [], [("multiPoint", "enabled")], [("score", "enabled")], [("score", "disabled")],
            [("multiPoint", "enabled"), ("score", "enabled")], [("multiPoint", "enabled"), ("score", "disabled")],
            [("score", "disabled"), ("score", "enabled")]]
        for point, role in rng.choice(places + [[("multiPoint", "disabled")]] * (plugin == BALANCE)):
            weight = {"weight": rng.randint(1, 9)} if role == "enabled" and rng.random() < 0.7 else {}
            plugins.setdefault(point, {}).setdefault(role, []).append({"name": plugin} | weight)
    if rng.random() < 0.15:
        plugins.setdefault("score", {})["disabled"] = [{"name": "*"}]
    shape = {"shape": [{"utilization": 0, "score": 10}, {"utilization": 100}]}
    strategy = rng.choice([{"type": "LeastAllocated"}, {"type": "MostAllocated", "resources": [{"name": "memory"}]},
                           {"type": "LeastAllocated", "resources": [{"name": "example.com/fpga", "weight": 3}]},
                           {"type": "RequestedToCapacityRatio", "requestedToCapacityRatio": shape}])
    args = [{"name": FIT, "args": rng.choice([{"scoringStrategy": strategy}, {"ignoredResources": ["example.com/a"]}])},
            {"name": BALANCE, "args": {"resources": [{"name": "cpu"}, {"name": "ephemeral-storage", "weight": 1}]}},
            {"name": "InterPodAffinity", "args": {"hardPodAffinityWeight": 7}}]
    return {"schedulerName": name, "plugins": plugins, "pluginConfig": rng.sample(args, rng.randint(0, 3))}


def random_start(rng: random.Random) -> Json:
    names = rng.choice(["", "default-scheduler", "default-scheduler", "other default-scheduler"]).split()
    return DEFAULT_CONFIG | {"parallelism": 3} | ({"profiles": [random_profile(rng, name) for name in names]}
                                                  if names else {})


def refusal(config: Path, kube_version: str) -> str | None:
    """With --write-config-to it validates, makes every plugin and ends. Nothing listens on its API server's port."""
    run = subprocess.run([find_program("kube-scheduler", kube_version), f"--config={config}", "--secure-port=0",
                          f"--master=http://127.0.0.1:{free_port()}", f"--write-config-to={config}.completed"],
                         capture_output=True, text=True, timeout=120)
    return None if run.returncode == 0 else run.stderr.strip()[-500:]


def tune_at_random(koordctl: str, seed: int, kube_version: str, work: Path) -> list[Json]:
    """Writes tuned.yaml, and returns its changes."""
    rng = random.Random(seed)
    write_case(work, gpu_nodes(6) + gpu_tasks(rng, rng.randint(10, 24)), random_start(rng))
    run = subprocess.run(
        [koordctl, "simulate", "tune", "-f", work / "cluster.json", "--config", work / "config.json", "-o", "json",
         "--goal", rng.choice(["nodes", "placed", "cpu", "memory"]), "--budget", str(rng.choice([60, 150])),
         "--orders", "given", "--seeds", "8", "--seed", str(seed), "--kube-version", kube_version,
         "--write-config", work / "tuned.yaml", *rng.choice(["", "", f"--keep {FIT}", f"--keep {BALANCE}"]).split()],
        capture_output=True, text=True)
    if run.returncode != 0:
        raise SystemExit(f"seed {seed}: {run.stderr}")
    return list(json.loads(run.stdout)["changes"])


def accept(koordctl: str, count: int, kube_version: str) -> tuple[list[str], Counter[str]]:
    """The refusals, and how often each kind of change was written."""
    refusals = []
    kinds: Counter[str] = Counter()
    for seed in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            changes = tune_at_random(koordctl, seed, kube_version, Path(scratch))
            kinds["changed configurations"] += bool(changes)
            for change in changes:
                value = change["to"].split()[0] if change["setting"] == "strategy" or change["to"] == "off" else ""
                kinds[f"{change['plugin']} {change['setting']} {value}".strip()] += 1
            if changes and (message := refusal(Path(scratch) / "tuned.yaml", kube_version)):
                refusals.append(f"seed {seed}: {message}")
    return refusals, kinds


def accept_space(koordctl: str, count: int, kube_version: str) -> tuple[list[str], Counter[str]]:
    """A start's configurations become the profiles of one, so that kube-scheduler starts only once for them."""
    program = Path(koordctl).parent.parent / "tests/unit/sim/random-configs"
    refusals = []
    kinds: Counter[str] = Counter()
    for seed in range(count):
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "config.json"
            file.write_text(json.dumps(DEFAULT_CONFIG | {"profiles": [random_profile(random.Random(seed), "any")]}))
            lines = set(subprocess.check_output([program, file, str(seed), "25"], text=True).splitlines())
            profiles = [json.loads(line)["profiles"][0] | {"schedulerName": f"profile-{at}"}
                        for at, line in enumerate(sorted(lines))]
            file.write_text(json.dumps(DEFAULT_CONFIG | {"profiles": profiles}))
            kinds["different configurations"] += len(profiles)
            for word in ("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio", "disabled"):
                kinds[f"with {word}"] += sum(f'"{word}"' in line for line in lines)
            if message := refusal(file, kube_version):
                refusals.append(f"seed {seed}: {message}")
    return refusals, kinds


def tune_on_other_orders(koordctl: str, work: Path) -> tuple[list[Json], Json, Json]:
    """The objects in an order that the search does not see, the tuned configuration, and the report."""
    rng = random.Random("tuning")
    nodes, tasks = gpu_nodes(24), gpu_tasks(rng, 72)
    orders = [rng.sample(tasks, len(tasks)) for _ in range(4)]
    write_list(work / "nodes.json", nodes)
    files = [work / f"order-{at}.json" for at in range(len(orders))]
    for file, order in zip(files, orders):
        write_list(file, order)
    report = subprocess.check_output(
        [koordctl, "simulate", "tune", "-f", work / "nodes.json", "--search-on", *files[:-1], "--report-on", files[-1],
         "--arrival", "one-by-one", "--goal", GPU, "--budget", "300", "--write-config", work / "tuned.json",
         "-o", "json"])
    return nodes + orders[-1], read_json(work / "tuned.json"), json.loads(report)


def record_gain(koordctl: str, directory: Path, kube_version: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        objects, tuned, report = tune_on_other_orders(koordctl, Path(scratch))
    print("predicted:", json.dumps(report["result"]))
    for name, config in (("start", DEFAULT_CONFIG), ("tuned", tuned)):
        write_case(directory / name, objects, config)
        record.record(directory / name, kube_version, "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("koordctl")
    add_version_option(parser)
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("accept").add_argument("count", type=int)
    checks.add_parser("space").add_argument("count", type=int)
    checks.add_parser("record").add_argument("directory", type=Path)
    options = parser.parse_args()
    if options.check == "record":
        record_gain(options.koordctl, options.directory, options.kube_version)
        return 0
    check = accept if options.check == "accept" else accept_space
    refusals, kinds = check(options.koordctl, options.count, options.kube_version)
    for kind, times in sorted(kinds.items()):
        print(f"{times:5} {kind}")
    print("\n".join(refusals) or "kube-scheduler accepts all")
    return 1 if refusals else 0


if __name__ == "__main__":
    sys.exit(main())
