#pragma once

#include <optional>
#include <string>

#include "net/url.hpp"

namespace koord::net {

/// Which proxy a request goes through. With nothing set, none.
/// The rules are Go's (golang.org/x/net/http/httpproxy), which kubectl and kube-scheduler use. libcurl's differ.
struct ProxyRules {
  /// A kubeconfig's proxy-url. It serves every request, whatever the members below say.
  std::optional<Url> fixed;
  /// The values of the environment variables with these names.
  std::string http_proxy;
  std::string https_proxy;
  std::string no_proxy;

  /// A variable in upper case wins over the one in lower case. ALL_PROXY is not read.
  static ProxyRules from_environment();

  /// Nothing means a direct connection. Throws a bad-input Error if the variable that applies holds no proxy's URL.
  std::optional<Url> proxy_for(const Url& target) const;
};

/// An http://, https:// or socks5:// URL. socks5h:// means the same as socks5://: the proxy looks names up.
std::optional<Url> parse_proxy_url(std::string_view text);

}  // namespace koord::net
