#pragma once

#include <thread>

#include "rpc/nri/link.hpp"

namespace koord::nri {

struct Backoff {
  Duration first = std::chrono::seconds(1);
  Duration cap = std::chrono::seconds(30);
  double factor = 2;
  std::int64_t steps = INT32_MAX;

  /// After `failures` failures in a row, besides the one just now.
  Duration delay(std::int64_t failures) const;
};

struct ClientSettings {
  std::string socket_path;
  std::string plugin_name = "koordlet_nri";
  std::string plugin_index = "00";
  /// For each step of the handshake. A link that lasts this long resets the back-off.
  Duration connect_timeout = std::chrono::seconds(6);
  Backoff backoff;
};

/// The link that a runtime gives to a plugin which it launches. Null if this process was not launched so.
std::unique_ptr<Link> link_from_launcher();

/// Keeps the daemon connected to a runtime, on a thread of its own, until it is destroyed.
class Client {
 public:
  /// Connects, and again whenever the link ends. There are never two links.
  Client(ClientSettings settings, hook::Daemon& daemon);
  /// Serves the runtime that launched us, and stops the process when that link ends.
  Client(std::unique_ptr<Link> launcher, hook::Daemon& daemon);

 private:
  std::jthread thread_;
};

}  // namespace koord::nri
