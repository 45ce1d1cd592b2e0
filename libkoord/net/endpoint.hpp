#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/http.hpp"

namespace koord::net {

/// A kubeconfig's `exec` block: a command that prints credentials.
struct ExecPlugin {
  std::vector<std::string> command;
  std::vector<std::string> environment;  // "NAME=value"
  std::string api_version;
  std::string install_hint;
  enum class Terminal { never, if_available, always } terminal = Terminal::if_available;
  std::string cluster_json;  // empty unless the plugin asks to be told about the cluster
};

/// A Kubernetes server, and how to prove who we are. As with kubectl, no credential is sent over plain HTTP.
struct Endpoint {
  std::string url;  // without a final slash
  Tls tls;
  std::string proxy;  // as in Request
  std::string token;
  std::string token_file;  // read for each request, because the kubelet rotates it
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation;  // headers
};

/// From `files`, merged as kubectl merges them: the first to define a name wins. An empty `context` is the current one.
/// Faults are bad-input Errors with file, line and field.
Endpoint endpoint_from_kubeconfig(const std::vector<std::string>& files, const std::string& context);

/// Those of $KUBECONFIG's files that exist, or else ~/.kube/config if it does.
std::vector<std::string> default_kubeconfig_files();

/// The service account of the pod that we run in, if we do.
std::optional<Endpoint> endpoint_in_cluster();

}  // namespace koord::net
