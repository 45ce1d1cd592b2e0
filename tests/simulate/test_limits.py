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


def admitting(expression):
    version = "admissionregistration.k8s.io/v1"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    return with_nodes(
        manifest(version, "ValidatingAdmissionPolicy", "rule", spec={
            "matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}),
        manifest(version, "ValidatingAdmissionPolicyBinding", "bound", spec={
            "policyName": "rule", "validationActions": ["Deny"]}),
        pod("p"))


def making(*entries):
    made = [{"kind": "Job", "name": "job", "defaults": {"spec": pod("p")["spec"]}} | entry for entry in entries]
    return [json.dumps({"kinds": [{"apiVersion": "example.com/v1", "kind": "Collector", "makes": made}]})]


def nested(each, levels):
    return {"$each": each, "$make": nested(each, levels - 1)} if levels else "$(entry)"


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
    "policy length": (lambda: admitting("true" + " && true" * 60_000), "400000"),
    "policy nesting": (lambda: admitting("(" * 4000 + "true" + ")" * 4000), "250"),
}
PAST_THE_LIMIT_OF_AN_OPTION = {
    "steps": ("--steps", lambda: repeated("steps:\n", "- cordon: n0\n", 1001), "1000 steps"),
    "usage": ("shrink --usage", lambda: repeated("", "default web main 1m 1Mi\n", 6_000_000), "128 MiB"),
    "groups of pods": ("--workload-kinds", lambda: making({"each": 6000}, {"each": 6000}), "10000 groups"),
    "loops in a row": ("--workload-kinds", lambda: making({"spec": nested(10_000, 3)}), "5000000 values"),
    "lists that double": ("--workload-kinds", lambda: making({"spec": nested([["$(entry or 1)"] * 2], 60)}),
                          "5000000 values"),
    "texts that double": ("--workload-kinds", lambda: making({"spec": nested(["$(entry or x)" * 2], 60)}),
                          "5000000 values"),
} | {option: (option, *PAST_A_LIMIT["aliases"])
     for option in ("--autoscale", "--config", "--expect", "--prefer", "--steps", "--workload-kinds")}


def run_with_caps(command, parts):
    """Gives the exit code and the errors of a command that reads the parts, and prints no result."""
    cpu_seconds = 60 if build_option("optimization") in ("plain", "0") else 8

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    with subprocess.Popen([*command, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          bufsize=0, preexec_fn=cap) as process:
        try:
            for part in parts:
                process.stdin.write(part.encode())
        except BrokenPipeError:
            pass
        output, errors = process.communicate()
    assert output == b""
    return process.returncode, errors.decode()


@pytest.mark.needs("no-sanitizer")
@pytest.mark.parametrize("command, limit", [("simulate -f", limit) for limit in PAST_A_LIMIT] + [
    pytest.param(command, limit, marks=pytest.mark.needs(command.split()[0]))
    for command in ("hook plan -f", "health --config")
    for limit in ("JSON size", "JSON values", "JSON nesting", "aliases")])
def test_past_a_limit(koordctl, command, limit):
    parts, named = PAST_A_LIMIT[limit]
    exit_code, errors = run_with_caps([koordctl.path, *command.split()], parts())
    assert exit_code == 2 and named in errors, errors


@pytest.mark.needs("no-sanitizer")
@pytest.mark.parametrize("limit", PAST_THE_LIMIT_OF_AN_OPTION)
def test_past_the_limit_of_an_options_file(koordctl, saved, limit):
    words, parts, named = PAST_THE_LIMIT_OF_AN_OPTION[limit]
    *question, option = words.split()
    objects = saved([node("n0"), manifest("example.com/v1", "Collector", "logs", "default", spec={"on": True})])
    exit_code, errors = run_with_caps([koordctl.path, "simulate", *question, "-f", objects, option], parts())
    assert exit_code == 2 and named in errors, errors


@pytest.mark.needs("no-sanitizer")
def test_a_policy_that_costs_too_much_gives_no_verdict(koordctl):
    numbers = ",".join(map(str, range(65_000)))
    exit_code, errors = run_with_caps([koordctl.path, "simulate", "-f"], admitting(f"[{numbers}].distinct() != []"))
    assert exit_code == 3 and "costs too much" in errors, errors


@pytest.mark.needs("no-sanitizer")
def test_an_update_of_a_long_list_stays_within_the_caps(koordctl, tmp_path):
    applied = workload("Deployment")
    applied["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": f"V{i}"} for i in range(25_000)]
    annotations = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(applied)}
    live = applied | {"metadata": applied["metadata"] | {"uid": "d1", "annotations": annotations}}
    command = [koordctl.path, "simulate", "--output-file", tmp_path / "report", "-f"]
    exit_code, errors = run_with_caps(command, with_nodes(live, applied))
    assert exit_code == 0, errors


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
