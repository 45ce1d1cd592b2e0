#pragma once

#include "hook/serve/calls.hpp"

namespace koord::hook {

/// Answers one call of koord-runtime-proxy: bytes in, bytes out. `method` is gRPC's "/service/method".
Answer answer_proxy(const Hooks& hooks, std::string_view method, std::string_view payload);

}  // namespace koord::hook
