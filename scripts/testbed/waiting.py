"""Polling with a deadline."""

import http.client
import os
import time
from typing import Any, Callable

IN_GUEST = "KOORD_TESTBED_GUEST" in os.environ
EMULATION_SLOWDOWN = 5 if IN_GUEST else 1
# For a machine that is busy with other work.
PATIENCE = float(os.environ.get("KOORD_PATIENCE", 1))


def wait_for(what: str, probe: Callable[[], Any], seconds: float = 90, gap: float = 0.1) -> Any:
    """Returns the first true answer of `probe`. A missing file or a refused connection means "not yet"."""
    deadline = time.monotonic() + seconds * EMULATION_SLOWDOWN * PATIENCE
    last_error = ""
    while time.monotonic() < deadline:
        try:
            if answer := probe():
                return answer
            last_error = ""
        except (OSError, http.client.HTTPException) as error:
            last_error = f": {error}"
        time.sleep(gap * EMULATION_SLOWDOWN)
    raise TimeoutError(f"gave up waiting for {what}{last_error}")
