#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/duration.hpp"

namespace koord::health {

class NodeView;

using RestartsByUnit = std::map<std::string, std::uint64_t>;

/// How often systemd has restarted each unit by itself within `lookback`. It runs journalctl, so it is empty without
/// systemd and under --root. Nothing if journalctl fails, as it does for a user who may not read the journal.
std::optional<RestartsByUnit> count_logged_restarts(const NodeView& node, Duration lookback);
/// Of journalctl's export format, with one entry for each restart.
RestartsByUnit parse_restarts(std::string_view entries);

}  // namespace koord::health
