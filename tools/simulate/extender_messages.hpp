#pragma once

#include "sim/framework/extender.hpp"

/// The JSON of kube-scheduler's extender protocol. A reply that does not fit it throws a bad-input Error.
namespace koord::simulate::extender_messages {

/// For filter and prioritize.
std::string nodes_request(const sim::ExtenderConfig& config, const sim::Catalog& catalog, sim::PodId pod,
                          std::span<const sim::NodeId> nodes);
std::string preempt_request(const sim::ExtenderConfig& config, const sim::Catalog& catalog, sim::PodId pod,
                            const std::vector<sim::Candidate>& candidates);

sim::Extender::Filtered read_filtered(const doc::Field& reply, const sim::ExtenderConfig& config,
                                      const sim::Catalog& catalog, std::span<const sim::NodeId> offered);
std::vector<std::pair<sim::NodeId, std::int64_t>> read_scores(const doc::Field& reply, const sim::Catalog& catalog);
std::vector<sim::Candidate> read_candidates(const doc::Field& reply, const sim::ExtenderConfig& config,
                                            const sim::Cluster& cluster);

}  // namespace koord::simulate::extender_messages
