#include "health/monitor.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/log.hpp"
#include "doc/read.hpp"
#include "health/publisher.hpp"
#include "health/workload_source.hpp"

namespace koord::health {
namespace {

using namespace std::chrono_literals;

/// Changes when the file is written or replaced, as a ConfigMap's is through its links. A pipe's never does.
std::string version_of(const std::string& path) {
  struct stat file{};
  if (path == "-" || ::stat(path.c_str(), &file) != 0) return "absent";
  if (!S_ISREG(file.st_mode)) return "stream";
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

/// In memory, as any disk may be the sick one.
std::string probe_lock_path() {
  if (::geteuid() == 0 && ::access("/run", W_OK) == 0) return "/run/koordctl-health.lock";
  return fmt::format("/dev/shm/koordctl-health-{}.lock", ::geteuid());
}

void check(const MonitorOptions& options, Monitor::Mode mode) {
  for (const auto& [flag, duration] : {std::pair{"--timeout", options.timeout},
                                       {"--sample", options.sample_window},
                                       {"--interval", options.interval},
                                       {"--heartbeat", options.heartbeat}}) {
    if (duration < 1ms || duration > 24h) throw Error::bad_input(fmt::format("{} must be from 1ms to 24h", flag));
  }
  host::Root(options.root).check();
  if (options.state_path == "-") throw Error::bad_input("--state needs a file");
  if (options.publish && !options.kube.asks_for_api()) {
    throw Error::bad_input("--publish needs an API server", {}, "add --kube-api or --kubeconfig");
  }
  if (options.taint && mode == Monitor::Mode::once && options.state_path.empty()) {
    throw Error::bad_input("--taint needs --state or --watch", {}, "a single sample must not close a node");
  }
}

bool try_to_publish(Publisher& publisher, const SettledVerdict& verdict) {
  try {
    publisher.publish(verdict);
    return true;
  } catch (const std::exception& error) {
    log::error("cannot publish the verdict: {}", error.what());
    return false;
  }
}

}  // namespace

void MonitorOptions::add_flags(cli::Command command) {
  command.option("--config", "FILE", config_path, "Which checks run, and their thresholds");
  command.option("--only", "NAME,...", only, "Run just these checks");
  command.option("--root", "DIR", root, "Where the node's files are");
  command.option("-f,--file", "PATH", files, "The Node and its Pods");
  command.option("--timeout", "DURATION", timeout, "The deadline for all checks together");
  command.option("--sample", "DURATION", sample_window, "The time between two samples for a rate");
  command.option("--state", "FILE", state_path, "Keep counters here, so that the next run need not wait");
  command.option("--interval", "DURATION", interval, "The time from one sweep to the next");
  command.option("--unhealthy-after", "N", patience.to_worsen, "Samples in a row before a worse status counts")
      .between(1, 1000);
  command.option("--healthy-after", "N", patience.to_recover, "Samples in a row before a better status counts")
      .between(1, 1000);
  const cli::Option publishing =
      command.flag("--publish", publish, "Publish the verdict as a Node condition, with events");
  command.flag("--taint", taint, "Also keep new pods off an unhealthy node with a taint").needs(publishing);
  command.option("--heartbeat", "DURATION", heartbeat, "The longest time between writes of the condition")
      .needs(publishing);
  command.option("--kube-refresh", "DURATION", refresh, "How long the API server's Node and Pods are reused");
  kube.timeout = 10s;
  kube.add_node_flags(command);
}

Config load_config(const std::string& path, const std::vector<std::string>& only) {
  Config config = path.empty() ? decode_config({}, only) : decode_config(doc::read_file(path).root(), only);
  if (config.empty())
    log::warning("{} turns every check off: among only booleans, a check that is left out is off", path);
  return config;
}

Monitor::Monitor(MonitorOptions options, Mode mode)
    : options_(std::move(options)), mode_(mode), config_version_(version_of(options_.config_path)) {
  check(options_, mode);
  config_ = load_config(options_.config_path, options_.only);
  const host::Root root(options_.root);
  environment_ = {.root = root,
                  .timeout = options_.timeout,
                  .sample_window = options_.sample_window,
                  .probe_lock_path = probe_lock_path(),
                  .read_workload = make_workload_source(options_.files, options_.kube, root, options_.refresh)};
  if (options_.publish) publisher_ = std::make_shared<Publisher>(options_.kube, options_.heartbeat, options_.taint);
  if (!options_.state_path.empty()) {
    state_ = load_state(options_.state_path, boot_id(root));
  } else if (mode == Mode::once) {
    options_.patience = {1, 1};  // there will be no second sample
  }
}

void Monitor::reload_config() {
  if (options_.config_path.empty()) return;
  const std::string version = version_of(options_.config_path);
  if (std::exchange(config_version_, version) == version) return;
  try {
    config_ = load_config(options_.config_path, options_.only);
    log::info("reloaded {}", options_.config_path);
  } catch (const Error& error) {
    log::error("keeping the old config: {}", error.what());
  }
}

Report Monitor::sweep() {
  if (mode_ == Mode::repeating) reload_config();
  Report report = run_checks(environment_, config_, state_);
  verdict_ = settle(state_.trends, report, options_.patience);
  return report;
}

bool Monitor::is_closed() const {
  return std::ranges::any_of(config_, [&](const Settings& settings) {
    const auto trend = state_.trends.find(settings.name);
    return settings.closes_node() && trend != state_.trends.end() && trend->second.settled == Status::critical;
  });
}

bool Monitor::record() {
  try {
    if (!options_.state_path.empty()) save_state(options_.state_path, state_);
    last_save_error_.clear();
  } catch (const Error& error) {
    if (std::exchange(last_save_error_, error.what()) != error.what())
      log::warning("the state is not saved: {}", error.what());
  }
  if (!publisher_) return true;
  if (mode_ == Mode::once) return try_to_publish(*publisher_, verdict_);
  // A slow API server must not hold up the next sweep.
  run_jobs({{"publish", [publisher = publisher_, verdict = verdict_] { try_to_publish(*publisher, verdict); }}},
           Clock::now() + 500ms);
  return true;
}

}  // namespace koord::health
