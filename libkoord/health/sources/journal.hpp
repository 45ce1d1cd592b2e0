#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/duration.hpp"

namespace koord::health {

class NodeView;

/// How often systemd has restarted each unit by itself within `lookback`. It runs journalctl, so it is empty without
/// systemd, under --root, and for a user who may not read the journal.
std::map<std::string, std::uint64_t> count_logged_restarts(const NodeView& node, Duration lookback);

}  // namespace koord::health
