#pragma once

#include "base/cpu_set.hpp"
#include "doc/read.hpp"
#include "sim/cluster/catalog.hpp"

/// Reading Koordinator's custom objects, and the JSON that it keeps in annotations.
namespace koord::sim {

/// Empty if the input has none.
const kube::ObjectList<kube::CustomObject>& objects_of(const Catalog& catalog, std::string_view kind);

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key);

/// Calls `read` on the annotation's JSON, if there is any. A fault inside it is reported at the annotation.
void read_annotation(const kube::Meta& meta, std::string_view kind, std::string_view key,
                     const std::function<void(const doc::Field&)>& read);

/// Empty when absent.
CpuSet decode_cpu_list(const doc::Field& list);

/// In the scheduler's units; 0 when absent.
std::int64_t decode_amount(const doc::Field& resources, std::string_view name);

}  // namespace koord::sim
