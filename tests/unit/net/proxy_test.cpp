#include "net/proxy.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"

using namespace koord;

namespace {

std::string proxy_of(const net::ProxyRules& rules, std::string_view target) {
  const std::optional<net::Url> proxy = rules.proxy_for(net::Url::parse(target).value());
  return proxy ? proxy->text_with_secrets() : "direct";
}

bool no_proxy_exempts(std::string no_proxy, std::string_view server) {
  return proxy_of({.https_proxy = "proxy", .no_proxy = std::move(no_proxy)}, fmt::format("https://{}", server)) ==
         "direct";
}

}  // namespace

TEST_CASE("each scheme has its own proxy, which is HTTP unless it says otherwise") {
  const net::ProxyRules rules{.http_proxy = "me:pw@plain:3128", .https_proxy = "socks5h://secure"};
  CHECK(proxy_of(rules, "http://host") == "http://me:pw@plain:3128");
  CHECK(proxy_of(rules, "https://host") == "socks5://secure");
  CHECK(proxy_of({.http_proxy = "plain"}, "https://host") == "direct");
}

TEST_CASE("a kubeconfig's proxy has no exceptions") {
  CHECK(proxy_of({.fixed = net::parse_proxy_url("http://fixed"), .no_proxy = "*"}, "https://localhost") ==
        "http://fixed");
}

TEST_CASE("a bad proxy is an error only where it would be used") {
  CHECK_THROWS_AS(proxy_of({.https_proxy = "socks4://old"}, "https://host"), Error);
  CHECK(proxy_of({.https_proxy = "socks4://old", .no_proxy = "host"}, "https://host") == "direct");
}

TEST_CASE("the loopback needs no entry in NO_PROXY") {
  for (const char* server : {"localhost:1", "127.9.9.9", "[::1]", "[::ffff:127.0.0.1]"})
    CHECK(no_proxy_exempts("", server));
  for (const char* server : {"a.localhost", "127.0.0.1.example", "128.0.0.1", "[::2]"})
    CHECK(!no_proxy_exempts("", server));
}

TEST_CASE("a name in NO_PROXY covers its subdomains, and with a leading dot only those") {
  CHECK(no_proxy_exempts("other, Corp.example ", "corp.EXAMPLE"));
  for (const char* entry : {"corp.example", ".corp.example", "*.corp.example", "*"}) {
    CHECK(no_proxy_exempts(entry, "api.corp.example"));
  }
  for (const char* entry : {".corp.example", "*.corp.example", "orp.example", "*corp.example", "", ",", ":443"}) {
    CHECK(!no_proxy_exempts(entry, "corp.example"));
  }
}

TEST_CASE("a port in NO_PROXY must be the server's") {
  CHECK(no_proxy_exempts("host:443", "host"));
  CHECK(no_proxy_exempts("10.0.0.1:6443", "10.0.0.1:6443"));
  CHECK(no_proxy_exempts("[fd00::1]:6443", "[fd00:0::1]:6443"));
  CHECK(!no_proxy_exempts("host:443", "host:6443"));
  CHECK(!no_proxy_exempts("10.0.0.1:6443", "10.0.0.1"));
}

TEST_CASE("an address or a block in NO_PROXY covers only addresses of its family") {
  CHECK(no_proxy_exempts("fd00::1", "[fd00::1]:6443"));
  CHECK(no_proxy_exempts("10.96.0.0/12", "10.111.255.255"));
  CHECK(no_proxy_exempts("fd00::/8", "[fdff::1]"));
  CHECK(!no_proxy_exempts("10.96.0.0/12", "10.112.0.0"));
  CHECK(!no_proxy_exempts("10.0.0.0/33", "10.0.0.0"));
  CHECK(!no_proxy_exempts("::/0", "10.0.0.1"));
  CHECK(!no_proxy_exempts("0.0.0.0/0", "[fd00::1]"));
  CHECK(!no_proxy_exempts("0.0.0.0/0", "host"));
  CHECK(!no_proxy_exempts(".0.1", "10.0.0.1"));
}
