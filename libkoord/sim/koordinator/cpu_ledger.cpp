// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/node_allocation.go and pod_eventhandler.go.
#include "sim/koordinator/cpu_ledger.hpp"

namespace koord::sim {
namespace {

/// What the annotations of the input's running pods say that they have.

struct RecordedCpus {
  explicit RecordedCpus(const Catalog& catalog) {
    for (PodId id = 0; id < catalog.pod_count(); ++id) {
      const kube::Pod& pod = catalog.pod(id);
      if (pod.node_name.empty() || pod.finished) continue;
      auto status = koordinator::read_annotation<koordinator::NumaAllocation>(pod.meta, "Pod");
      if (!status || status->empty()) continue;
      const auto spec = koordinator::read_annotation<koordinator::ResourceSpec>(pod.meta, "Pod");
      holdings.push_back({id, {std::move(*status), spec ? spec->exclusive : CpuExclusivePolicy::none}});
    }
  }

  std::vector<std::pair<PodId, CpuLedger::Holding>> holdings;
};

}  // namespace

CpuLedger::CpuLedger(World& world) : cluster_(world.cluster()) {
  for (const auto& [pod, holding] : world.catalog().derived<RecordedCpus>().holdings) {
    if (cluster_.node_of(pod) != no_node) give(pod, holding);
  }
}

std::unique_ptr<SharedState> CpuLedger::carry_to(World& world) const {
  auto carried = std::make_unique<CpuLedger>(world);
  carried->holdings_ = holdings_;
  return carried;
}

const CpuLedger::Holding* CpuLedger::holding_of(PodId pod) const {
  const auto found = holdings_.find(pod);
  return found != holdings_.end() ? &found->second : nullptr;
}

TakenCpus CpuLedger::taken_on(NodeId node, CpuExclusivePolicy exclusive) const {
  TakenCpus taken;
  for (const PodId pod : cluster_.pods_on(node)) {
    const Holding* holding = holding_of(pod);
    if (holding == nullptr) continue;
    taken.all |= holding->cpus;
    if (holding->exclusive == exclusive) taken.by_same_policy |= holding->cpus;
    taken.cpusets.push_back(holding->cpus);
    for (const auto& [numa_node, share] : holding->by_numa_node) {
      for (const auto& [resource, amount] : share) {
        // Annotations may claim any amount.
        std::int64_t& sum = taken.by_numa_node[numa_node][resource];
        sum = static_cast<std::int64_t>(std::min<__int128>(__int128{sum} + amount, INT64_MAX / 2));
      }
    }
  }
  return taken;
}

}  // namespace koord::sim
