"""What is installed works with the checkout and the build out of reach."""
import json
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.needs("package")

HIDE_AND_RUN = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
NAMESPACE = ["unshare", "--mount", "--map-root-user"]


@pytest.fixture(scope="module")
def package(run, tmp_path_factory):
    return run("packaging/build-deb", tmp_path_factory.mktemp("package")).strip()


@pytest.fixture(scope="module")
def package_root(run, package, tmp_path_factory):
    """Installed by dpkg, scripts and all, into a root of its own. The libraries it depends on are this machine's."""
    root = tmp_path_factory.mktemp("root")
    (root / "var/lib/dpkg").mkdir(parents=True)
    run(*dpkg(root), "--install", package)
    return root


def dpkg(root):
    return ["env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "dpkg", f"--root={root}", "--log=/dev/null",
            "--force-depends,script-chrootless,not-root"]


@pytest.fixture(scope="module", params=["meson install", "package"])
def prefix(request, run, koordctl, tmp_path_factory):
    if request.param == "package":
        return request.getfixturevalue("package_root") / "usr"
    staged = tmp_path_factory.mktemp("staged")
    run("meson", "install", "-C", koordctl.build, "--no-rebuild", "--destdir", staged)
    [program] = staged.glob("**/bin/koordctl")
    return program.parents[1].rename(staged / "any prefix")


@pytest.fixture(scope="module")
def installed(run, koordctl, prefix):
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this machine does not allow new namespaces")
    return lambda *arguments: run(*NAMESPACE, "sh", "-c", HIDE_AND_RUN, "sh", koordctl.build, koordctl.project,
                                  prefix / "bin/koordctl", *arguments, cwd="/")


def test_each_command_does_its_job_on_the_examples(installed, prefix, tmp_path):
    examples = Path(installed("--examples").strip())
    assert examples.is_relative_to(prefix)
    (tmp_path / "cluster.yaml").write_text("""
{apiVersion: v1, kind: Node, metadata: {name: only}, status: {allocatable: {cpu: 1, memory: 1Gi, pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main, image: web}]}}""")
    assert json.loads(installed("simulate", "-f", tmp_path / "cluster.yaml", "-o", "json"))["pods"][0]["node"] == "only"
    assert "BatchResource" in installed("hook", "plan", "-f", examples / "hook/colocation.yaml", "--assume=v2-systemd")
    assert "processNum" in installed("health", "--config", examples / "health/thresholds.yaml", "--only=processNum")


def test_every_program_of_the_build_starts(installed, koordctl):
    programs = [path.name for path in koordctl.path.parent.glob("koordctl-*") if path.is_file()]
    assert len(programs) >= 4
    for program in programs:
        words = re.findall(r"device-plugin|\w+", program)[1:]
        assert " ".join(words) in installed(*words, "--help")


@pytest.mark.needs("man", "grpc")
def test_the_package_has_the_manual_the_completions_and_what_its_units_run(run, koordctl, package_root):
    share = package_root / "usr/share"
    pages = {page.stem for page in koordctl.project.glob("man/*.scd")}
    assert {page.stem for page in share.glob("man/*/*.gz")} == pages
    assert (share / "bash-completion/completions/koordctl").is_file()
    assert (share / "zsh/vendor-completions/_koordctl").is_file()
    units = list(package_root.glob("usr/lib/systemd/system/*.service"))
    assert units
    for unit in units:
        words = re.search(r"^ExecStart=koordctl (.*) \$", unit.read_text(), re.MULTILINE)[1].split()
        usage = run(package_root / "usr/bin/koordctl", *words, "--help")
        assert all(word in usage for word in words if word.startswith("--"))


def test_removing_the_package_leaves_nothing(run, package, tmp_path):
    (tmp_path / "var/lib/dpkg").mkdir(parents=True)
    run(*dpkg(tmp_path), "--install", package)
    assert "libyaml" in run(*dpkg(tmp_path), "--status", "koordctl")
    run(*dpkg(tmp_path), "--remove", "koordctl")
    assert list(tmp_path.glob("usr/**/*koord*")) == []
