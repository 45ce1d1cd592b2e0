"""Paging, and every way in which a server can fail us. A snapshot that is not whole must never look whole."""
import json
import shutil

import pytest

from net.loopback import Server, nodes_page as page, status

NODES = "/api/v1/nodes"
AT_ONCE = ("Retry-After", "0")


def names_in(done):
    return [item["metadata"]["name"] for item in json.loads(done.stdout)["items"]]


def test_pages_are_followed_past_an_empty_one(snapshot, server, write_config):
    server.replies[NODES] = [page("a", "b", following="x+y/="), page(following="z"), page("c")]
    assert names_in(snapshot("--kubeconfig", write_config(), "--chunk-size", 2)) == ["a", "b", "c"]
    assert [request.query for request in server.requests if request.path == NODES] == [
        {"limit": "2"}, {"limit": "2", "continue": "x+y/="}, {"limit": "2", "continue": "z"}]


@pytest.mark.parametrize("fault", [(429, "", ("Retry-After", "1")), (500, "", AT_ONCE), (503, "", AT_ONCE),
                                   (504, "", AT_ONCE), "close", "reset"])
def test_a_page_is_asked_for_again_after_a_passing_fault(snapshot, server, write_config, fault):
    # libcurl itself tries again on a connection that it has used before.
    server.headers = [("Connection", "close")]
    server.replies[NODES] = [page("a", following="more"), fault, page("b")]
    assert names_in(snapshot("--kubeconfig", write_config())) == ["a", "b"]
    assert [request.query.get("continue") for request in server.requests_for(NODES)] == [None, "more", "more"]


@pytest.mark.parametrize("fault", ["close", "reset"])
def test_a_connection_that_is_lost_in_its_handshake_is_made_again(snapshot, server, write_config, fault):
    server.handshakes = [fault]
    snapshot("--kubeconfig", write_config())
    assert server.handshakes == []


@pytest.mark.parametrize("faults, exit_code", [(10, 0), (11, 3)])
def test_there_are_ten_retries(snapshot, server, write_config, faults, exit_code):
    server.replies[NODES] = [(503, "", AT_ONCE)] * faults
    snapshot("--kubeconfig", write_config(), exit_code=exit_code)
    assert len(server.requests_for(NODES)) == 11


@pytest.mark.parametrize("code", [301, 302, 303, 307, 308])
def test_a_redirect_is_followed_with_the_credentials(snapshot, server, write_config, code):
    server.replies = {NODES: [(code, "", ("Location", "../v2/nodes"))], "/api/v2/nodes": [page("a")]}
    assert names_in(snapshot("--kubeconfig", write_config({"token": "t0ken"}))) == ["a"]
    assert server.requests_for("/api/v2/nodes")[0].headers["Authorization"] == "Bearer t0ken"


def test_no_credential_follows_a_redirect_to_another_server(snapshot, server, write_config, certificates):
    user = {"token": "t0ken", "as": "ci", "client-certificate": str(certificates / "admin.crt"),
            "client-key": str(certificates / "admin.key")}
    with Server(certificates) as other:
        server.replies[NODES] = [(307, "", ("Location", other.url + NODES))]
        snapshot("--kubeconfig", write_config(user))
    assert [(request.headers["Authorization"], request.headers["Impersonate-User"], request.subject)
            for request in (server.requests[0], *other.requests)] == [("Bearer t0ken", "ci", "admin"), (None,) * 3]


def test_a_redirect_to_plain_http_or_without_end_is_refused(snapshot, server, write_config):
    with Server() as plain:
        server.replies[NODES] = [(307, "", ("Location", plain.url + NODES))]
        assert "to plain HTTP" in snapshot("--kubeconfig", write_config(), exit_code=3).stderr
    assert plain.requests == []
    server.replies[NODES] = [(307, "", ("Location", NODES))] * 20
    assert "too many redirects" in snapshot("--kubeconfig", write_config(), exit_code=3).stderr
    assert len(server.replies[NODES]) == 10


def test_a_rotated_client_certificate_gets_a_new_connection(snapshot, server, write_config, certificates, tmp_path):
    def install(name):
        for suffix in (".crt", ".key"):
            shutil.copy(certificates / (name + suffix), tmp_path / ("current" + suffix))

    def rotate(_):
        install("server")
        return page(following="more")

    install("admin")
    server.replies[NODES] = [rotate]
    snapshot("--kubeconfig", write_config({"client-certificate": "current.crt", "client-key": "current.key"}))
    assert [request.subject for request in server.requests_for(NODES)] == ["admin", "node1"]
    assert len({request.client for request in server.requests}) == 2


