#pragma once

#include "doc/field.hpp"
#include "kube/api/names.hpp"
#include "kube/api/notes.hpp"

/// Holds objects against schema.hpp. A fault is a bad-input Error that names the field.
namespace koord::kube {

using FieldNames = std::initializer_list<std::string_view>;

/// An object with a uid has been through an API server, which may be newer than the schema.
inline bool is_dumped(const doc::Field& object) { return !object["metadata"]["uid"].string("").empty(); }

/// `kind` is a built-in one. A manifest must pass as it would with kubectl's strict validation, at every depth.
/// A dumped object is refused only for what no server writes, and an edit may: a slip for a field that scheduling
/// reads, or such a field in the wrong place.
void check_fields(const doc::Field& object, std::string_view kind, Notes& notes);
/// The same for a Pod's manifest, but for its spec.
void check_fields_beside_spec(const doc::Field& pod, Notes& notes);
/// The same for the metadata alone, of an object of any kind.
void check_metadata_fields(const doc::Field& object, Notes& notes);

/// For a selector or the like that may stand in another file, such as the scheduler's configuration: refuses any field
/// that the schema's struct lacks. It does nothing inside a built-in object, which check_fields has seen.
void check_part(const doc::Field& part, std::string_view struct_name);

/// Refuses a text that breaks the rule.
void check_name(const doc::Field& field, std::string_view text, NameRule rule);

}  // namespace koord::kube
