"""What a test may need beyond pytest. A test names it with `@pytest.mark.needs("curl")`.

scripts/test installs and builds the needs of the tests that it is asked to run, and nothing else. Under plain pytest,
a test whose need is not met is skipped with the reason.
"""
import importlib.util
import json
import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Callable

PROJECT = Path(__file__).resolve().parent.parent
BUILD = PROJECT / os.environ.get("KOORD_BUILD", "build")


@cache
def meson_info(topic):
    path = BUILD / "meson-info" / f"intro-{topic}.json"
    return {entry["name"]: entry for entry in json.loads(path.read_text())} if path.exists() else {}


def build_option(name):
    """The value of a meson option in the build under test, or None if there is no build."""
    return meson_info("buildoptions").get(name, {}).get("value")


def has_curl():
    return build_option("curl") != "disabled" and "libcurl" in meson_info("dependencies")


def has_grpc():
    return "koordctl-hook-serve" in meson_info("targets") or "koordctl-device-plugin" in meson_info("targets")


def is_sanitized():
    return build_option("b_sanitize") not in (None, "none", [])


@dataclass(frozen=True)
class Need:
    is_met: Callable[[], object]
    reason: str
    # The word by which scripts/build provides it: a command, a feature or a group of packages.
    provider: str = ""


def command(name):
    return Need(lambda: f"koordctl-{name}" in meson_info("targets"), f"this build has no {name} command", name)


def program(name, group):
    return Need(lambda: shutil.which(name), f"needs {name}: run scripts/install-deps {group}", group)


NEEDS = {
    "simulate": command("simulate"),
    "hook": command("hook"),
    "health": command("health"),
    "unit-tests": Need(lambda: "koord-unit" in meson_info("targets"), "this build has no unit tests", "unit-tests"),
    "curl": Need(has_curl, "this build has no libcurl", "curl"),
    "grpc": Need(has_grpc, "this build has no gRPC", "grpc"),
    "man": Need(lambda: (BUILD / "man/koordctl.1").exists(), "this build has no manual", "man"),
    "no-curl": Need(lambda: not has_curl(), "this build has libcurl"),
    "no-grpc": Need(lambda: not has_grpc(), "this build has gRPC"),
    "no-sanitizer": Need(lambda: not is_sanitized(), "a sanitizer changes what this test measures or limits"),
    "grpcio": Need(lambda: importlib.util.find_spec("grpc"), "needs grpcio: run scripts/install-deps grpcio", "grpcio"),
    "apropos": program("apropos", "docs"),
    "bwrap": program("bwrap", "docs"),
    "chromium": program("chromium", "chromium"),
    "download": program("curl", "download"),
    "etcd": program("etcd", "etcd"),
    "monitoring-plugins": program("/usr/lib/nagios/plugins/check_dummy", "monitoring-plugins"),
    "package": program("dpkg-shlibdeps", "package"),
    "strace": program("strace", "strace"),
    "testbed": program("runc", "testbed"),
    "zsh": program("zsh", "zsh"),
}

COMMANDS = ["simulate", "hook", "health"]
# What every test of a suite needs. A suite that is not listed needs all the commands.
SUITE_NEEDS = {
    "health": ["health"],
    "hook": ["hook"],
    "levels": [],
    "net": ["simulate", "curl"],
    "oracle": ["simulate"],
    "runner": [],
    "simulate": ["simulate"],
    "system": [*COMMANDS, "curl", "grpc", "testbed", "etcd"],
    "unit": ["unit-tests"],
}
# What a test needs because it uses a fixture.
FIXTURE_NEEDS = {"jail": ["testbed"]}


def suite_of(path):
    """A suite is a folder of tests/, or a file tests/test_SUITE.py."""
    return path.relative_to(PROJECT / "tests").parts[0].removeprefix("test_").removesuffix(".py")


def needs_of(item):
    names = list(SUITE_NEEDS.get(suite_of(item.path), COMMANDS))
    names += [name for fixture in item.fixturenames for name in FIXTURE_NEEDS.get(fixture, [])]
    names += [name for marker in item.iter_markers("needs") for name in marker.args]
    return [NEEDS[name] for name in names]
