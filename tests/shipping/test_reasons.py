"""koordctl-reasons(7) has each `reason` that the source can give, and no other."""
import re

from needs import PROJECT

# Where the source gives a reason. Each word in quotes within a match is one, if it has the form of Kubernetes' reasons.
PLACES = [
    r"\.(?:pod_)?reason = [^;]*",
    r"\bset_failure\([^;]*",
    r"\b(?:reason_of|NodeCondition::reason)\(.*{\n(?: .*\n)+",
    r'\b(?:rejected|failed_predicate)\("\w+"',
    r'\bkeep_node\(\w+,\s*"\w+"',
    r'\breturn {\s*{"\w+",\s+[^;]*',
    r"\b(?:record|write)_event\([^;]*",
]
WORD = r"[A-Z][a-z]+[A-Za-z]*"
EVENT_TYPES = {"Normal", "Warning"}
SOURCE = "\n".join(path.read_text() for area in ("sim", "health")
                   for path in (PROJECT / "libkoord" / area).rglob("*.cpp"))
MANUAL = (PROJECT / "man/koordctl-reasons.7.scd").read_text()
DOCUMENTED = {word for line in re.findall(r"(?m)^\*.*(?=\n\t)", MANUAL) for word in re.findall(rf"\*({WORD})\*", line)}


def reasons_at(place):
    return {word for match in re.findall(place, SOURCE) for word in re.findall(f'"({WORD})"', match)} - EVENT_TYPES


def test_each_kind_of_place_still_exists():
    assert [place for place in PLACES if not reasons_at(place)] == []


def test_the_manual_has_the_reasons_of_the_source():
    assert set().union(*map(reasons_at, PLACES)) == DOCUMENTED
