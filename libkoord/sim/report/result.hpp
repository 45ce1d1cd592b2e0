#pragma once

#include "doc/field.hpp"
#include "doc/writer.hpp"
#include "sim/scenario/loss.hpp"

namespace koord::sim {

/// Adds the members of `simulate`'s result to an open object: summary, pods, resources, events and notes.
void write_result(doc::Writer& out, Scheduler& run);

// Members that other results have too.
void write_resources(doc::Writer& out, const Cluster& cluster);
void write_pod_keys(doc::Writer& out, std::string_view key, std::span<const PodId> pods, const Catalog& catalog);
void write_remedies(doc::Writer& out, PodId pod, Scheduler& run);
void write_loss(doc::Writer& out, const Loss& loss, const Catalog& catalog);
void write_notes(doc::Writer& out, std::span<const std::string_view> assumptions,
                 std::span<const std::string_view> warnings);

/// From an earlier result, the node of each pod, as TieBreak wants it. Pods and nodes that are gone are passed over.
std::vector<NodeId> read_preferences(const doc::Field& result, const Catalog& catalog);

}  // namespace koord::sim
