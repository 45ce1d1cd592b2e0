#include "hook/serve/serve_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace koord::hook {
namespace {

constexpr char usual_endpoint[] = "/var/run/koordlet/koordlet.sock";
/// No gate runs at the last five, but koordlet accepts them.
constexpr std::string_view stage_names[] = {
    "PreRunPodSandbox",   "PreCreateContainer", "PreUpdateContainerResources", "PreStartContainer",
    "PostStartContainer", "PostStopContainer",  "PostStopPodSandbox",          "PreRemoveRunPodSandbox"};

std::set<Stage> stages_named(const std::vector<std::string>& words) {
  std::set<Stage> stages;
  for (const std::string& word : words) {
    for (const std::string_view name : split(word, ",")) {
      if (std::find(std::begin(stage_names), std::end(stage_names), name) == std::end(stage_names)) {
        throw Error::bad_input(fmt::format("--runtime-hooks-disable-stages: unknown stage \"{}\"", name), {},
                               "there are " + join(stage_names, ", "));
      }
      for (const Stage stage : {Stage::sandbox, Stage::create, Stage::update}) {
        if (stage_name(stage) == name) stages.insert(stage);
      }
    }
  }
  return stages;
}

}  // namespace

Duration Backoff::delay(std::int64_t failures) const {
  const double grown = static_cast<double>(first.count()) * std::pow(factor, std::min(failures, steps));
  // A cap is often given as the largest duration there is, which no clock can add to the present.
  const Duration longest = std::min<Duration>(cap, std::chrono::hours(24));
  return grown < static_cast<double>(longest.count()) ? Duration(static_cast<std::int64_t>(grown)) : longest;
}

void ServeOptions::add_flags(cli::Command command) {
  add_input_flags(command);
  add_gate_flags(command);
  add_host_flags(command);
  command.flag("--dry-run", dry_run, "Log what would change, and change nothing");
  command.flag("-v,--verbose", verbose, "Also log what is skipped");
  command.option("--log-file", "FILE", log_file, "Append the log here, and not to standard error");
  command.option("--status-address", "[IP:]PORT", status_address,
                 "Serve /metrics, /healthz and /readyz; a bare port is on the loopback");
  command.option("--runtime-hooks-reconcile-interval", "DURATION", reconcile_interval,
                 "The longest time between passes");
  command.option("--kubelet-sync-interval", "DURATION", sync_interval,
                 "How often the kubelet and the API server are asked");
  command
      .option("--runtime-hooks-plugin-failure-policy", "POLICY", plugin_failure_policy,
              "Whether a gate's problem fails the runtime's call")
      .one_of({"Ignore", "Fail"});
  command.option("--runtime-hooks-disable-stages", "STAGE", disabled_stages, "Run no gate at this stage");

  command.flag("--enable-nri-runtime-hook", serves_nri, "Be an NRI plugin (default: true)");
  add_nri_socket_flags(command);
  command.option("--runtime-hooks-nri-plugin-name", "NAME", plugin_name, "The plugin's name");
  command.option("--runtime-hooks-nri-plugin-index", "NN", plugin_index, "Its place among the plugins");
  command.option("--runtime-hooks-nri-connect-timeout", "DURATION", connect_timeout,
                 "For the handshake; a link that lasts this long resets the back-off");
  command.option("--runtime-hooks-nri-backoff-duration", "DURATION", backoff.first,
                 "The first wait before connecting again");
  command.option("--runtime-hooks-nri-backoff-cap", "DURATION", backoff.cap, "The longest wait");
  command.option("--runtime-hooks-nri-backoff-factor", "NUMBER", backoff.factor, "How each wait grows")
      .between(1, 1000);
  command.option("--runtime-hooks-nri-backoff-steps", "COUNT", backoff.steps, "How many times it grows")
      .between(0, 1e19);

  command.flag("--enable-runtime-proxy-hook", serves_proxy, "Serve koord-runtime-proxy (default: true)");
  command.option("--runtime-hooks-network", "NETWORK", network, "The kind of address").one_of({"unix", "tcp"});
  command.option("--runtime-hooks-addr", "ADDRESS", address,
                 fmt::format("Where to listen (default: {})", usual_endpoint));
  command.option("--runtime-hooks-host-endpoint", "ADDRESS", host_endpoint, "That address as the proxy sees it");
  command.option("--runtime-hooks-config-path", "DIR", config_directory,
                 "Where the proxy looks for servers (default: /etc/runtime/hookserver.d)");
  command
      .option("--runtime-hooks-failure-policy", "POLICY", failure_policy,
              "Whether the proxy fails a call that we fail or miss")
      .one_of({"Ignore", "Fail"});
}

void ServeOptions::check() const {
  const auto require = [](bool is_right, std::string_view flag, std::string_view rule) {
    if (!is_right) throw Error::bad_input(fmt::format("{} must be {}", flag, rule));
  };
  const auto require_span = [&](Duration duration, std::string_view flag) {
    require(duration >= std::chrono::milliseconds(1) && duration <= std::chrono::hours(24), flag, "from 1ms to 24h");
  };
  const auto is_made_of = [](const std::string& word, std::string_view others) {
    return !word.empty() && std::all_of(word.begin(), word.end(), [&](unsigned char letter) {
      return std::isalnum(letter) != 0 || others.find(letter) != std::string_view::npos;
    });
  };
  require_span(reconcile_interval, "--runtime-hooks-reconcile-interval");
  require_span(sync_interval, "--kubelet-sync-interval");
  require_span(connect_timeout, "--runtime-hooks-nri-connect-timeout");
  require_span(backoff.first, "--runtime-hooks-nri-backoff-duration");
  require(backoff.cap >= std::chrono::milliseconds(1), "--runtime-hooks-nri-backoff-cap", "at least 1ms");
  require(is_made_of(plugin_name, "_.+-"), "--runtime-hooks-nri-plugin-name", "made of letters, digits and _.+-");
  require(plugin_index.size() == 2 && plugin_index.find_first_not_of("0123456789") == std::string::npos,
          "--runtime-hooks-nri-plugin-index", "two digits");
  require(network == "unix" || !serves_proxy || !address.empty(), "--runtime-hooks-addr", "given for tcp");
  require(std::find(files.begin(), files.end(), "-") == files.end(), "-f",
          "something that can be read again, and not -");
}

AgentSettings ServeOptions::agent_settings() const {
  return {settings(), host_paths(), dry_run, plugin_failure_policy == "Fail", stages_named(disabled_stages)};
}

std::optional<ProxySettings> ServeOptions::proxy_settings() const {
  // A dry run may be beside koordlet, whose socket and registration must stay.
  if (!serves_proxy || (dry_run && address.empty())) return std::nullopt;
  const bool is_tcp = network == "tcp";
  const std::string own_address =
      !address.empty() ? address : paths.locate(var_run, "/var/run") + "/koordlet/koordlet.sock";
  return ProxySettings{
      .is_tcp = is_tcp,
      .address = own_address,
      .registration =
          dry_run ? "" : host::child_path(paths.locate(config_directory, "/etc/runtime/hookserver.d"), "koordlet.json"),
      .host_endpoint = !host_endpoint.empty() ? host_endpoint
                       : is_tcp               ? address
                                              : usual_endpoint,
      .proxy_fails_calls = failure_policy == "Fail"};
}

}  // namespace koord::hook
