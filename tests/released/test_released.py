"""This build still offers what each release offered, and opens what it stored. CONTRIBUTING.md says how to add one."""
import json
import shutil

import pytest

from released.promises import HERE, MEANINGS, answer, members_of, options_of

OFFERED = {path.parent.name: json.loads(path.read_text()) for path in sorted(HERE.glob("*/offered.json"))}
DAEMONS = ("hook serve", "device-plugin")


def option_cases():
    for release, offered in OFFERED.items():
        pairs = [option.rpartition(" ")[::2] for option in offered["options"]]
        for command in sorted({command for command, _ in pairs}):
            flags = {flag for owner, flag in pairs if owner == command}
            marks = [pytest.mark.needs("grpc")] if command.startswith(DAEMONS) else []
            yield pytest.param(command, flags, marks=marks, id=f"{release}-koordctl {command}".strip())


def cases(part):
    return [(release, name) for release, offered in OFFERED.items() for name in offered[part]]


@pytest.fixture
def folder(release, tmp_path):
    return shutil.copytree(HERE / release, tmp_path / release)


def test_there_is_a_release_to_compare_with():
    assert "ea182fd" in OFFERED


@pytest.mark.parametrize("command, flags", option_cases())
def test_no_option_is_lost(koordctl, command, flags):
    assert flags - options_of(koordctl.path, command) == set()


@pytest.mark.parametrize("release, call", cases("json"))
def test_no_json_member_is_lost(koordctl, folder, release, call):
    assert set(OFFERED[release]["json"][call]) - members_of(answer(koordctl.path, call, folder)) == set()


@pytest.mark.parametrize("release, name", cases("stored"))
def test_a_stored_file_means_the_same(koordctl, folder, release, name):
    assert MEANINGS[name](koordctl.path, folder) == OFFERED[release]["stored"][name]
