#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Marks the new pods that a ResourceQuota would refuse. Call it once the pods are admitted.
void enforce_quotas(Inventory& inventory);

}  // namespace koord::kube
