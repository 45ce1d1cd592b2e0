"""certificateExpiry, on certificates that OpenSSL makes and reads."""
import base64
import json
import random
import subprocess
import time

import pytest

DAY = 86400
CLIENT = "var/lib/kubelet/pki/kubelet-client-current.pem"
CA_CONFIG = """[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
default_md = sha256
unique_subject = no
policy = any
[any]
commonName = supplied
[extensions]
subjectAltName = DNS:node1
"""


@pytest.fixture(scope="module")
def issue(tmp_path_factory):
    """Gives a certificate and its key as PEM. Its dates are in days from now."""
    directory = tmp_path_factory.mktemp("ca")

    def openssl(*arguments):
        return subprocess.run(["openssl", *arguments], cwd=directory, check=True, capture_output=True, text=True).stdout

    for name, text in {"config": CA_CONFIG, "index": "", "serial": "01\n"}.items():
        (directory / name).write_text(text)
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    openssl("req", "-x509", *new_key, "-keyout", "ca.key", "-out", "ca.crt", "-subj", "/CN=ca")
    openssl("req", *new_key, "-keyout", "key", "-out", "request", "-subj", "/CN=node")

    def issue(start, end, *options, by_itself=False):
        dates = [time.strftime("%Y%m%d%H%M%SZ", time.gmtime(time.time() + days * DAY)) for days in (start, end)]
        signer = ["-selfsign", "-keyfile", "key"] if by_itself else ["-cert", "ca.crt", "-keyfile", "ca.key"]
        certificate = openssl("ca", "-batch", "-config", "config", "-in", "request", *signer, "-startdate", dates[0],
                              "-enddate", dates[1], *options)
        return certificate + (directory / "key").read_text()

    return issue


def test_the_dates_are_those_that_openssl_reads(check, tree, issue):
    rng = random.Random(1)
    expected = {}
    for number in range(8):
        # From 2050 on, a date has another form. A certificate without extensions has no version.
        pem = issue(-9000, rng.uniform(-8000, 30000), *rng.choice([[], ["-extensions", "extensions"]]))
        tree.write(f"etc/kubernetes/pki/{number}.crt", pem.replace("\n", rng.choice(["\n", "\r\n"])))
        end = subprocess.check_output(["openssl", "x509", "-noout", "-enddate", "-dateopt", "iso_8601"], input=pem,
                                      text=True)
        expected[f"/etc/kubernetes/pki/{number}.crt"] = end.strip().removeprefix("notAfter=").replace(" ", "T")
    readings = check("certificateExpiry")["readings"]
    assert {reading["subject"]: reading["message"].split()[-1] for reading in readings} == expected


@pytest.mark.parametrize("start, end, status", [
    (-300, 65, "ok"), (-345, 20, "warning"), (-360, 5, "critical"), (-366, -1, "critical"), (1, 366, "critical"),
    # The kubelet renews these itself, by the time that a tenth is left.
    (-0.8, 0.2, "ok"), (-0.95, 0.05, "critical")])
def test_when_a_certificate_is_reported(check, tree, issue, start, end, status):
    tree.write(CLIENT, issue(start, end))
    assert check("certificateExpiry")["status"] == status


def test_the_users_thresholds_hold_whatever_the_lifetime(check, tree, issue):
    tree.write(CLIENT, issue(-300, 65))
    assert check("certificateExpiry", settings={"warning": 90})["status"] == "warning"


def test_the_kubelets_link_is_followed_under_the_root(check, tree, issue):
    tree.write("var/lib/kubelet/pki/kubelet-client-2026.pem", issue(-360, 5))
    (tree.root / CLIENT).symlink_to("/var/lib/kubelet/pki/kubelet-client-2026.pem")
    assert check("certificateExpiry")["message"].startswith(f"/{CLIENT} expires at ")


def test_a_chain_ends_with_its_first_and_a_bundle_with_its_last(check, tree, issue):
    lasting = issue(-1, 3650, by_itself=True)
    tree.write("etc/kubernetes/pki/ca.crt", issue(-3650, -1, by_itself=True) + lasting)
    tree.write(CLIENT, issue(-365, -1) + lasting)
    assert {reading["subject"]: reading["status"] for reading in check("certificateExpiry")["readings"]} == {
        "/etc/kubernetes/pki/ca.crt": "ok", f"/{CLIENT}": "critical"}


def test_a_certificate_in_a_kubeconfig(check, tree, issue):
    def write(user):
        tree.write("etc/kubernetes/kubelet.conf", json.dumps({"users": [{"name": "node", "user": user}]}))

    tree.write(CLIENT, issue(-1, 364))
    write({"client-certificate": f"/{CLIENT}"})
    assert check("certificateExpiry")["status"] == "ok"
    tree.write("etc/kubernetes/kubelet.conf", "kind: KubeletConfiguration\n")
    assert check("certificateExpiry")["status"] == "ok"
    write({"client-certificate-data": base64.b64encode(issue(-365, -1).encode()).decode()})
    assert check("certificateExpiry")["message"].startswith("/etc/kubernetes/kubelet.conf expired at ")


@pytest.mark.parametrize("spoil", [lambda pem: "", lambda pem: pem[pem.index("-----BEGIN PRIVATE"):],
                                   lambda pem: pem[pem.index("-----BEGIN"):][:150], lambda pem: "users: [SECRET"])
def test_a_file_without_a_whole_certificate_is_unknown_and_is_not_quoted(check, tree, issue, spoil):
    tree.write(CLIENT, spoil(issue(-1, 364)))
    result = check("certificateExpiry")
    assert (result["status"], result["message"]) == ("unknown", f"/{CLIENT} holds no certificate that can be made out")


def test_the_users_files(check, tree, issue):
    tree.write("opt/tls/a.pem", issue(-360, 5))
    tree.write("opt/tls/old.pem", issue(-360, -5))
    result = check("certificateExpiry", settings={"include": ["/opt/tls/*.pem", "/opt/b.pem"], "exclude": "*/old.pem"})
    assert {reading["subject"]: reading["status"] for reading in result["readings"]} == {
        "/opt/tls/a.pem": "critical", "/opt/b.pem": "unknown"}
