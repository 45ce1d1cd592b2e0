// Follows pkg/scheduler/framework/plugins/noderesources/least_allocated.go, most_allocated.go and
// requested_to_capacity_ratio.go, and helper/shape_score.go.
#include "sim/plugins/resource_scoring.hpp"
#include <cmath>

namespace koord::sim {

std::int64_t percent_of(std::int64_t part, std::int64_t whole) {
  return part <= INT64_MAX / 100 ? part * 100 / whole : static_cast<std::int64_t>(__int128{part} * 100 / whole);
}

std::vector<std::int64_t> decode_shape(const doc::Field& points) {
  std::vector<std::int64_t> scores;
  for (const doc::Field point : points.items()) {
    point.allow_only({"utilization", "score"});
    const std::int64_t utilisation = point["utilization"].integer_in(0, 100, 0);
    const std::int64_t score = 10 * point["score"].integer_in(0, 10, 0);
    const std::int64_t last = std::ssize(scores) - 1, last_score = scores.empty() ? score : scores.back();
    if (utilisation <= last) point["utilization"].fail("must be higher than the one before");
    for (std::int64_t at = last + 1; at <= utilisation; ++at) {
      scores.push_back(last_score + (score - last_score) * (at - last) / (utilisation - last));
    }
  }
  scores.resize(101, scores.back());
  return scores;
}

std::vector<WeightedResource> decode_weighted_resources(const doc::Field& list, std::int64_t largest_weight) {
  if (list.items().empty()) return {{"cpu"}, {"memory"}};
  return doc::decode_each(list, [&](const doc::Field& resource) {
    resource.allow_only({"name", "weight"});
    return WeightedResource{std::string(resource["name"].string()),
                            std::max<std::int64_t>(1, resource["weight"].integer_in(0, largest_weight, 0))};
  });
}

ScoringStrategy ScoringStrategy::decode(const doc::Field& field) {
  field.allow_only({"type", "resources", "requestedToCapacityRatio"});
  ScoringStrategy strategy;
  if (field) {
    field["type"].choice({"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"});
    if (field["type"].string() == "MostAllocated") strategy.type = Type::most_allocated;
    if (field["type"].string() == "RequestedToCapacityRatio") strategy.type = Type::ratio;
  }
  strategy.resources = decode_weighted_resources(field["resources"], 100);
  const doc::Field block = field["requestedToCapacityRatio"];
  if (strategy.type == Type::ratio && !block) block.fail("is missing", "without it, kube-scheduler crashes");
  if (!block) return strategy;
  block.allow_only({"shape"});
  if (block["shape"].items().empty()) block["shape"].fail("needs at least one point for RequestedToCapacityRatio");
  strategy.shape = decode_shape(block["shape"]);
  return strategy;
}

void AllocationScore::add(__int128 requested, std::int64_t allocatable, std::int64_t weight) {
  using enum ScoringStrategy::Type;
  if (allocatable == 0) return;
  const auto used = static_cast<std::int64_t>(std::min<__int128>(requested, allocatable));
  std::int64_t score = percent_of(strategy_.type == least_allocated ? allocatable - used : used, allocatable);
  if (strategy_.type == ratio) {
    score = strategy_.shape[score];
    if (score == 0) return;
  }
  sum_ += score * weight;
  weights_ += weight;
}

std::int64_t AllocationScore::value() const {
  if (weights_ == 0) return 0;
  if (strategy_.type != ScoringStrategy::Type::ratio) return sum_ / weights_;
  return std::llround(static_cast<double>(sum_) / static_cast<double>(weights_));
}

std::vector<std::pair<ResourceId, std::int64_t>> scorable(const std::vector<WeightedResource>& resources,
                                                          const Catalog& catalog) {
  std::vector<std::pair<ResourceId, std::int64_t>> found;
  for (const auto& [name, weight] : resources) {
    const std::optional<ResourceId> id = catalog.find_resource(name);
    if (id && *id != resource::pods) found.emplace_back(*id, weight);
  }
  return found;
}

}  // namespace koord::sim
