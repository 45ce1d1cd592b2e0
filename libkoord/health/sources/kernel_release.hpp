#pragma once

#include <cstdint>

#include "host/root.hpp"

namespace koord::health {

/// Whether the node runs this release of Linux, or a later one. False if that cannot be read.
bool is_linux_at_least(const host::Root& root, std::uint64_t major, std::uint64_t minor);

}  // namespace koord::health
