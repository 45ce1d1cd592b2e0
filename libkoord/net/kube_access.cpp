#include "net/kube_access.hpp"

#include <unistd.h>

#include <climits>

#include "base/system.hpp"
#include "base/text.hpp"

namespace koord::net {
namespace {

/// The message leaves the path out: a secret is easily given in place of the name of its file.
const std::string& readable_file(const std::string& path, const std::string& option) {
  if (::access(path.c_str(), R_OK) == 0) return path;
  throw Error::bad_input("cannot read this file: " + errno_text(errno), {.field = option});
}

Endpoint api_endpoint(const KubeAccess& access) {
  const std::vector<std::string> files =
      access.kubeconfig.empty() ? default_kubeconfig_files() : std::vector{access.kubeconfig};
  if (!files.empty()) return endpoint_from_kubeconfig(files, access.context);
  if (std::optional<Endpoint> endpoint = endpoint_in_cluster(); endpoint && access.context.empty()) return *endpoint;
  throw Error::could_not_run("found no kubeconfig", "give --kubeconfig, set KUBECONFIG, or write ~/.kube/config");
}

Endpoint kubelet_endpoint(const KubeAccess& access) {
  std::optional<Url> url = parse_server_url(access.kubelet_url);
  if (!url) {
    throw Error::bad_input("is not a URL such as https://127.0.0.1:10250, with no user or password",
                           {.field = "--kubelet-url"});
  }
  if (constexpr std::string_view pods = "/pods"; url->path.ends_with(pods)) {
    url->path.resize(url->path.size() - pods.size());
  }
  // Of the API server's settings, only the credentials and the authority hold for the kubelet too.
  Endpoint endpoint = access.asks_for_api() ? api_endpoint(access) : Endpoint();
  if (!access.kubelet_token_file.empty()) {
    if (!url->is_https()) throw Error::bad_input("--kubelet-token-file needs an https:// URL");
    endpoint = {.tls = {.authority = endpoint.tls.authority},
                .token_file = readable_file(access.kubelet_token_file, "--kubelet-token-file")};
  }
  endpoint.url = *url;
  endpoint.proxies = {};
  endpoint.impersonation.clear();
  endpoint.tls.server_name.clear();
  endpoint.tls.skip_verification = access.kubelet_skip_verification;
  if (!access.kubelet_authority.empty()) {
    endpoint.tls.authority = {.file = readable_file(access.kubelet_authority, "--kubelet-ca")};
  }
  return endpoint;
}

ApiClient client_of(Endpoint endpoint, Duration timeout) {
  if (timeout <= Duration::zero()) throw Error::bad_input("--kube-timeout must be more than 0");
  return {std::move(endpoint), timeout};
}

}  // namespace

ApiClient KubeAccess::api() const {
  require_http();
  Endpoint endpoint = api_endpoint(*this);
  if (skip_verification) endpoint.tls.skip_verification = true;
  return client_of(std::move(endpoint), timeout);
}

std::optional<ApiClient> KubeAccess::api_if_asked() const {
  if (!asks_for_api()) return std::nullopt;
  return api();
}

std::optional<ApiClient> KubeAccess::kubelet_if_asked() const {
  if (!asks_for_kubelet()) return std::nullopt;
  require_http();
  return client_of(kubelet_endpoint(*this), timeout);
}

std::string KubeAccess::node_name() const {
  if (!node.empty()) return node;
  if (std::string name = environment_variable("NODE_NAME"); !name.empty()) return name;
  char host[HOST_NAME_MAX + 1] = {};
  ::gethostname(host, sizeof host - 1);
  return ascii_lower_case(host);
}

std::string KubeAccess::node_path() const { return "/api/v1/nodes/" + url_escaped(node_name()); }

}  // namespace koord::net
