#pragma once

#include <optional>
#include <string>

#include "common/command.hpp"
#include "net/api_client.hpp"

namespace koord::net {

/// The flags by which every command reaches Kubernetes. koordctl-kubernetes(7) describes them, so a command's own page
/// need only refer to it.
struct KubeOptions {
  /// For a command whose whole job is to ask the API server: --kubeconfig, --kube-context, --kube-timeout and
  /// --kube-insecure-skip-tls-verify. Then call api().
  void add_cluster_flags(cli::Command command);
  /// For a command about one node, which contacts nothing unless asked: those, and --kube-api, --kube-node and the
  /// --kubelet flags. Then call api_if_asked() and kubelet_if_asked().
  void add_node_flags(cli::Command command);

  bool asks_for_api() const { return use_api || !kubeconfig.empty() || !context.empty(); }
  bool asks_for_kubelet() const { return !kubelet_url.empty(); }

  // These read the credentials and load libcurl, throwing an Error if they cannot, but contact nothing.
  ApiClient api() const;
  std::optional<ApiClient> api_if_asked() const;
  std::optional<ApiClient> kubelet_if_asked() const;

  /// --kube-node, or else $NODE_NAME, or else the host's name in lower case, as the kubelet has it.
  std::string node_name() const;
  /// "/api/v1/nodes/NAME"
  std::string node_path() const;

  std::string kubeconfig;
  std::string context;
  bool use_api = false;
  bool skip_verification = false;
  /// Set it before adding the flags to change the default.
  Duration timeout = std::chrono::seconds(30);
  std::string node;
  std::string kubelet_url;
  std::string kubelet_authority;
  std::string kubelet_token_file;
  bool kubelet_skip_verification = false;
};

}  // namespace koord::net
