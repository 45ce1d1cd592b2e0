#pragma once

#include <atomic>
#include <future>

#include "base/stop_signals.hpp"
#include "rpc/device_plugin/plugin_service.hpp"
#include "rpc/device_plugin/plugin_socket.hpp"

namespace koord::device_plugin {

/// Keeps the socket in place and the plugin registered. The kubelet never calls again by itself: not after its own
/// restart, nor after a stream ends.
class KubeletLink {
 public:
  KubeletLink(const PluginOptions& options, PluginService& service)
      : options_(options), service_(service), socket_(options.socket_path()) {}
  ~KubeletLink() { service_.cancel_registering(); }

  /// Takes the socket, even from a running instance of this plugin, but from no other program. Throws an Error if it
  /// cannot, unless the directory is yet to be made.
  void claim_socket();
  void run_until(const StopSignals& stop);
  /// Safe in threads.
  std::uint64_t registrations() const { return registrations_; }

 private:
  using Clock = std::chrono::steady_clock;

  void refuse_socket_of_other_program() const;
  /// Returns whether the socket is ours.
  bool keep_socket();
  void accept_connection(const StopSignals& stop);
  void notice_changes();
  void start_registering();
  void finish_registering(const std::optional<std::string>& failure);
  void need_registration(std::string_view why);
  void warn_once(const std::string& problem);

  const PluginOptions options_;
  PluginService& service_;
  PluginSocket socket_;
  /// The instance that we took the socket from, while it runs.
  std::optional<OtherInstance> older_instance_;
  /// The one that took it from us.
  OtherInstance newer_instance_;
  bool is_standing_by_ = false;
  FileStamp kubelet_socket_;
  bool is_registered_ = false;
  bool was_watched_ = false;  // since the last registration
  Clock::time_point registered_at_;
  Clock::time_point next_attempt_;
  Clock::duration back_off_{};
  std::string last_problem_;
  std::atomic<std::uint64_t> registrations_ = 0;
  std::future<std::optional<std::string>> registering_;
};

}  // namespace koord::device_plugin
