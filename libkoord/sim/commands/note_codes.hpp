#pragma once

#include <span>
#include <string_view>

namespace koord::sim {

/// The code of every warning, assumption and gap of `simulate`: those that --assume takes.
std::span<const std::string_view> note_codes();

}  // namespace koord::sim
