"""The steps of the GitHub Action, the GitLab template and the release workflow, run as their runners would run them.

The release that they download is made here: its tarball has the real gate, and a koordctl that starts the build's.
"""
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tarfile
from xml.etree import ElementTree

import pytest
import yaml

pytestmark = pytest.mark.needs("download")

ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
FITS = {"files": "chart/cluster.yaml\nchart/release.yaml\n", "namespace": "tickets"}
FAILS = {"files": "shop"}


def sha256_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def bash(script, cwd, variables):
    environment = {"PATH": os.environ["PATH"]} | variables
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=cwd, env=environment,
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


@pytest.fixture(scope="module")
def version(run, koordctl):
    number = run("packaging/version").strip()
    assert koordctl("--version").stdout == f"koordctl {number}\n"
    return number


@pytest.fixture
def tarball(run, koordctl, version, tmp_path):
    """In the folder where GitHub would serve it for the repository `owner/name`."""
    tree = tmp_path / f"koordctl-{version}-linux-{ARCHITECTURE}"
    shutil.copytree(koordctl.project / "packaging/ci", tree / "share/koordctl/ci")
    (tree / "bin").mkdir()
    (tree / "bin/koordctl").write_text(f'#!/bin/sh\nexec {shlex.quote(str(koordctl.path))} "$@"\n')
    (tree / "bin/koordctl").chmod(0o755)
    release = tmp_path / f"owner/name/releases/download/v{version}"
    release.mkdir(parents=True)
    with tarfile.open(release / f"{tree.name}.tar.gz", "w:gz") as archive:
        archive.add(tree, tree.name)
    run("packaging/describe-release", release, "--homepage", tmp_path.as_uri(), "--download-url", release.as_uri())
    return release / f"{tree.name}.tar.gz"


@pytest.fixture
def workspace(koordctl, tmp_path):
    for name in ("chart", "shop"):
        shutil.copytree(koordctl.project / "examples" / name, tmp_path / "workspace" / name)
    return tmp_path / "workspace"


@pytest.fixture
def action(koordctl, tarball, workspace, tmp_path):
    definition = yaml.safe_load((koordctl.project / "action.yml").read_text())

    def run_steps(inputs):
        assert set(inputs) <= set(definition["inputs"])
        values = {f"${{{{ inputs.{name} }}}}": inputs.get(name, "") for name in definition["inputs"]}
        values["${{ github.action_repository || github.repository }}"] = "owner/name"
        runner = {name: str(tmp_path / name) for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        runner |= {"GITHUB_ACTION_PATH": str(koordctl.project), "GITHUB_SERVER_URL": tmp_path.as_uri(),
                   "RUNNER_TEMP": str(tmp_path / "temp")}
        (tmp_path / "GITHUB_PATH").touch()
        for step in definition["runs"]["steps"]:
            assert "${{" not in step["run"]
            if not {None: True, "inputs.koordctl == ''": "koordctl" not in inputs}[step.get("if")]:
                continue
            runner["PATH"] = ":".join([*(tmp_path / "GITHUB_PATH").read_text().splitlines(), os.environ["PATH"]])
            done = bash(step["run"], workspace, runner | {name: values[text] for name, text in step["env"].items()})
            if done.returncode != 0:
                break
        return done

    return run_steps


@pytest.fixture
def template(koordctl, tarball, workspace, tmp_path):
    job = yaml.safe_load((koordctl.project / "packaging/ci/koordctl.gitlab-ci.yml").read_text())[".koordctl-gate"]

    def run_job(inputs):
        variables = {"TMPDIR": str(tmp_path), "KOORD_TARBALL_URL": tarball.as_uri(), "KOORD_SHA256": sha256_of(tarball)}
        variables |= {f"KOORD_{name.upper()}": text for name, text in inputs.items()}
        return bash("\n".join(job["script"]), workspace, job["variables"] | variables)

    return run_job


@pytest.fixture(params=["action", "template"])
def gate(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("inputs, exit_code, text", [
    (FITS, 0, "Placed 5 of 5"),
    (FITS | {"expect": "chart/expect.yaml"}, 0, "4 of 4 expectations met"),
    (FITS | {"arguments": "drill\n--each topology.kubernetes.io/zone"}, 0, "can lose any one of 3"),
    (FITS | {"arguments": "--scale api=99"}, 1, "api"),
    (FITS | {"arguments": "--scale=api=99"}, 1, "api"),
    (FITS | {"files": "\r\n  chart/cluster.yaml \r\n\r\n\tchart/release.yaml\r\n"}, 0, "Placed 5 of 5"),
    (FITS | {"arguments": "drill --each topology.kubernetes.io/zone"}, 2, "--each must start a line of its own"),
    (FAILS, 1, "Placed 23 of 24"),
    ({"files": " \n"}, 2, "no files"),
    ({"files": "shop\n--help"}, 2, "--help"),
    (FITS | {"sha256": "0" * 64}, 3, "SHA-256"),
])
def test_the_job_ends_as_the_simulation_does(gate, inputs, exit_code, text):
    done = gate(inputs)
    assert done.returncode == exit_code and text in done.stdout, done.stdout


def test_the_guides_examples_pass(koordctl, action, template):
    guide = (koordctl.project / "docs/ci-recipes.md").read_text()
    workflow, pipeline = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL))
    variables = pipeline["survives-a-zone"]["variables"]
    for done in (action(workflow["jobs"]["simulate"]["steps"][-1]["with"]),
                 template({name.removeprefix("KOORD_"): text for name, text in variables.items()})):
        assert done.returncode == 0 and "OK" in done.stdout, done.stdout


