// Follows client-go's plugin/pkg/client/auth/exec/exec.go.

#include "net/exec_plugin.hpp"

#include <nlohmann/json.hpp>

#include "base/child.hpp"
#include "doc/read.hpp"
#include "net/base64.hpp"
#include "net/small_file.hpp"

namespace koord::net {
namespace {

[[noreturn]] void fail_plugin(const ExecPlugin& plugin, const std::string& reason, const std::string& hint = {}) {
  // Arguments are sometimes written into `command` by mistake.
  const std::string& program = plugin.command.front();
  const std::string name = program.substr(0, program.find_first_of(" \t\n="));
  throw Error::could_not_run(fmt::format("the kubeconfig's exec plugin {}: {}", name, reason), hint);
}

nlohmann::json cluster_info(const ExecPlugin::Cluster& cluster) {
  nlohmann::json info = {{"server", cluster.server}};
  if (!cluster.proxy_url.empty()) info["proxy-url"] = cluster.proxy_url;
  if (!cluster.tls.server_name.empty()) info["tls-server-name"] = cluster.tls.server_name;
  if (cluster.tls.skip_verification) info["insecure-skip-tls-verify"] = true;
  if (const Pem& authority = cluster.tls.authority; !authority.empty()) {
    info["certificate-authority-data"] =
        to_base64(authority.file.empty() ? authority.bytes : read_small_file(authority.file));
  }
  if (!cluster.config.empty()) info["config"] = nlohmann::json::parse(cluster.config, nullptr, false);
  return info;
}

/// The value of KUBERNETES_EXEC_INFO.
std::string exec_info(const ExecPlugin& plugin, bool is_interactive) {
  nlohmann::json info = {{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  info["spec"]["interactive"] = is_interactive;
  if (plugin.cluster) info["spec"]["cluster"] = cluster_info(*plugin.cluster);
  return info.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string output_of(const ExecPlugin& plugin, Duration timeout, const std::atomic<bool>& cancelled) {
  using Mode = ExecPlugin::InteractiveMode;
  const bool is_interactive = plugin.interactive_mode != Mode::never && ::isatty(STDIN_FILENO) == 1;
  if (plugin.interactive_mode == Mode::always && !is_interactive) fail_plugin(plugin, "it needs a terminal");

  Child child{.command = plugin.command,
              .environment = plugin.environment,
              .shares_stdin = is_interactive,
              .shares_stderr = true,
              .cancelled = &cancelled,
              .most_output = 1 << 20,
              .is_killed_for_more_output = true};
  child.environment.push_back("KUBERNETES_EXEC_INFO=" + exec_info(plugin, is_interactive));
  if (!is_interactive) child.deadline = std::chrono::steady_clock::now() + timeout;

  const Expected<ChildResult> result = run_child(child);
  if (!result) fail_plugin(plugin, errno_text(result.error().number), plugin.install_hint);
  switch (result->end) {
    case ChildResult::End::exited: break;
    case ChildResult::End::signalled: fail_plugin(plugin, fmt::format("killed by signal {}", result->code));
    case ChildResult::End::timed_out: fail_plugin(plugin, "no answer in " + duration_text(timeout));
    case ChildResult::End::cancelled: fail_plugin(plugin, "cancelled");
    case ChildResult::End::printed_too_much: fail_plugin(plugin, "printed too much");
  }
  if (result->code != 0) fail_plugin(plugin, fmt::format("exited with {}", result->code));
  return result->output;
}

/// client-go takes YAML here too.
std::optional<Credential> decode_credential(const ExecPlugin& plugin, const std::string& output) try {
  const doc::Document document = doc::parse(output, "output");
  const doc::Field root = document.root();
  if (root["kind"].string() != "ExecCredential" || root["apiVersion"].string() != plugin.api_version) return {};
  const doc::Field status = root["status"];
  Credential credential{.token = status["token"].text(),
                        .certificate = {.bytes = status["clientCertificateData"].text()},
                        .key = {.bytes = status["clientKeyData"].text()}};
  if (status["expirationTimestamp"]) credential.expiry = status["expirationTimestamp"].timestamp();
  if (credential.certificate.empty() != credential.key.empty()) return {};
  if (credential.token.empty() && credential.certificate.empty()) return {};
  return credential;
} catch (const Error&) {
  return {};
}

}  // namespace

Credential run_exec_plugin(const ExecPlugin& plugin, Duration timeout, const std::atomic<bool>& cancelled) {
  const std::optional<Credential> credential = decode_credential(plugin, output_of(plugin, timeout, cancelled));
  if (credential) return *credential;
  fail_plugin(plugin, fmt::format("it printed no {} ExecCredential with a token, or a certificate and key",
                                  plugin.api_version));
}

}  // namespace koord::net
