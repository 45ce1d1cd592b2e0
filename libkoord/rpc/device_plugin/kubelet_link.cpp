#include "rpc/device_plugin/kubelet_link.hpp"

#include <poll.h>

#include <algorithm>

#include "base/log.hpp"
#include "net/unix_socket.hpp"

namespace koord::device_plugin {
namespace {

using namespace std::chrono_literals;
using health::Clock;

constexpr int tick_ms = 200, busy_tick_ms = 10;
constexpr Clock::duration first_back_off = 100ms, longest_back_off = 5s;
/// How long the kubelet may take to open its stream, and how long a stream must last to count as sound.
constexpr Clock::duration stream_grace = 5s;

}  // namespace

void KubeletLink::claim_socket() {
  predecessor_ = Rival(offer_.socket_path());
  has_predecessor_ = predecessor_.is_running();
  if (has_predecessor_) log::info("taking {} over from another instance", offer_.socket_path());
  const Expected<void> claimed = socket_.claim();
  if (!claimed && claimed.error().number != ENOENT)
    throw Error::could_not_run("cannot listen on " + claimed.error().text());
}

void KubeletLink::run_until(const StopSignals& stop) {
  while (true) {
    if (registering_.valid() && registering_.wait_for(0s) == std::future_status::ready)
      finish_registering(registering_.get());
    if (!registering_.valid() && keep_socket()) {
      notice_changes();
      if (!registered_ && Clock::now() >= next_attempt_) start_registering();
    }
    pollfd ready[] = {{.fd = stop.descriptor(), .events = POLLIN}, {.fd = socket_.descriptor(), .events = POLLIN}};
    ::poll(ready, std::size(ready), registering_.valid() ? busy_tick_ms : tick_ms);
    if (ready[0].revents != 0) return;
    if (ready[1].revents == 0) continue;
    if (Descriptor connection = socket_.accept()) {
      rpc_.serve(std::move(connection));
    } else if (errno != EAGAIN) {
      warn_once("cannot accept a connection: " + errno_text(errno));
      stop.wait_until(Clock::now() + first_back_off);
    }
  }
}

/// Returns whether the socket is ours.
bool KubeletLink::keep_socket() {
  if (socket_.is_ours()) return true;
  // The newer instance keeps the path for as long as it runs, even through a restart of the kubelet.
  if (!successor_.is_running()) successor_ = Rival(offer_.socket_path());
  if (successor_.is_running()) {
    if (!std::exchange(standing_by_, true))
      log::info("another instance has taken {}: standing by", offer_.socket_path());
    return false;
  }
  if (const Expected<void> claimed = socket_.claim(); !claimed) {
    warn_once("waiting to listen on " + claimed.error().text());
    return false;
  }
  need_registration(std::exchange(standing_by_, false) ? "the newer instance has stopped" : "our socket was removed");
  return true;
}

void KubeletLink::notice_changes() {
  if (const auto kubelet = FileStamp::of(offer_.kubelet_socket_path()); kubelet != kubelet_) {
    kubelet_ = kubelet;
    need_registration("the kubelet has restarted");
    back_off_ = {};
    next_attempt_ = {};
  }
  if (has_predecessor_ && !predecessor_.is_running()) {
    // The kubelet takes the end of its stream for the end of the resource. Speak after it has dealt with that.
    has_predecessor_ = false;
    need_registration("the older instance has stopped");
    next_attempt_ = Clock::now() + 3 * first_back_off;
  }
  if (!registered_) return;
  const bool is_overdue = Clock::now() - registered_at_ > stream_grace;
  if (rpc_.watchers() > 0) {
    watched_ = true;
    if (is_overdue) back_off_ = {};
  } else if (watched_ || is_overdue) {
    need_registration(watched_ ? "the kubelet has ended its stream" : "the kubelet has opened no stream");
  }
}

void KubeletLink::need_registration(std::string_view why) {
  if (std::exchange(registered_, false)) log::info("{}: registering again", why);
}

void KubeletLink::start_registering() {
  back_off_ = std::clamp(2 * back_off_, first_back_off, longest_back_off);
  next_attempt_ = Clock::now() + back_off_;
  Expected<Descriptor> connection = net::connect_to_socket(offer_.kubelet_socket_path());
  if (!connection) return warn_once("waiting for the kubelet: " + connection.error().text());
  // On another thread, because this one must accept the kubelet's call back.
  try {
    registering_ = std::async(std::launch::async, &Rpc::announce, &rpc_, *std::move(connection));
  } catch (const std::system_error& error) {
    warn_once(fmt::format("cannot start a thread: {}", error.what()));
  }
}

void KubeletLink::finish_registering(const std::optional<std::string>& failure) {
  // Some kubelets refuse a second connection to a socket that they are watching.
  const bool already = failure && failure->find("already connected") != std::string::npos && rpc_.watchers() > 0;
  if (failure && !already) return warn_once("the kubelet did not register us: " + *failure);
  if (already) rpc_.resend();
  registered_ = true;
  watched_ = rpc_.watchers() > 0;
  registered_at_ = Clock::now();
  last_problem_.clear();
  ++registrations_;
  log::info("registered {} with the kubelet", offer_.resource_name);
}

void KubeletLink::warn_once(const std::string& problem) {
  if (std::exchange(last_problem_, problem) != problem) log::warning("{}", problem);
}

}  // namespace koord::device_plugin
