#pragma once

#include <memory>
#include <optional>

#include "base/system.hpp"
#include "rpc/device_plugin/offer.hpp"

namespace koord::device_plugin {

/// Both directions of the device plugin API. gRPC stays behind this header, and gets only connected sockets: its own
/// listener would, on shutdown, unlink a socket that a newer instance has taken over. Safe in threads.
class Rpc {
 public:
  explicit Rpc(Offer offer);
  /// Ends the streams, and waits for the handlers.
  ~Rpc();

  /// Serves the kubelet's calls on a connection that it made.
  void serve(Descriptor connection);
  /// Sends the devices to every watcher if their health has changed.
  void set_healthy(bool healthy);
  /// Sends them even if it has not.
  void resend();
  /// The open ListAndWatch streams.
  int watchers() const;

  /// Calls Register on a connection to the kubelet, which calls back before it answers. Returns why it failed, if it
  /// did.
  std::optional<std::string> announce(Descriptor connection);
  /// Makes the announce() under way, and all later ones, fail at once.
  void cancel_announcing();

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace koord::device_plugin
