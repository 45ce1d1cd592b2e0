#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/system.hpp"

namespace koord::net {

/// Of gRPC's doc/statuscodes.md.
enum GrpcCode : int { grpc_ok = 0, grpc_unknown = 2, grpc_unimplemented = 12 };

struct GrpcReply {
  int code = grpc_unknown;
  std::string error;    // the server's text, unless the code is grpc_ok
  std::string message;  // in protobuf's wire format
};

/// Makes one unary call to the server at a Unix socket. `method` is "/PACKAGE.SERVICE/METHOD".
///
/// It speaks HTTP/2 through nghttp2, because gRPC's own fifty libraries cost more to load than a whole sweep, and need
/// threads that a sick node may not have. It fails with connect()'s error, with ETIMEDOUT at the deadline, with
/// ECONNRESET if the server hangs up, and with EPROTO if what answers is not gRPC.
Expected<GrpcReply> call_grpc(const std::string& socket_path, std::string_view method, std::string_view request,
                              std::chrono::steady_clock::time_point deadline);

}  // namespace koord::net
