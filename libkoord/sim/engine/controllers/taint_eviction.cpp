#include "sim/engine/controllers/taint_eviction.hpp"

#include "kube/controllers/owners.hpp"

namespace koord::sim {
namespace {

/// How long the pod may stay, or nothing if it may for ever. The first toleration of each taint counts.
std::optional<std::int64_t> seconds_tolerated(const kube::Tolerations& tolerations, const kube::Node& node) {
  std::optional<std::int64_t> shortest;
  for (const kube::Taint& taint : node.taints) {
    if (taint.effect != kube::Effect::no_execute) continue;
    const auto toleration =
        std::ranges::find_if(tolerations, [&](const kube::Toleration& one) { return one.tolerates(taint); });
    if (toleration == tolerations.end()) return 0;
    if (!toleration->seconds) continue;
    shortest = std::min(shortest.value_or(INT64_MAX), std::max<std::int64_t>(0, *toleration->seconds));
  }
  return shortest;
}

}  // namespace

std::vector<TaintEviction> taint_evictions(const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  std::vector<TaintEviction> evictions;
  cluster.nodes().for_each([&](NodeId node) {
    if (!kube::has_no_execute_taint(catalog.node(node))) return;
    for (const PodId id : cluster.pods_on(node)) {
      const kube::Pod& pod = catalog.pod(id);
      // The kubelet makes the mirror of a static pod again.
      if (pod.meta.terminating || kube::is_static_pod(pod.meta)) continue;
      if (const auto seconds = seconds_tolerated(pod.spec->tolerations, catalog.node(node)))
        evictions.push_back({*seconds, id, node});
    }
  });
  std::ranges::sort(evictions, std::greater(),
                    [](const TaintEviction& one) { return std::pair(one.seconds, one.pod); });
  return evictions;
}

}  // namespace koord::sim
