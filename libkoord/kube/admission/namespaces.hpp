#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// If the input has the cluster's Namespaces, a manifest for any other is bad input, as the API server refuses it.
/// Accepting the code "missing-namespace" stands for helm's --create-namespace.
void refuse_missing_namespaces(Inventory& inventory);

}  // namespace koord::kube
