"""Past each limit of docs/limits.md, the exit code is 2, soon and in bounded memory. Huge amounts do not wrap."""
import json
import resource
import subprocess
from itertools import islice

import pytest

from manifests import manifest
from needs import build_option
from simulate.objects import node, placements, pod, simulate, text_of

MEMORY_BYTES = 2 << 30
MIB = 1 << 20
LARGEST = str(2**63 - 1)


def repeated(start, part, count, end=""):
    yield start
    batch = max(1, MIB // len(part))
    for done in range(0, count, batch):
        yield part * min(batch, count - done)
    yield end


def laughs(form):
    yield "a0: &a0 {x: lol}\n"
    for level in range(1, 40):
        yield f"a{level}: &a{level} " + form.format(", ".join([f"*a{level - 1}"] * 9)) + "\n"


def workload(kind, name="many", version="apps/v1", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name)["spec"]}
    selector = {"selector": {"matchLabels": {"app": name}}} if version == "apps/v1" else {}
    if kind == "Job":
        template["spec"]["restartPolicy"] = "Never"
    return manifest(version, kind, name, "default", spec={"template": template} | selector | spec)


def with_nodes(*objects, nodes=1):
    return [text_of([*(node(f"n{i}") for i in range(nodes)), *objects])]


def selecting(expression):
    version = "resource.k8s.io/v1"
    request = {"name": "gpu", "exactly": {"deviceClassName": "gpu"}}
    return with_nodes(
        manifest(version, "DeviceClass", "gpu", spec={"selectors": [{"cel": {"expression": expression}}]}),
        manifest(version, "ResourceSlice", "slice", spec={
            "driver": "gpu.example.com", "nodeName": "n0", "devices": [{"name": "gpu-0"}],
            "pool": {"name": "pool", "generation": 1, "resourceSliceCount": 1}}),
        manifest(version, "ResourceClaim", "claim", "default", spec={"devices": {"requests": [request]}}),
        pod("p", resourceClaims=[{"name": "gpu", "resourceClaimName": "claim"}]))


def asking(name, amounts, containers=1, **spec):
    container = {"image": "app:1", "resources": {"requests": amounts, "limits": amounts}}
    return pod(name, **spec, containers=[container | {"name": f"c{i}"} for i in range(containers)])


PAST_A_LIMIT = {
    "JSON size": (lambda: repeated('{"a": "', "x", 130 * MIB, '"}'), "128 MiB"),
    "JSON item size": (lambda: repeated('{"items": [{"a": "', "x", 130 * MIB, '"}]}'), "128 MiB"),
    "YAML value size": (lambda: repeated("a: ", "x", 130 * MIB), "128 MiB"),
    "YAML size": (lambda: repeated("a:\n", "- " + "x" * 4000 + "\n", 50_000), "limit of 5000000"),
    "JSON values": (lambda: repeated('{"a": [', "0,", 5_100_000, "0]}"), "limit of 5000000"),
    "JSON values at the largest size": (lambda: repeated('{"a": [', "0,", 63 * MIB, "0]}"), "limit of 5000000"),
    "YAML values": (lambda: repeated("a: [", "x,", 5_100_000, "x]"), "limit of 5000000"),
    "JSON nesting": (lambda: repeated('{"a": ', "[", MIB, "]" * MIB + "}"), "limit of 200"),
    "YAML flow nesting": (lambda: repeated("a: ", "[", MIB), "limit of 200"),
    "YAML block nesting": (lambda: repeated("a:\n", "- ", MIB), "limit of 200"),
    "nesting through aliases": (lambda: ["a0: &a0 x\n", *(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(300))],
                                "limit of 200"),
    "aliases": (lambda: laughs("[{}]"), "aliases expand"),
    "aliases in all": (lambda: (f"---\napiVersion: v1\nkind: ConfigMap\n{''.join(islice(laughs('[{}]'), 6))}"
                                for _ in range(200)), "aliases expand"),
    "merge keys": (lambda: laughs("{{<<: [{}]}}"), "aliases expand"),
    "aliases of a long text": (lambda: repeated("a: &a " + "x" * MIB + "\nb: [", "*a,", 10_000, "]"), "aliases expand"),
    "replicas": (lambda: with_nodes(workload("Deployment", replicas=2**31 - 1)), "1000000 pods"),
    "replicas in all": (lambda: with_nodes(*(workload("StatefulSet", f"s{i}", replicas=600_000) for i in range(2))),
                        "1000000 pods"),
    "parallelism": (lambda: with_nodes(workload("Job", version="batch/v1", parallelism=2**31 - 1)), "1000000 pods"),
    "daemons": (lambda: with_nodes(*(workload("DaemonSet", f"d{i}") for i in range(1001)), nodes=1000), "1000000 pods"),
    "resource names": (lambda: with_nodes(asking("p", {f"example.com/r{i}": 1 for i in range(1001)})),
                       "1000 resource names"),
    "CEL length": (lambda: selecting("true" + " && true" * 2000), "10240"),
    "CEL nesting": (lambda: selecting("(" * 4000 + "true" + ")" * 4000), "250"),
    "CEL cost": (lambda: selecting("".join(f"{list(range(10))}.all(x{i}, " for i in range(12)) + "true" + ")" * 12),
                 "cost"),
    "CEL memory": (lambda: selecting('cel.bind(s, "xxxxxxxx", ' + "cel.bind(s, s + s, " * 40 + 's != ""' + ")" * 41),
                   "cost"),
}


