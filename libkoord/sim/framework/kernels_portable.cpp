#include <cmath>

#include "sim/framework/kernels.hpp"

namespace koord::sim::kernels {
namespace {

std::uint64_t below(const std::int64_t* amounts, std::int64_t request) {
  std::uint64_t bits = 0;
  for (std::uint32_t at = 0; at < word_bits; ++at) bits |= std::uint64_t{amounts[at] < request} << at;
  return bits;
}

void allocation(const NodeSample& sample, std::span<const Load> loads, bool most, double* scores) {
  sample.for_each([&](NodeId node) {
    double sum = 0, weights = 0;
    for (const Load& load : loads) {
      const double allocatable = load.allocatable[node];
      if (allocatable == 0) continue;
      const double used = std::min(load.used[node] + load.request, allocatable);
      sum += std::floor((most ? used : allocatable - used) * max_score / allocatable) * load.weight;
      weights += load.weight;
    }
    scores[node] = weights > 0 ? std::floor(sum / weights) : 0;
  });
}

void balance(const NodeSample& sample, const Load& first, const Load& second, const double* before, double* scores) {
  sample.for_each([&](NodeId node) {
    const auto share = [&](const Load& load) {
      return std::min(1.0, (load.used[node] + load.request) / load.allocatable[node]);
    };
    const bool has_both = first.allocatable[node] > 0 && second.allocatable[node] > 0;
    const double deviation = has_both ? std::abs((share(first) - share(second)) / 2) : 0;
    const double after = std::floor((1 - deviation) * max_score);
    scores[node] = before == nullptr ? after : std::floor(50 + (50 + after - before[node]) / 2);
  });
}

void add_weighted(const NodeSample& sample, const double* scores, double weight, double* totals) {
  sample.for_each([&](NodeId node) { totals[node] += scores[node] * weight; });
}

Scores::Range range(const NodeSample& sample, const double* scores) {
  Scores::Range found{HUGE_VAL, -HUGE_VAL};
  sample.for_each(
      [&](NodeId node) { found = {std::min(found.lowest, scores[node]), std::max(found.highest, scores[node])}; });
  return found;
}

void rescale(const NodeSample& sample, const Rescale& rule, double* scores) {
  sample.for_each([&](NodeId node) {
    const double distance = scores[node] - rule.origin;
    const double scaled =
        rule.divides_first ? distance / rule.divisor * rule.factor : distance * rule.factor / rule.divisor;
    scores[node] = rule.offset + rule.sign * std::floor(scaled);
  });
}

std::uint64_t equal(const double* scores, double wanted) {
  std::uint64_t bits = 0;
  for (std::uint32_t at = 0; at < word_bits; ++at) bits |= std::uint64_t{scores[at] == wanted} << at;
  return bits;
}

}  // namespace

const Table portable{below, allocation, balance, add_weighted, range, rescale, equal};

}  // namespace koord::sim::kernels
