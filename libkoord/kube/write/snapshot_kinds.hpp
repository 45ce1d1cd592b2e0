#pragma once

#include <string_view>
#include <vector>

#include "doc/value.hpp"

/// What a snapshot keeps of each kind: the fields that scheduling and admission read, and none that holds a secret.
namespace koord::kube {

/// A kind that a snapshot asks the API server for.
struct SnapshotKind {
  std::string_view name;      // "Deployment"
  std::string_view resource;  // "deployments"
  std::string_view group;     // empty for the core group
  std::string_view version;
  std::string_view field_selector;
  std::string_view label_selector;
  /// If it is set, the kind is only asked for where this API group is served.
  std::string_view needed_group;
};

/// In the order to list them. A kind may come twice in a row, with other selectors.
const std::vector<SnapshotKind>& listed_snapshot_kinds();

/// The fields to keep besides apiVersion and kind, as a tree: `{spec: {a, b: {c}}}` means all of spec.a, and of spec.b
/// (or of each of its items) only c. Of a kind that `simulate` does not read, it is the metadata.
const doc::Value& snapshot_fields_of(std::string_view kind);

}  // namespace koord::kube
