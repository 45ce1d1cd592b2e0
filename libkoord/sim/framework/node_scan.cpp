#include "sim/framework/node_scan.hpp"

#include <fmt/core.h>

#include "sim/framework/record.hpp"

namespace koord::sim {
namespace {

/// A word with its lowest `count` bits set.
std::uint64_t bits_below(std::int64_t count) {
  if (count <= 0) return 0;
  return count >= word_bits ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}

/// The position in `bits` of the set bit that has `before` others below it.
std::uint32_t nth_bit(std::uint64_t bits, std::uint32_t before) {
  for (; before > 0; --before) bits &= bits - 1;
  return std::countr_zero(bits);
}

/// Without scores, and without extenders that judge nodes, the first feasible node is as good as any.
bool takes_first_feasible_node(const Handle& handle) {
  const auto judges_nodes = [](const auto& extender) {
    return !extender->config.filter_verb.empty() || !extender->config.prioritize_verb.empty();
  };
  return handle.plugins_at(Point::score).empty() && std::ranges::none_of(handle.extenders(), judges_nodes);
}

}  // namespace

std::uint32_t feasible_nodes_to_find(std::int32_t percentage, std::uint32_t candidates) {
  constexpr std::int64_t fewest = 100;
  if (candidates < fewest) return candidates;
  const std::int64_t share =
      percentage != 0 ? percentage : std::max<std::int64_t>(5, 50 - std::int64_t{candidates} / 125);
  return std::max(fewest, candidates * share / 100);
}

/// Takes the next `wanted` candidates, or all that are left, and returns how many it took. Unless `exactly`, it goes on
/// to the end of the last word.
std::uint32_t NodeScan::fill_lanes(const NodeSet& candidates, std::uint32_t wanted, bool exactly) {
  lanes_.clear();
  lane_positions_.clear();
  const std::uint32_t end = first_ + span_;
  std::uint32_t taken = 0;
  while (next_ < end && taken < wanted) {
    const std::uint32_t base = next_ / word_bits * word_bits, word = (base < span_ ? base : base - span_) / word_bits;
    std::uint64_t bits = candidates.word(word) & ~bits_below(next_ - base) & bits_below(end - base);
    next_ = std::min(end, base + word_bits);
    if (bits == 0) continue;
    if (exactly && count_bits(bits) > wanted - taken) {
      next_ = base + nth_bit(bits, wanted - taken);
      bits &= bits_below(next_ - base);
    }
    lanes_.push_back({word, bits, bits});
    lane_positions_.push_back(base);
    taken += count_bits(bits);
  }
  return taken;
}

/// The nodes of a word that the last scan went past, whether or not they were candidates.
std::uint64_t NodeScan::scanned_bits(std::uint32_t word) const {
  const std::int64_t base = std::int64_t{word} * word_bits;
  return (bits_below(next_ - base) & ~bits_below(first_ - base)) | bits_below(next_ - base - span_);
}

Status NodeScan::run(Handle& handle, Attempt& attempt, const NodeSet& candidates, std::uint32_t candidate_count,
                     NodeSample& feasible, Rejections& rejections) {
  const Catalog& catalog = handle.catalog();
  const std::uint32_t wanted = takes_first_feasible_node(handle)
                                   ? 1
                                   : feasible_nodes_to_find(handle.profile().percentage_of_nodes, candidate_count);
  const bool exactly = handle.runs_user_code() || catalog.is_plain();
  constexpr std::uint32_t worth_a_batch = 256;
  span_ = catalog.padded_node_count();
  first_ = start_;
  next_ = start_;
  feasible.clear();

  // The scan ends on meeting one feasible node too many, which is dropped.
  std::uint32_t visited = 0;
  for (bool is_done = false; !is_done;) {
    const std::uint32_t missing = wanted + 1 - feasible.size();
    const std::uint32_t batch_size = exactly || visited == 0 ? missing : std::max(missing, worth_a_batch);
    const std::uint32_t taken = fill_lanes(candidates, batch_size, exactly);
    if (taken == 0) break;
    visited += taken;
    NodeBatch batch(lanes_, rejections);
    handle.run_filters_with_nominated(attempt, batch);
    for (std::size_t at = 0; at < lanes_.size() && !is_done; ++at) {
      std::uint64_t bits = lanes_[at].passing;
      if (feasible.size() + count_bits(bits) > wanted) {
        const std::uint32_t surplus = nth_bit(bits, wanted - feasible.size());
        bits &= bits_below(surplus);
        next_ = lane_positions_[at] + surplus;
        is_done = true;
      }
      feasible.add(lanes_[at].word, bits);
    }
  }

  // Upstream moves on by the number of nodes that it judged, counted in the list of all nodes.
  if (&candidates == &handle.cluster().nodes()) {
    start_ = next_ % span_;
  } else {
    std::uint32_t judged = 0;
    for (std::uint32_t word = 0; word < candidates.word_count(); ++word) {
      if (candidates.word(word) != 0) judged += count_bits(candidates.word(word) & scanned_bits(word));
    }
    start_ = (start_ + judged) % catalog.node_count();
  }
  if (attempt.record != nullptr) {
    NodeSet& scanned = attempt.record->scanned;
    for (std::uint32_t word = 0; word < scanned.word_count(); ++word) {
      scanned.word(word) |= candidates.word(word) & scanned_bits(word);
    }
  }

  const bool went_round = next_ == first_ + span_;
  for (Rejection& rejection : rejections) {
    if (!went_round) rejection.bits &= scanned_bits(rejection.word);
    if (rejection.code != Code::error || rejection.bits == 0) continue;
    return Status::error(fmt::format("running \"{}\" filter plugin: {}", rejection.plugin, rejection.reason));
  }
  return {};
}

void NodeScan::count_failed_node(NodeId node, const Catalog& catalog) {
  if ((scanned_bits(node / word_bits) & Bitset::bit_of(node)) == 0) start_ = (start_ + 1) % catalog.node_count();
}

}  // namespace koord::sim
