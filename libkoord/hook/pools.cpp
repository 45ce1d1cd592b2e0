#include "hook/pools.hpp"

#include <fmt/core.h>

namespace koord::hook {
namespace {

constexpr char gate[] = "CPUSetAllocator";

void remove_from(CpusByNumaNode& pools, const CpuSet& cpus) {
  for (auto& [node, pool] : pools) pool -= cpus;
}

CpuSet union_of(const CpusByNumaNode& pools) {
  CpuSet all;
  for (const auto& [node, pool] : pools) all |= pool;
  return all;
}

std::vector<host::Cpu> cpus_of(const Inputs& inputs, const CpuFacts& facts, Notes& notes) {
  if (!facts.cpus.empty()) return facts.cpus;
  if (inputs.topology && !inputs.topology->cpus.empty()) return inputs.topology->cpus;
  std::vector<host::Cpu> cpus;
  if (!facts.is_imagined || !inputs.node || inputs.node->cpu_capacity == 0) return cpus;
  for (int id = 0; id < inputs.node->cpu_capacity; ++id) cpus.push_back({.id = id, .core = id});
  notes.insert({Note::Kind::assumed, "", "",
                fmt::format("CPUs {} on one NUMA node, from the Node's capacity", host::ids_of(cpus).text())});
  return cpus;
}

/// What a pod takes from the pools. CPUs that the node lacks show a wrong annotation, which must not starve others.
const CpuSet* cpus_held_by(const Pod& pod, const CpuSet& existing, Notes& notes) {
  const std::optional<ResourceStatus>& status = pod.resource_status.value;
  if (!status || status->cpus.empty() || !pod.fault.empty()) return nullptr;
  if (existing.empty() || existing.contains(status->cpus)) return &status->cpus;
  notes.insert({Note::Kind::warning, "pod " + pod.full_name(), gate,
                fmt::format("its cpuset {} is not within the node's CPUs {}, so the pools do not lose it",
                            status->cpus.text(), existing.text())});
  return nullptr;
}

void remove_pods(Pools& pools, std::span<const Pod* const> pods, const CpuSet& existing, const CpuFacts& facts,
                 Notes& notes) {
  for (const Pod* pod : pods) {
    if (const CpuSet* held = cpus_held_by(*pod, existing, notes)) {
      remove_from(pools.shared, *held);
      if (pod->qos == Qos::lse) remove_from(pools.best_effort, *held);
    }
  }
  if (!pools.kubelet_is_static) return;
  // The kubelet's entry for a pod that we move elsewhere holds no CPUs. A pod that is not listed keeps its own.
  auto pinned = facts.kubelet.cpus_by_pod_uid;
  for (const Pod* pod : pods) {
    const bool has_cpuset = pod->resource_status.value && !pod->resource_status.value->cpus.empty();
    if (has_cpuset || pod->qos == Qos::ls || pod->qos == Qos::be) pinned.erase(pod->uid);
  }
  for (const auto& [uid, cpus] : pinned) {
    remove_from(pools.shared, cpus);
    remove_from(pools.best_effort, cpus);
  }
}

void warn_if_stale(const Pools& pools, std::span<const Pod* const> pods, Notes& notes) {
  const CpuSet shared = union_of(pools.shared);
  for (const Pod* pod : pods) {
    const CpuSet* held = cpus_held_by(*pod, {}, notes);
    if (held == nullptr || (*held & shared).empty()) continue;
    notes.insert({Note::Kind::warning, "pod " + pod->full_name(), gate,
                  fmt::format("the NodeResourceTopology's shared pools overlap its cpuset {}; leave that object out "
                              "to have the pools worked out afresh",
                              held->text())});
  }
}

}  // namespace

std::optional<Pools> work_out_pools(const Inputs& inputs, std::span<const Pod* const> pods, const CpuFacts& facts,
                                    Notes& notes) {
  const NodeObject node = inputs.node.value_or(NodeObject());
  const TopologyObject topology = inputs.topology.value_or(TopologyObject());
  const SystemCpus system = topology.system.value_or(node.system);
  Pools pools{.system = system.cpus, .kubelet_is_static = topology.kubelet_is_static.value_or(facts.kubelet.is_static)};
  if (topology.shared_pools) {
    pools.source = "the NodeResourceTopology";
    pools.shared = *topology.shared_pools;
    pools.best_effort = topology.be_pools;
    if (facts.is_imagined) remove_pods(pools, pods, host::ids_of(topology.cpus), facts, notes);
    warn_if_stale(pools, pods, notes);
  } else {
    const std::vector<host::Cpu> cpus = cpus_of(inputs, facts, notes);
    if (cpus.empty()) return std::nullopt;
    pools.source = "the node's CPUs less those reserved or allocated";
    for (const host::Cpu& cpu : cpus) pools.shared[cpu.node].add(cpu.id);
    remove_from(pools.shared,
                node.reserved.empty() ? host::take_by_topology(cpus, node.reserved_count) : node.reserved);
    if (system.exclusive) remove_from(pools.shared, system.cpus);
    pools.best_effort = pools.shared;
    remove_pods(pools, pods, host::ids_of(cpus), facts, notes);
  }
  pools.all_shared = union_of(pools.shared);
  return pools;
}

}  // namespace koord::hook
