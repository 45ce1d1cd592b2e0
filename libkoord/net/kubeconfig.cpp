// Follows client-go's tools/clientcmd: loader.go, client_config.go and validation.go.

#include <fmt/core.h>
#include <unistd.h>

#include "base/file_guard.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "net/base64.hpp"
#include "net/endpoint.hpp"

namespace koord::net {

namespace {

using doc::Field;

class Kubeconfig {
 public:
  explicit Kubeconfig(const std::vector<std::string>& files) : names_(join(files, ":")) {
    for (const std::string& file : files) {
      doc::read_stream(file, {.on_document = [&](const Field& root) { documents_.emplace_back(root); }});
    }
  }

  Field current_context() const {
    for (const doc::Document& document : documents_) {
      const Field name = document.root()["current-context"];
      if (!name.string("").empty()) return find("contexts", "context", name.string(), name.place());
    }
    throw Error::bad_input("there is no current context", place(), "choose one with --kube-context");
  }

  /// `asker` is where the name was given.
  Field find(std::string_view list, std::string_view kind, std::string_view name, const Place& asker) const {
    std::vector<std::string_view> known;
    for (const doc::Document& document : documents_) {
      for (const Field entry : document.root()[list].items()) {
        known.push_back(entry["name"].string(""));
        if (known.back() == name) return entry[kind];
      }
    }
    throw Error::bad_input(fmt::format("there is no {} \"{}\"", kind, name), asker, did_you_mean(name, known));
  }

  Place place() const { return {.file = names_}; }

 private:
  std::string names_;
  std::vector<doc::Document> documents_;
};

/// A relative path starts from the kubeconfig that holds it.
std::string path_in(const Field& field) {
  const std::string path = field.text();
  if (path.empty() || path.starts_with('/')) return path;
  const std::string_view file = field.origin()->file;
  const std::string_view directory = file.substr(0, file.rfind('/') + 1);
  return std::string(directory) + path;
}

/// Such a file is read later, but no output may replace it from now on.
std::string input_path_in(const Field& field) {
  const std::string path = path_in(field);
  if (!path.empty()) file_guard::add_input(path);
  return path;
}

/// The message leaves the path out: a key or a token is easily put where the name of its file belongs.
std::string readable_path_in(const Field& field) {
  const std::string path = input_path_in(field);
  if (!path.empty() && ::access(path.c_str(), R_OK) != 0) field.fail("cannot read this file: " + errno_text(errno));
  return path;
}

Pem pem_in(const Field& file, const Field& data) {
  if (data.string("").empty()) return {.file = readable_path_in(file)};
  const std::optional<std::string> bytes = from_base64(data.string());
  if (!bytes || bytes->find("-----BEGIN") == std::string::npos) data.fail("expected PEM text in base64");
  return {.bytes = *bytes};
}

void read_cluster(const Field& cluster, Endpoint& endpoint) {
  const std::string server(cluster["server"].string());
  const std::optional<Url> url =
      parse_server_url(server.find("://") == std::string::npos ? "https://" + server : server);
  if (!url) cluster["server"].fail("expected a URL such as https://host:6443, with no user or password");
  endpoint.url = *url;

  endpoint.proxies = ProxyRules::from_environment();
  if (const Field proxy = cluster["proxy-url"]; !proxy.string("").empty()) {
    endpoint.proxies.fixed = parse_proxy_url(proxy.string());
    if (!endpoint.proxies.fixed) proxy.fail("expected an http://, https:// or socks5:// URL");
  }
  endpoint.tls.authority = pem_in(cluster["certificate-authority"], cluster["certificate-authority-data"]);
  endpoint.tls.server_name = cluster["tls-server-name"].text();
  endpoint.tls.skip_verification = cluster["insecure-skip-tls-verify"].boolean(false);
}

ExecPlugin::Cluster cluster_for_plugin(const Field& cluster, const Endpoint& endpoint) {
  ExecPlugin::Cluster info{endpoint.url.text_with_secrets(), cluster["proxy-url"].text(), endpoint.tls};
  for (const Field extension : cluster["extensions"].items()) {
    if (extension["name"].string("") != "client.authentication.k8s.io/exec") continue;
    info.config = doc::json_text([&](doc::Writer& out) { out.value(extension["extension"].value()); });
  }
  return info;
}

ExecPlugin::InteractiveMode interactive_mode_in(const Field& field) {
  const std::string_view word = field.string("");
  if (word.empty() || word == "IfAvailable") return ExecPlugin::InteractiveMode::if_available;
  if (word == "Never") return ExecPlugin::InteractiveMode::never;
  if (word == "Always") return ExecPlugin::InteractiveMode::always;
  field.fail("must be Never, IfAvailable or Always");
}

ExecPlugin read_exec(const Field& exec) {
  ExecPlugin plugin{.command = exec["args"].strings(), .api_version = exec["apiVersion"].text()};
  const Field program = exec["command"];
  const bool is_on_path = program.string().find('/') == std::string_view::npos;
  plugin.command.insert(plugin.command.begin(), is_on_path ? program.text() : path_in(program));
  for (const Field entry : exec["env"].items()) {
    plugin.environment.push_back(std::string(entry["name"].string()) + "=" + entry["value"].text());
  }
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    exec["apiVersion"].fail("must be client.authentication.k8s.io/v1 or client.authentication.k8s.io/v1beta1");
  }
  plugin.install_hint = trim(exec["installHint"].string(""));
  plugin.interactive_mode = interactive_mode_in(exec["interactiveMode"]);
  return plugin;
}

std::vector<std::string> impersonation_in(const Field& user) {
  std::vector<std::string> headers;
  if (!user["as"].string("").empty()) headers.push_back("Impersonate-User: " + user["as"].text());
  if (!user["as-uid"].string("").empty()) headers.push_back("Impersonate-Uid: " + user["as-uid"].text());
  for (const std::string& group : user["as-groups"].strings()) headers.push_back("Impersonate-Group: " + group);
  for (const Field extra : user["as-user-extra"].members()) {
    for (const std::string& value : extra.strings()) {
      headers.push_back(fmt::format("Impersonate-Extra-{}: {}", url_escaped(extra.key()), value));
    }
  }
  return headers;
}

/// Renewing the token would use up the refresh token, and only kubectl writes the next one back into the file.
std::string oidc_token_in(const Field& provider) {
  if (provider["name"].string("") != "oidc") {
    provider["name"].fail("only oidc is supported, as in kubectl", "use your cloud's exec plugin");
  }
  const Field token = provider["config"]["id-token"];
  if (token.string("").empty()) token.fail("is missing", "run any kubectl command, which fetches one");
  return token.text();
}

void read_user(const Field& user, const Field& cluster, Endpoint& endpoint) {
  endpoint.impersonation = impersonation_in(user);
  Tls& tls = endpoint.tls;
  tls.certificate = pem_in(user["client-certificate"], user["client-certificate-data"]);
  if (!tls.certificate.empty()) {
    tls.key = pem_in(user["client-key"], user["client-key-data"]);
    if (tls.key.empty()) user.fail("a client certificate needs client-key or client-key-data");
  }

  endpoint.token = trim(user["token"].string(""));
  endpoint.token_file = endpoint.token.empty() ? readable_path_in(user["tokenFile"]) : input_path_in(user["tokenFile"]);
  const bool has_token = !endpoint.token.empty() || !endpoint.token_file.empty();
  const std::string username = user["username"].text();
  const std::string password = user["password"].text();
  if (has_token && (!username.empty() || !password.empty())) user.fail("has both a token and a username or password");
  if (user["auth-provider"] && user["exec"]) user.fail("has both an auth-provider and an exec plugin");
  if (!username.empty()) endpoint.basic_authentication = username + ":" + password;
  if (has_token || !username.empty()) return;

  // As in kubectl, these two are the last resort.
  if (user["auth-provider"]) {
    endpoint.token = oidc_token_in(user["auth-provider"]);
    endpoint.has_oidc_token = true;
  } else if (user["exec"] && tls.certificate.empty()) {
    endpoint.exec = read_exec(user["exec"]);
    if (user["exec"]["provideClusterInfo"].boolean(false))
      endpoint.exec->cluster = cluster_for_plugin(cluster, endpoint);
  }
}

}  // namespace

