"""Finds the commands that the Markdown pages and the manual show. CONTRIBUTING.md explains the marks."""
import re
from dataclasses import dataclass
from pathlib import Path

from needs import PROJECT

MARKDOWN = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
PAGES = [*MARKDOWN, *sorted(PROJECT.glob("man/*.scd"))]
# How long a daemon must keep running.
DAEMON_SECONDS = 3
TIMED_OUT = 124
COMMAND_NAMES = "simulate|hook|health|device-plugin"
MARK = r"not run: (?P<reason>.+?)|file: (?P<file>\S+)|(?P<on_a_node>on a node)"
BLOCK = re.compile(rf"^(?: *(?:<!--|;) (?:{MARK})(?: -->)?\n\n?)?"
                   r"^(?P<indent> *)```(?P<language>\w*)\n(?P<body>(?:.*\n)*?)(?P=indent)```$", re.MULTILINE)
CONTINUED_LINE = r"((?:.*[\\|]\n)*.+)\n"
CONSOLE_STEP = re.compile(rf"^ *\$ {CONTINUED_LINE}((?:(?! *\$ ).*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    command: str
    # What the page says that it prints, and where in the page that stands. Only a `console` block says.
    shown: str | None = None
    shown_span: tuple[int, int] = (0, 0)
    reason_not_to_run: str | None = None
    needs_a_node: bool = False

    @property
    def varies(self):
        return bool(re.search(r"# varies$", self.command))

    @property
    def exit_codes(self):
        stated = re.search(r"# exit (\d)\b[^\n]*\Z", self.command)
        return (0, 1) if self.varies else (int(stated[1]) if stated else 0,)

    @property
    def is_daemon(self):
        return bool(re.search(r"^koordctl .*(\sserve|\s--watch)\b", self.command, re.DOTALL))

    @property
    def command_that_ends(self):
        return f"timeout {DAEMON_SECONDS} {self.command}" if self.is_daemon else self.command

    def problems_of(self, done):
        """How the finished process differs from what the page says."""
        expected = (TIMED_OUT,) if self.is_daemon else self.exit_codes
        if done.returncode not in expected:
            return [f"$ {self.command}\nexited with {done.returncode}, and not {expected}\n{done.stderr}{done.stdout}"]
        if self.shown is not None and not self.varies and not matches(self.shown, done.stdout):
            return [f"$ {self.command}\nprinted something else:\n{done.stdout}"]
        return []


def body_of(block, is_manual):
    body = re.sub(f"(?m)^{block['indent']}", "", block["body"])
    return re.sub(r"\\(.)", r"\1", body) if is_manual else body


def examples_in_block(block, is_manual):
    marks = {"reason_not_to_run": block["reason"], "needs_a_node": bool(block["on_a_node"])}
    if block["file"]:
        return []
    if block["language"] == "console":
        start = block.start("body")
        return [Example(step[1], re.sub(f"(?m)^{block['indent']}", "", step[2]),
                        (start + step.start(2), start + step.end(2)), **marks)
                for step in CONSOLE_STEP.finditer(block["body"])]
    body = body_of(block, is_manual)
    # scdoc's blocks have no language. One that names a command of ours is taken for shell, and so is a bare one in
    # Markdown, so that leaving the language out is no way around the test.
    names_a_command = re.search(rf"(^|\|)\s*(sudo )?koordctl ({COMMAND_NAMES})\b", body, re.MULTILINE)
    if block["language"] not in ("sh", "bash") and not (block["language"] == "" and names_a_command):
        return []
    commands = [command.strip() for command in re.findall(CONTINUED_LINE, body)]
    return [Example(command, **marks) for command in commands if not command.startswith("#")]


def examples_in(page: Path):
    blocks = BLOCK.finditer(page.read_text())
    return [example for block in blocks for example in examples_in_block(block, page.suffix == ".scd")]


def files_in(page: Path):
    """The text of each block that is marked as a file, by its name."""
    blocks = BLOCK.finditer(page.read_text())
    return {block["file"]: body_of(block, page.suffix == ".scd") for block in blocks if block["file"]}


def blocks_passed_over(page: Path):
    """The first line of each block that is neither a command nor a file, and does not say why it is not run."""
    return [block["body"].partition("\n")[0] for block in BLOCK.finditer(page.read_text())
            if not block["reason"] and not block["file"] and not examples_in_block(block, page.suffix == ".scd")]


def prepare_directory(directory: Path, page: Path):
    """Gives it what the page's commands expect to find."""
    (directory / "examples").symlink_to(PROJECT / "examples")
    for name, text in files_in(page).items():
        (directory / name).write_text(text)


def matches(shown, output):
    """`...` stands for any lines, or for any part of one."""
    lines = ["(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
             for line in shown.splitlines()]
    return re.fullmatch("".join(lines), output)
