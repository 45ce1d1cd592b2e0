#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/api_client.hpp"

namespace koord::net {

/// How a command reaches the API server and the kubelet: the values of the options in koordctl-kubernetes(7).
struct KubeAccess {
  std::string kubeconfig;
  std::string context;
  bool use_api = false;
  bool skip_verification = false;
  Duration timeout = std::chrono::seconds(30);
  std::string node;
  std::string kubelet_url;
  std::string kubelet_authority;
  std::string kubelet_token_file;
  bool kubelet_skip_verification = false;

  bool asks_for_api() const { return use_api || !kubeconfig.empty() || !context.empty(); }
  bool asks_for_kubelet() const { return !kubelet_url.empty(); }

  // These three read the credentials and load libcurl, throwing an Error if they cannot, but contact nothing.
  ApiClient api() const;
  std::optional<ApiClient> api_if_asked() const;
  std::optional<ApiClient> kubelet_if_asked() const;

  /// --kube-node, or else $NODE_NAME, or else the host's name in lower case, as the kubelet has it.
  std::string node_name() const;
  /// "/api/v1/nodes/NAME"
  std::string node_path() const;
};

}  // namespace koord::net
