#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// A Node of a dump, as it would be when it has just joined: not cordoned, with no images and no condition's taint.
Node as_new(Node node);

/// Plans the node that takes the place of `old`, and returns its name. It is a copy of `model`, in the zone of the old
/// one, with copies of that one's CSINode. If it is a copy of the old node, it gets its devices and topology too.
std::string plan_replacement(const Node& old, const Node& model, Inventory& inventory);

}  // namespace koord::kube
