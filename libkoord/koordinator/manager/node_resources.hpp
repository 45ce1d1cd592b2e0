#pragma once

#include "kube/api/inventory.hpp"

namespace koord::koordinator {

/// Gives each node that has a NodeMetric its batch and mid resources, if the input has the ConfigMap
/// slo-controller-config. A node that has some keeps them, unless the node is the cluster's and the ConfigMap a
/// manifest: that is a change of the configuration. Call it once the pods on nodes are admitted.
void offer_reclaimed_resources(kube::Inventory& inventory);

}  // namespace koord::koordinator
