"""Follows kube-scheduler's log, which tells what the API server cannot."""

import json
from collections import defaultdict
from pathlib import Path

from manifests import Json, key_of


class SchedulerLog:
    """Needs JSON lines at verbosity 10. Every table is keyed by a pod's `namespace/name`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0
        self.scores: dict[str, Json] = defaultdict(lambda: defaultdict(dict))
        self.totals: dict[str, dict[str, int]] = defaultdict(dict)
        self.awaiting_volumes: dict[str, str] = {}

    def catch_up(self) -> None:
        with self._path.open("rb") as log:
            log.seek(self._offset)
            for line in log:
                if not line.endswith(b"\n"):
                    break
                self._offset += len(line)
                self._read(line)

    def _read(self, line: bytes) -> None:
        if b'"Plugin scored node for pod"' in line:
            entry = json.loads(line)
            self.scores[key_of(entry["pod"])][entry["node"]][entry["plugin"]] = entry["score"]
        elif b'"Calculated node\'s final score for pod"' in line:
            entry = json.loads(line)
            self.totals[key_of(entry["pod"])][entry["node"]] = entry["score"]
        elif b'"BindPodVolumes"' in line:
            entry = json.loads(line)
            self.awaiting_volumes[key_of(entry["pod"])] = entry["node"]["name"]
