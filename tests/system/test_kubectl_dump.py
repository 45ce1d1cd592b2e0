"""What the real kubectl shows of a cluster gives the result of the manifests that made it, score for score."""

import json

import pytest

from control_plane import ControlPlane
from manifests import is_pending, key_of, read_objects
from record import store
from record_dump import kubectl_dump
from testbed import Unavailable


@pytest.mark.parametrize("case", ["mixed-1", "preemption-volumes-1", "devices-1"])
def test_a_dump_gives_the_result_of_its_manifests(koordctl, case):
    objects = read_objects(koordctl.project / "tests/oracle/cases" / case)
    # Pods arrive in the order of the input, and kubectl lists them by name.
    pending = sorted(filter(is_pending, objects), key=lambda pod: key_of(pod["metadata"]))
    objects = [obj for obj in objects if not is_pending(obj)] + pending
    try:
        with ControlPlane() as plane:
            for obj in objects:
                store(plane, obj)
            dumps = [kubectl_dump(plane, form) for form in ("yaml", "json")]
    except Unavailable as reason:
        pytest.skip(str(reason))

    def pods(text):
        return koordctl.json("simulate", "-f", "-", "--explain", "all", stdin=text, exit_code=(0, 1))["pods"]

    expected = pods(json.dumps(objects))
    assert len(expected) == len(pending)
    for dump in dumps:
        assert pods(dump) == expected
