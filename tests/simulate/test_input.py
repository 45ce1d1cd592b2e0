"""Input is accepted as people have it, and a fault in it is named."""
import json

import pytest
import yaml

from manifests import HOST
from simulate.objects import node, placements, pod, simulate, text_of

OBJECTS = [node("small", cpu="1"), node("large", labels={"disk": "ssd"}), pod("wide", cpu="2"),
           pod("picky", nodeSelector={"disk": "ssd"}), pod("last", nodeSelector={HOST: "small"})]
PLACED = {"wide": "large", "picky": "large", "last": "small"}
AS_YAML = yaml.safe_dump_all(OBJECTS)
AS_LIST = {"apiVersion": "v1", "kind": "List", "items": OBJECTS}


def typed_list(kind):
    items = [{key: value for key, value in obj.items() if key not in ("apiVersion", "kind")}
             for obj in OBJECTS if obj["kind"] == kind]
    return {"items": items, "apiVersion": "v1", "kind": f"{kind}List"}


FORMS = {
    "documents": AS_YAML.encode(),
    "flow style": yaml.safe_dump_all(OBJECTS, default_flow_style=True).encode(),
    "YAML list": yaml.safe_dump(AS_LIST).encode(),
    "JSON list": json.dumps(AS_LIST, indent=4).encode(),
    "concatenated JSON": "".join(map(json.dumps, OBJECTS)).encode(),
    "typed lists": text_of([typed_list("Pod"), typed_list("Node")]).encode(),
    "helm": f"---\n# Source: a.yaml\n---\nkind: Secret\nmetadata: {{name: s}}\n---\n{AS_YAML}---\n".encode(),
    "BOM": AS_YAML.encode("utf-8-sig"),
    "BOM in each document": "---\n".join("\ufeff" + yaml.safe_dump(obj) for obj in OBJECTS).encode(),
    "BOM before each JSON document": "".join("\ufeff" + json.dumps(obj) for obj in OBJECTS).encode(),
    "colon in a flow list": AS_YAML.replace("image: app:1", "image: app:1\n    args: [--listen=:, -v=:]").encode(),
    "UTF-16 big-endian": ("\ufeff" + AS_YAML).encode("utf-16-be"),
    "CRLF": AS_YAML.replace("\n", "\r\n").encode(),
    "UTF-16": AS_YAML.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 JSON": json.dumps(AS_LIST, indent=4).encode("utf-16"),
    "numbers as quantities": AS_YAML.replace("'", "").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_result(koordctl, tmp_path, form):
    (tmp_path / "input").write_bytes(FORMS[form])
    assert placements(koordctl.json("simulate", "-f", tmp_path / "input")) == PLACED


def test_directories_files_and_stdin_mix(koordctl, tmp_path):
    (tmp_path / "nodes/deep").mkdir(parents=True)
    (tmp_path / "nodes/small.json").write_text(json.dumps(OBJECTS[0]))
    (tmp_path / "nodes/deep/large.yml").write_text(yaml.safe_dump(OBJECTS[1]))
    (tmp_path / "nodes/README.md").write_text("not: [a manifest")
    assert placements(simulate(koordctl, OBJECTS[2:], "-f", tmp_path / "nodes")) == PLACED


def test_anchors_and_merge_keys(koordctl):
    text = text_of(OBJECTS[:2]) + """
---
kind: List
items:
  - &first
    apiVersion: v1
    kind: Pod
    metadata: {name: a}
    spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 3}}}]}
  - {<<: *first, metadata: {name: b}}
"""
    assert placements(koordctl.json("simulate", "-f", "-", stdin=text, exit_code=1)) == {"a": "large", "b": None}


POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: main
      image: app
      resources:
        requests:
          cpu: 1
"""
FAULTS = {
    "misspelt field": (POD + "  nodeSelecter: {a: b}\n", ["pod.yaml:12", "spec.nodeSelecter", '"nodeSelector"']),
    "misplaced field": (POD + "      tolerations: []\n", ["pod.yaml:12", "belongs in the pod's spec"]),
    "bad quantity": (POD.replace("cpu: 1", "cpu: 1 core"), ["pod.yaml:11", "Pod", "web", "requests.cpu"]),
    "misspelt resource": (POD.replace("cpu:", "memroy:"), ["pod.yaml:11", '"memory"']),
    "misspelt kind": (POD.replace("Pod", "Pdo"), ["pod.yaml:2", '"Pod"']),
    "wrong type": (POD + "  priority: high\n", ["pod.yaml:12", "spec.priority"]),
    "broken YAML": (POD + " x: [\n", ["pod.yaml:12"]),
    "same name twice": (POD + "---\n" + POD, ["pod.yaml:13", "already defined at", "pod.yaml:1"]),
    "removed version": ("apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: a}\n", ["apps/v1"]),
    "broken JSON": ('{"kind": "List", "items": [\n{"kind": "Pod",,}\n]}', ["pod.yaml:2"]),
    "empty": ("# nothing\n", ["pod.yaml", "no objects"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(koordctl, tmp_path, fault):
    text, parts = FAULTS[fault]
    (tmp_path / "pod.yaml").write_text(text)
    done = koordctl("simulate", "-f", tmp_path / "pod.yaml", exit_code=2)
    assert done.stdout == ""
    assert [part for part in parts if part not in done.stderr] == [], done.stderr


def test_a_missing_file_is_named(koordctl, tmp_path):
    assert "absent.yaml" in koordctl("simulate", "-f", tmp_path / "absent.yaml", exit_code=2).stderr


def test_pods_of_an_unknown_controller_are_not_modelled(koordctl):
    fleet = {"apiVersion": "example.com/v1", "kind": "Fleet", "metadata": {"name": "web"},
             "spec": {"template": {"spec": pod("web")["spec"]}}}
    done = koordctl("simulate", "-f", "-", stdin=text_of([node("a"), fleet]), exit_code=3)
    assert "Fleet" in done.stderr and "not modelled" in done.stderr


def test_memory_in_millibytes_is_one_byte_with_a_warning(koordctl):
    result = simulate(koordctl, [node("a"), pod("web", memory="512m")])
    assert next(one for one in result["resources"] if one["name"] == "memory")["requested"] == 1
    assert any("512m" in warning for warning in result["warnings"])


def test_an_unknown_field_is_refused_only_in_a_manifest(koordctl):
    newer = pod("web", somethingNewer=True, tolerations=[{"operator": "Exists", "somethingNewer": True}])
    assert "somethingNewer" in koordctl("simulate", "-f", "-", stdin=text_of([node("a"), newer]), exit_code=2).stderr
    newer["metadata"]["uid"] = "dumped"
    assert simulate(koordctl, [node("a"), newer])["warnings"] == []


def test_a_slip_in_an_edited_dump_is_refused_if_scheduling_reads_the_field(koordctl):
    edited = pod("web", nodeSelecter={"disk": "ssd"})
    edited["metadata"]["uid"] = "dumped"
    assert "nodeSelector" in koordctl("simulate", "-f", "-", stdin=text_of([node("a"), edited]), exit_code=2).stderr


def long_list(change=None):
    """Long enough to be read on several threads, with an item on each line."""
    items = [node("a", cpu="9999", memory="9999Gi")] + [pod(f"p{i}", cpu=f"{i + 1}m") for i in range(2000)]
    lines = [json.dumps(item) for item in items]
    for number, (old, new) in (change or {}).items():
        lines[number] = lines[number].replace(old, new)
    return '{"kind": "List", "items": [' + ",\n".join(lines) + "]}", "\n".join(lines)


@pytest.mark.parametrize("change, exit_code", [
    ({}, 1),
    ({700: ('"1Gi"', '"512m"'), 1500: ('"1Gi"', '"256m"')}, 1),
    ({900: ('"image"', '"imagge"'), 1800: ("{", "{,")}, 2),
    ({900: ('"image"', '"imagge"'), 901: ('"Pod"', "Pod")}, 2),
    ({1200: ('"p1199"', '"p7"')}, 2),
])
def test_a_list_read_on_threads_gives_what_single_documents_give(koordctl, change, exit_code):
    as_list, as_documents = (koordctl("simulate", "-f", "-", "-o", "json", stdin=text, exit_code=exit_code)
                             for text in long_list(change))
    assert as_list.stdout == as_documents.stdout
    # A slow run also logs its progress.
    list_log, documents_log = ([line for line in done.stderr.splitlines() if ": info: " not in line]
                               for done in (as_list, as_documents))
    assert list_log == documents_log


@pytest.mark.parametrize("old, new", [('"Pod"', "Pod"), ("}}]}}", "}}]}} x"), ("}}]}}", "}}]}},")])
def test_a_syntax_fault_in_a_list_read_on_threads_has_its_line(koordctl, old, new):
    text, _ = long_list({1500: (old, new)})
    assert "<stdin>:1501: not valid JSON" in koordctl("simulate", "-f", "-", stdin=text, exit_code=2).stderr
