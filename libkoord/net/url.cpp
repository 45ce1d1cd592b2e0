#include "net/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace koord::net {

std::optional<HostAndPort> HostAndPort::parse(std::string_view text) {
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  if (text.starts_with('[') && !text.substr(0, colon).ends_with(']')) return std::nullopt;
  if (colon == std::string_view::npos) return HostAndPort{std::string(text), ""};
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return std::nullopt;
  return HostAndPort{std::string(text.substr(0, colon)), std::to_string(*port)};
}

std::optional<Url> Url::parse(std::string_view text) {
  const bool is_https = text.starts_with("https://");
  if (!is_https && !text.starts_with("http://")) return std::nullopt;
  if (std::any_of(text.begin(), text.end(), [](unsigned char letter) { return letter <= ' '; })) return std::nullopt;
  text.remove_prefix(text.find("//") + 2);
  const std::string_view authority = text.substr(0, text.find_first_of("/?#"));
  const std::optional<HostAndPort> server = HostAndPort::parse(authority);
  if (!server || server->host.empty() || authority.find('@') != std::string_view::npos) return std::nullopt;
  return Url{is_https, *server, std::string(text.substr(authority.size()))};
}

bool Url::is_loopback() const {
  const std::string& host = server.host;
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::string Url::text() const {
  return (is_https ? "https://" : "http://") + server.host + (server.port.empty() ? "" : ":") + server.port + rest;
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
