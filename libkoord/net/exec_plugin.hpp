#pragma once

#include <cstdint>
#include <optional>

#include "net/endpoint.hpp"

namespace koord::net {

struct Credential {
  std::string token;
  Pem certificate;
  Pem key;
  std::optional<std::int64_t> expiry;  // seconds since 1970
};

/// Runs the plugin, which shares our stderr. It is killed after `timeout`, unless a person may be answering it at a
/// terminal. Throws a could-not-run Error that never quotes what it printed.
Credential run_exec_plugin(const ExecPlugin& plugin, Duration timeout);

}  // namespace koord::net
