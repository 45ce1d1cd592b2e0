#pragma once

#include <string>

namespace koord::hook {

/// gRPC's numbers, which ttrpc shares.
enum class CallStatus { ok = 0, failed = 2, malformed = 3, unimplemented = 12 };

struct Answer {
  CallStatus status = CallStatus::ok;
  std::string bytes;  // the reply, or what went wrong
};

}  // namespace koord::hook
