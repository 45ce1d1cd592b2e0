"""The rules by which the tests are run: none is left out, and CI accepts few skips."""
import os
import re
import shutil
import subprocess
import sys

import pytest

from allowed_skips import GUEST
from needs import PROJECT, meson_info

TESTS = PROJECT / "tests"


@pytest.fixture
def run_pytest(tmp_path):
    """Runs a test file under our conftest.py, and returns the lines of its results."""
    def run(text, *options, under=(), **environment):
        (tmp_path / "tests").mkdir(exist_ok=True)
        for name in ("conftest.py", "needs.py", "allowed_skips.py"):
            shutil.copy(TESTS / name, tmp_path / "tests")
        shutil.copy(PROJECT / "setup.cfg", tmp_path)
        (tmp_path / "tests/test_runner.py").write_text(f"import pytest\n{text}\n")
        results = tmp_path / "results"
        results.write_text("")
        subprocess.run([*under, sys.executable, "-m", "pytest", *options], cwd=tmp_path,
                       env={"PATH": os.environ["PATH"], "KOORD_TEST_RESULTS": str(results), **environment})
        return results.read_text().splitlines()

    return run


@pytest.mark.parametrize("text", [
    "def test(): pytest.skip('why')",
    "@pytest.mark.skipif(True, reason='why')\ndef test(): pass",
    "@pytest.mark.xfail(reason='why')\ndef test(): assert False",
    "pytest.importorskip('no_such_module', reason='why')",
], ids=["skip", "skipif", "xfail", "importorskip"])
def test_an_unlisted_skip_fails_only_in_ci(run_pytest, text):
    assert run_pytest(text) == ["skipped why"]
    assert [line.split()[0] for line in run_pytest(text, KOORD_STRICT_SKIPS="1")] == ["failed"]


def test_a_listed_skip_is_accepted_in_ci(run_pytest):
    assert run_pytest(f"def test(): pytest.skip({GUEST!r})", KOORD_STRICT_SKIPS="1") == [f"skipped {GUEST}"]


def test_only_the_needs_of_the_chosen_tests_are_provided(run_pytest, tmp_path):
    text = "@pytest.mark.needs('zsh')\ndef test_a(): pass\n@pytest.mark.needs('chromium')\ndef test_b(): pass"
    run_pytest(text, "--collect-only", "--write-needs", "needs", "-k", "test_a")
    assert (tmp_path / "needs").read_text() == "zsh\n"


def test_a_child_can_be_interrupted_when_the_tests_run_in_the_background(run_pytest):
    text = "import subprocess\ndef test(): assert subprocess.run(['sh', '-c', 'kill -INT $$']).returncode == -2"
    assert run_pytest(text, under=["sh", "-c", '"$@" & wait', "sh"]) == ["passed tests/test_runner.py::test"]


def test_every_python_test_is_in_a_file_that_pytest_collects():
    others = [path for path in TESTS.rglob("*.py") if not path.name.startswith("test_")]
    assert [path for path in others if re.search(r"^def test_", path.read_text(), re.MULTILINE)] == []


def test_every_cpp_test_and_fuzz_target_is_in_its_meson_build():
    def is_listed(path):
        lists = [folder / "meson.build" for folder in path.parents if folder.is_relative_to(TESTS)]
        listed = [(file.parent, name) for file in lists if file.exists()
                  for name in re.findall(r"'([\w/]+)(?:\.cpp)?'", file.read_text())]
        return any(folder / f"{name}.cpp" == path for folder, name in listed)

    sources = [*TESTS.glob("unit/**/*.cpp"), *TESTS.glob("fuzz/*.cpp")]
    assert sources and [path for path in sources if not is_listed(path)] == []


@pytest.mark.needs("simulate")
def test_meson_test_builds_every_program_first():
    programs = {target["id"] for target in meson_info("targets").values()
                if target["type"] == "executable" and target["installed"]}
    assert programs and programs <= set(meson_info("tests")["other"]["depends"])
