"""What a scenario does to a node, and what `koordctl health` must then say."""

import json
from dataclasses import dataclass
from typing import Any, Callable, ContextManager, Sequence

Json = Any


@dataclass(frozen=True)
class Finding:
    """The status of one check, and texts that its message must hold."""
    check: str
    status: str
    says: Sequence[str] = ()


@dataclass(frozen=True)
class Scenario:
    name: str
    # Called with the node. Entering it brings the state about and gives the findings; leaving it heals the node.
    cause: Callable[[Any], ContextManager[Sequence[Finding]]]
    closes_node: bool


def closing_checks(listing: str) -> set[str]:
    """From the output of `koordctl health list -o json`."""
    return {check["name"] for check in json.loads(listing)["checks"] if check["closesNode"]}


def disagreements(report: Json, findings: Sequence[Finding], closing: set[str], closes_node: bool) -> list[str]:
    checks = {check["name"]: check for check in report["checks"]}
    wrong = []
    for finding in findings:
        check = checks[finding.check]
        if check["status"] != finding.status or not all(text in check["message"] for text in finding.says):
            wrong.append(f"wanted {finding}, and got {check['status']}: {check['message']}")
    reasons = [f"{name}: {checks[name]['message']}" for name in sorted(closing)
               if name in checks and checks[name]["status"] == "critical"]
    if bool(reasons) != closes_node:
        wrong.append(f"the node is closed by {'; '.join(reasons)}" if reasons else "the node stays open")
    return wrong
