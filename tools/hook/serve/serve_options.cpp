#include "hook/serve/serve_options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::hook {
namespace {

constexpr char usual_endpoint[] = "/var/run/koordlet/koordlet.sock";

void require(bool is_right, std::string_view flag, std::string_view rule) {
  if (!is_right) throw Error::bad_input(fmt::format("{} must be {}", flag, rule));
}

void require_span(Duration duration, std::string_view flag) {
  require(duration >= std::chrono::milliseconds(1) && duration <= std::chrono::hours(24), flag, "from 1ms to 24h");
}

void check_plugin_flags(const nri::ClientSettings& plugin) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_.+-").find(letter) != std::string_view::npos;
  };
  require(std::ranges::all_of(plugin.plugin_name, is_allowed), "--runtime-hooks-nri-plugin-name",
          "made of letters, digits and _.+-");
  require(plugin.plugin_index.size() == 2 && plugin.plugin_index.find_first_not_of("0123456789") == std::string::npos,
          "--runtime-hooks-nri-plugin-index", "two digits");
  require_span(plugin.connect_timeout, "--runtime-hooks-nri-connect-timeout");
  require_span(plugin.backoff.first, "--runtime-hooks-nri-backoff-duration");
  require(plugin.backoff.cap >= std::chrono::milliseconds(1), "--runtime-hooks-nri-backoff-cap", "at least 1ms");
}

std::optional<proxy::ServerSettings> proxy_settings(const ServeOptions& options) {
  if (!options.serves_proxy) return std::nullopt;
  proxy::ServerSettings proxy{.is_tcp = options.network == "tcp", .address = options.address};
  require(!proxy.is_tcp || !proxy.address.empty(), "--runtime-hooks-addr", "given for tcp");
  // A dry run may be beside koordlet, whose socket and registration must stay.
  if (options.daemon.is_dry_run) return proxy.address.empty() ? std::nullopt : std::optional(proxy);

  // See Koordinator's pkg/runtimeproxy/client/hookclient.go.
  const std::string endpoint = options.host_endpoint.empty() && !proxy.is_tcp ? usual_endpoint : options.host_endpoint;
  require(endpoint.starts_with('/'), "--runtime-hooks-host-endpoint",
          "the path of a Unix socket, as koord-runtime-proxy dials nothing else; under tcp, one that forwards to us");
  const HostPaths& paths = options.paths;
  if (proxy.address.empty()) proxy.address = paths.run_directory() + "/koordlet/koordlet.sock";
  proxy.registration = {.path = paths.locate(options.config_directory, "/etc/runtime/hookserver.d") + "/koordlet.json",
                        .host_endpoint = endpoint,
                        .proxy_fails_calls = options.failure_policy == "Fail"};
  return proxy;
}

}  // namespace

void ServeOptions::add_flags(cli::Command command) {
  add_input_flags(command);
  add_hook_flags(command);
  add_host_flags(command);
  command.flag("--dry-run", daemon.is_dry_run, "Log what would change, and change nothing");
  command.flag("-v,--verbose", verbose, "Also log what is skipped");
  command.output_file("--log-file", log_file, "Append the log here, and not to standard error");
  command.option("--status-address", "[IP:]PORT", status_address,
                 "Serve /metrics, /healthz and /readyz; a bare port is on the loopback");
  command.option("--runtime-hooks-reconcile-interval", "DURATION", daemon.reconcile_interval,
                 "The longest time between passes");
  command.option("--kubelet-sync-interval", "DURATION", daemon.sync_interval,
                 "How often the kubelet and the API server are asked");
  command
      .option("--runtime-hooks-plugin-failure-policy", "POLICY", plugin_failure_policy,
              "Whether a hook's problem fails the runtime's call")
      .one_of({"Ignore", "Fail"});
  command.option("--runtime-hooks-disable-stages", "STAGE", disabled_stages, "Run no hook at this stage");

  command.flag("--enable-nri-runtime-hook", serves_nri, "Be an NRI plugin (default: true)");
  cli::Command nri_details = command.brief_group("Details of NRI");
  add_nri_socket_flags(nri_details);
  nri_details.option("--runtime-hooks-nri-plugin-name", "NAME", plugin.plugin_name, "The plugin's name");
  nri_details.option("--runtime-hooks-nri-plugin-index", "NN", plugin.plugin_index, "Its place among the plugins");
  nri_details.option("--runtime-hooks-nri-connect-timeout", "DURATION", plugin.connect_timeout,
                     "For the handshake; a link that lasts this long resets the back-off");
  nri_details.option("--runtime-hooks-nri-backoff-duration", "DURATION", plugin.backoff.first,
                     "The first wait before connecting again");
  nri_details.option("--runtime-hooks-nri-backoff-cap", "DURATION", plugin.backoff.cap, "The longest wait");
  nri_details.option("--runtime-hooks-nri-backoff-factor", "NUMBER", plugin.backoff.factor, "How each wait grows")
      .between(1, 1000);
  nri_details.option("--runtime-hooks-nri-backoff-steps", "N", plugin.backoff.steps, "How many times it grows")
      .between(0, 1e19);

  command.flag("--enable-runtime-proxy-hook", serves_proxy, "Serve koord-runtime-proxy (default: true)");
  cli::Command proxy_details = command.brief_group("Details of koord-runtime-proxy");
  proxy_details.option("--runtime-hooks-network", "NETWORK", network, "The kind of address").one_of({"unix", "tcp"});
  proxy_details.option("--runtime-hooks-addr", "ADDRESS", address,
                       fmt::format("Where to listen (default: {})", usual_endpoint));
  proxy_details.option("--runtime-hooks-host-endpoint", "PATH", host_endpoint, "The socket as the proxy sees it");
  proxy_details.option("--runtime-hooks-config-path", "DIR", config_directory,
                       "Where the proxy looks for servers (default: /etc/runtime/hookserver.d)");
  proxy_details
      .option("--runtime-hooks-failure-policy", "POLICY", failure_policy,
              "Whether the proxy fails a call that this daemon fails or misses")
      .one_of({"Ignore", "Fail"});
  command.examples({"koordctl hook serve --kube-api --dry-run"});
}

hook_server::Settings ServeOptions::server_settings() const {
  require_span(daemon.reconcile_interval, "--runtime-hooks-reconcile-interval");
  require_span(daemon.sync_interval, "--kubelet-sync-interval");
  require(std::ranges::count(files, "-") == 0, "-f", "something that can be read again, and not -");
  check_plugin_flags(plugin);

  hook_server::Settings server{.daemon = daemon, .proxy = proxy_settings(*this), .status_address = status_address};
  server.daemon.hooks = settings();
  server.daemon.paths = host_paths();
  server.daemon.fails_calls = plugin_failure_policy == "Fail";
  server.daemon.disabled_triggers = parse_stages(disabled_stages);
  if (serves_nri) {
    server.nri = plugin;
    server.nri->socket_path = nri_socket_path();
  }
  return server;
}

}  // namespace koord::hook
