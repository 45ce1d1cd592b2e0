#include "hook/apply/handovers.hpp"

#include "hook/plan/pod_cgroups.hpp"

namespace koord::hook {
namespace {

const Container* container_of(const Handover& handover, const std::vector<Pod>& pods, const TargetNode& target) {
  for (const Pod& pod : pods) {
    if (!handover.pod.ends_with(pod.name) || cgroup_of(pod, target.layout) != handover.pod_cgroup) continue;
    return pod.container_named(handover.container);
  }
  return nullptr;
}

}  // namespace

void Handovers::take_over_log() {
  if (!waiting_.empty()) log_.replace(waiting_);
}

void Handovers::add(Handover handover) {
  log_.append(handover);
  waiting_.push_back(std::move(handover));
}

std::vector<Change> Handovers::started(const std::vector<Pod>& pods, const TargetNode& target) {
  std::vector<Change> all;
  for (Handover& handover : waiting_) {
    std::string name = handover.cgroup_name;
    const Container* container = container_of(handover, pods, target);
    if (container != nullptr && container->is_starting) continue;
    if (container != nullptr && name.empty()) name = cgroup_name_of(*container, target.layout).value_or("");
    const std::optional<std::vector<Change>> changes = handover.changes(name, target);
    if (changes) all.insert(all.end(), changes->begin(), changes->end());
    handover.is_settled = changes || handover.has_failed(target);
  }
  return all;
}

void Handovers::forget_started() {
  const auto is_settled = [](const Handover& handover) { return handover.is_settled; };
  if (std::erase_if(waiting_, is_settled) > 0) log_.replace(waiting_);
}

}  // namespace koord::hook
