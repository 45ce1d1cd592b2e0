#include "common/kube_options.hpp"

namespace koord::cli {

namespace {

Command api_server_group(Command command) { return command.group("The API server"); }

Command connection_group(Command command) { return command.brief_group("Details of connections"); }

}  // namespace

void add_cluster_options(Command command, net::KubeAccess& access) {
  Command server = api_server_group(command);
  server.option("--kubeconfig", "FILE", access.kubeconfig, "Ask the API server that this file names");
  server.option("--kube-context", "NAME", access.context, "Ask the API server of this kubeconfig context");
  Command connection = connection_group(command);
  connection.option("--kube-timeout", "DURATION", access.timeout, "The time allowed for each request");
  connection.flag("--kube-insecure-skip-tls-verify", access.skip_verification,
                  "Accept any certificate from the API server");
}

void add_node_options(Command command, net::KubeAccess& access) {
  const Option url = command.option("--kubelet-url", "URL", access.kubelet_url,
                                    "Ask this kubelet for pods, such as https://127.0.0.1:10250");
  Command server = api_server_group(command);
  server.flag("--kube-api", access.use_api, "Ask the API server of $KUBECONFIG, ~/.kube/config or this pod");
  add_cluster_options(command, access);
  server.option("--kube-node", "NAME", access.node, "This node's name (default: $NODE_NAME, or the host's name)");
  Command connection = connection_group(command);
  connection
      .option("--kubelet-ca", "FILE", access.kubelet_authority, "The authority that signed the kubelet's certificate")
      .needs(url);
  connection.option("--kubelet-token-file", "FILE", access.kubelet_token_file, "A bearer token for the kubelet")
      .needs(url);
  connection
      .flag("--kubelet-insecure-skip-tls-verify", access.kubelet_skip_verification,
            "Accept any certificate from the kubelet")
      .needs(url);
}

}  // namespace koord::cli
