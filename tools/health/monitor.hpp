#pragma once

#include "common/kube_options.hpp"
#include "health/run.hpp"
#include "health/trend.hpp"

namespace koord::health {

class Publisher;

/// The options that `health` and `device-plugin serve` share.
struct MonitorOptions {
  void add_flags(cli::Command command);

  std::string config_path;
  std::vector<std::string> only;
  std::string root;
  std::vector<std::string> files;
  Duration timeout = Environment().timeout;
  Duration sample_window = Environment().sample_window;
  Duration interval = std::chrono::seconds(10);
  std::string state_path;
  Patience patience;
  bool publish = false;
  bool taint = false;
  Duration heartbeat = std::chrono::minutes(10);
  Duration refresh = std::chrono::minutes(5);
  net::KubeOptions kube;
};

/// An empty path gives the defaults.
Config load_config(const std::string& path, const std::vector<std::string>& only);

/// Runs sweeps as the options say, and carries the state from one to the next.
class Monitor {
 public:
  enum class Mode { once, repeating };

  /// Throws an Error for bad options or input.
  Monitor(MonitorOptions options, Mode mode);

  /// When repeating, it first takes up a changed config, or keeps the old one if the new one is bad.
  Report sweep();
  const SettledVerdict& verdict() const { return verdict_; }
  /// Whether new pods should stay away. Before the first sweep, the saved state answers.
  bool is_closed() const;
  /// Saves the state and publishes the verdict, which may be slow on a sick node, so it comes after the report is
  /// out. Failures are logged. False if a single run could not publish.
  bool record();

 private:
  void reload_config();

  MonitorOptions options_;
  const Mode mode_;
  std::string config_version_;
  Config config_;
  Environment environment_;
  State state_;
  SettledVerdict verdict_;
  std::shared_ptr<Publisher> publisher_;
  std::string last_save_error_;
};

}  // namespace koord::health
