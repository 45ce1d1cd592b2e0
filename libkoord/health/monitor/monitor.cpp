#include "health/monitor/monitor.hpp"

#include <algorithm>
#include <ctime>

#include "base/file_guard.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "health/checks/sweep.hpp"
#include "health/monitor/history_file.hpp"
#include "health/monitor/outputs.hpp"
#include "health/sources/allocation_source.hpp"

namespace koord::health {
namespace {

constexpr SweepsInARow at_once = {.to_worsen = 1, .to_recover = 1};

/// In memory, as any disk may be the sick one.
std::string probe_lock_path() {
  if (::geteuid() == 0 && ::access("/run", W_OK) == 0) return "/run/koordctl-health.lock";
  return fmt::format("/dev/shm/koordctl-health-{}.lock", ::geteuid());
}

/// It changes whenever saved counters, or the clock that dates them, start again.
std::string read_boot_id(const host::Root& root) {
  constexpr std::string_view path = "/proc/sys/kernel/random/boot_id";
  Expected<std::string> id = root.read(path);
  // A captured tree may lack it, and its samples are dated by this machine's clock.
  if (!id) id = host::Root().read(path);
  return std::string(trim(id.value_or("")));
}

void validate_monitor_options(const MonitorOptions& options, Monitor::Mode mode) {
  for (const auto& [flag, duration] : {std::pair{"--timeout", options.timeout},
                                       {"--sample", options.sample_window},
                                       {"--interval", options.interval},
                                       {"--heartbeat", options.heartbeat}}) {
    if (duration < std::chrono::milliseconds(1) || duration > std::chrono::hours(24)) {
      throw Error::bad_input(fmt::format("{} must be from 1ms to 24h", flag));
    }
  }
  host::Root(options.root).check();
  if (options.publish && !options.kube.asks_for_api()) {
    throw Error::bad_input("--publish needs an API server", {}, "add --kube-api or --kubeconfig");
  }
  if (options.taint && mode == Monitor::Mode::once && options.state_path.empty()) {
    throw Error::bad_input("--taint needs --state or --watch", {}, "a single sweep must not keep pods off a node");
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

Monitor::Monitor(MonitorOptions options, Mode mode)
    : options_(std::move(options)), mode_(mode), config_stamp_(FileStamp::of(options_.config_path)) {
  validate_monitor_options(options_, mode);
  const auto taint_limit = options_.taint ? std::optional(TaintLimit::parse(options_.max_tainted)) : std::nullopt;
  if (!options_.state_path.empty()) declare_output(options_.state_path);
  // The other inputs are checked as they are read. libcurl reads this one.
  file_guard::check_input(options_.kube.kubelet_authority);
  config_ = load_config(options_.config_path, options_.only);
  const host::Root root(options_.root);
  environment_ = {.root = root,
                  .timeout = options_.timeout,
                  .sample_window = options_.sample_window,
                  .probe_lock_path = probe_lock_path(),
                  .read_allocation = make_allocation_source(options_.files, options_.kube, root, options_.refresh)};
  if (options_.publish) publisher_ = std::make_shared<Publisher>(options_.kube, options_.heartbeat, taint_limit);
  if (!options_.state_path.empty()) {
    state_file_.emplace(options_.state_path);
    state_ = state_file_->load(read_boot_id(root));
  } else if (mode == Mode::once) {
    options_.sweeps_in_a_row = at_once;  // there will be no second sweep
  }
}

void Monitor::reload_config() {
  const FileStamp stamp = FileStamp::of(options_.config_path);
  if (stamp == config_stamp_) return;
  config_stamp_ = stamp;
  try {
    config_ = load_config(options_.config_path, options_.only);
    log::info("reloaded {}", options_.config_path);
  } catch (const Error& error) {
    log::error("keeping the old config: {}", error.what());
  }
}

std::optional<Silence> Monitor::silence_of(const ConfiguredCheck& check, std::int64_t now) const {
  const auto stored = state_.logbook.silences.find(check.name);
  if (stored != state_.logbook.silences.end() && stored->second.holds_at(now)) return stored->second;
  return check.silence && check.silence->holds_at(now) ? check.silence : std::nullopt;
}

void Monitor::apply_silences(Report& report) {
  std::erase_if(state_.logbook.silences, [&](const auto& entry) { return !entry.second.holds_at(report.time); });
  // The results are in the order of the config.
  for (std::size_t i = 0; i < config_.size(); ++i) {
    Result& result = report.results[i];
    result.silence = silence_of(config_[i], report.time);
    if (result.silence && result.silence->reopens_node) result.closes_node = false;
  }
}

Report Monitor::sweep() {
  if (mode_ == Mode::repeating) reload_config();
  last_report_ = run_sweep(environment_, config_, state_);
  apply_silences(last_report_);
  if (state_file_) add_to_history(unsaved_changes_, take_changes(state_.logbook.findings, last_report_));
  verdict_ = settle(state_.trends, last_report_, options_.sweeps_in_a_row);
  return last_report_;
}

bool Monitor::closes_node() const {
  return std::ranges::any_of(config_, [&](const ConfiguredCheck& check) {
    const std::optional<Silence> silence = silence_of(check, std::time(nullptr));
    if (silence && silence->reopens_node) return false;
    const auto trend = state_.trends.find(check.name);
    return check.closes_node && trend != state_.trends.end() && trend->second.settled == Status::critical;
  });
}

bool Monitor::save_state() {
  try {
    state_file_->save(state_);
    logged_save_failure_.clear();
    return true;
  } catch (const Error& error) {
    if (logged_save_failure_ != error.what()) log::warning("the state is not saved: {}", error.what());
    logged_save_failure_ = error.what();
    return false;
  }
}

void Monitor::save_history() {
  if (unsaved_changes_.empty()) return;
  try {
    append_to_history(options_.state_path, unsaved_changes_);
  } catch (const Error& error) {
    log::warning("the history misses {}: {}", counted(unsaved_changes_.size(), "change"), error.what());
  }
  unsaved_changes_.clear();
}

bool Monitor::save_and_publish() {
  const bool is_unsaved = state_file_ && !save_state();
  if (!is_unsaved) save_history();
  if (is_unsaved && mode_ == Mode::once) {
    // The next run will not know of this sweep, so no status could ever settle.
    verdict_ = settle(state_.trends, last_report_, at_once);
  }
  if (!publisher_) return true;
  if (mode_ == Mode::once) return try_to_publish(*publisher_, verdict_);
  // A slow API server must not hold up the next sweep.
  const auto publish = [publisher = publisher_, verdict = verdict_] { try_to_publish(*publisher, verdict); };
  run_until_deadline({{.key = "publish", .run = publish}}, Clock::now() + std::chrono::milliseconds(500));
  return true;
}

}  // namespace koord::health
