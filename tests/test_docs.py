"""The commands in the README, docs/ and the manual exit as stated, and print what is shown.

Those that need a node are run by system/test_doc_examples.py. KOORD_REFRESH=1 rewrites the shown output of each
command that has no `...` in it.
"""
import os
import re
import subprocess
from functools import cache

import pytest

from doc_examples import (COMMAND_NAMES, MARKDOWN, PAGES, blocks_passed_over, examples_in, files_in, matches,
                          prepare_directory)
from needs import PROJECT
from record_dump import OLDER_KINDS, POLICY_KINDS

# The pages for contributors also show code and diagrams.
USERS_PAGES = [page for page in PAGES if page.parent.name != "dev" and page.name != "CONTRIBUTING.md"]
README = (PROJECT / "README.md").read_text()
DUMP_GUIDE = (PROJECT / "docs/dump.md").read_text()
NUMBER = r"\d+(?:[.,]\d+)*"


def sandbox_examples(page):
    return [example for example in examples_in(page) if not example.reason_not_to_run and not example.needs_a_node]


def one_shot_examples(page):
    return [example for example in sandbox_examples(page) if not example.is_daemon]


def daemon_examples(page):
    return [example for example in sandbox_examples(page) if example.is_daemon]


def examples_not_run(page):
    return [example for example in examples_in(page) if example.reason_not_to_run]


def pages_with(examples_of):
    return [pytest.param(page, id=page.name) for page in PAGES if examples_of(page)]


def run_in_sandbox(koordctl, example, directory):
    """An example may name a node's real files and ports, so it gets no network, and can write only to scratch space."""
    scratch = [word for path in ("/run", "/tmp", "/var/lib", "/var/log") for word in ("--tmpfs", path)]
    # The state of `health` outlasts a command, as it does on a node.
    state = directory.with_name(f"{directory.name}-state")
    state.mkdir(exist_ok=True)
    scratch += ["--bind", state, "/run/koordctl"]
    visible = [word for path in (koordctl.project, koordctl.build) for word in ("--ro-bind", path, path)]
    sandbox = ["bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--ro-bind", "/", "/", "--dev",
               "/dev", "--proc", "/proc", *scratch, *visible, "--bind", directory, "/tmp/work", "--chdir", "/tmp/work"]
    environment = {"PATH": f"{koordctl.path.parent}:/usr/bin:/bin", "HOME": "/tmp/work", "LANG": "C.UTF-8"}
    return subprocess.run([*sandbox, "bash", "-o", "pipefail", "-c", example.command_that_ends], env=environment,
                          text=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=300)


@pytest.fixture(scope="module")
def sandbox_works():
    trial = subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"])
    if trial.returncode != 0:
        pytest.skip("this machine does not allow new namespaces")


def refresh(page, runs):
    text = page.read_text()
    for example, done in reversed(runs):
        if example.shown is not None and not example.varies and "..." not in example.shown:
            start, end = example.shown_span
            text = text[:start] + done.stdout + text[end:]
    page.write_text(text)


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("page", pages_with(one_shot_examples))
def test_commands_do_what_is_shown(koordctl, sandbox_works, tmp_path, page):
    """A page's commands run in order, in one directory."""
    prepare_directory(tmp_path, page)
    runs = [(example, run_in_sandbox(koordctl, example, tmp_path)) for example in one_shot_examples(page)]
    if os.environ.get("KOORD_REFRESH"):
        refresh(page, runs)
    problems = [problem for example, done in runs for problem in example.problems_of(done)]
    assert not problems, "\n".join(problems)


@pytest.mark.needs("bwrap", "curl", "grpc")
@pytest.mark.parametrize("page", pages_with(daemon_examples))
def test_daemons_keep_running(koordctl, sandbox_works, tmp_path, page):
    prepare_directory(tmp_path, page)
    for example in daemon_examples(page):
        assert example.problems_of(run_in_sandbox(koordctl, example, tmp_path)) == []


@cache
def listed_options(koordctl, words):
    return {line.split("\t")[0] for line in koordctl(*words, "--list-options").stdout.splitlines()}


