#pragma once

#include "base/system.hpp"

namespace koord::health {

/// Makes the processes that change one state take turns, from reading it to replacing it. The turn lasts as long as the
/// result. It holds nothing if the file cannot be locked, or not within seconds, as no sweep may wait for ever.
[[nodiscard]] Descriptor lock_state(const std::string& path);

}  // namespace koord::health