def test_a_failing_job_leaves_its_reports(gate, workspace):
    assert gate(FAILS | {"junit": "the tests.xml", "html": "-page.html"}).returncode == 1
    assert ElementTree.parse(workspace / "the tests.xml").getroot().get("failures") != "0"
    assert "reindex-0" in (workspace / "-page.html").read_text()


def test_a_report_that_cannot_be_written_fails_the_job(gate):
    assert gate(FITS | {"junit": "no/such/folder.xml"}).returncode == 3


def test_users_text_stays_text(gate, workspace):
    odd = "it's \"$(touch ran)\" `touch ran`; touch ran #*"
    (workspace / "shop").rename(workspace / odd)
    assert "Placed 23 of 24" in gate({"files": odd}).stdout
    for name, text in {"namespace": odd, "expect": odd + "?", "arguments": f"--config {odd}?"}.items():
        assert gate(FITS | {name: text}).returncode == 2
    assert not (workspace / "ran").exists()


def test_the_action_reports_to_github(action, koordctl, tarball, tmp_path):
    tarball.unlink()
    assert action(FAILS).returncode == 3
    log = action(FAILS | {"koordctl": str(koordctl.path)}).stdout
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*Placed 23 of 24.*\n::\1::\n", log, re.DOTALL)
    assert "Placed 23 of 24" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == "exit-code=1\n"


def test_the_action_refuses_a_tarball_that_its_release_does_not_list(action, tarball, tmp_path):
    mirror = tarball.parent.rename(tmp_path / "mirror")
    assert action(FITS | {"release-url": mirror.as_uri()}).returncode == 0
    (mirror / "SHA256SUMS").write_text("")
    assert action(FITS | {"release-url": mirror.as_uri()}).returncode == 3


def test_the_release_has_checksums_and_a_krew_manifest_for_where_it_is_published(koordctl, tarball, version, tmp_path):
    workflow = yaml.safe_load((koordctl.project / ".github/workflows/release.yaml").read_text())
    describe = next(step["run"] for step in workflow["jobs"]["publish"]["steps"] if "run" in step)
    (tmp_path / "packaging").symlink_to(koordctl.project / "packaging")
    dist = tmp_path / "dist"
    dist.mkdir()
    for architecture in ("amd64", "arm64"):
        (dist / f"koordctl-{version}-linux-{architecture}.tar.gz").write_text(architecture)
    github = {"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "a/b", "GITHUB_REF_NAME": f"v{version}"}
    assert bash(describe, tmp_path, github).returncode == 0

    assert bash("sha256sum --check SHA256SUMS", dist, {}).stdout.count(": OK\n") == len(list(dist.iterdir())) - 1
    spec = yaml.safe_load((dist / "koord.yaml").read_text())["spec"]
    assert spec["version"] == f"v{version}" and len(spec["platforms"]) == 2
    for entry in spec["platforms"]:
        name = f"koordctl-{version}-linux-{entry['selector']['matchLabels']['arch']}.tar.gz"
        assert entry["uri"] == f"https://example.com/a/b/releases/download/v{version}/{name}"
        assert entry["sha256"] == sha256_of(dist / name)


def test_a_tag_of_another_version_builds_nothing(koordctl, tmp_path):
    done = subprocess.run([koordctl.project / "packaging/build-release", tmp_path, "v0.0.7"], capture_output=True)
    assert done.returncode == 2 and b"v0.0.7" in done.stderr
