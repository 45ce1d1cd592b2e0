"""Reaching the API server through a proxy. test_against_kubectl.py holds these rules against kubectl's."""
import pytest

from net.loopback import Proxy

# libcurl takes a name under .localhost for the loopback without asking anyone, and the rules take it for any other.
HOST = "api.cluster.localhost"


@pytest.fixture
def by_name(snapshot, server, proxy, write_config):
    """Takes a snapshot from HOST. In the settings, PROXY stands for the proxy's address and PORT for the server's."""
    def filled(settings):
        return {name: value.replace("PROXY", f"127.0.0.1:{proxy.port}").replace("PORT", str(server.port))
                for name, value in settings.items()}

    def run(env=None, cluster=None, **options):
        named = {"server": server.url.replace("127.0.0.1", HOST), "tls-server-name": "node1"}
        return snapshot("--kubeconfig", write_config(cluster=named | filled(cluster or {})), env=filled(env or {}),
                        **options)

    return run


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("server", ["http", "https"], indirect=True)
def test_the_configs_proxy_gets_the_name_and_the_login(by_name, proxy, scheme):
    by_name({"NO_PROXY": "*"}, {"proxy-url": f"{scheme}://me:p%2Fw@d@PROXY"})
    assert proxy.requests == [(scheme, HOST, "me:p/w@d")]


@pytest.mark.parametrize("env, is_used", [
    ({"HTTPS_PROXY": "http://PROXY"}, True),
    ({"https_proxy": "PROXY"}, True),
    ({"HTTPS_PROXY": "socks5://PROXY", "https_proxy": "not a URL"}, True),
    ({"HTTP_PROXY": "PROXY"}, False),
    ({"ALL_PROXY": "http://PROXY", "all_proxy": "http://PROXY"}, False),
    ({"HTTPS_PROXY": "PROXY", "NO_PROXY": "*.cluster.localhost"}, False),
    ({"HTTPS_PROXY": "PROXY", "NO_PROXY": f"{HOST}:PORT"}, False),
    ({"HTTPS_PROXY": "PROXY", "NO_PROXY": f"{HOST}:1"}, True),
    ({"HTTPS_PROXY": "PROXY", "NO_PROXY": HOST, "no_proxy": "other"}, False),
    ({"HTTPS_PROXY": "PROXY", "NO_PROXY": "other", "no_proxy": HOST}, True),
])
def test_the_environment_chooses_the_proxy(by_name, proxy, env, is_used):
    by_name(env)
    assert [host for _, host, _ in proxy.requests] == [HOST] * is_used


def test_only_the_configs_proxy_is_used_for_the_loopback(snapshot, proxy, write_config):
    snapshot("--kubeconfig", write_config(), env={"HTTPS_PROXY": proxy.url})
    assert proxy.requests == []
    snapshot("--kubeconfig", write_config(cluster={"proxy-url": proxy.url}))
    assert proxy.requests == [("http", "127.0.0.1", None)]


def test_an_https_proxy_is_verified_by_the_clusters_authority(snapshot, server, write_config, certificates):
    with Proxy(server, certificates) as proxy:
        unknown = {"proxy-url": proxy.url, "certificate-authority": None}
        assert "certificate" in snapshot("--kubeconfig", write_config(cluster=unknown), exit_code=3).stderr
        assert proxy.requests == []
        snapshot("--kubeconfig", write_config(cluster={"proxy-url": proxy.url}))
        assert len(proxy.requests) == 1


def test_a_proxy_that_refuses_is_named_and_not_asked_again(by_name, proxy):
    proxy.refusal = b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n"
    done = by_name({"HTTPS_PROXY": "PROXY"}, exit_code=3)
    assert f"status 407, through the proxy {proxy.url}" in done.stderr and len(proxy.requests) == 1


def test_a_variable_that_holds_no_proxy_is_not_bypassed(by_name, server):
    assert "HTTPS_PROXY: expected" in by_name({"HTTPS_PROXY": "htp://PROXY"}, exit_code=2).stderr
    assert server.requests == []
