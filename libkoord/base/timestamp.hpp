#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace koord {

/// RFC 3339 to whole seconds since 1970, the precision that the API server stores.
std::optional<std::int64_t> parse_timestamp(std::string_view text);
/// "2025-01-01T00:00:00Z"
std::string timestamp_text(std::int64_t seconds);

}  // namespace koord
