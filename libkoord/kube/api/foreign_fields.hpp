#pragma once

#include <set>
#include <string>

#include "doc/tree_builder.hpp"

/// What someone other than kubectl apply has added to a pod template, as `kubectl set env` does. A later apply keeps
/// it. Follows CreateThreeWayMergePatch in k8s.io/apimachinery/pkg/util/strategicpatch.
namespace koord::kube {

/// A digest of each field's path, as a path may hold what a snapshot must not.
using ForeignFields = std::set<std::string, std::less<>>;

/// What the `live` template has that `applied`, the last manifest's, lacks. Defaults do not count.
ForeignFields foreign_fields_of(const doc::Value& live, const doc::Value& applied);

struct MergedTemplate {
  doc::Value pod;
  /// Those that are still there, and that the new manifest does not set.
  ForeignFields foreign;
};

/// The new manifest's template, with those fields of `live` whose parents it still has.
MergedTemplate with_foreign_fields(const doc::Value& manifest, const doc::Value& live, const ForeignFields& foreign,
                                   doc::TreeBuilder& tree);

}  // namespace koord::kube
