#pragma once

#include "hook/daemon/agent.hpp"
#include "hook/options.hpp"
#include "hook/serve/proxy_server.hpp"

namespace koord::hook {

struct Backoff {
  Duration first = std::chrono::seconds(1);
  Duration cap = std::chrono::seconds(30);
  double factor = 2;
  std::int64_t steps = INT32_MAX;

  /// After `failures` failures in a row, besides the one just now.
  Duration delay(std::int64_t failures) const;
};

struct ServeOptions : Options {
  void add_flags(cli::Command command);

  // These throw a bad-input Error for a flag that makes no sense.
  void check() const;
  AgentSettings agent_settings() const;
  /// Nothing if the proxy is not served.
  std::optional<ProxySettings> proxy_settings() const;

  bool dry_run = false;
  bool verbose = false;
  std::string log_file;
  std::string status_address;
  Duration reconcile_interval = std::chrono::seconds(10);
  Duration sync_interval = std::chrono::seconds(10);
  std::string plugin_failure_policy = "Ignore";
  std::vector<std::string> disabled_stages;

  bool serves_nri = true;
  std::string plugin_name = "koordlet_nri";
  std::string plugin_index = "00";
  Duration connect_timeout = std::chrono::seconds(6);
  Backoff backoff;

  bool serves_proxy = true;
  std::string network = "unix";
  std::string address;
  std::string host_endpoint;
  std::string config_directory;
  std::string failure_policy = "Ignore";
};

}  // namespace koord::hook
