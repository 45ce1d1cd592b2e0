"""Runs a command in an emulated machine that has cgroup v2, SMT siblings and block devices of its own."""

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
for module in /modules/*.ko*; do insmod $module; done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $options,ro,cache=loose host /host
cd /host
mount -t proc none proc; mount -t sysfs none sys; mount -t devtmpfs none dev
mkdir dev/pts dev/shm; mount -t devpts none dev/pts; ln -s /proc/self/fd dev/fd
for directory in run var/lib var/log var/tmp dev/shm; do mount -t tmpfs none $directory; done
mkdir run/job; mount -t 9p -o $options job run/job
echo /run/job/modprobe > proc/sys/kernel/modprobe
mount -t cgroup2 none sys/fs/cgroup
for controller in $(cat sys/fs/cgroup/cgroup.controllers); do
    echo +$controller > sys/fs/cgroup/cgroup.subtree_control
done
ip link set lo up
cd /
exec switch_root /host /bin/sh -c 'sh /run/job/command | cat; busybox poweroff -f'
"""

# What it takes to mount the root, and two whose devices must exist before they can be asked for. The kernel loads
# every other module from the root, on first use.
BOOT_MODULES = ["virtio_pci", "9pnet_virtio", "9p", "loop", "dm-mod"]

# The default CPU model has no SMT. Without RDRAND, a task's core-scheduling cookie reads as 0 soon after boot.
MACHINE = ["-accel", "tcg", "-cpu", "Nehalem,+rdrand",
           "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
           "-append", "console=ttyS0 quiet panic=-1 random.trust_cpu=on mitigations=off apparmor=0"]


def _boot_modules(kernel: Path, release: str) -> list[Path]:
    """In the order in which they load."""
    steps = subprocess.check_output(["modprobe", f"--dirname={kernel}", f"--set-version={release}", "--show-depends",
                                     "--all", *BOOT_MODULES], text=True)
    return [Path(step.split()[1]) for step in dict.fromkeys(steps.splitlines()) if step.startswith("insmod ")]


def _write_initrd(directory: Path, modules: list[Path]) -> Path:
    tree = directory / "initrd"
    (tree / "host").mkdir(parents=True)
    (tree / "bin").mkdir()
    shutil.copy(shutil.which("busybox") or "busybox", tree / "bin")
    (tree / "modules").mkdir()
    for position, module in enumerate(modules):
        shutil.copy(module, tree / f"modules/{position:02}-{module.name}")
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    archive = directory / "initrd.cpio"
    with archive.open("wb") as output:
        subprocess.run(["cpio", "--create", "--format=newc", "--quiet"], cwd=tree, stdout=output, check=True,
                       input="".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*"))).encode())
    return archive


def _job_script(command: list[str]) -> str:
    environment = {name: value for name, value in os.environ.items() if name.startswith("KOORD")} | {
        "PATH": os.environ["PATH"] + ":/usr/sbin", "HOME": "/run", "TMPDIR": "/var/tmp", "KOORD_TESTBED_GUEST": "1",
        "MODPROBE_OPTIONS": f"--dirname={fetch.guest_kernel()}",
        "KOORD_CACHE": str(fetch.cache_dir()), "K8S_BIN": str(fetch.kubernetes_bin()),
        "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": "-p no:cacheprovider"}
    words = ["env", f"--chdir={os.getcwd()}", *(f"{name}={value}" for name, value in environment.items()), *command]
    return f"{shlex.join(words)} 2>&1\necho $? > /run/job/status\n"


def run_in_guest(command: list[str], timeout: float, cpus: str = "4,sockets=1,cores=2,threads=2",
                 memory: str = "3G") -> int:
    """`cpus` and `memory` are the values of QEMU's -smp and -m."""
    fetch.require("qemu-system-x86_64", "busybox", "cpio", "modprobe")
    kernel = fetch.guest_kernel()
    image = next(kernel.glob("boot/vmlinuz-*"), None)
    if image is None:
        raise fetch.Unavailable(f"{kernel} has no boot/vmlinuz-RELEASE")
    modules = _boot_modules(kernel, image.name.removeprefix("vmlinuz-"))
    # The guest has no network to fetch these with.
    fetch.containerd_bin()
    fetch.crun()
    with tempfile.TemporaryDirectory(prefix="koord-guest-") as name:
        job = Path(name)
        (job / "command").write_text(_job_script(command))
        modprobe = shlex.join([shutil.which("modprobe") or "modprobe", f"--dirname={kernel}"])
        (job / "modprobe").write_text(f'#!/bin/sh\nexec {modprobe} "$@"\n')
        (job / "modprobe").chmod(0o755)
        subprocess.run(
            ["qemu-system-x86_64", *MACHINE, "-smp", cpus, "-m", memory,
             "-kernel", image, "-initrd", _write_initrd(job, modules),
             "-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap",
             "-virtfs", f"local,path={job},mount_tag=job,security_model=none"],
            stdin=subprocess.DEVNULL, check=True, timeout=timeout)
        if not (job / "status").exists():
            print("the guest stopped before the command ended", file=sys.stderr)
            return 3
        return int((job / "status").read_text())
