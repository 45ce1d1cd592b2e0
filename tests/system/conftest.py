"""Fixtures for tests against the real containerd, kubelet and control plane. See docs/dev/testbed.md."""

import contextlib

import pytest

from allowed_skips import GUEST
from testbed import IN_GUEST, Testbed, Unavailable

running_testbeds = []


def pytest_runtest_setup(item):
    if item.get_closest_marker("vm") and not IN_GUEST:
        pytest.skip(GUEST)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.failed:
        report.sections += [("testbed logs", bed.log_tails()) for bed in running_testbeds if bed.dir.exists()]


@pytest.fixture(scope="module")
def start_testbed():
    """Call it with Testbed's arguments. What it starts lasts until the module's last test ends."""
    with contextlib.ExitStack() as stack:
        def start(**components):
            try:
                running_testbeds.append(stack.enter_context(Testbed(**components)))
            except Unavailable as reason:
                pytest.skip(str(reason))
            return running_testbeds[-1]

        yield start
    running_testbeds.clear()
