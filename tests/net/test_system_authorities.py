"""A server whose authority is not given is verified by the machine's, which are found as kubectl finds them."""
import shutil
import subprocess

import pytest


@pytest.fixture
def no_authority(write_config):
    return write_config(cluster={"certificate-authority": None})


def test_a_variable_names_the_bundle(snapshot, no_authority, certificates):
    snapshot("--kubeconfig", no_authority, env={"SSL_CERT_FILE": str(certificates / "ca.crt")})
    for nothing in ("", str(certificates / "absent.crt")):
        refused = snapshot("--kubeconfig", no_authority, env={"SSL_CERT_FILE": nothing}, exit_code=3)
        assert "certificate" in refused.stderr


def test_a_variable_names_directories(snapshot, no_authority, certificates, tmp_path):
    shutil.copy(certificates / "ca.crt", tmp_path)
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    snapshot("--kubeconfig", no_authority, env={"SSL_CERT_DIR": f"{tmp_path}/absent:{tmp_path}"})


def test_an_authority_that_is_given_is_the_only_one(snapshot, write_config, certificates):
    config = write_config(cluster={"certificate-authority": str(certificates / "admin.crt")})
    trusted = {"SSL_CERT_FILE": str(certificates / "ca.crt")}
    assert "certificate" in snapshot("--kubeconfig", config, env=trusted, exit_code=3).stderr
