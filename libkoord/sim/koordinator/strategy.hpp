#pragma once

#include "sim/plugins/resource_scoring.hpp"

namespace koord::sim {

/// Koordinator's `scoringStrategy`: only one that is absent as a whole gets the `usual` resources.
inline ScoringStrategy decode_strategy(const doc::Field& field, std::vector<WeightedResource> usual) {
  if (!field) return {.resources = std::move(usual)};
  field.allow_only({"type", "resources"});
  field["type"].choice({"LeastAllocated", "MostAllocated"});
  ScoringStrategy strategy;
  if (field["type"].string() == "MostAllocated") strategy.type = ScoringStrategy::Type::most_allocated;
  if (!field["resources"].items().empty()) strategy.resources = decode_weighted_resources(field["resources"], 100);
  return strategy;
}

}  // namespace koord::sim
