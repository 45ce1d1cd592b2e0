#pragma once

#include <chrono>
#include <optional>

#include "net/http.hpp"

/// When the API client asks again. The rules for one call follow client-go's rest/with_retry.go and rest/request.go.
namespace koord::net {

/// After the first try.
constexpr int most_retries = 10;

/// How long to wait before the same request is sent again, or nothing if it is not to be.
std::optional<Duration> wait_before_retry(const Response& response);
std::optional<Duration> wait_before_retry(std::string_view method, HttpError::Cause failure);

/// Whether the server says that it has too much to do.
bool is_overloaded(const Response& response);

/// Keeps a daemon, which calls for ever, from asking an overloaded server more often than a healthy one.
class Backoff {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// A call has ended with the server overloaded. The pause doubles each time, and is at least what the server named.
  void record_overload(Time now, std::optional<Duration> retry_after);
  /// The server has given any other answer.
  void reset() { *this = {}; }

  /// No request may be sent for this long. Zero if one may.
  Duration time_left(Time now) const;
  /// Whether the last answer was an overload. A call then gets a single try.
  bool is_active() const { return pause_ > Duration::zero(); }

 private:
  Duration pause_{};
  Time end_{};
};

}  // namespace koord::net
