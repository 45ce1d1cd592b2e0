"""Finds the commands that the Markdown pages and the manual show. CONTRIBUTING.md explains the marks."""
import re
from dataclasses import dataclass
from pathlib import Path

COMMAND_NAMES = "simulate|hook|health|device-plugin"
BLOCK = re.compile(r"^(?: *(?:<!--|;) not run: (?P<reason>.+?)(?: -->)?\n\n?)?"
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


def examples_in_block(block, is_manual):
    body, reason = block["body"], block["reason"]
    if block["language"] == "console":
        start = block.start("body")
        return [Example(step[1], re.sub(f"(?m)^{block['indent']}", "", step[2]),
                        (start + step.start(2), start + step.end(2)), reason) for step in CONSOLE_STEP.finditer(body)]
    # scdoc's blocks have no language. One that names a command of ours is taken for shell, and so is a bare one in
    # Markdown, so that leaving the language out is no way around the test.
    names_a_command = re.search(rf"(^|\|)\s*(sudo )?koordctl ({COMMAND_NAMES})\b", body, re.MULTILINE)
    if block["language"] not in ("sh", "bash") and not (block["language"] == "" and names_a_command):
        return []
    if is_manual:
        body = re.sub(r"\\(.)", r"\1", body)
    commands = [command.strip() for command in re.findall(CONTINUED_LINE, body)]
    return [Example(command, reason_not_to_run=reason) for command in commands if not command.startswith("#")]


def examples_in(page: Path):
    blocks = BLOCK.finditer(page.read_text())
    return [example for block in blocks for example in examples_in_block(block, page.suffix == ".scd")]


def matches(shown, output):
    """`...` stands for any lines, or for any part of one."""
    lines = ["(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
             for line in shown.splitlines()]
    return re.fullmatch("".join(lines), output)
