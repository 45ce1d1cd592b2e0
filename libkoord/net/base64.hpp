#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace koord::net {

std::string to_base64(std::string_view bytes);
/// Line breaks are ignored.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace koord::net
