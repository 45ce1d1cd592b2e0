"""Finds the programs that the tests and linters run, and fetches into a cache those that Debian 12 lacks."""

import fcntl
import getpass
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

HERE = Path(__file__).resolve().parent
KUBERNETES_VERSION = "1.34.3"
# Debian 12's containerd predates NRI. The next release's needs no newer libc.
CONTAINERD_SUITE = "trixie"


class Unavailable(Exception):
    """The testbed cannot run on this machine. The text says why."""


def cache_dir() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "koordctl"
    return Path(os.environ.get("KOORD_CACHE") or default).resolve()


def require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise Unavailable(f"{', '.join(missing)} not found: see scripts/install-deps")


def _cached(name: str, make: Callable[[Path], None]) -> Path:
    """Makes an entry once, however many processes ask. An interrupted attempt leaves no stamp, and is redone."""
    entry, stamp = cache_dir() / name, cache_dir() / f"{name}.done"
    if stamp.exists():
        return entry
    cache_dir().mkdir(parents=True, exist_ok=True)
    with (cache_dir() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            shutil.rmtree(entry, ignore_errors=True)
            make(entry)
            stamp.touch()
    return entry


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def _unpack_package(package: str, suite: str, entry: Path, is_metapackage: bool = False) -> None:
    """Uses the machine's Debian mirror with apt state of its own, so the machine's packages are untouched.

    `package` may be several names, with spaces between. Of a metapackage, it unpacks the package that it depends on.
    """
    require("apt-get", "dpkg-deb")
    mirrors = _output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise Unavailable(f"apt knows no Debian mirror to fetch {package} from: run apt-get update")
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        (state / "lists/partial").mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text(
            f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirrors[0]} {suite} main\n")
        options = [f"-o{option}" for option in (
            f"Dir::Etc::SourceList={state}/sources.list", f"Dir::Etc::SourceParts={state}/none",
            f"Dir::Cache={state}", f"Dir::State::Lists={state}/lists", f"Dir::State::Status={state}/status",
            f"APT::Sandbox::User={getpass.getuser()}")]
        _output("apt-get", *options, "update")
        if is_metapackage:
            package = re.findall(r"^Depends: (\S+)", _output("apt-cache", *options, "show", package), re.MULTILINE)[0]
        _output("apt-get", *options, "download", *package.split(), cwd=state)
        for archive in state.glob("*.deb"):
            _output("dpkg-deb", "-x", archive, entry)


def _install_from_conda_forge(packages: list[str], alternative: str, entry: Path) -> None:
    if not shutil.which("micromamba"):
        raise Unavailable(f"{alternative}, or install micromamba to have that fetched")
    _output("micromamba", "create", "--yes", "--prefix", entry, "--channel", "conda-forge", *packages)


def _unpack_kernel(entry: Path) -> None:
    require("depmod")
    _unpack_package("linux-image-amd64", "bookworm", entry, is_metapackage=True)
    _output("depmod", "--basedir", entry, next(entry.glob("lib/modules/*")).name)


def _unpack_crun(entry: Path) -> None:
    for package in ("crun", "libc6"):
        _unpack_package(package, CONTAINERD_SUITE, entry)
    libraries = entry / "usr/lib/x86_64-linux-gnu"
    command = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, entry / "usr/bin/crun"]
    (entry / "crun").write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    (entry / "crun").chmod(0o755)


def _unpack_icinga(entry: Path) -> None:
    boost = [f"libboost-{part}1.74.0" for part in
             ("context", "coroutine", "filesystem", "iostreams", "program-options", "regex", "thread")]
    _unpack_package(" ".join(["icinga2-bin", "libedit2", "libbsd0", "libicu72", *boost]), "bookworm", entry)
    libraries = entry / "usr/lib/x86_64-linux-gnu"
    command = ["env", f"LD_LIBRARY_PATH={libraries}", libraries / "icinga2/sbin/icinga2"]
    (entry / "icinga2").write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    (entry / "icinga2").chmod(0o755)


def crun() -> Path:
    """Debian 12's refuses the version of the OCI spec that this containerd writes. The next needs its own libc."""
    return _cached(f"crun-{CONTAINERD_SUITE}", _unpack_crun) / "crun"


def containerd_bin() -> Path:
    unpack = partial(_unpack_package, "containerd", CONTAINERD_SUITE)
    return _cached(f"containerd-{CONTAINERD_SUITE}", unpack) / "usr/bin"


def node_exporter() -> Path:
    """Installing the package would start it as a service, on every interface."""
    name = "prometheus-node-exporter"
    return _cached(name, partial(_unpack_package, name, "bookworm")) / "usr/bin" / name


def promtool() -> Path:
    """It comes with the server, which installing the package would start."""
    return _cached("prometheus", partial(_unpack_package, "prometheus", "bookworm")) / "usr/bin/promtool"


def icinga() -> Path:
    """Installing the package would start it as a service."""
    return _cached("icinga2", _unpack_icinga) / "icinga2"


def kubernetes_bin(version: str = KUBERNETES_VERSION) -> Path:
    """A version without a patch number, such as 1.30, is the newest of that release that conda-forge has."""
    if given := os.environ.get("K8S_BIN"):
        return Path(given).resolve()
    packages = [f"kubernetes-{part}={version}" for part in ("client", "node", "server")]
    alternative = f"set K8S_BIN to a directory of Kubernetes {version} binaries"
    install = partial(_install_from_conda_forge, packages, alternative)
    return _cached(f"kubernetes-{version}", install) / "bin"


def actionlint() -> Path:
    install = partial(_install_from_conda_forge, ["actionlint=1.7"], "put actionlint on your PATH")
    return _cached("actionlint-1.7", install) / "bin/actionlint"


def guest_kernel() -> Path:
    """A tree with boot/vmlinuz-RELEASE and lib/modules/RELEASE."""
    if given := os.environ.get("KOORD_GUEST_KERNEL"):
        return Path(given).resolve()
    return _cached("kernel-bookworm", _unpack_kernel)
