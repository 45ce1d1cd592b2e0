"""Each code that the source uses is in the table of --assume and in the manual, and nothing else is."""
import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TABLE = PROJECT / "libkoord/sim/commands/note_codes.cpp"
WORD = r"[a-z]+(?:-[a-z]+)*"
SOURCE = "\n".join(path.read_text() for top in ("libkoord", "tools") for path in (PROJECT / top).rglob("*.[ch]pp")
                   if path != TABLE and not {"hook", "health", "rpc"} & set(path.parts[len(PROJECT.parts):]))
LISTED = set(re.findall(f'^ +"({WORD})",$', TABLE.read_text(), re.M))


def documented(manual):
    return {code for line in manual.splitlines() if re.fullmatch(rf"(\*{WORD}\*(, )?)+", line)
            for code in re.findall(WORD, line)}


def test_the_table_has_each_code_that_is_raised():
    raised = set(re.findall(rf'\b(?:warn|assume|gap)\(\s*"({WORD})"', SOURCE))
    assert len(raised) > 50 and raised - LISTED == set()


def test_each_code_of_the_table_is_in_the_source():
    assert {code for code in LISTED if f'"{code}"' not in SOURCE} == set()


def test_the_manual_lists_the_table_and_the_failures():
    notes, failures = (PROJECT / "man/koordctl-codes.7.scd").read_text().split("# FAILURES")
    assert documented(notes) == LISTED
    assert all(f'"{code}"' in SOURCE or f"[{code}]" in SOURCE for code in documented(failures))
    assert set(re.findall(rf'with_code\("({WORD})"', SOURCE)) <= documented(failures)