@pytest.mark.parametrize("reply, complaint", [
    ((401, status("Unauthorized")), "401 Unauthorized (the credentials are missing, wrong or expired)"),
    ((403, status("ci cannot list")), "ci cannot list (get the right to list them, or go without: --skip nodes)"),
    ((404, "404 page not found\n"), "404 Not Found"),
    ((410, status("too old")), "410 Gone: too old"),
    ((429, "", ("Retry-After", "600")), "429 Too Many Requests"),
    ((502, "<html>\x1b[2J\n<body>"), ": 502"),
    ((302, ""), "302"),
    ({"kind": "PodList", "items": []}, "not a NodeList"),
    ("<html>Please log in</html>", "unexpected reply"),
    ({}, "not a list"),
    ((429, ""), "429 Too Many Requests"),
    ((503, ""), "503"),
    ((503, "", ("Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT")), "503"),
    ((400, "", AT_ONCE), "400"),
    ("cut", "the reply is cut short"),
    ((None, b'HTTP/1.1 200 OK\r\n\r\n{"kind": "NodeList", "items": [{"metadata": {"name": "b"}}'), "cut short"),
    ((None, b"SSH-2.0-OpenSSH\r\n"), "not HTTP"),
    ((204, ""), "not a JSON object"),
    (json.dumps(page("b")) * 2, "unexpected reply"),
    ({"kind": "NodeList", "items": {"b": {}}}, "not a list of objects"),
    ({"kind": "NodeList", "items": ["b"]}, "not a list of objects"),
    ({"kind": "NodeList", "metadata": {"remainingItemCount": 3}, "items": []}, "there is no next page"),
    ('{"kind": "NodeList", "items": [{"metadata"', "unexpected reply"),
    (page(following="more"), "the same page again"),
])
def test_a_failed_page_fails_the_snapshot(snapshot, server, write_config, reply, complaint):
    server.replies[NODES] = [page("a", following="more"), reply]
    done = snapshot("--kubeconfig", write_config(), exit_code=3)
    assert complaint in done.stderr and server.url + NODES in done.stderr
    assert done.stdout
    with pytest.raises(json.JSONDecodeError):
        json.loads(done.stdout)


def test_pages_that_lead_in_a_circle_fail_the_snapshot(snapshot, server, write_config):
    server.replies[NODES] = [page("a", following="x"), page("b", following="y"), page("a", following="x")]
    assert "the same page again" in snapshot("--kubeconfig", write_config(), exit_code=3).stderr


def test_a_snapshot_that_is_cut_anywhere_is_refused_by_simulate(koordctl, snapshot, server, write_config):
    nodes = [{"metadata": {"name": name}, "status": {"allocatable": {"pods": "1"}}} for name in "ab"]
    server.replies[NODES] = [page() | {"items": nodes}]
    text = snapshot("--kubeconfig", write_config()).stdout.rstrip()
    koordctl("simulate", "-f", "-", stdin=text)
    for end in [at for at, letter in enumerate(text) if letter in ",\n]}"]:
        koordctl("simulate", "-f", "-", stdin=text[:end], exit_code=2)


@pytest.mark.parametrize("discovery, exit_code", [
    ({"kind": "APIResourceList", "resources": [{"name": "replicasets"}]}, 0),
    ({"kind": "APIResourceList", "resources": [{"name": "deployments"}]}, 3),
    ((404, "404 page not found"), 3),
])
def test_a_404_means_no_such_kind_only_if_its_group_says_so(snapshot, server, write_config, discovery, exit_code):
    apps = {"name": "apps", "versions": [{"version": "v1"}]}
    server.replies = {"/apis": [{"kind": "APIGroupList", "groups": [apps]}],
                      "/apis/apps/v1/deployments": [(404, "404 page not found")], "/apis/apps/v1": [discovery]}
    snapshot("--kubeconfig", write_config(), exit_code=exit_code)


@pytest.mark.parametrize("name", ["config", "token", "client.crt"])
def test_a_snapshot_replaces_no_credential(snapshot, server, write_config, certificates, tmp_path, name):
    shutil.copy(certificates / "admin.crt", tmp_path / "client.crt")
    (tmp_path / "token").write_text("t0ken")
    write_config({"tokenFile": "token", "client-certificate": "client.crt",
                  "client-key": str(certificates / "admin.key")})
    before = (tmp_path / name).read_bytes()
    snapshot("--output-file", tmp_path / name, env={"KUBECONFIG": str(tmp_path / "config")}, exit_code=2)
    assert (tmp_path / name).read_bytes() == before and server.requests == []


def test_a_silent_server_costs_one_timeout_and_not_the_old_file(snapshot, server, write_config, tmp_path):
    server.replies[NODES] = ["hang"]
    (old := tmp_path / "cluster.json").write_text("old")
    done = snapshot("--kubeconfig", write_config(), "--kube-timeout", "1s", "--output-file", old, exit_code=3)
    assert "no answer in 1s" in done.stderr
    assert old.read_text() == "old"


def test_a_kind_is_taken_in_another_version_if_ours_is_not_served(snapshot, server, write_config):
    group = {"name": "resource.k8s.io", "versions": [
        {"version": version, "groupVersion": f"resource.k8s.io/{version}"} for version in ("v1alpha3", "v1beta2")]}
    server.replies = {"/apis": [{"kind": "APIGroupList", "groups": [group]}],
                      "/apis/resource.k8s.io/v1alpha3/deviceclasses": [(404, "")],
                      "/apis/resource.k8s.io/v1alpha3": [{"kind": "APIResourceList", "resources": []}],
                      "/apis/resource.k8s.io/v1beta2/deviceclasses": [page("gpu") | {"kind": "DeviceClassList"}]}
    assert json.loads(snapshot("--kubeconfig", write_config()).stdout)["items"] == [
        {"apiVersion": "resource.k8s.io/v1beta2", "kind": "DeviceClass", "metadata": {"name": "gpu"}}]


def test_what_is_skipped_is_not_asked_for_and_is_recorded(snapshot, server, write_config):
    done = snapshot("--kubeconfig", write_config(), "--skip", "nodes,services")
    assert json.loads(done.stdout)["skipped"] == ["nodes", "services"] and "skipped nodes, services" in done.stderr
    assert NODES not in [request.path for request in server.requests]
    assert 'did you mean "nodes"' in snapshot("--skip", "node", exit_code=2).stderr
