#include "rpc/device_plugin/kubelet_link.hpp"

#include <poll.h>

#include <algorithm>

#include "base/log.hpp"
#include "net/unix_socket.hpp"

namespace koord::device_plugin {
namespace {

using namespace std::chrono_literals;

constexpr int idle_poll_ms = 200;
constexpr int registering_poll_ms = 10;
constexpr std::chrono::nanoseconds first_back_off = 100ms;
constexpr std::chrono::nanoseconds longest_back_off = 5s;
/// How long the kubelet may take to open its stream, and how long a stream must last to count as sound.
constexpr std::chrono::nanoseconds stream_grace = 5s;

}  // namespace

void KubeletLink::refuse_socket_of_other_program() const {
  // That name says whose it is, even if its owner hangs.
  if (options_.socket_name == options_.default_socket_name()) return;
  Expected<Descriptor> connection = net::connect_to_socket(options_.socket_path());
  // A socket that nobody listens on is a leftover. What is no socket is never removed: see PluginSocket::claim().
  if (!connection && connection.error().number != EAGAIN && connection.error().number != EPROTOTYPE) return;
  if (connection && service_.is_other_instance(*std::move(connection))) return;
  throw Error::bad_input("another program listens on this socket, so it is left alone",
                         {.file = options_.socket_path()}, "give --socket another name");
}

void KubeletLink::claim_socket() {
  refuse_socket_of_other_program();
  if (OtherInstance owner(options_.socket_path()); owner.is_running()) {
    log::info("taking {} over from another instance", options_.socket_path());
    older_instance_ = std::move(owner);
  }
  const Expected<void> claimed = socket_.claim();
  if (!claimed && claimed.error().number != ENOENT) {
    throw Error::could_not_run("cannot listen on " + claimed.error().text());
  }
}

void KubeletLink::run_until(const StopSignals& stop) {
  while (true) {
    if (registering_.valid() && registering_.wait_for(0s) == std::future_status::ready) {
      finish_registering(registering_.get());
    }
    if (!registering_.valid() && keep_socket()) {
      notice_changes();
      if (!is_registered_ && Clock::now() >= next_attempt_) start_registering();
    }
    pollfd ready[] = {{.fd = stop.descriptor(), .events = POLLIN}, {.fd = socket_.descriptor(), .events = POLLIN}};
    ::poll(ready, std::size(ready), registering_.valid() ? registering_poll_ms : idle_poll_ms);
    if (ready[0].revents != 0) return;
    if (ready[1].revents != 0) accept_connection(stop);
  }
}

void KubeletLink::accept_connection(const StopSignals& stop) {
  if (Descriptor connection = socket_.accept()) {
    service_.serve(std::move(connection));
  } else if (errno != EAGAIN) {
    warn_once("cannot accept a connection: " + errno_text(errno));
    stop.wait_until(Clock::now() + first_back_off);
  }
}

bool KubeletLink::keep_socket() {
  if (socket_.is_ours()) return true;
  // The newer instance keeps the path for as long as it runs, even through a restart of the kubelet.
  if (!newer_instance_.is_running()) newer_instance_ = OtherInstance(options_.socket_path());
  if (newer_instance_.is_running()) {
    if (!is_standing_by_) log::info("another instance has taken {}: standing by", options_.socket_path());
    is_standing_by_ = true;
    return false;
  }
  if (const Expected<void> claimed = socket_.claim(); !claimed) {
    warn_once("waiting to listen on " + claimed.error().text());
    return false;
  }
  need_registration(is_standing_by_ ? "the newer instance has stopped" : "our socket was removed");
  is_standing_by_ = false;
  return true;
}

void KubeletLink::notice_changes() {
  if (const FileStamp stamp = FileStamp::of(options_.kubelet_socket_path()); stamp != kubelet_socket_) {
    kubelet_socket_ = stamp;
    need_registration("the kubelet has restarted");
    back_off_ = {};
    next_attempt_ = {};
  }
  if (older_instance_ && !older_instance_->is_running()) {
    older_instance_.reset();
    need_registration("the older instance has stopped");
    // The kubelet takes the end of that one's stream for the end of the resource. Register after it has dealt with it.
    next_attempt_ = Clock::now() + 3 * first_back_off;
  }
  if (!is_registered_) return;
  const bool is_past_grace = Clock::now() - registered_at_ > stream_grace;
  if (service_.is_watched()) {
    was_watched_ = true;
    if (is_past_grace) back_off_ = {};
  } else if (was_watched_) {
    need_registration("the kubelet has ended its stream");
  } else if (is_past_grace) {
    need_registration("the kubelet has opened no stream");
  }
}

void KubeletLink::need_registration(std::string_view why) {
  if (is_registered_) log::info("{}: registering again", why);
  is_registered_ = false;
}

void KubeletLink::start_registering() {
  back_off_ = std::clamp<Clock::duration>(2 * back_off_, first_back_off, longest_back_off);
  next_attempt_ = Clock::now() + back_off_;
  Expected<Descriptor> connection = net::connect_to_socket(options_.kubelet_socket_path());
  if (!connection) {
    warn_once("waiting for the kubelet: " + connection.error().text());
    return;
  }
  // On another thread, because this one must accept the kubelet's call back.
  try {
    registering_ =
        std::async(std::launch::async, &PluginService::register_with_kubelet, &service_, *std::move(connection));
  } catch (const std::system_error& error) {
    warn_once(fmt::format("cannot start a thread: {}", error.what()));
  }
}

void KubeletLink::finish_registering(const std::optional<std::string>& failure) {
  const bool is_watched = service_.is_watched();
  if (failure && !is_watched) {
    warn_once("the kubelet did not register us: " + *failure);
    return;
  }
  // Some kubelets refuse to register a socket that they are watching already. A new list does the same for them.
  if (failure) service_.resend();
  is_registered_ = true;
  was_watched_ = is_watched;
  registered_at_ = Clock::now();
  last_problem_.clear();
  ++registrations_;
  log::info("registered {} with the kubelet", options_.resource_name);
}

void KubeletLink::warn_once(const std::string& problem) {
  if (problem != last_problem_) log::warning("{}", problem);
  last_problem_ = problem;
}

}  // namespace koord::device_plugin
