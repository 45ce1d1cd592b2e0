"""Finding the server, trusting it, and proving who we are."""
import base64
import json

import pytest

EXEC_VERSION = "client.authentication.k8s.io/v1"


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def tokens_seen(server):
    return list(dict.fromkeys(request.headers["Authorization"] for request in server.requests))


@pytest.fixture
def plugin(tmp_path):
    """A user whose exec plugin is this shell text. There, $run counts its runs, and `issue STATUS` prints."""
    def write(body, **fields):
        (tmp_path / "plugin").write_text(f"""#!/bin/sh
echo >> {tmp_path}/runs; run=$(wc -l < {tmp_path}/runs)
issue() {{ printf '{{"apiVersion": "{EXEC_VERSION}", "kind": "ExecCredential", "status": %s}}' "$1"; }}
{body}
""")
        (tmp_path / "plugin").chmod(0o755)
        return {"exec": {"apiVersion": EXEC_VERSION, "command": "./plugin"} | fields}

    return write


def test_the_first_file_of_a_list_wins_and_missing_ones_are_passed_over(snapshot, server, write_config, tmp_path):
    (tmp_path / "empty").touch()
    files = [tmp_path / "absent", tmp_path / "empty", write_config({"token": "first"}, name="a"),
             write_config({"token": "shadowed"}, name="b"), write_config({"token": "other"}, name="c", context="other")]
    environment = {"KUBECONFIG": ":".join(map(str, files))}
    snapshot(env=environment)
    snapshot("--kube-context", "other", env=environment)
    assert tokens_seen(server) == ["Bearer first", "Bearer other"]
    assert 'did you mean "other"' in snapshot("--kube-context", "othr", env=environment, exit_code=2).stderr


def test_the_home_config_is_the_default_but_no_fallback_for_a_mistyped_list(snapshot, server, write_config):
    assert "found no kubeconfig" in snapshot(exit_code=3).stderr
    write_config({"token": "home"}, name=".kube/config")
    assert "KUBECONFIG: names no file" in snapshot(env={"KUBECONFIG": "/absent"}, exit_code=2).stderr
    assert server.requests == []
    snapshot()
    assert tokens_seen(server) == ["Bearer home"]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_token_file_is_relative_to_its_config_and_beats_a_token(snapshot, server, write_config, encoding):
    config = write_config({"token": "stale", "tokenFile": "token"}, name="elsewhere/config")
    config.with_name("token").write_text("fresh\r\n", encoding)
    snapshot("--kubeconfig", config)
    assert tokens_seen(server) == ["Bearer fresh"]


@pytest.mark.parametrize("user, header", [
    ({"token": "t0ken", "username": "", "password": ""}, "Bearer t0ken"),
    ({"token": "t0ken", "tokenFile": "absent"}, "Bearer t0ken"),
    ({"token": "t0ken", "client-key": "absent.key"}, "Bearer t0ken"),
    ({"token": "t0ken", "exec": {"apiVersion": EXEC_VERSION, "command": "false"}}, "Bearer t0ken"),
    ({"auth-provider": {"name": "oidc", "config": {"id-token": "t0ken", "refresh-token": "r"}}}, "Bearer t0ken"),
    ({"username": "ci", "password": "pw"}, "Basic Y2k6cHc="),
])
def test_a_user_that_kubectl_takes(snapshot, server, write_config, user, header):
    snapshot("--kubeconfig", write_config(user))
    assert tokens_seen(server) == [header]


def test_a_refused_oidc_token_is_left_for_kubectl_to_renew(snapshot, server, write_config):
    server.replies["/apis"] = [(401, "")]
    config = write_config({"auth-provider": {"name": "oidc", "config": {"id-token": "t0ken"}}})
    assert "run any kubectl command" in snapshot("--kubeconfig", config, exit_code=3).stderr


def test_a_server_may_be_below_a_path(snapshot, server, write_config):
    server.replies["/clusters/a/apis"] = [{"kind": "APIGroupList"}]
    snapshot("--kubeconfig", write_config(cluster={"server": server.url + "/clusters/a/?dropped=1"}))
    assert server.requests_for("/clusters/a/api/v1/nodes")[0].query == {"limit": "500"}


def test_certificates_may_be_embedded(snapshot, server, write_config, certificates):
    user = {"client-certificate-data": encoded(certificates / "admin.crt"),
            "client-key-data": encoded(certificates / "admin.key")}
    cluster = {"certificate-authority": None, "certificate-authority-data": encoded(certificates / "ca.crt")}
    snapshot("--kubeconfig", write_config(user, cluster))
    assert {request.subject for request in server.requests} == {"admin"}


@pytest.mark.parametrize("cluster", [{"certificate-authority": None}, {"tls-server-name": "impostor"}])
def test_an_unverified_server_gets_nothing_unless_the_user_says_so(snapshot, server, write_config, cluster):
    config = write_config({"token": "secret"}, cluster)
    assert "certificate" in snapshot("--kubeconfig", config, exit_code=3).stderr
    assert server.requests == []
    snapshot("--kubeconfig", config, "--kube-insecure-skip-tls-verify")
    snapshot("--kubeconfig", write_config({"token": "again"}, cluster | {"insecure-skip-tls-verify": True}))
    assert tokens_seen(server) == ["Bearer secret", "Bearer again"]


