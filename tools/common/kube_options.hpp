#pragma once

#include "common/command.hpp"
#include "net/kube_access.hpp"

/// The options by which every command reaches Kubernetes. koordctl-kubernetes(7) describes them, so a command's own
/// page need only refer to it. Set `access.timeout` first to change its default.
namespace koord::cli {

/// For a command whose whole job is to ask the API server: --kubeconfig, --kube-context, --kube-timeout and
/// --kube-insecure-skip-tls-verify. Then call access.api().
void add_cluster_options(Command command, net::KubeAccess& access);
/// For a command about one node, which contacts nothing unless asked: those, and --kube-api, --kube-node and the
/// --kubelet options. Then call access.api_if_asked() and access.kubelet_if_asked().
void add_node_options(Command command, net::KubeAccess& access);

}  // namespace koord::cli
