#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace koord::net {

/// "host:80" or "[::1]:80", apart. The port may be empty; an IPv6 host keeps its brackets.
struct HostAndPort {
  std::string host;
  std::string port;

  static std::optional<HostAndPort> parse(std::string_view text);
  /// Without brackets.
  std::string bare_host() const;
  std::string text() const;
};

/// "SCHEME://[USER[:PASSWORD]@]HOST[:PORT][/PATH][?QUERY]". Formatting one with fmt gives shown().
struct Url {
  std::string scheme;     // in lower case
  std::string user_info;  // "user:password", escaped as it was written
  HostAndPort server;
  std::string path;   // empty, or starting with a slash
  std::string query;  // without the question mark

  /// Takes any scheme. A fragment is dropped.
  static std::optional<Url> parse(std::string_view text);
  /// Takes only http:// and https://.
  static std::optional<Url> parse_http(std::string_view text);

  bool is_https() const { return scheme == "https"; }
  /// The port that was written, or else the scheme's own.
  std::string port() const;
  /// Whether scheme, host and port are the same.
  bool has_origin_of(const Url& other) const;

  /// This URL's path with `path_and_query` after it, as in "/api/v1/nodes?limit=5". Its own query is dropped.
  Url below(std::string_view path_and_query) const;
  /// Where a redirect from this URL leads, given its Location header. Nothing unless that is HTTP or HTTPS.
  std::optional<Url> redirected_to(std::string_view location) const;
  Url without_query() const;

  /// For messages, logs and reports: see masked_url().
  std::string shown() const;
  /// All of it, for sending a request and nothing else.
  std::string text_with_secrets() const;
};

/// `text` with "xxxxx" in place of its user, password, query and fragment. It need not be a valid URL. One that has
/// none of those is returned as it is.
std::string masked_url(std::string_view text);

/// `text` made safe as one segment of a path, or as a value in a query.
std::string url_escaped(std::string_view text);

}  // namespace koord::net

template <>
struct fmt::formatter<koord::net::Url> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const koord::net::Url& url, format_context& context) const {
    const std::string text = url.shown();
    return std::copy(text.begin(), text.end(), context.out());
  }
};
