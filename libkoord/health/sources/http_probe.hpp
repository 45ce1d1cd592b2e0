#pragma once

#include <optional>
#include <string>

#include "base/system.hpp"
#include "health/jobs.hpp"

/// Just enough HTTP to ask a health endpoint. libcurl would triple the time and the memory of a whole sweep.
namespace koord::health {

struct HttpAddress {
  std::string host, port, path;

  /// "http://HOST[:PORT][/PATH]", where HOST may be "[IPv6]".
  static std::optional<HttpAddress> parse(std::string_view url);
};

struct HttpAnswer {
  int status = 0;
  std::string body;  // its start
};

/// Fails with ETIMEDOUT at the deadline, and with EPROTO if the answer is not HTTP. Throws an Error for a host that
/// cannot be looked up.
Expected<HttpAnswer> http_get(const HttpAddress& address, Deadline deadline);

}  // namespace koord::health
