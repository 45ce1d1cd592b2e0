#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/framework/extender.hpp"

/// What kube-scheduler sends an extender, as in k8s.io/kube-scheduler/extender/v1/types.go.
namespace koord::sim::extender {

/// ExtenderArgs, for filter and prioritize.
std::string nodes_request(const ExtenderConfig& config, const Catalog& catalog, PodId pod,
                          std::span<const NodeId> nodes);
/// ExtenderPreemptionArgs.
std::string preempt_request(const ExtenderConfig& config, const Catalog& catalog, PodId pod,
                            const std::vector<Candidate>& candidates);

/// The uid by which an extender knows a pod. A manifest's pod has a made-up one.
std::string uid_of(const Catalog& catalog, PodId pod);

}  // namespace koord::sim::extender
