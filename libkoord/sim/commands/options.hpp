#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "sim/report/report.hpp"

/// The options of `koordctl simulate` and its questions, as koordctl-simulate(1) describes them.
namespace koord::sim {

/// What says how to read a scheduler configuration, and what to make of its gaps and warnings.
struct ConfigOptions {
  std::string config_file;
  /// Empty for the input's release.
  std::string kube_version;
  std::vector<std::string> feature_gates;
  std::vector<std::string> plugin_files;
  /// Each is one code, or several with commas between them.
  std::vector<std::string> assumed_codes;
  bool strict = false;
  /// Called on another thread when a script is stuck in a function that cannot be interrupted. It must not return.
  std::function<void(const Error&)> on_script_stall;
};

struct PoolsQuestion;

/// What every question takes.
struct CommonOptions : ConfigOptions {
  std::vector<std::string> files;
  std::vector<std::string> workload_kind_files;
  /// Of -n, or empty.
  std::string ns;
  /// "min", "current", "max", or empty for the default.
  std::string hpa;
  /// Zero for no limit.
  Duration max_age{};
  std::string arrival = "together";
  std::int64_t seed = 0;
  bool has_seed = false;
  /// For the questions that take --expect.
  std::string expect_file;
  /// The words after "koordctl simulate", for reports to show.
  std::vector<std::string> arguments;
  std::vector<std::string> drained, scaled, deleted, pruned, restarted;
  /// Empty for the question's default.
  std::string loss;
  std::string pools_file;
  /// Set by ask_with_pools(), if there is such a file.
  PoolsQuestion* pools_question = nullptr;
  bool tolerates_extended_resources = false;
  bool afresh = false;
  bool allow_extenders = false;
  bool plain = false;
  /// An answer holds only what its format shows.
  Format format = Format::text;
  /// Called now and then with the number of attempts so far, and of pods to place. May be unset.
  std::function<void(std::size_t done, std::size_t total)> on_progress;
};

struct PlaceOptions {
  std::string prefer_file, state_file, steps_file;
  std::vector<std::string> explained;
  /// 0 leaves it to how tight the room is.
  std::int64_t seeds = 0;
  bool rollout = false;
};

struct CapacityOptions {
  /// One of these, or else --autoscale.
  std::string copies_file, node_file;
  std::vector<std::string> survived_labels;
  std::int64_t at_least = 1;
};

struct UpgradeOptions {
  /// A selector, or a node's name.
  std::string nodes;
  std::int64_t surge = 1;
  /// Without it, each new node is a copy of the one that it replaces.
  std::string node_file;
};

struct ShrinkOptions {
  /// RFC 3339, or empty for the newest time in the input.
  std::string now;
  std::string usage_file;
  std::int64_t margin_percent = 15;
};

struct TuneOptions {
  std::string goal, written_file;
  /// A number of runs or a duration. This and the next are empty for the default.
  std::string budget;
  /// "given", "shuffled" or "mixed".
  std::string orders;
  /// Each makes one input, with the files that all have.
  std::vector<std::string> searched_files, reported_files;
  /// It is searched on, as one more of the searched files. This and `replays` make the runs replays.
  std::string trace_file;
  bool replays = false;
  /// Each is one plugin, or several with commas between them.
  std::vector<std::string> kept_plugins;
  /// The report's pairs of runs, or 0 for the default.
  std::int64_t seeds = 0;
  /// Called after each run, on any thread but one at a time. May be unset.
  std::function<void(std::string_view activity, std::size_t done, std::size_t total)> on_progress;
};

struct DiffOptions {
  std::vector<std::string> against_files, before_files, after_files;
  std::string against_version;
  /// Empty leaves the verdict to the expectations, and without those, means "change".
  std::string fail_on;
};

struct DrillOptions {
  std::string label;
  /// Empty leaves the verdict to the expectations, and without those, means "harm".
  std::string fail_on;
};

}  // namespace koord::sim
