#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// The controller that evicts pods for the NoExecute taints of their devices is not modelled. This reports a gap if it
/// would evict one.
void check_device_taint_evictions(Inventory& inventory);

}  // namespace koord::kube
