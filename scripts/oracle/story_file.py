"""A recorded story: each step with its manifests, kubectl's dump from before it, and the state at rest after it."""

import json
import lzma
from pathlib import Path

from manifests import Json

NAME = "story.json.xz"


def write_story(directory: Path, steps: list[Json]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"version": 1, "steps": steps}, separators=(",", ":"))
    (directory / NAME).write_bytes(lzma.compress(text.encode(), preset=2))


def read_story(directory: Path) -> list[Json]:
    return list(json.loads(lzma.decompress((directory / NAME).read_bytes()))["steps"])


def seed_range(text: str) -> range:
    """Reads "7" or "1-40"."""
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)
