#include "rpc/nri/client.hpp"

#include <cmath>
#include <cstdlib>
#include <random>

#include "base/log.hpp"
#include "base/stop_signals.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "net/unix_socket.hpp"

namespace koord::nri {
namespace {

[[noreturn]] void serve_until_stop(Link& link, hook::Daemon& daemon, const std::stop_token& stop) {
  const std::stop_callback hang_up(stop, [&] { link.hang_up(); });
  link.serve(daemon);
}

/// Returns why the link ended, or could not be made.
std::string connect_and_serve(const ClientSettings& settings, hook::Daemon& daemon, const std::stop_token& stop) {
  try {
    Expected<Descriptor> socket = net::connect_to_socket(settings.socket_path);
    if (!socket) throw Error::could_not_run("cannot connect to " + socket.error().text(), "see koordctl hook doctor");
    Link link(std::move(*socket), settings.plugin_name, settings.plugin_index, settings.connect_timeout);
    serve_until_stop(link, daemon, stop);
  } catch (const Error& error) {
    daemon.counters().nri_connected = 0;
    daemon.lose_runtime();
    return error.what();
  }
}

void stay_connected(const ClientSettings& settings, hook::Daemon& daemon, const std::stop_token& stop) {
  // With the inputs at hand, the first Synchronize can repair what runs already.
  daemon.wait_for_first_poll(stop, settings.connect_timeout);
  std::minstd_rand random(std::random_device{}());
  hook::Alarm pause;
  std::string logged;
  for (std::int64_t failures = 0; !stop.stop_requested(); ++failures) {
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t handshakes = daemon.counters().nri_connections;
    const std::string end = connect_and_serve(settings, daemon, stop);
    if (stop.stop_requested()) return;
    const bool was_up = daemon.counters().nri_connections != handshakes;
    if (was_up && std::chrono::steady_clock::now() - start >= settings.connect_timeout) failures = 0;
    if (end != logged || was_up) {
      const log::Patience patience = daemon.calls().log_patience();
      log::warning("NRI: {}; trying again", end);
      logged = end;
      daemon.request_pass();
    }
    const Duration delay = settings.backoff.delay(failures);
    const Duration with_jitter = delay + delay / 1000 * static_cast<int>(random() % 100);
    pause.sleep(stop, with_jitter, with_jitter);
  }
}

}  // namespace

Duration Backoff::delay(std::int64_t failures) const {
  const double grown = static_cast<double>(first.count()) * std::pow(factor, std::min(failures, steps));
  // A cap is often given as the largest duration there is, which no clock can add to the present.
  const Duration longest = std::min<Duration>(cap, std::chrono::hours(24));
  return grown < static_cast<double>(longest.count()) ? Duration(static_cast<std::int64_t>(grown)) : longest;
}

std::unique_ptr<Link> link_from_launcher() {
  const std::optional<std::int64_t> socket = parse_integer(environment_variable("NRI_PLUGIN_SOCKET"));
  if (!socket) return nullptr;
  return std::make_unique<Link>(Descriptor(static_cast<int>(*socket)), environment_variable("NRI_PLUGIN_NAME"),
                                environment_variable("NRI_PLUGIN_IDX"), ClientSettings().connect_timeout);
}

Client::Client(ClientSettings settings, hook::Daemon& daemon)
    : thread_([settings = std::move(settings), &daemon](const std::stop_token& stop) {
        stay_connected(settings, daemon, stop);
      }) {}

Client::Client(std::unique_ptr<Link> launcher, hook::Daemon& daemon)
    : thread_([link = std::move(launcher), &daemon](const std::stop_token& stop) {
        try {
          serve_until_stop(*link, daemon, stop);
        } catch (const Error& error) {
          log::info("NRI: {}", error.what());
          StopSignals::request_stop();
        }
      }) {}

}  // namespace koord::nri
