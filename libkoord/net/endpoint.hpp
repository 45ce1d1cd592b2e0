#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/exec_plugin.hpp"
#include "net/http.hpp"

namespace koord::net {

/// A Kubernetes server, and how to prove who we are. As with kubectl, no credential is sent over plain HTTP.
struct Endpoint {
  Url url;  // with no user, password or query
  Tls tls;
  ProxyRules proxies;
  std::string token;
  /// Read for each request, because the kubelet rotates it. If it cannot be read, `token` serves.
  std::string token_file;
  /// The token is that of an oidc auth-provider, which only kubectl can renew.
  bool has_oidc_token = false;
  std::string basic_authentication;  // "user:password"
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation;  // headers
};

/// A server's URL, as in a kubeconfig or an option. Nothing if it has a user or a password. A query is dropped.
std::optional<Url> parse_server_url(std::string_view text);

/// From `files`, merged as kubectl merges them: the first to define a name wins. An empty `context` is the current one.
/// Faults are bad-input Errors with file, line and field.
Endpoint endpoint_from_kubeconfig(const std::vector<std::string>& files, const std::string& context);

/// Those of $KUBECONFIG's files that exist, or else ~/.kube/config if it does.
std::vector<std::string> default_kubeconfig_files();

/// The service account of the pod that we run in, if we do.
std::optional<Endpoint> endpoint_in_cluster();

}  // namespace koord::net
