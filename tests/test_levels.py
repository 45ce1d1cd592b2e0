"""A folder of libkoord includes only folders on lower levels."""
import re
from pathlib import Path

import pytest

LIBRARY = Path(__file__).resolve().parent.parent / "libkoord"
LEVELS = {"base": 0, "doc": 1, "host": 1, "kube": 2, "cel": 2, "hook": 3, "health": 3, "sim": 3}


def may_include(folder, other):
    return other == folder or (LEVELS[other] < LEVELS[folder] and (folder, other) != ("sim", "host"))


@pytest.mark.parametrize("folder", sorted(path.name for path in LIBRARY.iterdir() if path.is_dir()))
def test_folder_includes_only_lower_levels(folder):
    assert folder in LEVELS
    includes = [(source.name, other) for source in (LIBRARY / folder).rglob("*.?pp")
                for other in re.findall(r'^#include "([^/"]+)/', source.read_text(), re.MULTILINE)]
    assert [(name, other) for name, other in includes if not may_include(folder, other)] == []
