"""Runs the hook commands on a directory tree."""
import json

import pytest

from mocks.node_tree import NodeTree


class Node(NodeTree):
    def __init__(self, koordctl, directory, **layout):
        super().__init__(directory / "root", **layout)
        self.koordctl = koordctl
        self.input = directory / "input.json"
        self.journal = self.path("/var/lib/koordctl/hook-journal.json")

    def give(self, *objects):
        partial = self.input.with_suffix(".partial")
        partial.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        partial.rename(self.input)

    def arguments(self, verb, *flags, gates=""):
        inputs = ["-f", self.input] if verb in ("plan", "apply", "show", "serve") and self.input.exists() else []
        return ["hook", verb, "--root", self.root, *inputs, *([f"--feature-gates={gates}"] if gates else []), *flags]

    def run(self, verb, *flags, gates="", **options):
        return self.koordctl(*self.arguments(verb, *flags, gates=gates), **options)

    def json(self, verb, *flags, gates="", **options):
        return self.koordctl.json(*self.arguments(verb, *flags, gates=gates), **options)

    def apply(self, *objects, flags=(), **options):
        """Starts the pods among `objects` that have no cgroups yet."""
        for item in objects:
            if item["kind"] == "Pod" and not self.path(self.host_path(self.cgroup(item), "cpuset.cpus")).exists():
                self.start(item)
        self.give(*objects)
        return self.json("apply", *flags, **options)

    def value(self, pod, container, file):
        return self.read(self.cgroup(pod, container), file)

    def refuse_writes(self, cgroup, file):
        """Even root's: the hooks read through a link, and never write through one."""
        path = self.path(self.host_path(cgroup, file))
        target = path.rename(self.root / f"behind-{file}")
        path.symlink_to(target)
        return target


@pytest.fixture
def make_node(koordctl, tmp_path):
    return lambda **layout: Node(koordctl, tmp_path, **layout)


@pytest.fixture
def v1(make_node):
    return make_node()


@pytest.fixture
def v2(make_node):
    return make_node(version=2, kubepods="kubepods.slice")
