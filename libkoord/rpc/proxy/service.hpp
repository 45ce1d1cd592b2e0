#pragma once

#include <memory>

#include "hook/daemon/daemon.hpp"

namespace grpc {
class Service;
}

namespace koord::proxy {

/// Answers koord-runtime-proxy's calls. It follows koordlet's runtimehooks/proxyserver/service.go.
std::unique_ptr<grpc::Service> make_hook_service(hook::Daemon& daemon);

}  // namespace koord::proxy
