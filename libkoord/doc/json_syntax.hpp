#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace koord::doc {

/// Says where and why `text`, which starts at `start`, is not JSON. simdjson only says that it is not.
Error json_syntax_error(std::string_view text, Place start, std::string_view fallback_reason);

}  // namespace koord::doc
