#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace koord {

using Duration = std::chrono::nanoseconds;

/// Go's syntax, as in Kubernetes' flags and configs: "1h30m", "1.5s", "100ms", "0".
std::optional<Duration> parse_duration(std::string_view text);
/// Go's form: "1m0s", "1.5s", "100ms".
std::string duration_text(Duration duration);

}  // namespace koord
