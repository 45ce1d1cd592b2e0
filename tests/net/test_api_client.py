"""Paging, and every way in which a server can fail us. A snapshot that is not whole must never look whole."""
import json

import pytest

NODES = "/api/v1/nodes"


def page(*names, following=None):
    items = [{"metadata": {"name": name}} for name in names]
    return {"kind": "NodeList", "metadata": {"continue": following}, "items": items}


def status(message):
    return {"kind": "Status", "message": message}


def names_in(done):
    return [item["metadata"]["name"] for item in json.loads(done.stdout)["items"]]


def test_pages_are_followed_past_an_empty_one(snapshot, server, write_config):
    server.replies[NODES] = [page("a", "b", following="x+y/="), page(following="z"), page("c")]
    assert names_in(snapshot("--kubeconfig", write_config(), "--chunk-size", 2)) == ["a", "b", "c"]
    assert [request.query for request in server.requests if request.path == NODES] == [
        {"limit": "2"}, {"limit": "2", "continue": "x+y/="}, {"limit": "2", "continue": "z"}]


def test_a_request_that_is_told_to_wait_comes_back(snapshot, server, write_config):
    server.replies[NODES] = [(429, "", ("Retry-After", "1")), page("a")]
    assert names_in(snapshot("--kubeconfig", write_config())) == ["a"]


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
