#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "net/http.hpp"

namespace koord::net {

/// A kubeconfig's `exec` block: a command that prints credentials.
struct ExecPlugin {
  enum class InteractiveMode { never, if_available, always };

  /// What a plugin with provideClusterInfo is told.
  struct Cluster {
    std::string server;
    std::string proxy_url;
    Tls tls;
    std::string config;  // JSON: the cluster's extension for exec plugins, if it has one
  };

  std::vector<std::string> command;
  std::vector<std::string> environment;  // "NAME=value"
  std::string api_version;
  std::string install_hint;
  InteractiveMode interactive_mode = InteractiveMode::if_available;
  std::optional<Cluster> cluster;
};

struct Credential {
  std::string token;
  Pem certificate;
  Pem key;
  std::optional<std::int64_t> expiry;  // seconds since 1970
};

/// Runs the plugin, which shares our standard error for its prompts. It is killed once `cancelled` is set, and after
/// `timeout` unless a person may be answering it at a terminal. Throws a could-not-run Error that quotes neither its
/// arguments nor what it printed.
Credential run_exec_plugin(const ExecPlugin& plugin, Duration timeout, const std::atomic<bool>& cancelled);

}  // namespace koord::net
