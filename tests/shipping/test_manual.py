"""Every command and flag is in the manual, and the manual names no page that does not exist."""
import re
import shutil
from pathlib import Path

import pytest

MANUAL = Path(__file__).resolve().parents[2] / "man"


def commands(koordctl, *words):
    """Yields each command's words and flags."""
    names = [line.split("\t")[0] for line in koordctl(*words, "--list-options").stdout.splitlines()]
    yield words, [name for name in names if name.startswith("-")]
    for name in names:
        if not name.startswith("-"):
            yield from commands(koordctl, *words, name)


def pages_named_in(text):
    return [MANUAL / f"{name}.{section}.scd" for name, section in re.findall(r"\*(koordctl[\w-]*)\*\((\d)\)", text)]


def manual_of(words):
    """The command's own page, or else its parent's, with the pages of other commands whose options it takes."""
    page = MANUAL / f"{'-'.join(('koordctl', *words))}.1.scd"
    if not page.exists() and len(words) > 1:
        return manual_of(words[:-1])
    text = page.read_text()
    body = text.partition("# SEE ALSO")[0]
    return text, "\n".join([text, *(other.read_text() for other in pages_named_in(body))])


@pytest.mark.needs("grpc")
def test_every_command_and_flag_is_in_its_manual(koordctl):
    missing, seen = [], 0
    for words, flags in commands(koordctl):
        own, with_references = manual_of(words)
        if words and not re.search(rf"\b{words[-1]}\b", own):
            missing.append(" ".join(words))
        for flag in set(flags) - {"-h", "--help"}:
            seen += 1
            if not re.search(rf"(?<![\w-]){flag}(?![a-z0-9-])", with_references):
                missing.append(" ".join((*words, flag)))
    assert not missing, "\n".join(missing)
    assert seen > 50


@pytest.mark.needs("grpc")
def test_a_verb_with_its_own_binary_is_listed_by_its_command(koordctl):
    listed = {"-".join(("koordctl", *words)) for words, _ in commands(koordctl)}
    binaries = {path.name for path in koordctl.path.parent.glob("koordctl*") if path.is_file()}
    assert binaries <= listed


def test_every_page_is_built_and_refers_only_to_pages_that_exist(koordctl):
    for page in MANUAL.glob("*.scd"):
        assert f"'{page.stem}'" in (MANUAL / "meson.build").read_text()
        assert [other.name for other in pages_named_in(page.read_text()) if not other.exists()] == [], page.name


def test_the_first_page_lists_all_others():
    index = (MANUAL / "koordctl.1.scd").read_text().partition("# THE MANUAL")[2]
    assert set(pages_named_in(index)) == set(MANUAL.glob("koordctl-*.scd"))


@pytest.mark.needs("man", "apropos")
def test_apropos_finds_every_page(run, koordctl, tmp_path):
    pages = [page.stem.rsplit(".", 1) for page in MANUAL.glob("*.scd")]
    for name, section in pages:
        (tmp_path / f"man{section}").mkdir(exist_ok=True)
        shutil.copy(koordctl.build / "man" / f"{name}.{section}", tmp_path / f"man{section}")
    run("mandb", "--quiet", "--user-db", tmp_path)
    listed = run("apropos", "--long", "--manpath", tmp_path, "koordctl")
    found = re.findall(r"(?m)^(\S+) \((\d)\) +- \w", listed)
    assert sorted(map(list, found)) == sorted(pages)
