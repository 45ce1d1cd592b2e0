#include "net/url.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.hpp"

namespace koord::net {
namespace {

/// The length of the scheme in "scheme://...", or 0 if `text` does not start so.
std::size_t scheme_length(std::string_view text) {
  const std::size_t end = text.find("://");
  if (end == std::string_view::npos) return 0;
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '+' || letter == '-' || letter == '.';
  };
  return std::ranges::all_of(text.substr(0, end), is_allowed) ? end : 0;
}

void set_path_and_query(Url& url, std::string_view text) {
  text = text.substr(0, text.find('#'));
  const std::size_t mark = text.find('?');
  url.path = text.substr(0, mark);
  url.query = mark == std::string_view::npos ? "" : text.substr(mark + 1);
}

/// RFC 3986, 5.2.4.
std::string without_dot_segments(std::string_view path) {
  const std::vector<std::string_view> segments = split(path, "/");
  std::vector<std::string_view> kept;
  for (const std::string_view segment : segments) {
    if (segment == ".." && kept.size() > 1) kept.pop_back();
    if (segment != "." && segment != "..") kept.push_back(segment);
  }
  if (path.ends_with("/.") || path.ends_with("/..")) kept.emplace_back();
  return join(kept, "/");
}

}  // namespace

std::optional<HostAndPort> HostAndPort::parse(std::string_view text) {
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  if (text.starts_with('[') && !text.substr(0, colon).ends_with(']')) return std::nullopt;
  if (colon == std::string_view::npos) return HostAndPort{std::string(text), ""};
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return std::nullopt;
  return HostAndPort{std::string(text.substr(0, colon)), std::to_string(*port)};
}

std::string HostAndPort::bare_host() const { return host.starts_with('[') ? host.substr(1, host.size() - 2) : host; }

std::string HostAndPort::text() const { return port.empty() ? host : host + ":" + port; }

std::optional<Url> Url::parse(std::string_view text) {
  const auto is_space_or_control = [](unsigned char letter) { return letter <= ' ' || letter == 0x7f; };
  const std::size_t length = scheme_length(text);
  if (length == 0 || std::ranges::any_of(text, is_space_or_control)) return std::nullopt;
  Url url{.scheme = ascii_lower_case(text.substr(0, length))};
  text.remove_prefix(length + std::string_view("://").size());

  std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  set_path_and_query(url, text.substr(authority.size()));
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    url.user_info = authority.substr(0, at);
    authority.remove_prefix(at + 1);
  }
  const std::optional<HostAndPort> server = HostAndPort::parse(authority);
  if (!server || server->host.empty()) return std::nullopt;
  url.server = *server;
  return url;
}

std::optional<Url> Url::parse_http(std::string_view text) {
  std::optional<Url> url = parse(text);
  if (url && url->scheme != "http" && url->scheme != "https") return std::nullopt;
  return url;
}

std::string Url::port() const {
  if (!server.port.empty()) return server.port;
  if (scheme.starts_with("socks")) return "1080";
  return is_https() ? "443" : "80";
}

bool Url::has_origin_of(const Url& other) const {
  return scheme == other.scheme && port() == other.port() &&
         ascii_lower_case(server.host) == ascii_lower_case(other.server.host);
}

Url Url::below(std::string_view path_and_query) const {
  Url url = *this;
  set_path_and_query(url, path.substr(0, path.find_last_not_of('/') + 1).append(path_and_query));
  return url;
}

std::optional<Url> Url::redirected_to(std::string_view location) const {
  std::string target(location);
  if (location.starts_with("//")) {
    target.insert(0, scheme + ":");
  } else if (scheme_length(location) == 0) {
    Url base = without_query();
    if (location.starts_with('/')) {
      base.path.clear();
    } else if (!location.starts_with('?')) {
      base.path = path.substr(0, path.rfind('/')) + "/";
    }
    target.insert(0, base.text_with_secrets());
  }
  std::optional<Url> url = parse_http(target);
  if (url) url->path = without_dot_segments(url->path);
  return url;
}

Url Url::without_query() const {
  Url url = *this;
  url.query.clear();
  return url;
}

std::string Url::shown() const { return masked_url(text_with_secrets()); }

std::string Url::text_with_secrets() const {
  return fmt::format("{}://{}{}{}{}{}{}", scheme, user_info, user_info.empty() ? "" : "@", server.text(), path,
                     query.empty() ? "" : "?", query);
}

std::string masked_url(std::string_view text) {
  const std::size_t length = scheme_length(text);
  std::string shown(text.substr(0, length == 0 ? 0 : length + std::string_view("://").size()));
  text.remove_prefix(shown.size());

  // A password that was not escaped may hold any letter, so all before the last @ is taken for one.
  const std::size_t at = text.rfind('@');
  if (at != std::string_view::npos) {
    // If a ? comes first, either that is in the password or the @ is in the query.
    if (text.find_first_of("?#") < at) return shown + "xxxxx";
    shown += "xxxxx@";
    text.remove_prefix(at + 1);
  }
  const std::size_t mark = text.find_first_of("?#");
  if (mark == std::string_view::npos) return shown.append(text);
  return shown.append(text.substr(0, mark + 1)).append("xxxxx");
}

std::string url_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("-._~").find(letter) != std::string_view::npos;
    escaped += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace koord::net
