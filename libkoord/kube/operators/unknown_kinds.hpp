#pragma once

#include "kube/operators/ownership_index.hpp"

/// Add-ons' objects that have no row in the table of kinds.
namespace koord::kube {

/// Whether it has a pod's spec, requests for cpu or memory, or replicas of an image, a version or a cluster.
/// Policies and templates do not.
bool looks_like_a_workload(const doc::Field& object, std::string_view api_version, std::string_view kind);

/// A gap, with the row to add, unless the input has its pods to go by. Then it is a warning.
void report_unknown_kind(const CustomObject& object, std::string_view kind, const OwnershipIndex& index, Notes& notes);

}  // namespace koord::kube
