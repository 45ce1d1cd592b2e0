#include "sim/framework/kernels.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

#include <array>
#include <cmath>

// On each function rather than the file: inline code from headers must stay fit for any processor.
#define KOORD_AVX2 __attribute__((target("avx2")))

namespace koord::sim::kernels {
namespace {
namespace vectorised {

using Four = __m256d;
constexpr std::uint32_t lanes = 4;

KOORD_AVX2 inline Four all(double value) { return _mm256_set1_pd(value); }
KOORD_AVX2 inline Four load(const double* at) { return _mm256_loadu_pd(at); }
KOORD_AVX2 inline Four least(Four left, Four right) { return _mm256_min_pd(left, right); }
KOORD_AVX2 inline Four greatest(Four left, Four right) { return _mm256_max_pd(left, right); }
KOORD_AVX2 inline Four is_positive(Four value) { return _mm256_cmp_pd(value, all(0), _CMP_GT_OQ); }

/// Calls `visit` with the first of each four nodes in a row of which the sample has any.
template <typename Visit>
KOORD_AVX2 inline void for_each_four(const NodeSample& sample, Visit visit) {
  for (const NodeSample::Word word : sample.words()) {
    const std::size_t first = std::size_t{word.index} * word_bits;
    const std::uint64_t pairs = word.bits | word.bits >> 1;
    for (std::uint64_t fours = (pairs | pairs >> 2) & 0x1111'1111'1111'1111; fours != 0; fours &= fours - 1)
      visit(first + std::countr_zero(fours));
  }
}

KOORD_AVX2 std::uint64_t below(const std::int64_t* amounts, std::int64_t request) {
  const __m256i wanted = _mm256_set1_epi64x(request);
  std::uint64_t bits = 0;
#pragma GCC unroll 16
  for (std::uint32_t at = 0; at < word_bits; at += lanes) {
    const __m256i less = _mm256_cmpgt_epi64(wanted, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(amounts + at)));
    bits |= static_cast<std::uint64_t>(_mm256_movemask_pd(_mm256_castsi256_pd(less))) << at;
  }
  return bits;
}

/// The loads are a span, or an array that the compiler can keep in registers.
template <typename Loads>
KOORD_AVX2 void allocation_of(const NodeSample& sample, const Loads loads, bool most, double* scores) {
  // Division sets the pace here. By a power of two, such as the default weights' sum, a product is just as exact.
  double whole_weight = 0;
  for (const Load& resource : loads) whole_weight += resource.weight;
  const bool is_power_of_two = std::has_single_bit(static_cast<std::uint64_t>(whole_weight));
  const double inverse = 1 / whole_weight;
  for_each_four(sample, [=](std::size_t at) KOORD_AVX2 {
    Four sum = all(0), weights = all(0);
#pragma GCC unroll 2
    for (const Load& resource : loads) {
      const Four allocatable = load(resource.allocatable + at);
      const Four used = least(load(resource.used + at) + resource.request, allocatable);
      const Four part = most ? used : allocatable - used;
      sum += _mm256_floor_pd(part * max_score / greatest(allocatable, all(1))) * resource.weight;
      weights += _mm256_and_pd(is_positive(allocatable), all(resource.weight));
    }
    const bool have_all = _mm256_movemask_pd(_mm256_cmp_pd(weights, all(whole_weight), _CMP_EQ_OQ)) == 0xf;
    _mm256_storeu_pd(scores + at,
                     _mm256_floor_pd(is_power_of_two && have_all ? sum * inverse : sum / greatest(weights, all(1))));
  });
}

KOORD_AVX2 void allocation(const NodeSample& sample, std::span<const Load> loads, bool most, double* scores) {
  if (loads.size() == 2) {
    allocation_of(sample, std::array{loads[0], loads[1]}, most, scores);
  } else {
    allocation_of(sample, loads, most, scores);
  }
}

KOORD_AVX2 void balance(const NodeSample& sample, const Load& first, const Load& second, const double* before,
                        double* scores) {
  for_each_four(sample, [=](std::size_t at) KOORD_AVX2 {
    const Four of_first = load(first.allocatable + at), of_second = load(second.allocatable + at);
    const Four gap = least((load(first.used + at) + first.request) / of_first, all(1)) -
                     least((load(second.used + at) + second.request) / of_second, all(1));
    const Four deviation =
        _mm256_and_pd(is_positive(least(of_first, of_second)), _mm256_andnot_pd(all(-0.0), gap * 0.5));
    const Four after = _mm256_floor_pd((1.0 - deviation) * max_score);
    _mm256_storeu_pd(scores + at,
                     before == nullptr ? after : _mm256_floor_pd(75.0 + (after - load(before + at)) * 0.5));
  });
}

KOORD_AVX2 void add_weighted(const NodeSample& sample, const double* scores, double weight, double* totals) {
  for (const NodeSample::Word word : sample.words()) {
    const std::size_t first = std::size_t{word.index} * word_bits;
#pragma GCC unroll 16
    for (std::size_t at = first; at < first + word_bits; at += lanes) {
      _mm256_storeu_pd(totals + at, load(totals + at) + load(scores + at) * weight);
    }
  }
}

/// By the bits of four nodes: all ones, which is not a number, for each node that is left out.
constexpr auto left_out = [] {
  std::array<std::array<std::int64_t, lanes>, 1 << lanes> masks{};
  for (std::size_t bits = 0; bits < masks.size(); ++bits) {
    for (std::size_t lane = 0; lane < lanes; ++lane) masks[bits][lane] = (bits >> lane & 1) != 0 ? 0 : -1;
  }
  return masks;
}();

KOORD_AVX2 Scores::Range range(const NodeSample& sample, const double* scores) {
  // Four of each, as a comparison takes four cycles and the next need not wait for it.
  constexpr std::size_t ways = 4;
  Four lowest[ways], highest[ways];
#pragma GCC unroll 4
  for (std::size_t way = 0; way < ways; ++way) {
    lowest[way] = all(HUGE_VAL);
    highest[way] = all(-HUGE_VAL);
  }
  for (const NodeSample::Word word : sample.words()) {
    const double* first = scores + std::size_t{word.index} * word_bits;
#pragma GCC unroll 16
    for (std::size_t at = 0; at < word_bits; at += lanes) {
      const auto* mask = reinterpret_cast<const __m256i*>(left_out[word.bits >> at & 0xf].data());
      const Four chosen = _mm256_or_pd(load(first + at), _mm256_castsi256_pd(_mm256_loadu_si256(mask)));
      // Where the first operand is not a number, both instructions give the second.
      const std::size_t way = at / lanes % ways;
      lowest[way] = least(chosen, lowest[way]);
      highest[way] = greatest(chosen, highest[way]);
    }
  }
  const Four low = least(least(lowest[0], lowest[1]), least(lowest[2], lowest[3]));
  const Four high = greatest(greatest(highest[0], highest[1]), greatest(highest[2], highest[3]));
  return {std::min({low[0], low[1], low[2], low[3]}), std::max({high[0], high[1], high[2], high[3]})};
}

KOORD_AVX2 void rescale(const NodeSample& sample, const Rescale& rule, double* scores) {
  for_each_four(sample, [=](std::size_t at) KOORD_AVX2 {
    const Four distance = load(scores + at) - rule.origin;
    Four scaled = distance * rule.factor;
    if (rule.divisor != 1) scaled = rule.divides_first ? distance / rule.divisor * rule.factor : scaled / rule.divisor;
    _mm256_storeu_pd(scores + at, rule.offset + rule.sign * _mm256_floor_pd(scaled));
  });
}

KOORD_AVX2 std::uint64_t equal(const double* scores, double wanted) {
  std::uint64_t bits = 0;
#pragma GCC unroll 16
  for (std::uint32_t at = 0; at < word_bits; at += lanes) {
    const Four same = _mm256_cmp_pd(load(scores + at), all(wanted), _CMP_EQ_OQ);
    bits |= static_cast<std::uint64_t>(_mm256_movemask_pd(same)) << at;
  }
  return bits;
}

constexpr Table table{below, allocation, balance, add_weighted, range, rescale, equal};

}  // namespace vectorised
}  // namespace

const Table* avx2() { return __builtin_cpu_supports("avx2") ? &vectorised::table : nullptr; }

}  // namespace koord::sim::kernels
#else
const koord::sim::kernels::Table* koord::sim::kernels::avx2() { return nullptr; }
#endif
