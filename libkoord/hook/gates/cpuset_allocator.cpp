// Pins a pod to the CPUs that the scheduler gave it, and keeps the others off them.
// Follows koordlet's runtimehooks/hooks/cpuset/cpuset.go and rule.go.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

/// An empty pool would ask for no restriction at all.
void choose_pool(CpuSet cpus, std::string reason, Desired& desired) {
  if (cpus.empty()) {
    desired.report(Diagnostic::Kind::problem, "its cpuset is left alone, as no CPU is in " + reason);
  } else {
    desired.set(desired.cpus, std::move(cpus), std::move(reason));
    desired.cpus_are_shared = true;
  }
}

void choose_all_pools(const Pools& pools, Desired& desired) {
  choose_pool(pools.all_shared, std::string("the shared pools, from ").append(pools.source), desired);
}

void choose_numa_pools(const CpusByNumaNode& pools, const std::vector<int>& nodes, std::string_view kind,
                       Desired& desired) {
  CpuSet cpus;
  for (const int node : nodes) {
    if (const auto pool = pools.find(node); pool != pools.end()) cpus |= pool->second;
  }
  choose_pool(cpus, fmt::format("the {} pools of the NUMA nodes in the resource-status annotation", kind), desired);
}

void choose_shared_cpus(const NodeState& node, const Pod& pod, Desired& desired) {
  if (!node.pools) {
    if (pod.kube_qos == KubeQos::best_effort && pod.qos != QosClass::ls) return;
    desired.report(Diagnostic::Kind::warning,
                   "the node's CPUs are not known, so pods without a cpuset of their own are left alone");
    return;
  }
  const Pools& pools = *node.pools;
  const koordinator::ResourceStatus* status = pod.resource_status.get();
  const bool has_numa_nodes = status != nullptr && !status->numa_nodes.empty();
  if (has_numa_nodes && pod.qos != QosClass::be) {
    choose_numa_pools(pools.shared, status->numa_nodes, "shared", desired);
  } else if (has_numa_nodes && node.settings.feature_gates.is_on(be_cpu_manager)) {
    choose_numa_pools(pools.best_effort, status->numa_nodes, "BE", desired);
  } else if (pod.qos == QosClass::system && !pools.system.empty()) {
    desired.set(desired.cpus, pools.system, "the node's system-qos-resource annotation");
  } else if (pod.qos != QosClass::ls && pod.kube_qos == KubeQos::best_effort) {
    desired.set(desired.cpus, CpuSet(), "BestEffort");
    // Where koordlet runs, its CPU suppression chooses these cpusets, and leaves out the same CPUs.
    if (!node.koordlet_has(be_cpu_suppress)) {
      desired.set(desired.cpus_to_leave, pools.held_by_lse, "the CPUs that no LSE pod has");
    }
  } else if (pod.qos == QosClass::ls || !pools.kubelet_is_static) {
    choose_all_pools(pools, desired);
  } else {
    desired.set(desired.cpus_to_leave, pools.held, "the kubelet's CPUs, less those that pods have to themselves");
  }
}

void choose_application_cpus(const Context& context, Desired& desired) {
  if (context.application->qos != QosClass::ls) {
    desired.report(Diagnostic::Kind::warning, "only an LS host application gets a cpuset");
  } else if (context.node.pools) {
    choose_all_pools(*context.node.pools, desired);
  } else {
    desired.report(Diagnostic::Kind::warning, "its cpuset is left alone, as the node's CPUs are not known");
  }
}

}  // namespace

void cpuset_allocator(const Context& context, Desired& desired) {
  if (context.level == Level::host_application) choose_application_cpus(context, desired);
  if (context.pod == nullptr) return;
  const Pod& pod = *context.pod;
  const CpuSet* allocated = pod.allocated_cpus();
  if (allocated == nullptr) {
    if (context.level != Level::pod) choose_shared_cpus(context.node, pod, desired);
    return;
  }
  if (context.level != Level::pod) desired.set(desired.cpus, *allocated, "the resource-status annotation");
  if (!context.node.settings.keeps_quota_with_cpuset && pod.qos != QosClass::be) {
    desired.set(desired.quota, host::unlimited, "the pod has CPUs of its own, where a quota would only throttle");
    desired.scaled_quota.reset();
  }
}

}  // namespace koord::hook
