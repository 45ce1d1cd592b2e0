#include "net/retry.hpp"

#include <algorithm>

namespace koord::net {

std::optional<Duration> wait_before_retry(const Response& response) {
  if (response.status != 429 && response.status < 500) return std::nullopt;
  return response.retry_after;
}

std::optional<Duration> wait_before_retry(std::string_view method, HttpError::Cause failure) {
  // A write may have been carried out before its connection was lost.
  if (method != "GET" || failure != HttpError::Cause::dropped) return std::nullopt;
  return std::chrono::seconds(1);
}

bool is_overloaded(const Response& response) { return response.status == 429 || wait_before_retry(response); }

void Backoff::record_overload(Time now, std::optional<Duration> retry_after) {
  constexpr Duration shortest = std::chrono::seconds(10);
  constexpr Duration longest = std::chrono::seconds(150);
  pause_ = std::clamp(2 * pause_, shortest, longest);
  end_ = now + std::max(pause_, retry_after.value_or(Duration::zero()));
}

Duration Backoff::time_left(Time now) const { return std::max<Duration>(end_ - now, Duration::zero()); }

}  // namespace koord::net
