"""Watches a running `koordctl hook serve`."""

import http.client
import re
import subprocess
from pathlib import Path
from typing import Any

from testbed import wait_for


class Daemon:
    def __init__(self, command: list[Any], log: Path, **options: Any) -> None:
        """`command` must have --status-address=0 for the methods that ask the daemon."""
        self.log_path = log
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stderr=output, **options)

    def log(self) -> str:
        return self.log_path.read_text()

    def wait_for_log(self, pattern: str) -> Any:
        def found() -> Any:
            has_ended = self.process.poll() is not None
            if not (match := re.search(pattern, self.log())) and has_ended:
                raise RuntimeError(f"the daemon exited with {self.process.returncode}:\n{self.log()}")
            return match

        return wait_for(f"{pattern!r} in the log", found, 60)

    def get(self, path: str) -> tuple[int, str]:
        connection = http.client.HTTPConnection(self.wait_for_log(r"serving metrics on (\S+)")[1])
        connection.request("GET", path)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()

    def metric(self, name: str) -> float:
        return float(re.findall(rf"^koordctl_hook_{name} (\S+)$", self.get("/metrics")[1], re.MULTILINE)[0])

    def wait_for_passes(self, count: int = 2) -> None:
        """Two make sure that one has started since this call."""
        target = self.metric("passes_total") + count
        wait_for("the reconciler", lambda: self.metric("passes_total") >= target, 60)

    def status_kib(self, field: str) -> int:
        """`field` is one of /proc/PID/status, or Pss."""
        text = Path(f"/proc/{self.process.pid}/{'smaps_rollup' if field == 'Pss' else 'status'}").read_text()
        return int(re.findall(rf"^{field}:\s+(\d+)", text, re.MULTILINE)[0])

    def descriptors(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(60)