@pytest.mark.needs("grpc")
@pytest.mark.parametrize("page", pages_with(examples_not_run))
def test_commands_that_cannot_run_here_use_options_that_exist(koordctl, page):
    text = "\n".join(example.command.replace("\\\n", " ") for example in examples_not_run(page))
    for command, arguments in re.findall(rf"\bkoordctl ({COMMAND_NAMES})\b((?:(?! -- )[^|&;#\n])*)", text):
        words = (command,)
        for argument in arguments.split():
            if argument.startswith("-") and argument != "-":
                assert argument.partition("=")[0] in listed_options(koordctl, words), f"{command}{arguments}"
            elif argument in listed_options(koordctl, words):
                words += (argument,)


@pytest.mark.parametrize("page", USERS_PAGES, ids=lambda page: page.name)
def test_each_block_is_tried_or_says_why_not(page):
    assert blocks_passed_over(page) == []
    commands = "\n".join(example.command for example in examples_in(page) if not example.reason_not_to_run)
    assert [name for name in files_in(page) if name not in commands] == []


def test_marks_are_read(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```sh\na  # exit 1\nb \\\n  c\n```\n\n"
                    "  <!-- not run: why -->\n  ```sh\n  d\n  ```\n\n"
                    "```yaml\ne: f\n```\n\n```console\n$ g  # varies\nh\n```\n\n"
                    "<!-- file: i.yaml -->\n```yaml\nj: k\n```\n\n<!-- on a node -->\n```sh\nl\n```\n")
    found = [(one.command[0], one.exit_codes, one.shown, one.reason_not_to_run) for one in examples_in(page)]
    assert found == [("a", (1,), None, None), ("b", (0,), None, None), ("d", (0,), None, "why"),
                     ("g", (0, 1), "h\n", None), ("l", (0,), None, None)]
    assert [one.command for one in examples_in(page) if one.needs_a_node] == ["l"]
    assert (files_in(page), blocks_passed_over(page)) == ({"i.yaml": "j: k\n"}, ["e: f"])


def test_other_output_would_be_noticed():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nd\ne\n") and not matches("a\n", "a b\n")


@pytest.mark.parametrize("index, folder", [("README.md", "docs"), ("CONTRIBUTING.md", "docs/dev")])
def test_every_page_is_listed(index, folder):
    text = (PROJECT / index).read_text()
    assert [page.name for page in (PROJECT / folder).glob("*.md") if f"({folder}/{page.name})" not in text] == []


def test_the_readmes_figures_are_those_of_the_pages_that_have_their_methods():
    figures = README.partition("\n## Figures\n")[2].partition("\n## ")[0].split("\n- ")[1:]
    assert figures
    for figure in figures:
        pages = "".join((PROJECT / link).read_text() for link in re.findall(r"\]\(([^)#]+)", figure))
        words = re.sub(r"\]\([^)]*\)", "", figure)
        assert set(re.findall(NUMBER, words)) - set(re.findall(NUMBER, pages)) == set(), figure


def test_the_dump_command_is_the_one_that_is_recorded():
    assert f'kubectl get {OLDER_KINDS},{POLICY_KINDS}"$(' in DUMP_GUIDE.replace("\\\n", "")


def test_the_dump_command_adds_the_kinds_that_not_every_server_has(tmp_path):
    command = re.search(r"^kubectl get nodes.*?cluster.json$", DUMP_GUIDE, re.M | re.S).group()
    wanted = ["rollouts.argoproj.io", "scaledobjects.keda.sh", "clusters.postgresql.cnpg.io", "jobsets.jobset.x-k8s.io",
              "resourceslices.resource.k8s.io"]
    for served in (wanted, []):
        names = " ".join(["secrets", *served, "clusters.cluster.x-k8s.io", "applications.argoproj.io"])
        kubectl = f"""kubectl() {{ if [ "$1" = get ]; then echo "$2"; else printf '%s\\n' {names}; fi; }}\n"""
        subprocess.run(["sh", "-c", kubectl + command], cwd=tmp_path, check=True)
        assert (tmp_path / "cluster.json").read_text().strip() == ",".join([OLDER_KINDS, POLICY_KINDS, *served])


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MARKDOWN, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"


def test_the_pages_that_the_source_names_exist():
    folders = ("deploy", "examples", "libkoord", "man", "packaging", "scripts", "tools")
    text = b"".join(path.read_bytes() for top in folders for path in (PROJECT / top).rglob("*")
                    if path.is_file() and path.suffix != ".pyc")
    named = {name.decode() for name in re.findall(rb"(?<![a-z/])docs/[a-z/-]+\.md", text)}
    assert named and [name for name in named if not (PROJECT / name).exists()] == []
