// Follows Koordinator's pkg/scheduler/plugins/deviceshare/device_cache.go and eventhandler_pod.go.
#include "sim/koordinator/gpu_ledger.hpp"

#include "koordinator/pod_annotations.hpp"

namespace koord::sim {
namespace {

using koordinator::DeviceAllocations;

/// What the annotations of the input's running pods say that they have.
struct RecordedGpus {
  explicit RecordedGpus(const Catalog& catalog) {
    const GpuTable& table = catalog.derived<GpuTable>();
    for (PodId id = 0; id < catalog.pod_count(); ++id) {
      const kube::Pod& pod = catalog.pod(id);
      if (pod.finished || pod.meta.annotations[DeviceAllocations::key].empty()) continue;
      const NodeId node = catalog.find_node(pod.node_name);
      if (node == no_node) continue;
      std::vector<GpuShare>& shares = by_pod[id];
      const auto allocated = koordinator::read_annotation<DeviceAllocations>(pod.meta, "Pod");
      for (const koordinator::GpuAllocation& gpu : allocated.value().gpus) {
        const std::optional<std::size_t> position = table.by_node[node].position_of(gpu.minor);
        if (position)
          shares.push_back({*position, {gpu.core.value_or(0), gpu.memory.value_or(0), gpu.memory_ratio.value_or(0)}});
      }
    }
  }

  std::map<PodId, std::vector<GpuShare>> by_pod;
};

}  // namespace

GpuLedger::GpuLedger(World& world) : table_(world.catalog().derived<GpuTable>()) {
  for (const NodeGpus& node : table_.by_node) {
    used_.emplace_back(node.cards.size());
    std::vector<GpuAmounts>& free = free_.emplace_back();
    for (const NodeGpus::Card& card : node.cards) free.push_back(card.total);
  }
  const Catalog& catalog = world.catalog();
  for (const auto& [pod, shares] : catalog.derived<RecordedGpus>().by_pod) {
    const NodeId node = world.cluster().node_of(pod);
    if (node == catalog.find_node(catalog.pod(pod).node_name)) give(pod, node, shares);
  }
}

void GpuLedger::give(PodId pod, NodeId node, std::vector<GpuShare> shares) {
  shares_[pod] = std::move(shares);
  count_as_used(pod, node);
}

void GpuLedger::count(PodId pod, NodeId node, int sign) {
  const auto found = shares_.find(pod);
  if (found == shares_.end()) return;
  for (const auto& [position, amounts] : found->second) {
    const GpuAmounts& total = table_.by_node[node].cards[position].total;
    for (std::size_t at = 0; at < amounts.size(); ++at) {
      __int128& used = used_[node][position][at];
      used += sign * amounts[at];
      free_[node][position][at] = used < total[at] ? total[at] - static_cast<std::int64_t>(used) : 0;
    }
  }
}

void GpuLedger::pod_removed(PodId pod, NodeId node) {
  count_as_free(pod, node);
  shares_.erase(pod);
}

std::string GpuLedger::annotation_of(PodId pod, NodeId node) const {
  const auto found = shares_.find(pod);
  if (found == shares_.end()) return {};
  DeviceAllocations allocated;
  for (const auto& [position, amounts] : found->second) {
    const NodeGpus::Card& card = table_.by_node[node].cards[position];
    allocated.gpus.push_back({.minor = card.minor,
                              .core = amounts[gpu_core] > 0 ? std::optional(amounts[gpu_core]) : std::nullopt,
                              .memory = amounts[gpu_memory],
                              .memory_ratio = amounts[gpu_ratio],
                              .id = card.id});
  }
  return allocated.json();
}

}  // namespace koord::sim
