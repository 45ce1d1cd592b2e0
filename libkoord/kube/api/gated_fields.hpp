#pragma once

#include "kube/api/inventory.hpp"

/// The fields and kinds that an API server has only in some releases, or behind a feature gate.
namespace koord::kube {

struct GatedField {
  /// A release without this behaviour drops the field, or refuses it.
  Behaviour behaviour;
  Place place;
  /// An API server has stored it, in an object that is live: so that server has the behaviour.
  bool is_stored = false;
};

/// For each behaviour, the input's first such field that is stored, and its first that is not.
std::vector<GatedField> gated_fields_of(const Inventory& inventory);

/// Removes the fields and objects of those behaviours that the inventory's release lacks, with a warning for each
/// behaviour. What that release would refuse is a bad-input Error.
void drop_gated_fields(Inventory& inventory);

}  // namespace koord::kube
