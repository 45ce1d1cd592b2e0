#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "net/base64.hpp"
#include "net/endpoint.hpp"
#include "net/small_file.hpp"
#include "net/url.hpp"

namespace koord::net {

namespace {

using doc::Field;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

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
  return std::string(file.substr(0, file.rfind('/') + 1)) + path;
}

std::string readable_path_in(const Field& field) {
  const std::string path = path_in(field);
  if (!path.empty() && ::access(path.c_str(), R_OK) != 0) field.fail(path + ": " + errno_text(errno));
  return path;
}

Pem pem_in(const Field& file, const Field& data) {
  if (data.string("").empty()) return {.file = readable_path_in(file)};
  const std::optional<std::string> bytes = from_base64(data.string());
  if (!bytes || bytes->find("-----BEGIN") == std::string::npos) data.fail("expected PEM text in base64");
  return {.bytes = *bytes};
}

void read_cluster(const Field& cluster, Endpoint& endpoint) {
  endpoint.url = cluster["server"].string();
  if (endpoint.url.find("://") == std::string::npos) endpoint.url.insert(0, "https://");
  while (endpoint.url.ends_with('/')) endpoint.url.pop_back();
  if (!Url::parse(endpoint.url)) cluster["server"].fail("expected a URL such as https://host:6443");
  endpoint.proxy = cluster["proxy-url"].text();
  endpoint.tls.authority = pem_in(cluster["certificate-authority"], cluster["certificate-authority-data"]);
  endpoint.tls.server_name = cluster["tls-server-name"].text();
  endpoint.tls.skip_verification = cluster["insecure-skip-tls-verify"].boolean(false);
}

std::string cluster_for_plugin(const Field& cluster, const Endpoint& endpoint) {
  const Pem& authority = endpoint.tls.authority;
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().member("server", endpoint.url);
    for (const std::string_view key : {"tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
      if (cluster[key]) out.member(key, cluster[key].value());
    }
    if (!authority.empty()) {
      out.member("certificate-authority-data",
                 to_base64(authority.bytes.empty() ? read_small_file(authority.file) : authority.bytes));
    }
    for (const Field extension : cluster["extensions"].items()) {
      if (extension["name"].string("") != "client.authentication.k8s.io/exec") continue;
      out.member("config", extension["extension"].value());
    }
    out.end();
  });
}

ExecPlugin read_exec(const Field& exec) {
  ExecPlugin plugin{.command = exec["args"].strings()};
  const Field program = exec["command"];
  const bool is_on_path = program.string().find('/') == std::string_view::npos;
  plugin.command.insert(plugin.command.begin(), is_on_path ? program.text() : path_in(program));
  for (const Field entry : exec["env"].items()) {
    plugin.environment.push_back(std::string(entry["name"].string()) + "=" + entry["value"].text());
  }
  exec["apiVersion"].choice({"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"});
  plugin.api_version = exec["apiVersion"].text();
  plugin.install_hint = trim(exec["installHint"].string(""));
  plugin.terminal = ExecPlugin::Terminal(exec["interactiveMode"].choice({"Never", "IfAvailable", "Always"}, 1));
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

void read_user(const Field& user, const Field& cluster, Endpoint& endpoint) {
  for (const std::string_view key : {"auth-provider", "username", "password"}) {
    if (user[key]) user[key].fail("not supported", "use a client certificate, a token or an exec plugin");
  }
  Tls& tls = endpoint.tls;
  tls.certificate = pem_in(user["client-certificate"], user["client-certificate-data"]);
  tls.key = pem_in(user["client-key"], user["client-key-data"]);
  if (tls.certificate.empty() != tls.key.empty()) user.fail("a client certificate and its key go together");
  endpoint.token = trim(user["token"].string(""));
  endpoint.token_file = readable_path_in(user["tokenFile"]);
  endpoint.impersonation = impersonation_in(user);
  // As in kubectl, the plugin is the last resort.
  if (!user["exec"] || !tls.certificate.empty() || !endpoint.token.empty() || !endpoint.token_file.empty()) return;
  endpoint.exec = read_exec(user["exec"]);
  if (user["exec"]["provideClusterInfo"].boolean(false)) {
    endpoint.exec->cluster_json = cluster_for_plugin(cluster, endpoint);
  }
}

}  // namespace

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
  const std::string listed = variable("KUBECONFIG");
  const std::string candidates = listed.empty() ? variable("HOME") + "/.kube/config" : listed;
  std::vector<std::string> files;
  for (const std::string_view file : split(candidates, ":")) {
    if (::access(std::string(file).c_str(), F_OK) == 0) files.emplace_back(file);
  }
  // Falling back on other credentials could reach another cluster than the one meant.
  if (files.empty() && !listed.empty()) throw Error::bad_input("no file of KUBECONFIG exists: " + listed);
  return files;
}

std::optional<Endpoint> endpoint_in_cluster() {
  const std::string host = variable("KUBERNETES_SERVICE_HOST"), port = variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return std::nullopt;
  const std::string account = "/var/run/secrets/kubernetes.io/serviceaccount";
  return Endpoint{.url = "https://" + (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port,
                  .tls = {.authority = {.file = account + "/ca.crt"}},
                  .token_file = account + "/token"};
}

}  // namespace koord::net
