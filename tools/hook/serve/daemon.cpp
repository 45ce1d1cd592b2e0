// The daemon's threads: one reads the inputs, one reconciles, one talks NRI, and the first waits for a signal.

#include "hook/serve/daemon.hpp"

#include <csignal>
#include <random>
#include <thread>

#include "base/log.hpp"
#include "hook/daemon/reconciler.hpp"
#include "hook/serve/alarm.hpp"
#include "hook/serve/footprint.hpp"
#include "hook/serve/watcher.hpp"
#include "hook/state.hpp"
#include "net/status_server.hpp"
#include "net/unix_socket.hpp"

namespace koord::hook {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A burst of events shares one pass, and one list.
constexpr Duration least_pass_gap = 200ms, poll_gap = 1s;

class Daemon {
 public:
  Daemon(const ServeOptions& options, std::unique_ptr<NriLink> launcher)
      : options_(options),
        agent_(options.agent_settings(), counters_),
        hooks_{agent_, [this](bool is_list_stale) { wake(is_list_stale); }},
        watcher_(options, options.sync_interval, agent_, counters_),
        is_launched_(launcher != nullptr),
        link_(std::move(launcher)) {
    if (!options.dry_run) presence_ = announce_daemon(options.paths.state_directory());
    if (!options.status_address.empty()) {
      status_.emplace(options.status_address,
                      net::StatusServer::Pages{{"/metrics", [this] { return net::Page{.body = counters_.text()}; }},
                                               {"/healthz", [this] { return verdict(stall()); }},
                                               {"/readyz", [this] { return verdict(obstacle()); }}});
      log::info("serving metrics on {}", status_->address());
    }
    if (const std::optional<ProxySettings> proxy = options.proxy_settings()) proxy_.emplace(*proxy, hooks_);
    if (serves_nri() && !is_launched_) agent_.expect_runtime();
    threads_.emplace_back([this] { watch(); });
    threads_.emplace_back([this] { reconcile(); });
    if (serves_nri()) threads_.emplace_back([this] { is_launched_ ? serve_launcher() : dial(); });
  }

  ~Daemon() {
    for (Alarm* alarm : {&poll_alarm_, &pass_alarm_, &dial_alarm_}) alarm->stop();
    watcher_.cancel();
    const std::scoped_lock lock(mutex_);
    if (link_) link_->hang_up();
  }

 private:
  bool serves_nri() const { return is_launched_ || options_.serves_nri; }

  void wake(bool is_list_stale) {
    pass_alarm_.ring();
    if (is_list_stale) poll_alarm_.ring();
  }

  void watch() {
    const Duration gap = std::min(poll_gap, options_.sync_interval);
    bool is_first = true;
    for (bool is_list_stale = false; !poll_alarm_.is_stopped(); is_list_stale = poll_alarm_.sleep(gap, gap)) {
      if (watcher_.poll(is_list_stale)) pass_alarm_.ring();
      unmap_startup_pages();
      if (std::exchange(is_first, false)) dial_alarm_.ring();
    }
  }

  void reconcile() {
    Reconciler reconciler(agent_, counters_, options_.reconcile_interval);
    for (; !pass_alarm_.is_stopped(); pass_alarm_.sleep(least_pass_gap, options_.reconcile_interval)) {
      std::string failure = reconciler.pass();
      return_free_heap();
      const std::scoped_lock lock(mutex_);
      pass_failure_ = std::move(failure);
      last_pass_ = Clock::now();
    }
  }

  /// Returns why the link ended.
  std::string serve_link(const std::function<void()>& open) {
    try {
      open();
      link_->serve(hooks_, counters_);
    } catch (const Error& error) {
      std::unique_lock lock(mutex_);
      link_.reset();
      lock.unlock();
      counters_.nri_connected = 0;
      agent_.lose_runtime();
      return error.what();
    }
  }

  void serve_launcher() {
    log::info("NRI: {}", serve_link([] {}));
    ::kill(::getpid(), SIGTERM);
  }

  void connect() {
    Expected<Descriptor> socket = net::connect_to_socket(options_.nri_socket_path());
    if (!socket) throw Error::could_not_run("cannot connect to " + socket.error().text(), "see koordctl hook doctor");
    auto link = std::make_unique<NriLink>(std::move(*socket), options_.plugin_name, options_.plugin_index,
                                          options_.connect_timeout);
    const std::scoped_lock lock(mutex_);
    link_ = std::move(link);
    if (dial_alarm_.is_stopped()) link_->hang_up();
  }

  /// One thread makes one link after another, so there are never two.
  void dial() {
    // With the inputs at hand, the first Synchronize can repair what runs already.
    dial_alarm_.sleep(0s, options_.connect_timeout);
    std::minstd_rand random(::getpid());
    std::string logged;
    for (std::int64_t failures = 0; !dial_alarm_.is_stopped(); ++failures) {
      const Clock::time_point start = Clock::now();
      const std::uint64_t handshakes = counters_.nri_connections;
      const std::string end = serve_link([this] { connect(); });
      if (dial_alarm_.is_stopped()) return;
      const bool was_up = counters_.nri_connections != handshakes;
      if (was_up && Clock::now() - start >= options_.connect_timeout) failures = 0;
      if (std::exchange(logged, end) != end || was_up) {
        log::warning("NRI: {}; trying again", end);
        pass_alarm_.ring();
      }
      const Duration delay = options_.backoff.delay(failures);
      const Duration with_jitter = delay + delay / 1000 * static_cast<int>(random() % 100);
      dial_alarm_.sleep(with_jitter, with_jitter);
    }
  }

  /// What a restart could cure.
  std::string stall() {
    const std::scoped_lock lock(mutex_);
    return Clock::now() - last_pass_ > options_.reconcile_interval + 2min ? "the reconciler is stuck" : "";
  }

  std::string obstacle() {
    if (std::string stalled = stall(); !stalled.empty()) return stalled;
    const std::scoped_lock lock(mutex_);
    if (!pass_failure_.empty()) return pass_failure_;
    return serves_nri() && counters_.nri_connected == 0 ? "NRI is not connected" : "";
  }

  static net::Page verdict(const std::string& fault) {
    return {.status = fault.empty() ? 200 : 503, .body = (fault.empty() ? "ok" : fault) + "\n"};
  }

  const ServeOptions& options_;
  Counters counters_;
  Agent agent_;
  const Hooks hooks_;
  Watcher watcher_;
  const bool is_launched_;
  Descriptor presence_;
  Alarm poll_alarm_, pass_alarm_, dial_alarm_;
  std::mutex mutex_;  // guards the next three
  std::unique_ptr<NriLink> link_;
  std::string pass_failure_ = "starting";
  Clock::time_point last_pass_ = Clock::now();
  std::optional<net::StatusServer> status_;
  std::optional<ProxyServer> proxy_;
  std::vector<std::jthread> threads_;
};

}  // namespace

void run_daemon(const ServeOptions& options, std::unique_ptr<NriLink> launcher) {
  share_one_heap();
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const Daemon daemon(options, std::move(launcher));
  // Changed files are noticed anyway, so SIGHUP has nothing to do.
  for (int signal = SIGHUP; signal == SIGHUP;) ::sigwait(&signals, &signal);
  log::info("stopping; what was set stays until koordctl hook undo");
}

}  // namespace koord::hook
