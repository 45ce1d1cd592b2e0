"""What a program or a library asks of the dynamic loader."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# These must be the host's, as they go with its loader, its name services and its kernel.
GLIBC_LIBRARIES = {
    "ld-linux-aarch64.so.1", "ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0",
    "libresolv.so.2", "librt.so.1", "libutil.so.1",
}


@dataclass(frozen=True)
class Needs:
    libraries: list[str]
    search_path: list[str]
    # Such as GLIBC_2.17.
    symbol_versions: list[str]


def files_under(tree: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink() and is_elf(path))


def needs_of(path: Path) -> Needs:
    text = subprocess.check_output(
        ["readelf", "--wide", "--dynamic", "--version-info", path], text=True, env=os.environ | {"LC_ALL": "C"})
    search_paths = re.findall(r"\(R(?:UN)?PATH\).*?\[(.*)\]", text)
    return Needs(
        libraries=re.findall(r"\(NEEDED\).*?\[(.*)\]", text),
        search_path=[directory for search_path in search_paths for directory in search_path.split(":")],
        symbol_versions=re.findall(r"Name: (\S+) +Flags:", text))
