#include "common/kube_options.hpp"

namespace koord::cli {

void add_cluster_options(Command command, net::KubeAccess& access) {
  command.option("--kubeconfig", "FILE", access.kubeconfig, "Ask the API server that this file names");
  command.option("--kube-context", "NAME", access.context, "Ask the API server of this kubeconfig context");
  command.option("--kube-timeout", "DURATION", access.timeout, "The time allowed for each request");
  command.flag("--kube-insecure-skip-tls-verify", access.skip_verification,
               "Accept any certificate from the API server");
}

void add_node_options(Command command, net::KubeAccess& access) {
  command.flag("--kube-api", access.use_api, "Ask the API server of $KUBECONFIG, ~/.kube/config or this pod");
  add_cluster_options(command, access);
  command.option("--kube-node", "NAME", access.node, "This node's name (default: $NODE_NAME, or the host's name)");
  const Option url = command.option("--kubelet-url", "URL", access.kubelet_url,
                                    "Ask this kubelet for pods, such as https://127.0.0.1:10250");
  command
      .option("--kubelet-ca", "FILE", access.kubelet_authority, "The authority that signed the kubelet's certificate")
      .needs(url);
  command.option("--kubelet-token-file", "FILE", access.kubelet_token_file, "A bearer token for the kubelet")
      .needs(url);
  command
      .flag("--kubelet-insecure-skip-tls-verify", access.kubelet_skip_verification,
            "Accept any certificate from the kubelet")
      .needs(url);
}

}  // namespace koord::cli
