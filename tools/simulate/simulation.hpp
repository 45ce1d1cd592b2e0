#pragma once

#include "common/command.hpp"
#include "kube/read/load.hpp"
#include "sim/scenario/experiment.hpp"
#include "sim/scenario/stage.hpp"
#include "sim/script/scripts.hpp"

namespace koord::simulate {

/// The options that say how to read a scheduler configuration.
struct ConfigOptions {
  std::vector<std::string> feature_gates;
  std::vector<std::string> plugin_files;

  void add_to(cli::Command command);
  /// `written` may be absent.
  sim::Config decode(const doc::Field& written, kube::Notes& notes) const;
};

/// The options of every subcommand that schedules.
struct Inputs {
  std::vector<std::string> files;
  std::string config_file;
  ConfigOptions config_options;
  std::string arrival = "together";
  std::int64_t seed = 0;
  std::vector<std::string> drained;
  bool afresh = false;
  bool allow_extenders = false;
  bool plain = false;

  void add_to(cli::Command command);
  sim::Path path() const { return plain ? sim::Path::plain : sim::Path::tuned; }
  sim::Scenario scenario() const;
  /// `to_write` is for a command that writes objects out again.
  kube::LoadOptions loading(bool to_write) const;
};

/// The input as it is written: before the control plane's part.
struct Written {
  kube::Inventory inventory;
  sim::Config config;
  sim::RunOptions options;

  static Written read(const Inputs& inputs, bool to_write = false);
  /// Takes another configuration.
  void configure(const Inputs& inputs, const doc::Field& written_config);
};

/// Finishes the experiment, with a progress line if it takes long, and logs its warnings.
void run_to_the_end(sim::Experiment& experiment);

/// An object that is never destroyed: freeing a large cluster piece by piece can take as long as scheduling it.
template <typename T, typename... Args>
T& make_lasting(Args&&... args) {
  static auto& kept = *new std::vector<std::unique_ptr<T>>;
  return *kept.emplace_back(std::make_unique<T>(std::forward<Args>(args)...));
}

}  // namespace koord::simulate
