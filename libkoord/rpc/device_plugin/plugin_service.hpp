#pragma once

#include <memory>
#include <optional>

#include "base/system.hpp"
#include "rpc/device_plugin/plugin_options.hpp"

namespace koord::device_plugin {

/// Both directions of the device plugin API. gRPC stays behind this header, and gets only connected sockets: its own
/// listener would, on shutdown, unlink a socket that a newer instance has taken over. Safe in threads.
class PluginService {
 public:
  explicit PluginService(PluginOptions options);
  /// Ends the streams, and waits for the handlers.
  ~PluginService();

  /// Serves the kubelet's calls on a connection that it made.
  void serve(Descriptor connection);
  /// Sends the devices to every watcher if their health has changed.
  void set_healthy(bool healthy);
  /// Sends them even if it has not.
  void resend();
  /// Whether a ListAndWatch stream is open.
  bool is_watched() const;

  /// Calls Register on a connection to the kubelet, which calls back before it answers. Returns why it failed, if it
  /// did.
  std::optional<std::string> register_with_kubelet(Descriptor connection);
  /// Makes the registration under way, and all later ones, fail at once.
  void cancel_registering();

  /// Whether the server at the other end is another instance of this plugin, with the same resource.
  bool is_other_instance(Descriptor connection) const;

 private:
  class Handlers;
  std::unique_ptr<Handlers> handlers_;
};

}  // namespace koord::device_plugin
