#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace koord::device_plugin {

/// What the plugin advertises to the kubelet, and where.
struct PluginOptions {
  std::string resource_name = "koordctl.koordinator.sh/health";
  /// Each container that asks takes one for itself, and a node may run 250 pods of a few containers.
  std::int64_t devices = 1000;
  std::string directory;
  std::string socket_name;

  /// A copy with the defaults filled in: the directory, under `root`, and the socket's name. Throws a bad-input Error
  /// for what the kubelet would refuse.
  PluginOptions completed(const std::string& root) const;

  std::string default_socket_name() const;
  std::string socket_path() const { return directory + "/" + socket_name; }
  std::string kubelet_socket_path() const { return directory + "/kubelet.sock"; }
  /// The same after every restart, as the kubelet remembers which pod has which.
  static std::string device_id(std::int64_t index) { return "health-" + std::to_string(index); }
  bool has_device(std::string_view id) const;
};

}  // namespace koord::device_plugin
