#include "net/url.hpp"

#include <doctest/doctest.h>

using namespace koord;

TEST_CASE("a URL comes apart, and goes together again") {
  const net::Url url = net::Url::parse("HTTPS://me:p@w@[::1]:6443/a/b?c=d#e").value();
  CHECK(url.scheme == "https");
  CHECK(url.user_info == "me:p@w");
  CHECK(url.server.bare_host() == "::1");
  CHECK(url.port() == "6443");
  CHECK(url.path == "/a/b");
  CHECK(url.query == "c=d");
  CHECK(url.text_with_secrets() == "https://me:p@w@[::1]:6443/a/b?c=d");
  CHECK(fmt::format("{}", url) == "https://xxxxx@[::1]:6443/a/b?xxxxx");
}

TEST_CASE("what is no URL is refused") {
  for (const char* text : {"", "host:80", "://host", "http://", "http://:80", "http://host:x", "http://host:65536",
                           "http://[::1", "http://a b", "http://host/\r\nX: y", "http://me:p/w@host"}) {
    CAPTURE(std::string_view(text));
    CHECK(!net::Url::parse(text));
  }
  CHECK(!net::Url::parse_http("file://host/etc"));
}

TEST_CASE("masking leaves an ordinary URL alone, and hides secrets even in a broken one") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"http://host:80/a/", "http://host:80/a/"},
      {"filter", "filter"},
      {"http://token@host", "http://xxxxx@host"},
      {"me:secret@host/x", "xxxxx@host/x"},
      {"me:se://cret@host", "xxxxx@host"},
      {"http://me:se/cr et@host/x", "http://xxxxx@host/x"},
      {"http://me:se?cret@host/x", "http://xxxxx"},
      {"http://host/x?key=se@cret", "http://xxxxx"},
      {"http://host/x?key=secret", "http://host/x?xxxxx"},
      {"http://host#secret", "http://host#xxxxx"},
  };
  for (const auto& [text, shown] : cases) CHECK(net::masked_url(text) == shown);
}

TEST_CASE("a path goes below a server's own") {
  CHECK(net::Url::parse("https://host")->below("/api?a=b").text_with_secrets() == "https://host/api?a=b");
  CHECK(net::Url::parse("https://host/k8s//?c")->below("/api").text_with_secrets() == "https://host/k8s/api");
}

TEST_CASE("a Location is resolved against the URL that gave it") {
  const net::Url base = net::Url::parse("https://me:pw@host/a/b?c").value();
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"/x?y", "https://me:pw@host/x?y"},   {"x", "https://me:pw@host/a/x"},
      {"../../x", "https://me:pw@host/x"},  {".", "https://me:pw@host/a/"},
      {"?y", "https://me:pw@host/a/b?y"},   {"/x?to=http://y", "https://me:pw@host/x?to=http://y"},
      {"//other:1/x", "https://other:1/x"}, {"http://other", "http://other"},
  };
  for (const auto& [location, target] : cases)
    CHECK(base.redirected_to(location).value().text_with_secrets() == target);
  CHECK(!base.redirected_to("file://host/etc/passwd"));
}

TEST_CASE("an origin is a scheme, a host and a port") {
  const net::Url url = net::Url::parse("https://host/a").value();
  CHECK(url.has_origin_of(net::Url::parse("https://me@HOST:443/b").value()));
  for (const char* other : {"http://host:443", "https://host:444", "https://a.host"}) {
    CHECK(!url.has_origin_of(net::Url::parse(other).value()));
  }
}
