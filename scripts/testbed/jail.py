"""Runs processes in namespaces and a scratch cgroup of their own, which jail.sh holds."""

import contextlib
import ctypes
import os
import socket
import subprocess
import uuid
from pathlib import Path
from typing import Any, Iterator

from .fetch import HERE, Unavailable, require

Word = str | Path
JOIN_CGROUPS = 'for file in $1; do echo 0 > "$file" || exit 125; done; shift; exec "$@"'


def _set_namespace(descriptor: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(descriptor, 0) != 0:
        raise OSError(ctypes.get_errno(), "setns failed")


class Jail:
    def __init__(self, systemd: bool = False) -> None:
        if os.geteuid() != 0:
            raise Unavailable("the testbed needs root")
        require("unshare", "nsenter", "findmnt", "ip", *(["systemctl", "dbus-daemon"] if systemd else []))
        if subprocess.run(["unshare", "--mount", "--net", "--cgroup", "true"], capture_output=True).returncode != 0:
            raise Unavailable("this machine does not allow new namespaces")
        if not any(os.access(path, os.W_OK) for path in ("/sys/fs/cgroup/cgroup.procs", "/sys/fs/cgroup/cpu/tasks")):
            raise Unavailable("/sys/fs/cgroup is not writable")
        self.environment = dict(os.environ)
        self._children: list[subprocess.Popen[Any]] = []
        # In a session of its own, so that Ctrl-C cannot interrupt the clean-up.
        self._holder = subprocess.Popen(
            ["bash", HERE / "jail.sh", f"koordtest-{uuid.uuid4().hex[:8]}", "systemd" if systemd else "shell"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
        self._cgroup_files: list[str] = []
        for line in self._holder.stdout or ():
            if line.startswith("ready "):
                self.pid = int(line.split()[1])
                return
            self._cgroup_files.append(line.strip())
        self.close()
        raise RuntimeError("jail.sh failed")

    def close(self) -> None:
        # A PID namespace cannot end while it has a child of ours that we have not reaped.
        for child in self._children:
            child.kill()
            child.wait()
        self._holder.communicate()

    def path(self, inside: Word) -> Path:
        """The name by which this process reaches a file or socket of the jail."""
        return Path(f"/proc/{self.pid}/root{inside}")

    def spawn(self, *command: Word, env: dict[str, str] | None = None, **options: Any) -> subprocess.Popen[str]:
        """Starts `command` inside, as a direct child, so that signals and the exit status are its own."""
        enter = ["sh", "-c", JOIN_CGROUPS, "sh", " ".join(self._cgroup_files),
                 "nsenter", f"--target={self.pid}", "--mount", "--net", "--uts", "--ipc", "--cgroup",
                 "env", f"--chdir={os.getcwd()}"]
        with self._entered("pid"):
            child = subprocess.Popen([*enter, *command], env=self.environment | (env or {}), text=True, **options)
        self._children.append(child)
        return child

    def run(self, *command: Word, stdin: str = "", check: bool = True, timeout: float = 300,
            env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        pipe = subprocess.PIPE
        child = self.spawn(*command, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        out, err = child.communicate(stdin, timeout)
        if check and child.returncode != 0:
            raise RuntimeError(f"{' '.join(map(str, command))} exited with {child.returncode}:\n{out}{err}")
        return subprocess.CompletedProcess(command, child.returncode, out, err)

    def connect(self, port: int) -> socket.socket:
        """A TCP connection to the jail's loopback."""
        with self._entered("net"):
            return socket.create_connection(("127.0.0.1", port), timeout=60)

    @contextlib.contextmanager
    def _entered(self, kind: str) -> Iterator[None]:
        """Moves the calling thread alone."""
        with open(f"/proc/self/ns/{kind}") as home, open(f"/proc/{self.pid}/ns/{kind}") as jail:
            _set_namespace(jail.fileno())
            try:
                yield
            finally:
                _set_namespace(home.fileno())
