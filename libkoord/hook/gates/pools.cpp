// Follows calCPUSharePools in koordlet's statesinformer/impl/states_noderesourcetopology.go.

#include "hook/gates/pools.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::hook {
namespace {

constexpr char pools_hook[] = "CPUSetAllocator";

void remove_from(CpusByNumaNode& pools, const CpuSet& cpus) {
  for (auto& [node, pool] : pools) pool -= cpus;
}

CpuSet union_of(const CpusByNumaNode& pools) {
  CpuSet all;
  for (const auto& [node, pool] : pools) all |= pool;
  return all;
}

std::vector<host::Cpu> cpus_of(const Inputs& inputs, const CpuFacts& facts, Diagnostics& diagnostics) {
  if (!facts.cpus.empty()) return facts.cpus;
  if (inputs.topology && !inputs.topology->cpus.empty()) return inputs.topology->cpus;
  std::vector<host::Cpu> cpus;
  if (!facts.is_assumed || !inputs.node || inputs.node->cpu_capacity == 0) return cpus;
  for (int id = 0; id < inputs.node->cpu_capacity; ++id) cpus.push_back({.id = id, .core = id});
  diagnostics.insert({Diagnostic::Kind::assumed, "", "",
                      fmt::format("CPUs {} on one NUMA node, from the Node's capacity", host::ids_of(cpus).text())});
  return cpus;
}

/// What a pod takes from the pools. CPUs that the node lacks show a wrong annotation, which must not starve others.
const CpuSet* cpus_held_by(const Pod& pod, const CpuSet& existing, Diagnostics& diagnostics) {
  if (!pod.has_own_cpus() || pod.has_ended || !pod.fault.empty()) return nullptr;
  const CpuSet& cpus = pod.resource_status.value->cpus;
  if (existing.empty() || existing.contains(cpus)) return &cpus;
  diagnostics.insert({Diagnostic::Kind::problem, "pod " + pod.full_name(), pools_hook,
                      fmt::format("its cpuset {} is not within the node's CPUs {}, so the pools do not lose it",
                                  cpus.text(), existing.text())});
  return nullptr;
}

void remove_pods(Pools& pools, std::span<const Pod* const> pods, const CpuSet& existing, const CpuFacts& facts,
                 Diagnostics& diagnostics) {
  for (const Pod* pod : pods) {
    if (const CpuSet* held = cpus_held_by(*pod, existing, diagnostics)) {
      pools.held |= *held;
      if (pod->qos == QosClass::lse) pools.held_by_lse |= *held;
    }
  }
  pools.all = existing;
  remove_from(pools.shared, pools.held);
  remove_from(pools.best_effort, pools.held_by_lse);
  if (!pools.kubelet_is_static) return;
  // The kubelet's entry for a pod that we move elsewhere holds no CPUs. A pod that is not listed keeps its own.
  auto pinned = facts.kubelet.cpus_by_pod_uid;
  for (const Pod* pod : pods) {
    if (pod->has_own_cpus() || pod->qos == QosClass::ls || pod->qos == QosClass::be) pinned.erase(pod->uid);
  }
  for (const auto& [uid, cpus] : pinned) {
    remove_from(pools.shared, cpus);
    remove_from(pools.best_effort, cpus);
  }
}

/// Under strict-cpu-reservation, the kubelet's reserved CPUs are neither shared nor pinned.
void remove_kubelets_reserve(Pools& pools, const CpuManagerState& kubelet) {
  if (!kubelet.is_static || kubelet.shared.empty()) return;
  pools.kubelets_shared = kubelet.shared;
  CpuSet for_pods = kubelet.shared;
  for (const auto& [uid, cpus] : kubelet.cpus_by_pod_uid) for_pods |= cpus;
  for (auto& [node, pool] : pools.shared) pool &= for_pods;
  for (auto& [node, pool] : pools.best_effort) pool &= for_pods;
}

}  // namespace

std::optional<Pools> work_out_pools(const Inputs& inputs, std::span<const Pod* const> pods, const CpuFacts& facts,
                                    Diagnostics& diagnostics) {
  const NodeObject node = inputs.node.value_or(NodeObject());
  const TopologyObject topology = inputs.topology.value_or(TopologyObject());
  const koordinator::SystemQosResource system = topology.system.value_or(node.system);
  Pools pools{.system = system.cpus, .kubelet_is_static = topology.kubelet_is_static.value_or(facts.kubelet.is_static)};
  if (topology.shared_pools) {
    pools.source = "the NodeResourceTopology";
    pools.shared = *topology.shared_pools;
    pools.best_effort = topology.be_pools;
    // The object may be older than the pods.
    remove_pods(pools, pods, host::ids_of(facts.cpus.empty() ? topology.cpus : facts.cpus), facts, diagnostics);
  } else {
    const std::vector<host::Cpu> cpus = cpus_of(inputs, facts, diagnostics);
    if (cpus.empty()) {
      if (!facts.is_assumed && std::ranges::any_of(pods, &Pod::has_own_cpus)) {
        diagnostics.insert({Diagnostic::Kind::problem, "", pools_hook,
                            "the node's CPUs are not known, so no pod's own CPUs can be kept from the others"});
      }
      return std::nullopt;
    }
    pools.source = "the node's CPUs less those reserved or allocated";
    for (const host::Cpu& cpu : cpus) pools.shared[cpu.node].add(cpu.id);
    remove_from(pools.shared, node.reservation.cpus.empty() ? host::take_by_topology(cpus, node.reservation.cpu_count)
                                                            : node.reservation.cpus);
    if (system.exclusive) remove_from(pools.shared, system.cpus);
    pools.best_effort = pools.shared;
    remove_pods(pools, pods, host::ids_of(cpus), facts, diagnostics);
  }
  remove_kubelets_reserve(pools, facts.kubelet);
  pools.all_shared = union_of(pools.shared);
  if (!facts.kubelet_fault.empty()) pools.doubtful = pools.all_shared | union_of(pools.best_effort);
  return pools;
}

}  // namespace koord::hook
