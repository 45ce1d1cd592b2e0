"""An object is bad input exactly when the real API server refuses it. See docs/dev/oracle.md."""
from pathlib import Path

import pytest

from record_admission import is_row, manifest_text

RECORDED = Path(__file__).resolve().parent / "admission"
ROWS = [line for table in sorted(RECORDED.glob("*.tsv")) for line in table.read_text().splitlines() if is_row(line)]


@pytest.mark.parametrize("row", ROWS)
def test_object_gets_the_api_servers_answer(koordctl, row):
    answer, _, _, *field = row.split("\t")
    done = koordctl("simulate", "-f", RECORDED / "surroundings.yaml", "-f", "-", stdin=manifest_text(row),
                    exit_code={"accepted": (0, 1), "refused": 2}[answer])
    if answer == "refused":
        assert field, "a refused row needs the field in a fourth column"
        assert "<stdin>:" in done.stderr and f": {field[0]}: " in done.stderr