@pytest.mark.needs("no-sanitizer")
@pytest.mark.parametrize("command, limit", [("simulate -f", limit) for limit in PAST_A_LIMIT] + [
    pytest.param(command, limit, marks=pytest.mark.needs(command.split()[0]))
    for command in ("hook plan -f", "health --config")
    for limit in ("JSON size", "JSON values", "JSON nesting", "aliases")])
def test_past_a_limit(koordctl, command, limit):
    cpu_seconds = 60 if build_option("optimization") in ("plain", "0") else 8

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    parts, named = PAST_A_LIMIT[limit]
    with subprocess.Popen([koordctl.path, *command.split(), "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, bufsize=0, preexec_fn=cap) as process:
        try:
            for part in parts():
                process.stdin.write(part.encode())
        except BrokenPipeError:
            pass
        output, errors = process.communicate()
    assert (process.returncode, output) == (2, b""), errors
    assert named in errors.decode()


def test_a_list_may_be_larger_than_any_object(koordctl, tmp_path):
    item = json.dumps(manifest("v1", "ConfigMap", "filler", data={"text": "x" * MIB})) + ","
    path = tmp_path / "list.json"
    with path.open("w") as file:
        file.writelines(repeated('{"kind": "List", "items": [', item, 130, f"{json.dumps(node('a'))}]}}"))
    result = koordctl.json("simulate", "-f", path, "-f", "-", stdin=text_of([pod("p")]))
    path.unlink()
    assert placements(result) == {"p": "a"}


@pytest.mark.parametrize("amount", [LARGEST, "18446744073709551617", "8Ei", "16Ei", "1e19", "1e1000000000", "9" * 400])
@pytest.mark.parametrize("name", ["cpu", "memory", "example.com/widget"])
def test_a_huge_request_fits_nowhere(koordctl, name, amount):
    host = node("a")
    host["status"]["allocatable"]["example.com/widget"] = "4"
    result = simulate(koordctl, [host, asking("p", {name: amount})], exit_code=1)
    assert f"Insufficient {name}" in result["pods"][0]["message"]


def test_sums_do_not_wrap_around_to_nothing(koordctl):
    quarter = {"memory": "4Ei"}
    assert placements(simulate(koordctl, [node("a"), asking("p", quarter, containers=4)], exit_code=1)) == {"p": None}
    running = [asking(f"old{i}", quarter, nodeName="a") for i in range(4)]
    assert placements(simulate(koordctl, [node("a"), *running, pod("p")], exit_code=1)) == {"p": None}


@pytest.mark.parametrize("path", [[], ["--plain"]])
def test_huge_nodes_score_exactly(koordctl, path):
    cluster = [node("huge", "4", "4Ei"), node("largest", LARGEST, LARGEST), asking("p", {"cpu": "1", "memory": "1Ei"})]
    scores = simulate(koordctl, cluster, "--explain=all", *path)["pods"][0]["scores"]
    assert {name: by_plugin["NodeResourcesFit"] for name, by_plugin in scores.items()} == {"huge": 75, "largest": 93}
