#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Adds the PodDisruptionBudgets that the row says the operator makes of a new object, and those that stand in for
/// some of the input's. `now` is the object as it is to be, and may lack its spec.
void make_operator_budgets(const doc::Field& row, const CustomObject& object, const doc::Field& now,
                           Inventory& inventory);

}  // namespace koord::kube
