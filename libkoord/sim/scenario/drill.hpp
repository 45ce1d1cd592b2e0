#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// Tries the loss of each of the label's values in turn, on all cores, each time from where `base` came to rest. What
/// the trials note is added to `notes`.
Drill run_drill(Engine& base, const std::string& label, Loss loss, kube::Notes& notes);

}  // namespace koord::sim
