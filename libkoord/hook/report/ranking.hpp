#pragma once

#include "base/duration.hpp"
#include "hook/report/effect.hpp"
#include "hook/report/observed_node.hpp"

/// `hook top`
namespace koord::hook {

struct RankedPod {
  std::string name;  // "namespace/name" if that is known, and otherwise its cgroup's
  std::string cgroup;
  std::string qos;  // Koordinator's class; empty if its labels are not known
  bool is_paused = false;
  /// Those that have changed any of its values.
  std::set<std::string> hooks;
  Effect effect;
};

/// Every pod that has a cgroup, the worst off first: those with OOM kills, and then by Effect::worst_percent(). With an
/// `interval` above zero, it waits that long, and counts only what has happened meanwhile.
std::vector<RankedPod> rank_pods(const ObservedNode& node, Duration interval);

void write_ranking_table(Output& out, const std::vector<RankedPod>& pods);
void write_ranking_json(Output& out, const std::vector<RankedPod>& pods);

}  // namespace koord::hook
