#include "common/kube_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <climits>
#include <cstdlib>

#include "net/url.hpp"

namespace koord::net {

namespace {

Endpoint api_endpoint(const KubeOptions& options) {
  const std::vector<std::string> files =
      options.kubeconfig.empty() ? default_kubeconfig_files() : std::vector{options.kubeconfig};
  if (!files.empty()) return endpoint_from_kubeconfig(files, options.context);
  if (std::optional<Endpoint> endpoint = endpoint_in_cluster(); endpoint && options.context.empty()) return *endpoint;
  throw Error::could_not_run("found no kubeconfig", "give --kubeconfig, set KUBECONFIG, or write ~/.kube/config");
}

const std::string& readable(const std::string& path, std::string_view flag) {
  if (::access(path.c_str(), R_OK) == 0) return path;
  throw Error::bad_input(fmt::format("{}: {}: {}", flag, path, errno_text(errno)));
}

ApiClient client_of(Endpoint endpoint, Duration timeout) {
  if (timeout <= Duration::zero()) throw Error::bad_input("--kube-timeout must be more than 0");
  return {std::move(endpoint), timeout};
}

}  // namespace

void KubeOptions::add_cluster_flags(cli::Command command) {
  command.option("--kubeconfig", "FILE", kubeconfig, "Ask the API server that this file names");
  command.option("--kube-context", "NAME", context, "Ask the API server of this kubeconfig context");
  command.option("--kube-timeout", "DURATION", timeout, "The time allowed for each request");
  command.flag("--kube-insecure-skip-tls-verify", skip_verification, "Accept any certificate from the API server");
}

void KubeOptions::add_node_flags(cli::Command command) {
  command.flag("--kube-api", use_api, "Ask the API server of $KUBECONFIG, ~/.kube/config or this pod");
  add_cluster_flags(command);
  command.option("--kube-node", "NAME", node, "This node's name (default: $NODE_NAME, or the host's name)");
  const cli::Option url =
      command.option("--kubelet-url", "URL", kubelet_url, "Ask this kubelet for pods, such as https://127.0.0.1:10250");
  command.option("--kubelet-ca", "FILE", kubelet_authority, "The authority that signed the kubelet's certificate")
      .needs(url);
  command.option("--kubelet-token-file", "FILE", kubelet_token_file, "A bearer token for the kubelet").needs(url);
  command
      .flag("--kubelet-insecure-skip-tls-verify", kubelet_skip_verification, "Accept any certificate from the kubelet")
      .needs(url);
}

ApiClient KubeOptions::api() const {
  require_http();
  Endpoint endpoint = api_endpoint(*this);
  endpoint.tls.skip_verification |= skip_verification;
  return client_of(std::move(endpoint), timeout);
}

std::optional<ApiClient> KubeOptions::api_if_asked() const {
  return asks_for_api() ? std::optional(api()) : std::nullopt;
}

std::optional<ApiClient> KubeOptions::kubelet_if_asked() const {
  if (!asks_for_kubelet()) return std::nullopt;
  require_http();
  if (!Url::parse(kubelet_url)) {
    throw Error::bad_input(
        fmt::format("--kubelet-url: \"{}\" is not a URL such as https://127.0.0.1:10250", kubelet_url));
  }
  Endpoint endpoint = asks_for_api() ? api_endpoint(*this) : Endpoint();
  // Of the API server's settings, only the credentials and the authority hold for the kubelet too.
  endpoint.url = kubelet_url;
  for (const std::string_view suffix : {"/", "/pods"}) {
    if (endpoint.url.ends_with(suffix)) endpoint.url.resize(endpoint.url.size() - suffix.size());
  }
  endpoint.proxy = no_proxy;
  endpoint.impersonation.clear();
  endpoint.tls.server_name.clear();
  endpoint.tls.skip_verification = kubelet_skip_verification;
  if (!kubelet_authority.empty()) endpoint.tls.authority = {.file = readable(kubelet_authority, "--kubelet-ca")};
  if (!kubelet_token_file.empty()) {
    if (!endpoint.url.starts_with("https://")) throw Error::bad_input("--kubelet-token-file needs an https:// URL");
    endpoint.token_file = readable(kubelet_token_file, "--kubelet-token-file");
    endpoint.exec.reset();
    endpoint.tls.certificate = endpoint.tls.key = {};
  }
  return client_of(std::move(endpoint), timeout);
}

std::string KubeOptions::node_name() const {
  if (!node.empty()) return node;
  if (const char* name = std::getenv("NODE_NAME"); name != nullptr && *name != '\0') return name;
  char host[HOST_NAME_MAX + 1] = {};
  ::gethostname(host, sizeof host - 1);
  for (char& letter : host) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return host;
}

std::string KubeOptions::node_path() const { return "/api/v1/nodes/" + url_escaped(node_name()); }

}  // namespace koord::net
