#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Drops the hooks that this install or upgrade does not run, and gives the pods of the other hooks their Turns.
/// Follows pkg/action/{install,upgrade,hooks}.go of Helm.
void choose_hooks(Inventory& inventory);

}  // namespace koord::kube
