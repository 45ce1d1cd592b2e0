#pragma once

#include "sim/commands/input.hpp"
#include "sim/replay/replay_input.hpp"

namespace koord::sim {

/// The file of --trace. It is read only once, as it may come from a pipe.
struct Trace {
  enum class Form {
    none,
    tasks,     // a CSV
    recorder,  // of kube-scheduler-simulator
    objects,   // what -f takes, such as a recording of `snapshot --watch`
  };

  Form form = Form::none;
  std::string name, text;

  /// An empty path gives none.
  static Trace read(const std::string& path);
};

/// As Input::read(), with the objects that the trace has.
Input read_replay_input(const CommonOptions& common, const Trace& trace);

/// Makes the options' changes, adds the trace's tasks, and takes the input's inventory.
std::unique_ptr<const ReplayInput> settle_for_replay(Input& input, const Trace& trace, const CommonOptions& common);

}  // namespace koord::sim
