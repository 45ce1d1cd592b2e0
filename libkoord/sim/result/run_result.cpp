#include "sim/result/run_result.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/workload_kinds/kind_table.hpp"

namespace koord::sim {

std::string workload_title(const kube::Pod& pod, const kube::Inventory& inventory) {
  const kube::Workload* top = inventory.top_controller_of(pod.meta);
  const kube::Owner& owner = top != nullptr ? top->meta.controller : pod.meta.controller;
  // The ReplicaSets of a Rollout are only its revisions.
  const bool is_a_revision =
      top != nullptr && top->kind == kube::Workload::Kind::replica_set && kube::is_an_add_ons(owner.api_version);
  if (top != nullptr && !is_a_revision) return top->title();
  return owner ? fmt::format("{} {}/{}", owner.kind, pod.meta.ns, owner.name) : "Pod " + pod.meta.key();
}

std::string some_pods(const PodList& pods) {
  std::vector<std::string> names;
  for (const kube::Pod* pod : pods) names.push_back(pod->meta.key());
  return some_of(names);
}

std::string PodResult::why_not_running() const {
  if (evicted_by != nullptr) return "evicted for " + evicted_by->meta.key();
  if (preemption_message.empty()) return filter_message;
  return fmt::format("{} {}", filter_message, preemption_message);
}

Loss loss_named(std::string_view name) {
  if (name == "removed") return Loss::removed;
  return name == "unreachable" ? Loss::unreachable : Loss::cordoned;
}

std::string_view name_of(Loss loss) {
  if (loss == Loss::removed) return "removed";
  return loss == Loss::unreachable ? "unreachable" : "cordoned";
}

std::string Obstacle::text() const { return fmt::format("{} cannot finish: {}", subject, waits_for); }

const PodResult* RunResult::find(PodId pod) const {
  const auto found = std::ranges::lower_bound(pods, pod, {}, &PodResult::id);
  return found != pods.end() && found->id == pod ? &*found : nullptr;
}

bool Rollout::surge_fits() const {
  return std::ranges::all_of(steps, [](const Step& step) { return step.waiting == 0; });
}

}  // namespace koord::sim
