#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/framework/extender.hpp"

/// What an extender answers, read as kube-scheduler's pkg/scheduler/extender.go reads it. A reply that Go could not
/// decode throws a bad-input Error. One that kube-scheduler then refuses gives its message for that.
namespace koord::sim::extender {

using Scores = std::vector<std::pair<NodeId, std::int64_t>>;

/// ExtenderFilterResult. A node that comes back changed is a gap in `notes`.
Extender::Reply<Extender::Filtered> read_filter_reply(const doc::Field& reply, const ExtenderConfig& config,
                                                      const Catalog& catalog, std::span<const NodeId> offered,
                                                      kube::Notes& notes);
/// HostPriorityList.
Scores read_prioritize_reply(const doc::Field& reply, const Catalog& catalog);
/// ExtenderPreemptionResult.
Extender::Reply<std::vector<Candidate>> read_preempt_reply(const doc::Field& reply, const ExtenderConfig& config,
                                                           const Cluster& cluster);

/// A reply that has been read, as JSON for a report. An extender may repeat the pod that it was sent, so this has only
/// the protocol's fields, and of a Node only what a snapshot keeps.
std::string reply_for_report(const doc::Field& reply);

}  // namespace koord::sim::extender
