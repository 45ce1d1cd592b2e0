#include "hook/plan/pod_cgroups.hpp"

namespace koord::hook {

std::string cgroup_of(const Pod& pod, const host::CgroupLayout& layout) {
  return !pod.cgroup.empty() || pod.uid.empty() ? pod.cgroup : layout.pod(pod.kube_qos, pod.uid);
}

std::optional<std::string> cgroup_name_of(const Container& container, const host::CgroupLayout& layout) {
  return container.cgroup_name.empty() ? layout.container_name(container.id) : container.cgroup_name;
}

std::optional<std::string> find_sandbox(const Pod& pod, const TargetNode& target) {
  const std::string cgroup = cgroup_of(pod, target.layout);
  if (!pod.sandbox_name.empty()) return pod.sandbox_name;
  const bool has_cpusets = target.tree.exists(host::Controller::cpuset, cgroup);
  std::vector<std::string> names =
      target.tree.children(has_cpusets ? host::Controller::cpuset : host::Controller::cpu, cgroup);
  for (const Container& container : pod.containers) std::erase(names, cgroup_name_of(container, target.layout));
  // CRI-O's monitors have cgroups beside the containers', and its sandbox is not a scope.
  std::erase_if(names, [](const std::string& name) {
    return name.starts_with("crio-conmon-") || (name.starts_with("crio-") && name.ends_with(".scope"));
  });
  return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

}  // namespace koord::hook
