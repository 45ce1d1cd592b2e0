#pragma once

#include "sim/config/config.hpp"

namespace koord::sim {

/// Users' Lua files. Each is run once here, to learn what it declares, and again for each run of the scheduler.
class Scripts {
 public:
  /// Nothing can interrupt a script inside a function of Lua's library, such as a pattern that backtracks for ever.
  /// `on_stall` then gets the Error on another thread, once. The script's own thread may never return, so a command
  /// should end the process there.
  Scripts(const std::vector<std::string>& files, std::function<void(const Error&)> on_stall);

  /// The new plugins, for a config to enable.
  const std::vector<PluginKind>& plugins() const { return plugins_; }
  /// Puts the Before and After functions around the config's plugins, and warns of each function that will not run.
  void wrap_plugins(Config& config, kube::Notes& notes) const;

 private:
  struct Wrapping {
    std::string plugin;  // or "*"
    Points points;
    Place place;
    std::function<PluginFactory(const ConfiguredPlugin&)> wrap;
  };

  void warn_of_idle_plugins(const Config& config, kube::Notes& notes) const;
  bool has_plugin(std::string_view name) const;

  std::vector<PluginKind> plugins_;
  std::vector<Place> plugin_places_;
  std::vector<Wrapping> wrappings_;
};

}  // namespace koord::sim
