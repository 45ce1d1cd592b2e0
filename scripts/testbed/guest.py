"""Runs a command in an emulated machine that has cgroup v2, SMT siblings and core scheduling."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import fetch

# The guest sees this machine's root read-only, and writes only to memory and to the job's directory.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $options,ro,cache=loose host /host
cd /host
mount -t proc none proc; mount -t sysfs none sys; mount -t devtmpfs none dev
mkdir dev/pts dev/shm; mount -t devpts none dev/pts; ln -s /proc/self/fd dev/fd
for directory in run var/lib var/log var/tmp dev/shm; do mount -t tmpfs none $directory; done
mkdir run/job; mount -t 9p -o $options job run/job
mount -t cgroup2 none sys/fs/cgroup
for controller in $(cat sys/fs/cgroup/cgroup.controllers); do
    echo +$controller > sys/fs/cgroup/cgroup.subtree_control
done
ip link set lo up
cd /
exec switch_root /host /bin/sh -c 'sh /run/job/command | cat; busybox poweroff -f'
"""

# The default CPU model has no SMT. Without RDRAND, a task's core-scheduling cookie reads as 0 soon after boot.
MACHINE = ["-accel", "tcg", "-cpu", "Nehalem,+rdrand", "-m", "3G", "-smp", "4,sockets=1,cores=2,threads=2",
           "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
           "-append", "console=ttyS0 quiet panic=-1 random.trust_cpu=on"]


def _write_initrd(directory: Path) -> Path:
    tree = directory / "initrd"
    (tree / "host").mkdir(parents=True)
    (tree / "bin").mkdir()
    shutil.copy(shutil.which("busybox") or "busybox", tree / "bin")
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    archive = directory / "initrd.cpio"
    with archive.open("wb") as output:
        subprocess.run(["cpio", "--create", "--format=newc", "--quiet"], cwd=tree, stdout=output, check=True,
                       input=b"bin\nbin/busybox\nhost\ninit\n")
    return archive


def _job_script(command: list[str]) -> str:
    environment = {name: value for name, value in os.environ.items() if name.startswith("KOORD")} | {
        "PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": "/run", "TMPDIR": "/var/tmp", "KOORD_TESTBED_GUEST": "1",
        "KOORD_CACHE": str(fetch.cache_dir()), "K8S_BIN": str(fetch.kubernetes_bin()),
        "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": "-p no:cacheprovider"}
    words = ["env", f"--chdir={os.getcwd()}", *(f"{name}={value}" for name, value in environment.items()), *command]
    return f"{shlex.join(words)} 2>&1\necho $? > /run/job/status\n"


def run_in_guest(command: list[str], timeout: float) -> int:
    fetch.require("qemu-system-x86_64", "busybox", "cpio")
    kernel = fetch.guest_kernel()
    fetch.containerd_bin()  # The guest has no network to fetch it with.
    with tempfile.TemporaryDirectory(prefix="koord-guest-") as name:
        job = Path(name)
        (job / "command").write_text(_job_script(command))
        subprocess.run(
            ["qemu-system-x86_64", *MACHINE, "-kernel", kernel, "-initrd", _write_initrd(job),
             "-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap",
             "-virtfs", f"local,path={job},mount_tag=job,security_model=none"],
            stdin=subprocess.DEVNULL, check=True, timeout=timeout)
        if not (job / "status").exists():
            print("the guest stopped before the command ended", file=sys.stderr)
            return 3
        return int((job / "status").read_text())
