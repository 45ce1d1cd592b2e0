#pragma once

#include "base/output.hpp"
#include "hook/plan/planner.hpp"

namespace koord::hook {

/// A cgroup of the kubelet's, with the values that it has now.
struct LiveCgroup {
  std::string type;  // "class", "pod", "sandbox" or "container"
  std::string name;  // from the pods if they tell it; otherwise the directory's
  std::string cgroup;
  std::string qos;
  bool is_paused = false;
  Content shares, quota, memory, cpus, bvt, idle, cookie;
  std::vector<LiveCgroup> children;
};

/// Those of the cgroup's processes, with commas between them. Nothing if the kernel has none.
Content read_cookies(const TargetNode& target, const std::string& cgroup);

/// The three kube-QoS cgroups, and all in them.
std::vector<LiveCgroup> read_live_tree(const TargetNode& target, const PodList& pods, const PausedPods& paused);

void write_tree_table(Output& out, const std::vector<LiveCgroup>& qos_cgroups, const TargetNode& target);
void write_tree_json(Output& out, const std::vector<LiveCgroup>& qos_cgroups, const TargetNode& target);

}  // namespace koord::hook
