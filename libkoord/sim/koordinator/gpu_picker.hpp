#pragma once

#include "sim/framework/status.hpp"
#include "sim/koordinator/gpu_ledger.hpp"
#include "sim/plugins/resource_scoring.hpp"

namespace koord::sim {

/// One request against one node's cards, as they are now. It is a view of its arguments.
class GpuPicker {
 public:
  /// `weights` is by resource, as GpuAmounts is.
  GpuPicker(const NodeGpus& node, std::span<const GpuAmounts> free, const GpuRequest& request,
            const ScoringStrategy& strategy, const GpuAmounts& weights)
      : node_(node), free_(free), request_(request), strategy_(strategy), weights_(weights) {}

  /// Success, or why the request cannot be met.
  std::pair<Code, std::string_view> verdict() const;
  /// From 0 to 100, before normalisation.
  std::int64_t node_score() const;
  /// The verdict must be success.
  std::vector<GpuShare> pick() const;

 private:
  CardSet fitting() const;
  CardSet in_use() const;
  bool goes_by_topology() const;
  std::int64_t card_score(std::size_t position) const;
  /// None if no partition of the right size is free.
  CardSet best_partition() const;
  std::vector<std::size_t> best_in_topology() const;
  std::vector<std::size_t> ranked(CardSet cards) const;

  const NodeGpus& node_;
  std::span<const GpuAmounts> free_;
  const GpuRequest& request_;
  const ScoringStrategy& strategy_;
  const GpuAmounts& weights_;
};

}  // namespace koord::sim
