"""The layout of docs/dev/architecture.md: a folder includes only lower levels, and no folders include each other."""
import graphlib
import re
from functools import cache
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
# A subfolder has its parent's level, and may include its siblings.
LEVELS = {
    "libkoord/base": 0,
    "libkoord/doc": 1, "libkoord/host": 1, "libkoord/cel": 1,
    "libkoord/kube": 2,
    "libkoord/koordinator": 3, "libkoord/net": 3,
    "libkoord/sim": 4, "libkoord/hook": 4, "libkoord/health": 4,
    "libkoord/rpc": 5,
    "tools": 6,
}
MOST_LINES_IN_TOOLS = 4500


def sources():
    return sorted(path for top in ("libkoord", "tools") for path in (PROJECT / top).rglob("*.[ch]pp"))


def resolve(source, name):
    """Looks where the compiler does. None is a generated header."""
    if name.endswith(".pb.h"):
        return None
    roots = [PROJECT / "tools"] if source.is_relative_to(PROJECT / "tools") else []
    for folder in (source.parent, *roots, PROJECT / "libkoord"):
        if (folder / name).exists():
            return (folder / name).resolve()
    pytest.fail(f"{source} includes {name}, which is not in the project")


@cache
def includes():
    """Pairs of a source and a header that it includes, relative to the project."""
    pairs = [(source, resolve(source, name)) for source in sources()
             for name in re.findall(r'^\s*#\s*include\s*"([^"]+)"', source.read_text(), re.MULTILINE)]
    return [(source.relative_to(PROJECT), header.relative_to(PROJECT)) for source, header in pairs if header]


def area_of(path):
    return "tools" if path.parts[0] == "tools" else "/".join(path.parts[:2])


def may_include(area, other):
    # A simulation depends on nothing of the machine that it runs on.
    if (area, other) == ("libkoord/sim", "libkoord/host"):
        return False
    return other == area or LEVELS[other] < LEVELS[area]


def find_cycle(pairs):
    """The includes along one cycle between folders, or none."""
    edges = {}
    for source, header in pairs:
        if source.parent != header.parent:
            edges.setdefault(source.parent, {}).setdefault(header.parent, []).append(f"{source} includes {header}")
    try:
        graphlib.TopologicalSorter(edges).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [line for included, including in zip(folders, folders[1:]) for line in edges[including][included][:3]]
    return []


def test_every_folder_has_a_level():
    assert {area_of(source.relative_to(PROJECT)) for source in sources()} == set(LEVELS)


@pytest.mark.parametrize("area", LEVELS)
def test_a_folder_includes_only_lower_levels(area):
    wrong = [f"{source} includes {header}" for source, header in includes()
             if area_of(source) == area and not may_include(area, area_of(header))]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("area", LEVELS)
def test_no_folders_include_each_other(area):
    # Levels rule out a cycle through two areas.
    cycle = find_cycle(pair for pair in includes() if area_of(pair[0]) == area)
    assert not cycle, "\n".join(cycle)


def test_a_cycle_through_three_folders_would_be_found():
    chain = [(Path("a/1.cpp"), Path("a/b/2.hpp")), (Path("a/b/2.hpp"), Path("c/3.hpp"))]
    assert find_cycle(chain) == []
    assert len(find_cycle([*chain, (Path("c/4.cpp"), Path("a/1.hpp"))])) == 3


def test_only_rpc_uses_grpc_and_protobuf():
    pattern = re.compile(r'#include (<(grpc|google/protobuf)|".*\.pb\.h")')
    users = {area_of(source.relative_to(PROJECT)) for source in sources() if pattern.search(source.read_text())}
    assert users == {"libkoord/rpc"}


def test_tools_stays_thin():
    files = [path for path in (PROJECT / "tools").rglob("*") if path.is_file()]
    assert sum(len(path.read_text().splitlines()) for path in files) <= MOST_LINES_IN_TOOLS
