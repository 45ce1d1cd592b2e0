#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/duration.hpp"

namespace koord::health {

/// A record's place in the kernel's log.
struct LogPosition {
  /// syslog(2) gives none.
  std::optional<std::uint64_t> sequence;
  /// By the log's own clock.
  Duration stamp{};

  bool is_after(const LogPosition& other) const {
    return sequence && other.sequence ? *sequence > *other.sequence : stamp > other.stamp;
  }
};

/// How far a sweep has read the kernel's log.
struct LogCursor {
  /// That of the last record. It is unset if the log was empty.
  std::optional<LogPosition> position;
  /// By the system's clock, since the boot.
  Duration read_at{};
  /// How far the log's clock is behind the system's. NTP does not steer it, so it drifts by minutes in a year.
  Duration clock_lag{};
};

/// A message about a fault that does not heal by itself. It is kept, as the log will forget it.
struct LastingMessage {
  LogPosition position;
  Duration logged_at{};  // by the system's clock
  std::string text;
};

/// What the check of the kernel's log keeps from one sweep to the next.
struct LogMemory {
  std::optional<LogCursor> cursor;
  std::vector<LastingMessage> lasting;
  /// Block devices that held only pods' volumes when they failed. They are often detached soon after.
  std::set<std::string> pod_devices;
  /// Someone has acknowledged all messages up to this one.
  std::optional<LogPosition> acknowledged;

  bool is_acknowledged(const LogPosition& position) const { return acknowledged && !position.is_after(*acknowledged); }

  void acknowledge_up_to(const LogPosition& position) {
    if (!is_acknowledged(position)) acknowledged = position;
    std::erase_if(lasting, [&](const LastingMessage& message) { return is_acknowledged(message.position); });
  }
};

}  // namespace koord::health
