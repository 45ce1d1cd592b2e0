#pragma once

#include <unordered_map>

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// Finds, on one node at a time, the fewest and least important pods whose eviction lets a pod in.
class VictimSearch {
 public:
  enum class Finding { found, no_lower_priority, does_not_fit };

  explicit VictimSearch(Handle& handle) : handle_(handle), catalog_(handle.catalog()) {}

  /// Call it once in an attempt, before its searches.
  void begin(const Attempt& attempt);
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
    /// The victims that were last found among these pods, and for which spec.
    const kube::PodSpec* searched_for = nullptr;
    std::vector<PodId> victims;
  };

  std::span<const Resident> lower_than(std::int32_t priority, NodeId node);
  void mark_violations(std::span<const Resident> pods);

  Handle& handle_;
  const Catalog& catalog_;
  std::vector<Residents> residents_;
  /// Nothing beyond a node bears on its victims in this attempt, so those of an equal pod can be reused.
  bool is_local_ = false;
  std::unordered_map<std::uint32_t, std::int64_t> allowed_;  // by budget, in this attempt
  std::vector<bool> violates_, evicted_;
  Rejections discarded_;
};

}  // namespace koord::sim
