#pragma once

#include "kube/read/objects.hpp"

namespace koord::kube {

/// Whether the text starts as a file of kube-scheduler-simulator's sched-recorder does: with a JSON object on one line,
/// which has an `event`.
bool is_recorder_file(std::string_view text);

/// Gives each object of such a file to `sink`, as a History sums it up. A fault is bad input, and names its line.
void read_recorder_file(std::string_view text, const std::string& name, const ObjectSink& sink);

}  // namespace koord::kube