def test_the_server_name_is_verified_but_not_dialled(snapshot, server, write_config):
    snapshot("--kubeconfig", write_config(cluster={"tls-server-name": "node1"}))
    assert server.requests[0].headers["Host"] == server.url.removeprefix("https://")


@pytest.mark.parametrize("server", ["http"], indirect=True)
def test_no_credential_goes_over_plain_http(snapshot, server, write_config):
    snapshot("--kubeconfig", write_config({"token": "secret"}))
    assert tokens_seen(server) == [None]


def test_impersonation(snapshot, server, write_config):
    snapshot("--kubeconfig", write_config({"as": "ci", "as-groups": ["a", "b"], "as-user-extra": {"x/y": ["z"]}}))
    headers = server.requests[0].headers
    assert (headers["Impersonate-User"], headers.get_all("Impersonate-Group")) == ("ci", ["a", "b"])
    assert headers["Impersonate-Extra-x%2Fy"] == "z"


@pytest.mark.parametrize("user, cluster, complaint", [
    ({"auth-provider": {"name": "gcp"}}, {}, "users[0].user.auth-provider.name: only oidc"),
    ({"client-certificate": "absent.crt"}, {}, "client-certificate: cannot read this file: No such file"),
    ({"client-certificate-data": "not base64!"}, {}, "client-certificate-data: expected PEM text in base64"),
    ({"token": "one\nX-Two: 2"}, {}, "line break"),
    ({"exec": {"command": "true", "apiVersion": "v0"}}, {}, "exec.apiVersion"),
    ({}, {"server": "ftp://127.0.0.1"}, "clusters[0].cluster.server: expected a URL"),
    ({}, {"server": "https://me:pw@127.0.0.1"}, "with no user or password"),
    ({}, {"proxy-url": "socks4://127.0.0.1:1"}, "clusters[0].cluster.proxy-url: expected"),
    ({"token": "t0ken", "username": "ci"}, {}, "both a token and a username"),
    ({"tokenFile": "absent"}, {}, "tokenFile: cannot read"),
    ({"auth-provider": {"name": "oidc", "config": {}}}, {}, "run any kubectl command"),
    ({}, {"server": None}, "clusters[0].cluster.server"),
])
def test_a_bad_config_is_refused_by_field(snapshot, server, write_config, user, cluster, complaint):
    assert complaint in snapshot("--kubeconfig", write_config(user, cluster), exit_code=2).stderr
    assert server.requests == []


def test_a_plugin_runs_once_with_its_arguments_and_the_cluster(snapshot, server, write_config, plugin, certificates,
                                                               tmp_path):
    user = plugin(f'echo "$KUBERNETES_EXEC_INFO" > {tmp_path}/info; issue "{{\\"token\\": \\"$1-$WHO-$run\\"}}"',
                  args=["a b"], env=[{"name": "WHO", "value": "config"}], provideClusterInfo=True)
    snapshot("--kubeconfig", write_config(user), env={"WHO": "caller"})
    assert tokens_seen(server) == ["Bearer a b-config-1"]
    assert json.loads((tmp_path / "info").read_text())["spec"] == {"interactive": False, "cluster": {
        "server": server.url, "certificate-authority-data": encoded(certificates / "ca.crt")}}


def test_a_plugin_runs_again_on_expiry_and_on_refusal(snapshot, server, write_config, plugin):
    server.replies["/api/v1/nodes"] = [(401, "Unauthorized")]
    user = plugin('[ $run = 1 ] && year=2001 || year=2999\n'
                  'issue "{\\"token\\": \\"t$run\\", \\"expirationTimestamp\\": \\"$year-01-01T00:00:00Z\\"}"')
    snapshot("--kubeconfig", write_config(user))
    assert tokens_seen(server) == ["Bearer t1", "Bearer t2", "Bearer t3"]


def test_a_plugin_may_issue_a_certificate(snapshot, server, write_config, plugin, certificates, tmp_path):
    (tmp_path / "status").write_text(json.dumps({"clientCertificateData": (certificates / "admin.crt").read_text(),
                                                 "clientKeyData": (certificates / "admin.key").read_text()}))
    snapshot("--kubeconfig", write_config(plugin(f'issue "$(cat {tmp_path}/status)"')))
    assert {request.subject for request in server.requests} == {"admin"}


@pytest.mark.parametrize("body, fields, complaint", [
    ("echo log in first >&2; exit 7", {}, "log in first"),
    ("echo secret", {}, "printed no"),
    ("exec sleep 100", {}, "no answer in 1s"),
    ("exec yes secret", {}, "printed too much"),
    ("", {"command": "./absent", "installHint": "Install it."}, "Install it."),
    ("", {"interactiveMode": "Always"}, "needs a terminal"),
])
def test_a_failing_plugin_is_named_and_not_quoted(snapshot, server, write_config, plugin, body, fields, complaint):
    timeout = "1s" if "sleep" in body else "1m"
    done = snapshot("--kubeconfig", write_config(plugin(body, **fields)), "--kube-timeout", timeout, exit_code=3)
    assert complaint in done.stderr and "exec plugin" in done.stderr and "secret" not in done.stderr
    assert server.requests == []
