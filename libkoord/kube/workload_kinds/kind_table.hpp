#pragma once

#include <span>

#include "doc/field.hpp"

/// The table that says which pods the operator of an add-on's kind makes. See koordctl-workload-kinds(5).
namespace koord::kube {

/// Whether the version's group is not one of Kubernetes' own.
bool is_an_add_ons(std::string_view api_version);

/// Reads a user's file of rows. A fault in it is a bad-input Error.
doc::Document read_workload_kinds(const std::string& file);

/// The text of shipped_kinds.yaml.
const char* shipped_kinds_text();
/// The rows that koordctl comes with.
doc::Field::Children shipped_workload_kinds();

/// The row for a kind in any version of its group, or an absent Field. A later file wins, and any wins over ours.
doc::Field find_workload_kind(std::string_view api_version, std::string_view kind,
                              std::span<const doc::Document> own_files);

}  // namespace koord::kube
