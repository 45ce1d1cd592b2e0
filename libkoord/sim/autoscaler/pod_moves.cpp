#include "sim/autoscaler/pod_moves.hpp"

namespace koord::sim {
namespace {

/// Devices and CPUs are freed when their pod leaves, and only the plugins could give it the same ones again.
bool holds_devices(PodId id, const World& world) {
  const kube::Pod& pod = world.catalog().pod(id);
  const auto is_koordinators = [](const kube::Labels::Entry& entry) {
    return entry.first.starts_with("scheduling.koordinator.sh/");
  };
  return !pod.spec->resource_claims.empty() || world.annotations().contains(id) ||
         std::ranges::any_of(pod.meta.annotations, is_koordinators);
}

double share_of_node(PodId pod, NodeId node, const Catalog& catalog) {
  double share = 0;
  for (const auto [id, value] : catalog.class_of(pod).wants)
    share += static_cast<double>(value) / std::max(1.0, catalog.allocatable(id).real[node]);
  return share;
}

}  // namespace

PodMoves::PodMoves(const World& world, const Config& config, const DrainRules& rules, std::vector<PodId> pending)
    : rules_(rules), sandbox_(std::make_unique<Sandbox>(world, config)) {
  for (const PodClass& pod_class : world.catalog().classes()) {
    if (!rules.is_expendable(pod_class.pods.front())) continue;
    for (const PodId pod : pod_class.pods) sandbox_->world().remove(pod);
  }
  std::erase_if(pending, [&](PodId pod) { return rules.is_expendable(pod); });
  sandbox_->place_where_they_fit(std::move(pending));
}

std::optional<PodMoves::Stranded> PodMoves::try_without(NodeId node, const Place& place, Afterwards afterwards) {
  const Catalog& catalog = sandbox_->catalog();
  const std::vector<PodId> all_pods(cluster().pods_on(node).begin(), cluster().pods_on(node).end());
  std::vector<std::pair<double, PodId>> by_size;
  for (const PodId pod : all_pods) {
    if (rules_.needs_a_new_place(pod)) by_size.emplace_back(-share_of_node(pod, node, catalog), pod);
  }
  std::ranges::sort(by_size);
  if (by_size.empty() && afterwards == Afterwards::put_back) return std::nullopt;

  std::unique_ptr<Sandbox> untouched;
  if (std::ranges::any_of(all_pods, [&](PodId pod) { return holds_devices(pod, sandbox_->world()); }))
    untouched = std::exchange(sandbox_, std::make_unique<Sandbox>(sandbox_->world(), sandbox_->config()));
  World& world = sandbox_->world();
  world.remove_node(node);
  std::optional<Stranded> stranded;
  for (const auto& [size, pod] : by_size) {
    if (place(pod, *sandbox_)) continue;
    stranded = {pod, sandbox_->last_failure(cluster().node_count())};
    break;
  }
  if (!stranded && afterwards == Afterwards::keep_if_all_fit) return std::nullopt;
  if (untouched != nullptr) {
    sandbox_ = std::move(untouched);
    return stranded;
  }
  world.add_node(node);
  for (const PodId pod : all_pods) {
    world.remove(pod);
    world.place(pod, node);
  }
  return stranded;
}

}  // namespace koord::sim
