#pragma once

#include "base/output.hpp"
#include "kube/api/inventory.hpp"

namespace koord::kube {

constexpr std::string_view karpenter_pool_label = "karpenter.sh/nodepool";

/// The labels by which providers and installers name a node's pool. Of several on one node, the first counts.
constexpr std::string_view pool_labels[] = {karpenter_pool_label,
                                            "eks.amazonaws.com/nodegroup",
                                            "alpha.eksctl.io/nodegroup-name",
                                            "cloud.google.com/gke-nodepool",
                                            "kubernetes.azure.com/agentpool",
                                            "agentpool",
                                            "doks.digitalocean.com/node-pool",
                                            "kops.k8s.io/instancegroup"};

/// Writes a NodePools file for the user to edit, with a pool for each value of those labels, or of `own_label` if that
/// is not empty. A pool with several machine types or zones becomes one for each. Without any pool, it is bad input.
void write_pools_of(Output& out, const Inventory& inventory, std::string_view own_label, Notes& notes);

}  // namespace koord::kube
