#pragma once

#include "base/file_stamp.hpp"
#include "health/checks/config.hpp"
#include "health/monitor/publisher.hpp"
#include "health/monitor/state_file.hpp"

namespace koord::health {

/// The options that `health` and `device-plugin serve` share: see koordctl-health(1).
struct MonitorOptions {
  std::string config_path;
  std::vector<std::string> only;
  std::string root;
  std::vector<std::string> files;
  Duration timeout = Environment().timeout;
  Duration sample_window = Environment().sample_window;
  Duration interval = std::chrono::seconds(10);
  std::string state_path;
  SweepsInARow sweeps_in_a_row;
  bool publish = false;
  bool taint = false;
  std::string max_tainted = "20%";
  Duration heartbeat = std::chrono::minutes(10);
  Duration refresh = std::chrono::minutes(5);
  net::KubeAccess kube = {.timeout = std::chrono::seconds(10)};
};

/// Runs sweeps as the options say, and carries the state from one to the next. One thread at a time.
class Monitor {
 public:
  enum class Mode { once, repeating };

  /// Throws an Error for bad options or input.
  Monitor(MonitorOptions options, Mode mode);

  /// When repeating, it first takes up a changed config, or keeps the old one if the new one is bad.
  Report sweep();
  /// That of the last sweep.
  const SettledVerdict& verdict() const { return verdict_; }
  /// What --on-change has printed, which is saved with the state.
  Findings& told() { return state_.logbook.told; }
  /// Whether new pods should stay away. Before the first sweep, the saved state answers.
  bool closes_node() const;
  /// Saves the state and publishes the verdict. That may be slow on a sick node, so call it once the report is out.
  /// Failures are logged. False if a single run could not publish.
  bool save_and_publish();

 private:
  void reload_config();
  /// That of `health silence` comes before the config's.
  std::optional<Silence> silence_of(const ConfiguredCheck& check, std::int64_t now) const;
  void apply_silences(Report& report);
  /// False if it cannot.
  bool save_state();
  void save_history();

  MonitorOptions options_;
  const Mode mode_;
  FileStamp config_stamp_;
  Config config_;
  Environment environment_;
  std::optional<StateFile> state_file_;
  State state_;
  Report last_report_;
  SettledVerdict verdict_;
  std::shared_ptr<Publisher> publisher_;
  std::string logged_save_failure_;
  /// They wait for the next sweep while the state cannot be saved.
  std::vector<StatusChange> unsaved_changes_;
};

}  // namespace koord::health
