import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def run(koordctl):
    """Runs a program that must succeed, from the project's root, and returns its output."""
    def run(*command, env=None, cwd=koordctl.project):
        environment = os.environ | {"KOORD_BUILD": str(koordctl.build)} | (env or {})
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
