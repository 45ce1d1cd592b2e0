#include "hook/apply/handover.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;

std::string text_in_new_cgroup(CgroupFile file, const std::string& parent, const host::CgroupTree& tree) {
  const bool is_v1 = tree.version() == host::CgroupVersion::v1;
  if (file == CgroupFile::shares) return is_v1 ? "1024" : "100";
  // In v1, the runtime copies the parent's CPUs.
  if (file == CgroupFile::cpus) return is_v1 ? tree.read(file, parent).value_or("") : "";
  return host::kernel_text(file, tree.version(), host::unlimited);
}

void add_changes(const Handover& handover, const std::string& cgroup, const host::CgroupTree& tree,
                 std::vector<Change>& changes) {
  for (const Handover::Value& value : handover.values) {
    const Expected<std::string> current = tree.read(value.file, cgroup);
    const std::string before = value.before ? *value.before : text_in_new_cgroup(value.file, handover.pod_cgroup, tree);
    if (!current || (!value.is_resize && host::same_value(value.file, before, value.given))) continue;
    // The runtime may have made the cgroup and not yet filled it in. That is no drift.
    const Content or_else = host::same_value(value.file, *current, value.given) ? value.or_else : *current;
    changes.push_back({{Location::Kind::cgroup_file, cgroup, std::string(host::file_name(value.file, tree.version()))},
                       before,
                       value.given,
                       value.hook,
                       value.reason,
                       Subject::container_of(handover.pod, handover.container),
                       or_else});
    if (value.is_resize) changes.back().kubelets_value = before;
  }
}

}  // namespace

std::optional<std::vector<Change>> Handover::changes(const std::string& name, const TargetNode& target) const {
  const std::string cgroup = host::child_path(pod_cgroup, name);
  if (name.empty() || !target.has_cgroup(cgroup)) return std::nullopt;
  // In v1, the runtime makes the cgroup in one hierarchy after another.
  for (const host::Controller controller : {host::Controller::cpuset, host::Controller::memory}) {
    if (target.tree.exists(controller, pod_cgroup) && !target.tree.exists(controller, cgroup)) return std::nullopt;
  }
  std::vector<Change> changes;
  add_changes(*this, cgroup, target.tree, changes);
  if (const std::optional<std::string> inner = target.inner_cgroup(cgroup)) {
    add_changes(*this, *inner, target.tree, changes);
  }
  return changes;
}

bool Handover::has_failed(const TargetNode& target) const {
  // A container that has no cgroup after this long failed to start, or has ended.
  return time < std::chrono::steady_clock::now() - std::chrono::minutes(2) || !target.has_cgroup(pod_cgroup);
}

}  // namespace koord::hook
