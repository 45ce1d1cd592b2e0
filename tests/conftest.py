"""Fixtures for all tests. KOORD_BUILD names the build directory under test."""
import json
import os
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / os.environ.get("KOORD_BUILD", "build")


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


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or not os.environ.get("KOORD_TEST_COUNTS"):
        return
    counts = [len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")]
    Path(os.environ["KOORD_TEST_COUNTS"]).write_text(f"{counts[0]} {counts[1] + counts[2]} {counts[3]}\n")
