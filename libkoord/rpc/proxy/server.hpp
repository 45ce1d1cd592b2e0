#pragma once

#include <memory>
#include <thread>

#include "hook/daemon/daemon.hpp"
#include "rpc/proxy/listener.hpp"
#include "rpc/proxy/registration.hpp"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace koord::proxy {

struct ServerSettings {
  bool is_tcp = false;
  std::string address;
  /// Nothing if the proxy is not to be told of us.
  std::optional<RegistrationSettings> registration;
};

/// Serves koord-runtime-proxy over gRPC, on threads of its own, until it is destroyed.
class Server {
 public:
  /// Throws if it cannot listen or register, and then leaves nothing behind.
  Server(const ServerSettings& settings, hook::Daemon& daemon);
  ~Server();

 private:
  void accept_connections();

  std::optional<Listener> listener_;
  std::optional<Registration> registration_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::thread thread_;
};

}  // namespace koord::proxy
