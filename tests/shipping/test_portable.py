"""packaging/portable/check finds whatever would tie the tarball to a host. Building the tarball takes too long here."""
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.needs("package")

# Each function has one version, the first glibc that had it.
CALLS_2_25 = "#include <unistd.h>\nint call(char* bytes) { return getentropy(bytes, 1); }"
CALLS_2_30 = "#include <unistd.h>\nint call(char*) { return gettid(); }"
CALLS_HELPER = "int call(char*);\nint use() { return call(nullptr); }"


@pytest.fixture
def library(run, tmp_path):
    def build(name, source, *flags):
        (tmp_path / "source.cpp").write_text(source)
        run("g++", "-shared", "-fPIC", "-Wl,--as-needed", "source.cpp", "-o", f"tree/{name}", "-Ltree", *flags,
            cwd=tmp_path)

    (tmp_path / "tree").mkdir()
    return build


@pytest.fixture
def faults(koordctl, tmp_path):
    def check(glibc="2.28"):
        done = subprocess.run([koordctl.project / "packaging/portable/check", tmp_path / "tree", "--glibc", glibc,
                               "--build-directory", "/home/builder"], capture_output=True, text=True)
        assert done.returncode == (1 if done.stderr else 0)
        return done.stderr.splitlines()

    return check


def test_a_library_must_be_in_the_tree_and_be_looked_for_there(library, faults, tmp_path):
    library("libhelper.so", CALLS_2_25)
    library("libuser.so", CALLS_HELPER, "-lhelper", "-Wl,-rpath,$ORIGIN")
    assert faults() == []
    library("libblind.so", CALLS_HELPER, "-lhelper")
    assert faults() == ["libblind.so needs the host's libhelper.so"]
    shutil.move(tmp_path / "tree/libhelper.so", tmp_path)
    assert "libuser.so needs the host's libhelper.so" in faults()


def test_a_newer_glibc_is_a_fault(library, faults):
    library("libnew.so", CALLS_2_30)
    assert faults() == faults("2.4") == ["libnew.so needs GLIBC_2.30"]
    assert faults("2.30") == []


def test_packed_relocations_need_a_newer_glibc(library, faults):
    library("libpacked.so", CALLS_2_25, "-Wl,-z,pack-relative-relocs")
    assert faults() == ["libpacked.so needs GLIBC_ABI_DT_RELR"]


@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_no_library_is_looked_for_outside_the_tree(library, faults, tags):
    library("libstray.so", CALLS_2_25, f"-Wl,{tags},-rpath,$ORIGIN:/opt/lib")
    assert faults() == ['libstray.so looks for libraries in "/opt/lib"']


def test_no_file_names_the_place_where_it_was_built(library, faults):
    library("libtls.so", 'const char* config = "/home/builder/ssl/openssl.cnf";')
    assert faults() == ["libtls.so names /home/builder"]


def test_an_empty_tree_does_not_pass(library, faults):
    assert "has no program" in faults()[0]
