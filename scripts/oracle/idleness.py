"""Tells when a set of processes has nothing to do, however busy the machine is with others. Linux only."""

import os
import threading
import time


def cpu_time(pid: int) -> int:
    """In nanoseconds. The clock's number is that of clock_getcpuclockid(3), which Python lacks."""
    return time.clock_gettime_ns(~pid << 3 | 2)


def wants_cpu(pid: int) -> bool:
    """Whether a thread other than the caller runs, waits for a core, or waits for the disk."""
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as stat:
                state = stat.read(100).rpartition(b") ")[2][:1]
        except (FileNotFoundError, ProcessLookupError):
            return True
        if state in b"RD" and int(thread) != threading.get_native_id():
            return True
    return False


def are_asleep(pids: list[int]) -> bool:
    """True if there was an instant at which no thread of these processes, and no other of ours, wanted to run.

    A message on its way over the loopback always has a thread that wants to run, so only a timer can wake them then.
    """
    before = list(map(cpu_time, pids))
    return not any(map(wants_cpu, [*pids, os.getpid()])) and before == list(map(cpu_time, pids))