std::optional<Url> parse_server_url(std::string_view text) {
  const std::optional<Url> url = Url::parse_http(text);
  // Even an @ in the path may end a password, if that has a slash in it.
  if (!url || text.find('@') != std::string_view::npos) return std::nullopt;
  return url->below("");
}

Endpoint endpoint_from_kubeconfig(const std::vector<std::string>& files, const std::string& context_name) {
  const Kubeconfig config(files);
  const Field context = context_name.empty() ? config.current_context()
                                             : config.find("contexts", "context", context_name, config.place());
  const Field cluster = config.find("clusters", "cluster", context["cluster"].string(), context["cluster"].place());
  Endpoint endpoint;
  read_cluster(cluster, endpoint);
  if (const Field name = context["user"]; !name.string("").empty()) {
    read_user(config.find("users", "user", name.string(), name.place()), cluster, endpoint);
  }
  return endpoint;
}

std::vector<std::string> default_kubeconfig_files() {
  const std::string listed = environment_variable("KUBECONFIG");
  const std::string candidates = listed.empty() ? environment_variable("HOME") + "/.kube/config" : listed;
  std::vector<std::string> files;
  for (const std::string_view file : split(candidates, ":")) {
    if (::access(std::string(file).c_str(), F_OK) == 0) files.emplace_back(file);
  }
  // Falling back on other credentials could reach another cluster than the one meant.
  // The value is not quoted: CI jobs often put a kubeconfig's text there, in place of its path.
  if (files.empty() && !listed.empty()) throw Error::bad_input("names no file that exists", {.field = "KUBECONFIG"});
  return files;
}

std::optional<Endpoint> endpoint_in_cluster() {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return std::nullopt;
  const std::string account = "/var/run/secrets/kubernetes.io/serviceaccount";
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return Endpoint{.url = {.scheme = "https", .server = {is_ipv6 ? "[" + host + "]" : host, port}},
                  .tls = {.authority = {.file = account + "/ca.crt"}},
                  .proxies = ProxyRules::from_environment(),
                  .token_file = account + "/token"};
}

}  // namespace koord::net
