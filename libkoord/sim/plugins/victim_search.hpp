#pragma once

#include <unordered_map>

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// Finds, on one node at a time, the fewest and least important pods whose eviction lets a pod in.
class VictimSearch {
 public:
  enum class Finding { found, no_lower_priority, does_not_fit };

  explicit VictimSearch(Handle& handle) : handle_(handle), catalog_(handle.catalog()) {}

  /// With `does_not_fit`, the filter's reasons are added to `reasons`.
  Finding search(Attempt& attempt, NodeId node, Candidate& candidate, Rejections& reasons);

 private:
  struct Resident {
    PodId pod;
    std::int32_t priority;
  };
  /// A node's pods, the most important first.
  struct Residents {
    std::optional<std::uint32_t> revision;
    std::vector<Resident> pods;
  };

  std::span<const Resident> lower_than(std::int32_t priority, NodeId node);
  void mark_violations(const Attempt& attempt, std::span<const Resident> pods);

  Handle& handle_;
  const Catalog& catalog_;
  std::vector<Residents> residents_;
  std::uint64_t serial_ = 0;
  std::unordered_map<std::uint32_t, std::int64_t> allowed_;  // by budget, in the attempt `serial_`
  std::vector<bool> violates_, evicted_;
  Rejections discarded_;
};

}  // namespace koord::sim
