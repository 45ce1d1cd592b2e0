#pragma once

#include "doc/field.hpp"
#include "sim/cluster/cluster.hpp"

/// Scoring a node by how full it is: what NodeResourcesFit and its like share.
namespace koord::sim {

struct WeightedResource {
  std::string name;
  std::int64_t weight = 1;
};

/// An absent or empty list gives cpu and memory.
std::vector<WeightedResource> decode_weighted_resources(const doc::Field& list, std::int64_t largest_weight);

/// The score at each whole percentage, for a list of at least one point: straight lines between the points, and level
/// beyond them. A point's score is written out of 10.
std::vector<std::int64_t> decode_shape(const doc::Field& points);
/// Rounded down.
std::int64_t percent_of(std::int64_t part, std::int64_t whole);

/// A `scoringStrategy` block.
struct ScoringStrategy {
  enum class Type { least_allocated, most_allocated, ratio };

  Type type = Type::least_allocated;
  std::vector<WeightedResource> resources;
  /// For `ratio`: the score at each utilisation from 0 to 100.
  std::vector<std::int64_t> shape;

  static ScoringStrategy decode(const doc::Field& field);
};

/// Works out one node's score exactly, in integers. With used = min(requested, allocatable), a resource scores
///     LeastAllocated:            floor((allocatable - used) * 100 / allocatable)
///     MostAllocated:             floor(used * 100 / allocatable)
///     RequestedToCapacityRatio:  the shape's score at floor(used * 100 / allocatable)
/// The node's score is their mean by weight, rounded down. RequestedToCapacityRatio instead leaves out the resources
/// that score 0, and rounds to the nearest.
class AllocationScore {
 public:
  explicit AllocationScore(const ScoringStrategy& strategy) : strategy_(strategy) {}

  /// A resource of which the node has none is left out.
  void add(__int128 requested, std::int64_t allocatable, std::int64_t weight);
  std::int64_t value() const;

 private:
  const ScoringStrategy& strategy_;
  std::int64_t sum_ = 0, weights_ = 0;
};

/// The configured resources that upstream can score, by id.
std::vector<std::pair<ResourceId, std::int64_t>> scorable(const std::vector<WeightedResource>& resources,
                                                          const Catalog& catalog);

}  // namespace koord::sim
