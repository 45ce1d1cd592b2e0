#pragma once

#include "common/command.hpp"
#include "health/monitor/monitor.hpp"

namespace koord::health {

/// The options that `health` and `device-plugin serve` share.
void add_monitor_options(cli::Command command, MonitorOptions& options);

}  // namespace koord::health
