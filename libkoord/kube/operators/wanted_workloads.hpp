#pragma once

#include "doc/tree_builder.hpp"
#include "kube/api/inventory.hpp"

namespace koord::kube {

/// One group of like pods that an operator wants, as the workload that would make the same.
struct WantedWorkload {
  /// It has a uid, as if the cluster had it, and the add-on's object as its controller.
  Workload workload;
  /// What the object itself says of the pods, without the operator's defaults.
  doc::Document stated_template;
};

/// What the operator makes of `object`, by its row. `owner` is that object's metadata, and `referred` the object that
/// the row's `ref` names, if any. A fault in the object is a bad-input Error.
std::vector<WantedWorkload> wanted_workloads(const doc::Field& row, const doc::Field& object, const Meta& owner,
                                             const doc::Field& referred, Inventory& inventory);

/// An object of one of Kubernetes' own kinds, as the cluster would have it from the operator of `owner`.
doc::Value object_made_by(const Meta& owner, const doc::Field& row, std::string_view kind, std::string_view name,
                          const doc::Value& spec, doc::TreeBuilder& tree);

/// One pod template on top of another. Labels and annotations are merged, and containers and volumes by their names.
/// Any other member of the pod's spec or of a container is replaced whole.
doc::Value template_over(const doc::Value& base, const doc::Value& top, doc::TreeBuilder& tree);

}  // namespace koord::kube
