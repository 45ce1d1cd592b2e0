#pragma once

#include "health/monitor/monitor.hpp"
#include "rpc/device_plugin/plugin_options.hpp"

namespace koord::device_plugin {

/// See koordctl-device-plugin(1).
struct ServeOptions {
  PluginOptions plugin;
  health::MonitorOptions monitor;
  std::string status_address;
};

/// Runs the device plugin until SIGINT or SIGTERM. Call it before any thread is started. Throws an Error if it cannot
/// start. A check that missed its deadline may still be running when it returns, so end the process with _Exit.
void serve(const ServeOptions& options);

}  // namespace koord::device_plugin
