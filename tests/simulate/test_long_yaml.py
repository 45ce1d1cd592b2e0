"""A long YAML list is read in pieces on all cores, which changes no result and no message."""
import pytest

PODS = 1500
NODE = """- apiVersion: v1
  kind: Node
  metadata: {name: only}
  status:
    allocatable: {cpu: 1000, memory: 1Ti, pods: 5000}
"""
POD = """- apiVersion: v1
  kind: Pod
  metadata:
    name: pod-{}
    annotations:
      note: {}
  spec:
    containers:
    - name: main
      image: app:1
"""
MIDDLE, LAST = f"name: pod-{PODS // 2}\n", f"name: pod-{PODS - 1}\n"


def dump(note="plain", indent=""):
    items = NODE + "".join(POD.format(number, note) for number in range(PODS))
    return "apiVersion: v1\nitems:\n" + "".join(indent + line for line in items.splitlines(True)) + "kind: List\n"


def before_middle_item(text):
    start = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    " + MIDDLE
    return dump().replace(start, text + start)


GOOD = {
    "as kubectl writes it": dump(),
    "indented": dump(indent="  "),
    "saved on Windows": dump().replace("\n", "\r\n"),
    "with texts that hold dashes": dump(note="|\n        - not an item\n\n        - nor this"),
    "with quoted texts that go on in the first column": dump(note='"one' + "\n- two" * 30 + '"'),
    "with comments": before_middle_item("# - half way\n\n"),
    "with an anchor that a later piece uses": dump().replace(MIDDLE, MIDDLE + "    labels: &shared {app: web}\n")
                                                    .replace(LAST, LAST + "    labels: *shared\n"),
    "with Unicode's line breaks": before_middle_item("# one\u2029kind: List\u2028---\u0085items:\n"),
    "as two lists": before_middle_item("kind: List\n---\napiVersion: v1\nitems:\n"),
}
BAD = {
    "a wrong field in the middle": dump().replace(MIDDLE, MIDDLE + "    labels: 5\n"),
    "a wrong field at the end": dump().replace(LAST, LAST + "    labels: 5\n"),
    "a slip in the syntax": dump().replace(MIDDLE, MIDDLE + "   labels: {}\n"),
    "stray text": before_middle_item("Unable to connect to the server\n"),
    "an alias without an anchor": dump().replace(MIDDLE, MIDDLE + "    labels: *shared\n"),
    "cut short": dump().removesuffix("kind: List\n"),
    "a document's end inside the list": before_middle_item("---\n"),
    "two lists without a line between": before_middle_item("kind: List\napiVersion: v1\nitems:\n"),
}


def both_ways(koordctl, tmp_path, text, exit_code):
    """With a comment after `items:`, the list is read in one go."""
    results = []
    for variant in (text, text.replace("items:", "items: # in one go", 1)):
        (tmp_path / "dump.yaml").write_bytes(variant.encode())
        done = koordctl("simulate", "-f", tmp_path / "dump.yaml", "-o", "json", exit_code=exit_code)
        results.append((done.stdout, done.stderr))
    return results


@pytest.mark.parametrize("name", GOOD)
def test_every_item_is_read(koordctl, tmp_path, name):
    in_pieces, in_one_go = both_ways(koordctl, tmp_path, GOOD[name], exit_code=0)
    assert in_pieces == in_one_go
    assert f'"placed": {PODS}' in in_pieces[0]


@pytest.mark.parametrize("name", BAD)
def test_a_fault_has_its_line(koordctl, tmp_path, name):
    in_pieces, in_one_go = both_ways(koordctl, tmp_path, BAD[name], exit_code=2)
    assert in_pieces == in_one_go
    assert "dump.yaml:" in in_pieces[1]
