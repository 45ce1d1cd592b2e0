#pragma once

#include "hook/options.hpp"
#include "rpc/hook_server/serve.hpp"

namespace koord::hook {

struct ServeOptions : Options {
  void add_flags(cli::Command command);
  /// Throws a bad-input Error for a flag that makes no sense.
  hook_server::Settings server_settings() const;

  DaemonSettings daemon;
  bool verbose = false;
  std::string log_file;
  std::string status_address;
  std::string plugin_failure_policy = "Ignore";
  std::vector<std::string> disabled_stages;

  bool serves_nri = true;
  nri::ClientSettings plugin;

  bool serves_proxy = true;
  std::string network = "unix";
  std::string address;
  std::string host_endpoint;
  std::string config_directory;
  std::string failure_policy = "Ignore";
};

}  // namespace koord::hook
