#pragma once

#include "doc/writer.hpp"
#include "kube/api/fields.hpp"
#include "kube/api/pod_spec.hpp"

/// The parts of encode.hpp. `written` is always the same part of the kept document, and may be absent.
namespace koord::kube::encoding {

void copy_members_except(doc::Writer& out, const doc::Field& written, FieldNames replaced);
/// These write a member, or nothing if it would be empty.
void put_text(doc::Writer& out, std::string_view key, std::string_view text);
void put_labels(doc::Writer& out, std::string_view key, const Labels& labels);
void put_amounts(doc::Writer& out, std::string_view key, const ResourceList& amounts, const doc::Field& written);

void write_spec(doc::Writer& out, const PodSpec& spec, std::string_view node_name, const doc::Field& written);

}  // namespace koord::kube::encoding
