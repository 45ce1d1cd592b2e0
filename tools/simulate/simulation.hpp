#pragma once

#include "common/command.hpp"
#include "kube/controllers.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::simulate {

/// The options that say how to read a scheduler configuration.
struct ConfigOptions {
  std::vector<std::string> feature_gates;

  void add_to(cli::Command command);
  sim::ConfigContext context() const;
};

/// The options of every subcommand that schedules.
struct Inputs {
  std::vector<std::string> files;
  std::string config_file;
  ConfigOptions config_options;
  std::string arrival = "together";
  std::int64_t seed = 0;
  std::string prefer_file;
  bool allow_extenders = false;
  bool plain = false;

  void add_to(cli::Command command);
};

/// What a subcommand needs besides the Inputs.
struct Needs {
  /// To show or write the objects again.
  bool documents = false;
  kube::SettleOptions settling;
  /// Changes the objects as they are written, before the control plane's part.
  std::function<void(kube::Inventory&)> edit;
};

/// The input, read and compiled, and ready for any number of runs.
class Simulation {
 public:
  explicit Simulation(const Inputs& inputs, const Needs& needs = {});

  kube::Inventory inventory;
  sim::Config config;
  sim::RunOptions options;
  const sim::Catalog catalog;
  /// As the input has it.
  const sim::Cluster cluster;

 private:
  const kube::Inventory& load(const Inputs& inputs, const Needs& needs);
};

/// An object that is never destroyed: freeing a large cluster piece by piece can take as long as scheduling it.
template <typename T, typename... Args>
T& make_lasting(Args&&... args) {
  static auto& kept = *new std::vector<std::unique_ptr<T>>;
  return *kept.emplace_back(std::make_unique<T>(std::forward<Args>(args)...));
}

/// Logs what a run warns of. The input's warnings are logged as it is read.
void log_warnings(const sim::Scheduler& run);

}  // namespace koord::simulate
