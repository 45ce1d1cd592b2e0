#include "hook/daemon/read_schedule.hpp"

#include <algorithm>

#include "net/api_client.hpp"

namespace koord::hook {
namespace {

/// Whether the request reached a server that could not cope with it.
bool shows_busy_server(const Error& error) {
  if (const auto* refusal = dynamic_cast<const net::ApiError*>(&error)) {
    return refusal->status() == 429 || refusal->status() >= 500;
  }
  using Cause = net::HttpError::Cause;
  const auto* failure = dynamic_cast<const net::HttpError*>(&error);
  return failure != nullptr && (failure->cause() == Cause::timed_out || failure->cause() == Cause::dropped);
}

}  // namespace

void ReadSchedule::record_success(Time now) {
  busy_gap_ = Duration::zero();
  starting_gap_ = interval_;
  next_ = now + interval_;
}

void ReadSchedule::record_failure(Time now, const Error& error) {
  if (shows_busy_server(error)) {
    const Duration longest = std::max(interval_, std::min<Duration>(8 * interval_, std::chrono::minutes(3)));
    busy_gap_ = std::clamp(2 * busy_gap_, interval_, longest);
    next_ = now + busy_gap_;
    return;
  }
  busy_gap_ = Duration::zero();
  next_ = now + std::min(starting_gap_, interval_);
  starting_gap_ = std::min(2 * starting_gap_, interval_);
}

}  // namespace koord::hook
