#pragma once

#include "kube/read/load.hpp"
#include "kube/read/release_choice.hpp"
#include "kube/read/skipped_kinds.hpp"
#include "sim/commands/options.hpp"
#include "sim/scenario/scenario.hpp"

namespace koord::sim {

class Scripts;

/// Empty notes that accept the codes of --assume. An unknown code is bad input.
kube::Notes accepting_notes(const ConfigOptions& options);

/// What the options say of the release. A text that is no version is bad input.
kube::ReleaseOptions release_options(const ConfigOptions& options);

/// `document` may be absent.
Config read_config(const ConfigOptions& options, const kube::Release& release, const doc::Field& document,
                   kube::Notes& notes);
/// For one who reads many with the same scripts.
Config read_config(const Scripts& scripts, const kube::Release& release, const doc::Field& document,
                   kube::Notes& notes);

/// The files of a question as they were read, before the control plane's part.
struct Input {
  kube::Inventory inventory;
  Config config;
  RunOptions run_options;
  Scenario scenario;

  /// `writes_objects` is for a command that writes objects out again.
  static Input read(const CommonOptions& options, bool writes_objects = false);
  /// For a replay. It also takes a recording, needs no file, and calls `add_more` once the files are loaded.
  static Input read_with_times(const CommonOptions& options, const std::function<void(kube::Inventory&)>& add_more);
  /// Sets the inventory's release, from the objects that it has by now. Call configure() after it.
  void choose_release(const kube::ReleaseOptions& options);
  /// Takes another configuration. `document` may be absent.
  void configure(const CommonOptions& options, const doc::Field& document);
  /// Makes the changes that the options ask for. Call it once, after the last file is loaded. `inspected` names
  /// the workloads that the question is about.
  void edit(const CommonOptions& options, std::vector<std::string> inspected = {});
  /// What the scenario and the configuration make the question depend on.
  kube::SettleOptions settle_options() const;
};

kube::LoadOptions load_options(const CommonOptions& options, bool writes_objects = false);
inline Path path_of(const CommonOptions& options) { return options.plain ? Path::plain : Path::tuned; }

/// Runs the engine, and reports its progress.
void run_to_rest(Engine& engine, const CommonOptions& options);

}  // namespace koord::sim
