#pragma once

#include "kube/pools/node_pools.hpp"
#include "sim/commands/options.hpp"

namespace koord::sim {

/// What outlasts one attempt at a question with --autoscale. Input::read() fills it in and uses it.
struct PoolsQuestion {
  kube::NodePools pools;
  /// The input's objects are read only once, as they may come from a pipe.
  std::optional<kube::Inventory> objects;
};

/// Calls `ask`, with the pools of `common.pools_file` if there is one. A run plans its nodes beforehand, so if a pool
/// turns out to need more, the question is asked again with more.
Answer ask_with_pools(CommonOptions common, const std::function<Answer(const CommonOptions&)>& ask);

/// Writes a NodePools file for the nodes among `files`. `label` may be empty. Returns its notes.
kube::Notes write_pools(Output& out, const std::vector<std::string>& files, const std::string& label);

}  // namespace koord::sim
