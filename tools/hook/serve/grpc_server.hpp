#pragma once

#include <functional>
#include <string_view>

#include "base/system.hpp"
#include "hook/serve/answer.hpp"

namespace koord::hook {

/// Unary gRPC without types, one call at a time. It is a module of its own, loaded when it is needed.
class GrpcServer {
 public:
  /// `method` is "/service/method".
  using Handler = std::function<Answer(std::string_view method, std::string_view request)>;

  virtual ~GrpcServer() = default;
  /// Takes an accepted connection that does not block.
  virtual void serve(Descriptor connection) = 0;
};

extern "C" GrpcServer* koord_make_grpc_server(GrpcServer::Handler handler);

}  // namespace koord::hook
