#include "sim/framework/kernels.hpp"

#include <doctest/doctest.h>

#include <random>

#include "sim/plugins/resource_scoring.hpp"

namespace koord::sim::kernels {
namespace {

constexpr std::uint32_t column_length = 4 * word_bits;
using Column = std::vector<double>;

/// Two resources on some nodes. A node may lack one, or be overfull.
struct RandomNodes {
  explicit RandomNodes(unsigned seed) : random(seed) {
    for (std::uint32_t word = 0; word < column_length / word_bits; ++word) {
      const std::uint64_t choices[] = {0, UINT64_MAX, random(), random() & random() & random()};
      sample.add(word, choices[random() % 4] | (word == 0 ? 1 : 0));
    }
    for (const std::uint64_t scale : {std::uint64_t{64'000}, std::uint64_t{1} << 40}) {
      allocatable.push_back(column(scale));
      used.push_back(column(scale));
      loads.push_back({allocatable.back().data(), used.back().data(), below(scale / 8), 1 + below(4)});
    }
  }

  double below(std::uint64_t limit) { return static_cast<double>(random() % limit); }

  Column column(std::uint64_t limit) {
    Column values(column_length);
    for (double& value : values) value = random() % 16 == 0 ? 0 : below(limit);
    return values;
  }

  /// What `run(values)` leaves for the sample's nodes. It may write anything to the others.
  template <typename Run>
  Column result_of(Column values, Run run) const {
    run(values.data());
    Column sampled;
    sample.for_each([&](NodeId node) { sampled.push_back(values[node]); });
    return sampled;
  }

  std::mt19937_64 random;
  NodeSample sample;
  std::deque<Column> allocatable, used;
  std::vector<Load> loads;
};

TEST_CASE("the portable allocation kernel gives what integer arithmetic gives") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const RandomNodes nodes(seed);
    const bool most = seed % 2 == 0;
    const ScoringStrategy strategy{most ? ScoringStrategy::Type::most_allocated
                                        : ScoringStrategy::Type::least_allocated};
    Column exact;
    nodes.sample.for_each([&](NodeId node) {
      AllocationScore score(strategy);
      for (const Load& load : nodes.loads) {
        score.add(static_cast<std::int64_t>(load.used[node] + load.request),
                  static_cast<std::int64_t>(load.allocatable[node]), static_cast<std::int64_t>(load.weight));
      }
      exact.push_back(static_cast<double>(score.value()));
    });
    const auto run = [&](double* scores) { portable.allocation(nodes.sample, nodes.loads, most, scores); };
    CHECK(nodes.result_of(Column(column_length), run) == exact);
  }
}

TEST_CASE("the balance kernel takes off half the gap between the two shares") {
  const Column allocatable{8, 8, 8}, first_used{1, 1, 20}, second_used{1, 5, 3}, second_allocatable{8, 8, 0};
  NodeSample sample;
  sample.add(0, 0b111);
  Column scores(3);
  portable.balance(sample, {allocatable.data(), first_used.data(), 1, 1},
                   {second_allocatable.data(), second_used.data(), 1, 1}, nullptr, scores.data());
  // Shares of 2/8 and 2/8, of 2/8 and 6/8, and a node that lacks the second resource.
  CHECK(scores == Column{100, 75, 100});
}

TEST_CASE("the AVX2 kernels give what the portable ones give") {
  if (avx2() == nullptr) {
    MESSAGE("this processor has no AVX2, so those kernels never run on it");
    return;
  }
  const Table& vectorised = *avx2();
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    RandomNodes nodes(seed);
    const NodeSample& sample = nodes.sample;
    const Column scores = nodes.column(101);
    const Column totals = nodes.column(1000);
    const auto agree = [&](auto run) {
      return nodes.result_of(totals, [&](double* values) { run(portable, values); }) ==
             nodes.result_of(totals, [&](double* values) { run(vectorised, values); });
    };
    CHECK(agree([&](const Table& table, double* out) { table.allocation(sample, nodes.loads, seed % 2 == 0, out); }));
    CHECK(agree(
        [&](const Table& table, double* out) { table.balance(sample, nodes.loads[0], nodes.loads[1], nullptr, out); }));
    CHECK(agree([&](const Table& table, double* out) {
      table.balance(sample, {nodes.loads[0].allocatable, nodes.loads[0].used},
                    {nodes.loads[1].allocatable, nodes.loads[1].used}, nullptr, out);
      table.balance(sample, nodes.loads[0], nodes.loads[1], out, out);
    }));
    CHECK(agree([&](const Table& table, double* out) { table.add_weighted(sample, scores.data(), 3, out); }));
    const Rescale rule{nodes.below(500), 100, 1 + nodes.below(999), seed % 2 == 0, 100, seed % 3 == 0 ? -1.0 : 1.0};
    CHECK(agree([&](const Table& table, double* out) { table.rescale(sample, rule, out); }));

    CHECK(portable.range(sample, totals.data()).lowest == vectorised.range(sample, totals.data()).lowest);
    CHECK(portable.range(sample, totals.data()).highest == vectorised.range(sample, totals.data()).highest);
    CHECK(portable.equal(scores.data(), scores[7]) == vectorised.equal(scores.data(), scores[7]));
    std::vector<std::int64_t> amounts(word_bits);
    for (std::int64_t& amount : amounts) amount = static_cast<std::int64_t>(nodes.random()) >> (seed % 64);
    CHECK(portable.below(amounts.data(), amounts[7]) == vectorised.below(amounts.data(), amounts[7]));
  }
}

}  // namespace
}  // namespace koord::sim::kernels
