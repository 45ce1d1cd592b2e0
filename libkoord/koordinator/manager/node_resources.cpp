// Follows batchresource/plugin.go, midresource/plugin.go and util/util.go in Koordinator's
// pkg/slo-controller/noderesource/plugins.
#include "koordinator/manager/node_resources.hpp"

#include <unordered_map>

#include "koordinator/classes.hpp"
#include "koordinator/manager/colocation_config.hpp"
#include "koordinator/node_annotations.hpp"
#include "kube/api/requests.hpp"

namespace koord::koordinator {
namespace {

using Wide = __int128;
using ClassResources = std::array<std::string_view, 2>;
constexpr ClassResources batch_names = {resource::batch_cpu, resource::batch_memory};
constexpr ClassResources mid_names = {resource::mid_cpu, resource::mid_memory};

/// In floating point and truncated, as Koordinator does it.
Wide share_of(Wide amount, std::int64_t percent) {
  return static_cast<Wide>(static_cast<double>(amount) * (static_cast<double>(percent) / 100));
}

Load load_of(const kube::ResourceList& list) { return {list["cpu"].millis(), list["memory"].units()}; }

bool is_above_batch(std::optional<PriorityClass> of) { return of != PriorityClass::batch && of != PriorityClass::free; }

/// What goes into the formulas, for cpu or for memory.
struct NodeFigures {
  Wide capacity = 0, reserved = 0;
  /// Of the pods above batch.
  Wide requested = 0, used = 0, larger_of_both = 0;
  Wide requested_by_prod = 0;
  /// With the host applications above batch, and above mid.
  Wide system_for_batch = 0, system_for_mid = 0;
  Wide reclaimable = 0;
};
using BothFigures = std::array<NodeFigures, 2>;

void count_pod(const kube::Pod& pod, const std::optional<Load>& usage, BothFigures& figures) {
  const PriorityClass priority_class = priority_class_of(pod.meta.labels, *pod.spec);
  if (!is_above_batch(priority_class)) return;
  const Load request = load_of(kube::pod_requests(*pod.spec));
  for (std::size_t at = 0; at < figures.size(); ++at) {
    const bool keeps_its_cpus = load_names[at] == "cpu" && qos_class_of(pod.meta.labels) == QosClass::lse;
    figures[at].requested += request[at];
    figures[at].used += usage && !keeps_its_cpus ? (*usage)[at] : request[at];
    if (usage) figures[at].larger_of_both += std::max(request[at], (*usage)[at]);
    if (priority_class == PriorityClass::prod) figures[at].requested_by_prod += request[at];
  }
}

void count_pods(std::span<const kube::Pod* const> pods, const NodeMetric& metric, BothFigures& figures) {
  std::map<std::pair<std::string_view, std::string_view>, const NodeMetric::ReportedPod*> unlisted;
  for (const NodeMetric::ReportedPod& reported : metric.reported_pods)
    unlisted[{reported.ns, reported.name}] = &reported;
  for (const kube::Pod* pod : pods) {
    const auto reported = unlisted.extract({pod->meta.ns, pod->meta.name});
    count_pod(*pod, reported ? std::optional(reported.mapped()->usage.load) : std::nullopt, figures);
  }
  for (const auto& [name, gone] : unlisted) {
    for (std::size_t at = 0; at < figures.size() && is_above_batch(gone->priority_class); ++at) {
      figures[at].used += gone->usage.load[at];
      figures[at].larger_of_both += gone->usage.load[at];
    }
  }
}

BothFigures figures_of(const kube::Node& node, const NodeMetric& metric, std::span<const kube::Pod* const> pods) {
  const Load allocatable = load_of(node.allocatable);
  const Load capacity = node.capacity.empty() ? allocatable : load_of(node.capacity);
  const NodeReservation annotated = read_annotation<NodeReservation>(node.meta, "Node").value_or(NodeReservation());
  const Load set_aside{annotated.millicores, annotated.bytes};
  BothFigures figures;
  for (std::size_t at = 0; at < figures.size(); ++at) {
    NodeFigures& one = figures[at];
    one.capacity = capacity[at];
    one.reserved = std::max(capacity[at] - allocatable[at], set_aside[at]);
    const Wide above_mid = metric.system[at] + metric.prod_host_applications[at];
    one.system_for_mid = std::max(one.reserved, above_mid);
    one.system_for_batch = std::max(one.reserved, above_mid + metric.mid_host_applications[at]);
    const Wide unused = metric.has_whole_usage ? capacity[at] - (*metric.usage)[at] : 0;
    one.reclaimable = std::max<Wide>(0, std::min(metric.prod_reclaimable[at], unused));
  }
  count_pods(pods, metric, figures);
  return figures;
}

Wide batch_amount(const NodeFigures& node, const ColocationStrategy::ForResource& rules) {
  Wide taken = node.system_for_batch + node.used;
  if (rules.policy == ColocationStrategy::Policy::max_usage_request)
    taken = node.system_for_batch + node.larger_of_both;
  if (rules.policy == ColocationStrategy::Policy::request) taken = node.reserved + node.requested;
  const Wide margin = share_of(node.capacity, 100 - rules.reclaim_threshold);
  const Wide left = std::max<Wide>(0, node.capacity - margin - taken);
  return rules.batch_threshold ? std::min(left, share_of(node.capacity, *rules.batch_threshold)) : left;
}

Load batch_load(const BothFigures& figures, const ColocationStrategy& strategy, const kube::Meta& node) {
  Load load{batch_amount(figures[0], strategy.resources[0]), batch_amount(figures[1], strategy.resources[1])};
  const double ratio = parse_cpu_normalization_ratio(node.annotations[annotation::cpu_normalization_ratio]).value_or(1);
  if (ratio > 1) {
    // Koordinator multiplies the count of millicores as a quantity, in thousandths, and rounds that up.
    const double thousandths = std::min(static_cast<double>(load[0] * 1000) * ratio, static_cast<double>(INT64_MAX));
    load[0] = (static_cast<Wide>(thousandths) + 999) / 1000;
  }
  if (const auto others = read_annotation<ThirdPartyAllocations>(node, "Node")) {
    load[0] -= others->batch_millicores;
    load[1] -= others->batch_bytes;
  }
  return load;
}

Load mid_load(const BothFigures& figures, const ColocationStrategy& strategy) {
  Load load{};
  for (std::size_t at = 0; at < load.size(); ++at) {
    const NodeFigures& node = figures[at];
    const Wide unallocated = std::max<Wide>(0, node.capacity - node.system_for_mid - node.requested_by_prod);
    const Wide offered = strategy.has_static_mid
                             ? share_of(node.capacity, strategy.resources[at].mid_static)
                             : node.reclaimable + share_of(unallocated, strategy.mid_unallocated_percent);
    load[at] = std::min(offered, share_of(node.capacity, strategy.resources[at].mid_threshold));
  }
  return load;
}

bool has_any(const kube::Node& node, const ClassResources& names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return node.allocatable.find(name) != nullptr; });
}

