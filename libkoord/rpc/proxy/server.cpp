#include "rpc/proxy/server.hpp"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include "base/log.hpp"
#include "rpc/proxy/service.hpp"

namespace koord::proxy {

Server::Server(const ServerSettings& settings, hook::Daemon& daemon) : service_(make_hook_service(daemon)) {
  if (settings.registration && !settings.is_tcp) {
    // If we listen elsewhere, a server at that endpoint owns its registration.
    require_no_server_at(daemon.settings().paths.locate("", settings.registration->host_endpoint));
  }
  // gRPC's own listener would replace a socket that is in use, and could not keep others out from the start.
  listener_.emplace(settings.address, settings.is_tcp);
  if (settings.registration) registration_.emplace(*settings.registration, daemon);
  server_ = grpc::ServerBuilder().RegisterService(service_.get()).BuildAndStart();
  if (!server_) throw Error::could_not_run("cannot start gRPC's server");
  log::info("serving the runtime proxy on {}", settings.address);
  thread_ = std::thread([this] { accept_connections(); });
}

Server::~Server() {
  registration_.reset();
  listener_->shut_down();
  thread_.join();
  server_->Shutdown(std::chrono::system_clock::now());
}

void Server::accept_connections() {
  while (true) {
    Expected<Descriptor> connection = listener_->accept();
    if (connection) {
      grpc::AddInsecureChannelFromFd(server_.get(), connection->release());
    } else if (connection.error().number == EINVAL) {
      return;
    } else {
      log::error("cannot take the runtime proxy's connection: {}", connection.error().text());
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

}  // namespace koord::proxy
