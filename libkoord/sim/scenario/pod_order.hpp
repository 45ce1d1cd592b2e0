#pragma once

#include "sim/engine/engine.hpp"

namespace koord::sim {

/// Whether the order in which a run's pods came could have decided which of them run, however much room the nodes have.
/// That is so if a quota ran out, or if a rule of one counts others that do not keep to the same rule.
bool order_of_pods_may_matter(const Engine& engine);

}  // namespace koord::sim
