#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Marks the devices that a DeviceTaintRule may select, as those are marked whose ResourceSlice taints them. Only a
/// cluster with that feature on has such a rule.
void apply_device_taint_rules(Inventory& inventory);

}  // namespace koord::kube
