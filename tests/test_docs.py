"""The commands in the `console` blocks of the README and docs/ print what is shown there.

`...` stands for any lines, or any part of one. KOORD_REFRESH=1 rewrites the output of the commands that have none.
A command that ends in `# varies` depends on the machine, so it only has to give a verdict, or keep running.
"""
import os
import re
import subprocess
from pathlib import Path

import pytest

from record_dump import KINDS

PROJECT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [page for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]
TIMED_OUT = 124


def matches(shown, output):
    lines = ["(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
             for line in shown.splitlines()]
    return re.fullmatch("".join(lines), output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_print_what_is_shown(koordctl, tmp_path, page):
    (tmp_path / "examples").symlink_to(PROJECT / "examples")
    environment = os.environ | {"PATH": f"{koordctl.path.parent}:{os.environ['PATH']}"}

    def check(step):
        command, shown = step.groups()
        is_daemon = " serve" in command
        done = subprocess.run(["bash", "-o", "pipefail", "-c", "timeout 3 " * is_daemon + command], cwd=tmp_path,
                              env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode in ((TIMED_OUT,) if is_daemon else (0, 1)), f"{command}\n{done.stderr}"
        if os.environ.get("KOORD_REFRESH") and not command.endswith("# varies") and "..." not in shown:
            return f"$ {command}\n{done.stdout}"
        assert command.endswith("# varies") or matches(shown, done.stdout), f"{command}\n{done.stdout}"
        return step[0]

    text = BLOCK.sub(lambda block: f"```console\n{STEP.sub(check, block[1])}```", page.read_text())
    if text != page.read_text():
        page.write_text(text)


def test_other_output_would_be_noticed():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nd\ne\n") and not matches("a\n", "a b\n")


def test_the_readme_lists_every_page_and_the_dump_command_that_is_tested():
    readme = (PROJECT / "README.md").read_text()
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert f"kubectl get {KINDS} -A -o yaml" in readme.replace("\\\n", "")


def test_links_lead_somewhere():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
