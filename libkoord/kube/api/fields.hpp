#pragma once

#include <initializer_list>

#include "doc/field.hpp"
#include "kube/api/notes.hpp"

namespace koord::kube {

using FieldNames = std::initializer_list<std::string_view>;

/// For an object that scheduling reads in part. An unknown member is bad input if it looks like a slip for one that is
/// `read`, or is a scheduling field in the wrong place. Any other gets a warning: it may come from a newer Kubernetes.
void check_fields(const doc::Field& object, FieldNames read, FieldNames unread, Notes& notes);

/// Checks the top level of a manifest that has a spec and a status.
void check_top_level(const doc::Field& object, Notes& notes);

}  // namespace koord::kube
