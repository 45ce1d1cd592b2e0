#pragma once

#include "sim/framework/scores.hpp"

/// The loops over node columns in which a run spends its time. Columns are indexed by NodeId, and padded to whole
/// words. A loop may also write to nodes outside the sample, within its words.
namespace koord::sim::kernels {

/// One resource of a node score. A node that has none of it is scored without it.
struct Load {
  const double* allocatable;
  const double* used;
  double request;
  double weight;
};

/// A new score of `offset + sign * floor(scaled)`, where `scaled` is
///     (score - origin) * factor / divisor, or with `divides_first`,
///     (score - origin) / divisor * factor.
/// Upstream's plugins differ in that order, and the order decides the rounding.
struct Rescale {
  double origin = 0;
  double factor = 1;
  double divisor = 1;
  bool divides_first = false;
  double offset = 0;
  double sign = 1;
};

struct Table {
  /// The bits of those among 64 amounts that are less than `request`.
  std::uint64_t (*below)(const std::int64_t* amounts, std::int64_t request);
  /// LeastAllocated, or with `most` MostAllocated, by the formulas at AllocationScore. It is exact while each
  /// allocatable column `fits_double`.
  void (*allocation)(const NodeSample& sample, std::span<const Load> loads, bool most, double* scores);
  /// BalancedAllocation over two resources: floor((1 - |share1 - share2| / 2) * 100), where a share is
  /// min(1, (used + request) / allocatable). A node that lacks either resource gets 100. With a column `before`, which
  /// may be `scores` itself, the score is instead floor(50 + (50 + that - before) / 2).
  void (*balance)(const NodeSample& sample, const Load& first, const Load& second, const double* before,
                  double* scores);
  /// Adds score * weight to each total.
  void (*add_weighted)(const NodeSample& sample, const double* scores, double weight, double* totals);
  /// The lowest and the highest score of the sample's nodes.
  Scores::Range (*range)(const NodeSample& sample, const double* scores);
  /// Applies the rule to each score, in place.
  void (*rescale)(const NodeSample& sample, const Rescale& rule, double* scores);
  /// The bits of those among 64 scores that equal `wanted`.
  std::uint64_t (*equal)(const double* scores, double wanted);
};

extern const Table portable;
/// Null where the processor lacks AVX2.
const Table* avx2();

/// The fastest that this processor runs, or on the plain path the portable one. All give the same results.
const Table& table_for(const Catalog& catalog);

}  // namespace koord::sim::kernels
