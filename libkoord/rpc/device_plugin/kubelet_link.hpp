#pragma once

#include <atomic>
#include <future>

#include "base/stop_signals.hpp"
#include "health/jobs.hpp"
#include "rpc/device_plugin/plugin_socket.hpp"
#include "rpc/device_plugin/rpc.hpp"

namespace koord::device_plugin {

/// Keeps the socket in place and the plugin registered. The kubelet never calls again by itself: not after its own
/// restart, nor after a stream ends.
class KubeletLink {
 public:
  KubeletLink(const Offer& offer, Rpc& rpc) : offer_(offer), rpc_(rpc), socket_(offer.socket_path()) {}
  ~KubeletLink() { rpc_.cancel_announcing(); }

  /// Takes the socket, even from a running instance. Throws an Error if it cannot, unless the directory is yet to be
  /// made.
  void claim_socket();
  void run_until(const StopSignals& stop);
  /// Safe in threads.
  std::uint64_t registrations() const { return registrations_; }

 private:
  bool keep_socket();
  void notice_changes();
  void start_registering();
  void finish_registering(const std::optional<std::string>& failure);
  void need_registration(std::string_view why);
  void warn_once(const std::string& problem);

  const Offer offer_;
  Rpc& rpc_;
  PluginSocket socket_;
  Rival predecessor_, successor_;
  bool has_predecessor_ = false, standing_by_ = false;
  FileStamp kubelet_;
  bool registered_ = false, watched_ = false;
  health::Deadline registered_at_, next_attempt_;
  health::Clock::duration back_off_{};
  std::string last_problem_;
  std::atomic<std::uint64_t> registrations_ = 0;
  std::future<std::optional<std::string>> registering_;
};

}  // namespace koord::device_plugin
