#include "kube/operators/operator_budgets.hpp"

#include "kube/operators/wanted_workloads.hpp"
#include "kube/workload_kinds/row_values.hpp"

namespace koord::kube {

void make_operator_budgets(const doc::Field& row, const CustomObject& object, const doc::Field& now,
                           Inventory& inventory) {
  doc::TreeBuilder tree(now.value().line());
  const RowValues values(now, tree);
  const std::string& ns = object.meta.ns;
  for (const doc::Field entry : row["budgets"].items()) {
    if (!values.conditions_hold(entry)) continue;
    const std::string_view name = values.of(entry["name"]).text(), replaced = values.of(entry["replaces"]).text();
    const bool replaces_one = inventory.budgets.find(ns, replaced) != nullptr;
    const bool is_new = !object.live.root() && inventory.budgets.find(ns, name) == nullptr;
    if (name.empty() || (!replaces_one && !is_new)) continue;
    inventory.budgets.erase_if([&](const DisruptionBudget& budget) {
      return budget.meta.ns == ns && (budget.meta.name == name || budget.meta.name == replaced);
    });
    const doc::Value whole =
        object_made_by(object.meta, row, "PodDisruptionBudget", name, values.of(entry["spec"]), tree);
    const doc::Document document = doc::TreeBuilder::document(whole, now);
    DisruptionBudget budget = DisruptionBudget::decode(document.root(), inventory.notes);
    budget.meta.document = document;
    inventory.budgets.add(std::move(budget));
  }
}

}  // namespace koord::kube
