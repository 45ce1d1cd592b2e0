#include "hook/plan/unlisted_pods.hpp"

#include "hook/plan/pod_cgroups.hpp"

namespace koord::hook {

CpuSet cpus_of_unlisted_pods(const TargetNode& target, const PodList& pods) {
  std::set<std::string> listed;
  for (const Pod* pod : pods) {
    if (pod->fault.empty() && pod->resource_status.fault.empty()) listed.insert(cgroup_of(*pod, target.layout));
  }
  const CpuSet online = target.online_cpus();
  CpuSet confined;
  for (const std::string& pod : target.pod_cgroups()) {
    if (listed.contains(pod)) continue;
    for (const std::string& name : target.tree.children(host::Controller::cpuset, pod)) {
      const std::string text = target.tree.read(host::CgroupFile::cpus, host::child_path(pod, name)).value_or("");
      const CpuSet cpus = CpuSet::parse(text).value_or(CpuSet());
      if (online.empty() || !cpus.contains(online)) confined |= cpus;
    }
  }
  return confined;
}

}  // namespace koord::hook
