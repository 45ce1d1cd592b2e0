"""A pod is bad input exactly when the real API server refuses it. See docs/oracle.md."""
from pathlib import Path

import pytest

from record_admission import is_row, pod_text

RECORDED = Path(__file__).resolve().parent / "admission"


@pytest.mark.parametrize("row", filter(is_row, (RECORDED / "pods.tsv").read_text().splitlines()))
def test_pod_gets_the_api_servers_answer(koordctl, row):
    codes = {"accepted": (0, 1), "refused": 2}[row.split("\t")[0]]
    koordctl("simulate", "-f", RECORDED / "surroundings.yaml", "-f", "-", stdin=pod_text(row), exit_code=codes)
