"""Fixtures and rules for all tests. KOORD_BUILD names the build directory under test."""
import json
import os
import signal
import subprocess

import pytest

from allowed_skips import allowed_reasons
from needs import BUILD, NEEDS, PROJECT, needs_of


class Koordctl:
    """Runs the built command as a user would."""

    path = BUILD / "tools" / "koordctl"
    build = BUILD
    project = PROJECT

    def __call__(self, *arguments, exit_code=0, stdin="", **options):
        """Returns the finished process, once it has exited with `exit_code`: a number, several, or None for any."""
        done = subprocess.run([self.path, *map(str, arguments)], input=stdin, capture_output=True, text=True,
                              timeout=options.pop("timeout", 300), **options)
        allowed = [exit_code] if isinstance(exit_code, int) else exit_code
        assert allowed is None or done.returncode in allowed, f"exit {done.returncode}\n{done.stderr}{done.stdout}"
        return done

    def json(self, *arguments, **options):
        result = json.loads(self(*arguments, "-o", "json", **options).stdout)
        assert result["apiVersion"] == "koordctl/v1"
        return result


@pytest.fixture(scope="session")
def koordctl():
    return Koordctl()


@pytest.fixture(scope="session")
def require():
    """`require("grpc")` skips the test unless that need is met. It is for fixtures, which cannot carry a marker."""
    return lambda *names: skip_unless_met(NEEDS[name] for name in names)


def skip_unless_met(needs):
    for need in needs:
        if not need.is_met():
            pytest.skip(need.reason)


def pytest_addoption(parser):
    parser.addoption("--write-needs", metavar="FILE", help="list in FILE what scripts/build must provide for the tests")


def pytest_configure():
    # A shell starts a background job with these ignored, and the programs under test would inherit that.
    for number, handler in ((signal.SIGINT, signal.default_int_handler), (signal.SIGQUIT, signal.SIG_DFL)):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, handler)
    # So does nohup. A handler, unlike SIG_IGN, is not inherited.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_collection_finish(session):
    if path := session.config.getoption("--write-needs"):
        providers = {need.provider for item in session.items for need in needs_of(item)} - {""}
        with open(path, "w") as file:
            file.writelines(f"{provider}\n" for provider in sorted(providers))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if needs_of(item) and not (BUILD / "build.ninja").exists():
        pytest.fail(f"there is no build in {BUILD}: run scripts/test, or set KOORD_BUILD", pytrace=False)
    skip_unless_met(needs_of(item))


def skip_reason(report):
    return report.wasxfail if hasattr(report, "wasxfail") else report.longrepr[2].removeprefix("Skipped: ")


def fail_unless_allowed(report):
    if report.skipped and os.environ.get("KOORD_STRICT_SKIPS") and skip_reason(report) not in allowed_reasons():
        report.longrepr = f"skipped for a reason that tests/allowed_skips.py does not list: {skip_reason(report)}"
        report.outcome = "failed"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_unless_allowed((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_unless_allowed((yield).get_result())


def pytest_terminal_summary(terminalreporter):
    """Appends a line for each test to the file KOORD_TEST_RESULTS, from which scripts/test counts over all suites."""
    if not (path := os.environ.get("KOORD_TEST_RESULTS")):
        return
    stats = terminalreporter.stats
    lines = [f"passed {report.nodeid}\n" for report in stats.get("passed", [])]
    lines += [f"failed {report.nodeid}\n" for report in stats.get("failed", []) + stats.get("error", [])]
    lines += [f"skipped {' '.join(skip_reason(report).split())}\n"
              for report in stats.get("skipped", []) + stats.get("xfailed", [])]
    with open(path, "ab", buffering=0) as file:
        file.write("".join(lines).encode())
