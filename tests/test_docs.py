"""The commands in the README, docs/ and the manual exit as stated, and print what is shown.

KOORD_REFRESH=1 rewrites the shown output of each command that has no `...` in it.
"""
import os
import re
import subprocess
from functools import cache

import pytest

from doc_examples import COMMAND_NAMES, examples_in, matches
from needs import PROJECT
from record_dump import OLDER_KINDS, POLICY_KINDS

MARKDOWN = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
PAGES = [*MARKDOWN, *sorted(PROJECT.glob("man/*.scd"))]
# How long a daemon must keep running.
DAEMON_SECONDS = 3
TIMED_OUT = 124


def one_shot_examples(page):
    return [example for example in examples_in(page) if not example.reason_not_to_run and not example.is_daemon]


def daemon_examples(page):
    return [example for example in examples_in(page) if not example.reason_not_to_run and example.is_daemon]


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
    command = f"timeout {DAEMON_SECONDS} {example.command}" if example.is_daemon else example.command
    environment = {"PATH": f"{koordctl.path.parent}:/usr/bin:/bin", "HOME": "/tmp/work", "LANG": "C.UTF-8"}
    return subprocess.run([*sandbox, "bash", "-o", "pipefail", "-c", command], env=environment, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=300)


@pytest.fixture(scope="module")
def sandbox_works():
    trial = subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"])
    if trial.returncode != 0:
        pytest.skip("this machine does not allow new namespaces")


def problems_of(example, done):
    expected = (TIMED_OUT,) if example.is_daemon else example.exit_codes
    if done.returncode not in expected:
        yield f"$ {example.command}\nexited with {done.returncode}, and not {expected}\n{done.stderr}"
    elif example.shown is not None and not example.varies and not matches(example.shown, done.stdout):
        yield f"$ {example.command}\nprinted something else:\n{done.stdout}"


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
    (tmp_path / "examples").symlink_to(PROJECT / "examples")
    runs = [run_in_sandbox(koordctl, example, tmp_path) for example in one_shot_examples(page)]
    if os.environ.get("KOORD_REFRESH"):
        refresh(page, list(zip(one_shot_examples(page), runs)))
    problems = [problem for pair in zip(one_shot_examples(page), runs) for problem in problems_of(*pair)]
    assert not problems, "\n".join(problems)


@pytest.mark.needs("bwrap", "curl", "grpc")
@pytest.mark.parametrize("page", pages_with(daemon_examples))
def test_daemons_keep_running(koordctl, sandbox_works, tmp_path, page):
    (tmp_path / "examples").symlink_to(PROJECT / "examples")
    for example in daemon_examples(page):
        assert list(problems_of(example, run_in_sandbox(koordctl, example, tmp_path))) == []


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


def test_marks_are_read(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```sh\na  # exit 1\nb \\\n  c\n```\n\n"
                    "  <!-- not run: why -->\n  ```sh\n  d\n  ```\n\n"
                    "```yaml\ne: f\n```\n\n```console\n$ g  # varies\nh\n```\n")
    found = [(one.command[0], one.exit_codes, one.shown, one.reason_not_to_run) for one in examples_in(page)]
    assert found == [("a", (1,), None, None), ("b", (0,), None, None), ("d", (0,), None, "why"),
                     ("g", (0, 1), "h\n", None)]


def test_other_output_would_be_noticed():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nd\ne\n") and not matches("a\n", "a b\n")


def test_the_readme_lists_every_page_and_the_dump_command_that_is_tested():
    readme = (PROJECT / "README.md").read_text()
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert f'kubectl get {OLDER_KINDS},{POLICY_KINDS}"$(' in readme.replace("\\\n", "")


def test_the_dump_command_adds_the_kinds_that_not_every_server_has(tmp_path):
    command = re.search(r"^kubectl get nodes.*?cluster.json$", (PROJECT / "README.md").read_text(), re.M | re.S).group()
    wanted = ["rollouts.argoproj.io", "scaledobjects.keda.sh", "clusters.postgresql.cnpg.io", "jobsets.jobset.x-k8s.io",
              "resourceslices.resource.k8s.io"]
    for served in (wanted, []):
        names = " ".join(["secrets", *served, "clusters.cluster.x-k8s.io", "applications.argoproj.io"])
        kubectl = f"""kubectl() {{ if [ "$1" = get ]; then echo "$2"; else printf '%s\\n' {names}; fi; }}\n"""
        subprocess.run(["sh", "-c", kubectl + command], cwd=tmp_path, check=True)
        assert (tmp_path / "cluster.json").read_text().strip() == ",".join([OLDER_KINDS, POLICY_KINDS, *served])


def test_links_lead_somewhere():
    for page in MARKDOWN:
        links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name
