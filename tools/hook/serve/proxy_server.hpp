#pragma once

#include <thread>

#include "base/system.hpp"
#include "hook/serve/calls.hpp"

namespace koord::hook {

struct ProxySettings {
  bool is_tcp = false;
  std::string address;
  /// The file that tells the proxy of us; none if empty.
  std::string registration;
  std::string host_endpoint;
  bool proxy_fails_calls = false;
};

/// Serves koord-runtime-proxy over gRPC, on threads of its own, until it is destroyed.
class ProxyServer {
 public:
  /// Throws if it cannot listen or register.
  ProxyServer(ProxySettings settings, const Hooks& hooks);
  ~ProxyServer();

 private:
  void accept_connections();

  const ProxySettings settings_;
  const Hooks& hooks_;
  const Descriptor listener_;
  std::thread thread_;
};

}  // namespace koord::hook
