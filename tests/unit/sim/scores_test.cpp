#include "sim/framework/scores.hpp"

#include <doctest/doctest.h>

#include "doc/read.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/resource_scoring.hpp"
#include "small_cluster.hpp"

namespace koord::sim {
namespace {

using ScoreList = std::vector<double>;

/// What `change(sample, scores)` makes of one score for each node.
template <typename Change>
ScoreList changed_scores(const ScoreList& raw, Change change) {
  const kube::Inventory inventory = test::small_cluster(static_cast<int>(raw.size()));
  const Catalog catalog(inventory);
  const NodeSample sample(catalog.all_nodes());
  Scores scores(catalog);
  std::ranges::copy(raw, scores.overwrite());
  change(sample, scores);
  ScoreList changed;
  sample.for_each([&](NodeId node) { changed.push_back(scores[node]); });
  return changed;
}

ScoreList normalized(const ScoreList& raw, bool reverse) {
  return changed_scores(raw, [&](const NodeSample& sample, Scores& scores) { scores.normalize(sample, reverse); });
}

ScoreList rescaled(const ScoreList& raw, const kernels::Rescale& rule) {
  return changed_scores(raw, [&](const NodeSample& sample, Scores& scores) { scores.rescale(sample, rule); });
}

TEST_CASE("normalising rounds down before it reverses") {
  CHECK(normalized({0, 1, 2, 3}, false) == ScoreList{0, 33, 66, 100});
  CHECK(normalized({0, 1, 2, 3}, true) == ScoreList{100, 67, 34, 0});
}

TEST_CASE("equal scores are normalised to the top, unless they are 0") {
  CHECK(normalized({7, 7}, false) == ScoreList{100, 100});
  CHECK(normalized({7, 7}, true) == ScoreList{0, 0});
  CHECK(normalized({0, 0}, false) == ScoreList{0, 0});
  CHECK(normalized({0, 0}, true) == ScoreList{100, 100});
}

TEST_CASE("dividing first loses a point where Go's floating point does") {
  // 29.0 / 100 * 100 is 28.999999999999996.
  CHECK(rescaled({29}, {.factor = 100, .divisor = 100, .divides_first = true}) == ScoreList{28});
  CHECK(rescaled({29}, {.factor = 100, .divisor = 100}) == ScoreList{29});
}

struct ScoredResource {
  std::int64_t requested, allocatable, weight = 1;
};

std::int64_t allocation_score(std::string_view strategy_yaml, const std::vector<ScoredResource>& resources) {
  const ScoringStrategy strategy = ScoringStrategy::decode(doc::parse(strategy_yaml, "strategy").root());
  AllocationScore score(strategy);
  for (const auto& [requested, allocatable, weight] : resources) score.add(requested, allocatable, weight);
  return score.value();
}

TEST_CASE("LeastAllocated and MostAllocated round each resource down, and then their mean") {
  // Free: 25% and 50%. Used: 75% and 50%.
  CHECK(allocation_score("type: LeastAllocated", {{3000, 4000}, {5000, 10000}}) == 37);
  CHECK(allocation_score("type: MostAllocated", {{3000, 4000}, {5000, 10000}}) == 62);
  // (66 * 3 + 33) / 4 is 57.75. Without the first rounding it would be 58.3.
  CHECK(allocation_score("type: LeastAllocated", {{1, 3, 3}, {2, 3, 1}}) == 57);
}

TEST_CASE("a resource that the node lacks is left out, and one that is overfull counts as full") {
  CHECK(allocation_score("type: LeastAllocated", {{1, 4}, {1, 0, 50}}) == 75);
  CHECK(allocation_score("type: LeastAllocated", {{5, 4}}) == 0);
  CHECK(allocation_score("type: MostAllocated", {{5, 4}}) == 100);
  CHECK(allocation_score("type: MostAllocated", {{INT64_MAX / 4 + 1, INT64_MAX}}) == 25);
}

TEST_CASE("RequestedToCapacityRatio follows its shape, leaves out what scores 0, and rounds to the nearest") {
  constexpr std::string_view shaped = R"(
type: RequestedToCapacityRatio
requestedToCapacityRatio: {shape: [{utilization: 20, score: 10}, {utilization: 80, score: 0}]})";
  CHECK(allocation_score(shaped, {{10, 100}}) == 100);
  // 100 - 100 * 10 / 60, where Go's division cuts off the fraction of -16.7.
  CHECK(allocation_score(shaped, {{30, 100}}) == 84);
  CHECK(allocation_score(shaped, {{30, 100}, {90, 100}}) == 84);
  // (84 + 67) / 2 is 75.5.
  CHECK(allocation_score(shaped, {{30, 100}, {40, 100}}) == 76);
}

}  // namespace
}  // namespace koord::sim
