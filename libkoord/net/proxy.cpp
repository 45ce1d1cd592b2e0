#include "net/proxy.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace koord::net {
namespace {

struct IpAddress {
  /// An IPv4 address is held as ::ffff:a.b.c.d.
  std::array<unsigned char, 16> bytes{};

  static std::optional<IpAddress> parse(const std::string& text) {
    const std::string as_v6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
    const bool has_v4_dots = text.find(':') != std::string::npos || std::ranges::count(text, '.') == 3;
    IpAddress address;
    if (!has_v4_dots || ::inet_pton(AF_INET6, as_v6.c_str(), address.bytes.data()) != 1) return std::nullopt;
    return address;
  }

  bool shares_prefix(const IpAddress& other, std::int64_t bits) const {
    for (std::int64_t bit = 0; bit < bits; ++bit) {
      if (((bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
    }
    return true;
  }

  bool is_v4() const { return shares_prefix(*parse("0.0.0.0"), 96); }
  bool is_loopback() const { return shares_prefix(*parse("127.0.0.0"), 96 + 8) || bytes == parse("::1")->bytes; }
};

/// `block` is as in "10.0.0.0/8".
bool is_in_block(const IpAddress& address, const std::string& block) {
  const std::string written = block.substr(0, block.find('/'));
  const std::optional<IpAddress> network = IpAddress::parse(written);
  const std::optional<std::int64_t> length = parse_integer(block.substr(written.size() + 1));
  const int width = written.find(':') == std::string::npos ? 32 : 128;
  if (!network || !length || *length < 0 || *length > width) return false;
  return network->is_v4() == address.is_v4() && address.shares_prefix(*network, 128 - width + *length);
}

/// "example.com" stands for that name and those under it. ".example.com" and "*.example.com" leave the name itself out.
bool is_in_domain(const std::string& host, std::string_view domain) {
  if (domain.starts_with("*.")) domain.remove_prefix(1);
  if (domain.starts_with('.')) return host.ends_with(domain);
  return host == domain || host.ends_with("." + std::string(domain));
}

/// Whether one entry of NO_PROXY, in lower case, covers `target`. A name is never looked up to match an address.
bool exempts(const std::string& entry, const Url& target) {
  if (entry == "*") return true;
  const std::string host = ascii_lower_case(target.server.bare_host());
  const std::optional<IpAddress> address = IpAddress::parse(host);
  if (entry.find('/') != std::string::npos) return address && is_in_block(*address, entry);

  // An IPv6 address is in brackets if, and only if, a port follows.
  if (entry.ends_with(']')) return false;
  const HostAndPort named = HostAndPort::parse(entry).value_or(HostAndPort{.host = entry});
  if (named.host.empty() || (!named.port.empty() && named.port != target.port())) return false;
  if (!address) return is_in_domain(host, named.host);
  const std::optional<IpAddress> named_address = IpAddress::parse(named.bare_host());
  return named_address && named_address->bytes == address->bytes;
}

bool is_exempt(const Url& target, std::string_view no_proxy) {
  const std::optional<IpAddress> address = IpAddress::parse(target.server.bare_host());
  if (target.server.host == "localhost" || (address && address->is_loopback())) return true;
  return std::ranges::any_of(split(no_proxy, ","),
                             [&](std::string_view entry) { return exempts(ascii_lower_case(trim(entry)), target); });
}

std::string proxy_variable(const char* upper_case_name) {
  for (const std::string& name : {std::string(upper_case_name), ascii_lower_case(upper_case_name)}) {
    if (std::string value = environment_variable(name.c_str()); !value.empty()) return value;
  }
  return "";
}

}  // namespace

ProxyRules ProxyRules::from_environment() {
  return {.http_proxy = proxy_variable("HTTP_PROXY"),
          .https_proxy = proxy_variable("HTTPS_PROXY"),
          .no_proxy = proxy_variable("NO_PROXY")};
}

std::optional<Url> ProxyRules::proxy_for(const Url& target) const {
  if (fixed) return fixed;
  const std::string& written = target.is_https() ? https_proxy : http_proxy;
  if (written.empty() || is_exempt(target, no_proxy)) return std::nullopt;
  const bool has_scheme = written.find("://") != std::string::npos;
  if (std::optional<Url> proxy = parse_proxy_url(has_scheme ? written : "http://" + written)) return proxy;
  throw Error::bad_input("expected an http://, https:// or socks5:// URL",
                         {.field = target.is_https() ? "HTTPS_PROXY" : "HTTP_PROXY"});
}

std::optional<Url> parse_proxy_url(std::string_view text) {
  std::optional<Url> url = Url::parse(text);
  if (!url) return std::nullopt;
  if (url->scheme == "socks5h") url->scheme = "socks5";
  if (url->scheme != "http" && url->scheme != "https" && url->scheme != "socks5") return std::nullopt;
  return url;
}

}  // namespace koord::net
