"""The rules of scripts/hook_judge notice what they are there to notice."""
from dataclasses import replace

import pytest

from hook_judge.cases import BATCH_CPU, Setup, Story, make_stories
from hook_judge.cgroups import POD, UNLIMITED, Values
from hook_judge.rules import Rules
from mocks.objects import BATCH_SPEC, QOS
from testbed import pod_manifest

PLAIN = Values(weight=2, quota=UNLIMITED, period=100000, memory=UNLIMITED, swap=UNLIMITED, cpus=frozenset({0, 1}))
SHARED = replace(PLAIN, cpus=frozenset({0}))
STORIES = [Story(pod_manifest("db", {QOS: "LSE"}), own_cpus=frozenset({1})), Story(pod_manifest("web", {QOS: "LS"})),
           Story(pod_manifest("job", {QOS: "BE"}, {BATCH_SPEC: BATCH_CPU}, {"limits": {BATCH_CPU: "500"}}))]
WITHOUT = {("db", "main"): replace(PLAIN, quota=2000), ("web", "main"): replace(PLAIN, quota=50000),
           ("job", "main"): PLAIN, ("job", POD): PLAIN}
RIGHT = {("db", "main"): replace(PLAIN, cpus=frozenset({1})), ("web", "main"): replace(SHARED, quota=25000),
         ("job", "main"): replace(SHARED, weight=512, quota=25000), ("job", POD): replace(PLAIN, quota=25000)}


@pytest.mark.parametrize("key, wrong", [
    (("web", "main"), {"quota": 50000}), (("web", "main"), {"memory": 1 << 20}), (("job", "main"), {"cpus": {0, 1}}),
    (("job", POD), {"quota": 20000}), (("job", POD), {"quota": UNLIMITED}), (("db", "main"), {"quota": 2000})])
def test_a_wrong_value_is_a_breach(key, wrong):
    rules = Rules(Setup(False, "runc", ratio=2), STORIES, WITHOUT, is_v2=False)
    assert list(rules.breaches(RIGHT)) == []
    [breach] = rules.breaches(RIGHT | {key: replace(RIGHT[key], **wrong)})
    assert breach.startswith(f"{' '.join(key)}: {next(iter(wrong))} is")


def test_twenty_seeds_cover_every_combination_and_each_makes_the_same_pods_again():
    assert len({replace(Setup.of(seed), ratio=1) for seed in range(20)}) == 20
    assert make_stories(3, 25, [0, 1]) == make_stories(3, 25, [0, 1]) != make_stories(4, 25, [0, 1])
