#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace koord::net {

/// "host:80" or "[::1]:80", apart. The port may be empty; an IPv6 host keeps its brackets.
struct HostAndPort {
  std::string host;
  std::string port;

  static std::optional<HostAndPort> parse(std::string_view text);
};

struct Url {
  bool is_https = false;
  HostAndPort server;
  std::string rest;  // the path and query

  /// Only http:// and https://, with no user or password.
  static std::optional<Url> parse(std::string_view text);
  bool is_loopback() const;
  std::string text() const;
};

/// `text` made safe as one segment of a path, or as a value in a query.
std::string url_escaped(std::string_view text);

}  // namespace koord::net
