"""In a replay, pods start when and where they did on the real control plane. See docs/dev/timed-stories.md."""
import copy
import json
import lzma
from pathlib import Path

import pytest

from compare_timed_stories import verdict_on
from random_timed_stories import THEMES

RECORDINGS = lzma.decompress(Path(__file__).with_name("timed_stories.jsonl.xz").read_bytes())
STORIES = {story["seed"]: story for story in map(json.loads, RECORDINGS.splitlines())}


@pytest.mark.parametrize("seed", STORIES)
def test_a_story_agrees(koordctl, seed):
    assert verdict_on(str(koordctl.path), STORIES[seed]) == "agrees"


def test_the_stories_have_every_theme_and_evictions():
    assert {story["theme"] for story in STORIES.values()} == set(THEMES)
    assert any(was_evicted for story in STORIES.values() for *_, was_evicted in story["plays"][0]["starts"])


def test_a_false_recording_is_noticed(koordctl):
    story = copy.deepcopy(next(iter(STORIES.values())))
    for play in story["plays"]:
        play["starts"][-1][0] += 1
    assert verdict_on(str(koordctl.path), story) == "differs"
