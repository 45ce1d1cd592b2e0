// Pins a pod to the CPUs that the scheduler gave it, and keeps the others off them.

#include <fmt/core.h>

#include "hook/gate.hpp"

namespace koord::hook {
namespace {

/// An empty pool would ask for no restriction at all.
void wish_pool(CpuSet cpus, std::string reason, Wishes& wishes) {
  if (cpus.empty()) return wishes.note(Note::Kind::warning, "its cpuset is left alone, as no CPU is in " + reason);
  wishes.set(wishes.cpus, std::move(cpus), std::move(reason));
}

void wish_all_pools(const Pools& pools, Wishes& wishes) {
  wish_pool(pools.all_shared, std::string("the shared pools, from ").append(pools.source), wishes);
}

void wish_numa_pools(const CpusByNumaNode& pools, const std::vector<int>& nodes, std::string_view kind,
                     Wishes& wishes) {
  CpuSet cpus;
  for (const int node : nodes) {
    if (const auto pool = pools.find(node); pool != pools.end()) cpus |= pool->second;
  }
  wish_pool(cpus, fmt::format("the {} pools of the NUMA nodes in the resource-status annotation", kind), wishes);
}

void wish_shared_cpus(const NodeState& node, const Pod& pod, Wishes& wishes) {
  if (!node.pools) {
    if (pod.kube_qos == KubeQos::best_effort && pod.qos != Qos::ls) return;
    return wishes.note(Note::Kind::unsupported,
                       "the node's CPUs are not known, so pods without a cpuset of their own are left alone");
  }
  const Pools& pools = *node.pools;
  if (const ResourceStatus* status = pod.resource_status.get(); status != nullptr && !status->numa_nodes.empty()) {
    if (pod.qos != Qos::be) return wish_numa_pools(pools.shared, status->numa_nodes, "shared", wishes);
    if (node.settings.features.is_on(be_cpu_manager)) {
      return wish_numa_pools(pools.best_effort, status->numa_nodes, "BE", wishes);
    }
  }
  if (pod.qos == Qos::system && !pools.system.empty()) {
    wishes.set(wishes.cpus, pools.system, "the node's system-qos-resource annotation");
  } else if (pod.qos != Qos::ls && pod.kube_qos == KubeQos::best_effort) {
    wishes.set(wishes.cpus, CpuSet(), "BestEffort");
  } else if (pod.qos == Qos::ls || !pools.kubelet_is_static) {
    wish_all_pools(pools, wishes);
  }
}

void for_application(const Context& context, Wishes& wishes) {
  if (context.application->qos != Qos::ls) {
    wishes.note(Note::Kind::warning, "only an LS host application gets a cpuset");
  } else if (context.node.pools) {
    wish_all_pools(*context.node.pools, wishes);
  } else {
    wishes.note(Note::Kind::warning, "its cpuset is left alone, as the node's CPUs are not known");
  }
}

}  // namespace

void cpuset_allocator(const Context& context, Wishes& wishes) {
  if (context.level == Level::host_application) return for_application(context, wishes);
  if (context.pod == nullptr) return;
  const Pod& pod = *context.pod;
  const CpuSet* allocated = pod.allocated_cpus();
  if (allocated == nullptr) {
    if (context.level != Level::pod) wish_shared_cpus(context.node, pod, wishes);
    return;
  }
  if (context.level != Level::pod) wishes.set(wishes.cpus, *allocated, "the resource-status annotation");
  const bool is_exclusive = pod.qos == Qos::lse || pod.qos == Qos::lsr || pod.qos == Qos::none;
  if (!context.node.settings.keeps_quota_with_cpuset && (is_exclusive || context.stage != Stage::reconcile)) {
    wishes.set(wishes.quota, host::unlimited, "the pod has CPUs of its own, where a quota would only throttle");
  }
}

}  // namespace koord::hook