/// Without a load, the node offers none.
void offer(kube::Node& node, const ClassResources& names, const std::optional<Load>& load) {
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto amount = static_cast<std::int64_t>(std::clamp<Wide>(load.value_or(no_load)[at], 0, INT64_MAX));
    if (load || has_any(node, names)) node.allocatable.set(names[at], Quantity::of_units(amount));
  }
}

}  // namespace

void offer_reclaimed_resources(kube::Inventory& inventory) {
  const kube::ObjectList<kube::CustomObject>& config_maps = inventory.custom_of("ConfigMap");
  if (config_maps.empty()) return;
  const auto is_manifest = [](const kube::CustomObject& object) { return object.meta.is_raw(); };
  const auto manifest = std::ranges::find_if(config_maps, is_manifest);
  const kube::Meta& config_map = manifest != config_maps.end() ? manifest->meta : config_maps[0].meta;
  const ColocationConfig config(config_map);

  std::vector<std::pair<kube::Node*, NodeMetric>> measured;
  std::int64_t now = inventory.newest_dumped_timestamp;
  for (const kube::CustomObject& object : inventory.custom_of("NodeMetric")) {
    kube::Node* node = inventory.nodes.find(object.meta.name);
    if (node == nullptr) continue;
    measured.emplace_back(node, NodeMetric::decode(object.meta.document.root()));
    now = std::max(now, measured.back().second.updated.value_or(0));
  }
  std::unordered_map<std::string_view, std::vector<const kube::Pod*>> pods_by_node;
  for (const kube::Pod& pod : inventory.pods) {
    if (!pod.planned && !pod.finished) pods_by_node[pod.node_name].push_back(&pod);
  }

  for (const auto& [node, metric] : measured) {
    const bool is_reconfigured = config_map.is_raw() && !node->meta.is_raw();
    const bool gets_batch = is_reconfigured || !has_any(*node, batch_names);
    const bool gets_mid = is_reconfigured || !has_any(*node, mid_names);
    if (!gets_batch && !gets_mid) continue;
    const ColocationStrategy strategy = config.strategy_for(node->meta);
    const bool offers = strategy.is_enabled && metric.updated && now <= *metric.updated + strategy.degrade_minutes * 60;
    const BothFigures figures = figures_of(*node, metric, pods_by_node[node->meta.name]);
    if (gets_batch)
      offer(*node, batch_names, offers ? std::optional(batch_load(figures, strategy, node->meta)) : std::nullopt);
    if (gets_mid) offer(*node, mid_names, offers ? std::optional(mid_load(figures, strategy)) : std::nullopt);
    if (!offers) continue;
    inventory.notes.assume("koordinator-node-resources",
                           "nodes' batch and mid resources are computed once, from the NodeMetrics and the pods of the "
                           "input, and do not follow the pods that come and go in the run");
  }
}

}  // namespace koord::koordinator
