// Follows Koordinator's pkg/scheduler/plugins/deviceshare/allocator_gpu.go, device_allocator.go and scoring.go.
#include "sim/koordinator/gpu_picker.hpp"

#include "base/saturated.hpp"

namespace koord::sim {
namespace {

std::vector<std::size_t> positions_in(CardSet cards) {
  std::vector<std::size_t> positions;
  for (; cards != 0; cards &= cards - 1) positions.push_back(std::countr_zero(cards));
  return positions;
}

/// The request with its memory both in bytes and in percent.
GpuAmounts share_of(GpuAmounts asked, std::int64_t card_bytes) {
  if (asked[gpu_memory] == 0) {
    asked[gpu_memory] = saturated(__int128{asked[gpu_ratio]} * card_bytes / 100);
  } else {
    asked[gpu_ratio] =
        static_cast<std::int64_t>(static_cast<double>(asked[gpu_memory]) / static_cast<double>(card_bytes) * 100);
  }
  return asked;
}

}  // namespace

CardSet GpuPicker::fitting() const {
  CardSet cards = 0;
  for (std::size_t position = 0; position < free_.size(); ++position) {
    if ((node_.healthy & card_bit(position)) == 0) continue;
    bool fits = true;
    for (std::size_t at = 0; at < request_.each.size(); ++at) {
      if (request_.each[at] > free_[position][at]) fits = false;
    }
    if (fits) cards |= card_bit(position);
  }
  return cards;
}

CardSet GpuPicker::in_use() const {
  CardSet cards = 0;
  for (std::size_t position = 0; position < free_.size(); ++position) {
    if (free_[position] != node_.cards[position].total) cards |= card_bit(position);
  }
  return cards;
}

bool GpuPicker::goes_by_topology() const {
  return !node_.scopes.empty() && !(request_.is_shared() && request_.cards > 1);
}

std::pair<Code, std::string_view> GpuPicker::verdict() const {
  if (node_.cards.empty()) return {Code::unresolvable, "Insufficient gpu devices"};
  if (node_.honours_partitions && !request_.is_shared()) {
    const auto has_the_size = [&](const NodeGpus::Partition& one) {
      return std::popcount(one.cards) == request_.cards;
    };
    if (node_.partitions.empty()) return {Code::unresolvable, "node(s) missing GPU Partition Table"};
    if (std::ranges::none_of(node_.partitions, has_the_size)) {
      return {Code::unresolvable, "node(s) Unsupported number of GPU requests"};
    }
    if (best_partition() == 0) return {Code::unschedulable, "Insufficient Partitioned GPU Devices"};
    return {};
  }
  if (std::popcount(fitting()) >= request_.cards) return {};
  return {Code::unschedulable, goes_by_topology() ? "Insufficient GPU Devices" : "Insufficient gpu devices"};
}

/// AllocationScore over the sums of all the node's cards. Koordinator adds only one card's worth of the request,
/// however many cards it is for.
std::int64_t GpuPicker::node_score() const {
  AllocationScore score(strategy_);
  for (std::size_t at = 0; at < weights_.size(); ++at) {
    if (weights_[at] == 0) continue;
    __int128 total = 0, free = 0;
    for (std::size_t position = 0; position < free_.size(); ++position) {
      total += node_.cards[position].total[at];
      free += free_[position][at];
    }
    score.add(total - free + request_.each[at], saturated(total), weights_[at]);
  }
  return score.value();
}

/// Within a topology, Koordinator mistakes a card's free amounts for its totals: any card in use then looks full.
std::int64_t GpuPicker::card_score(std::size_t position) const {
  AllocationScore score(strategy_);
  for (std::size_t at = 0; at < weights_.size(); ++at) {
    const std::int64_t total = node_.cards[position].total[at], free = free_[position][at];
    if (goes_by_topology() && free < total) {
      score.add(free, free, weights_[at]);
    } else {
      score.add(__int128{total} - free + request_.each[at], total, weights_[at]);
    }
  }
  return score.value();
}

std::vector<std::size_t> GpuPicker::ranked(CardSet cards) const {
  std::vector<std::size_t> positions = positions_in(cards);
  if (request_.is_shared() || !goes_by_topology()) {
    std::ranges::stable_sort(positions, std::greater(), [&](std::size_t position) { return card_score(position); });
  }
  positions.resize(request_.cards);
  return positions;
}

/// Of the free partitions with the lowest allocationScore, the one after which the free partitions are worth the most.
/// One of 2, 4 or 8 cards is worth its score times 1, 100 or 10,000.
CardSet GpuPicker::best_partition() const {
  if (request_.is_shared()) return 0;
  const CardSet used = in_use();
  const auto worth_left_by = [&](CardSet taken) {
    std::int64_t worth = 0;
    for (const auto& [size, weight] : {std::pair(2, 1), std::pair(4, 100), std::pair(8, 10000)}) {
      std::optional<std::int64_t> lowest;
      for (const auto [cards, score] : node_.partitions) {
        if (size < request_.cards || std::popcount(cards) != size) continue;
        if (!lowest) lowest = score;
        if (score == lowest && (cards & (used | taken)) == 0) worth += weight * score;
      }
    }
    return worth;
  };
  const NodeGpus::Partition* best = nullptr;
  for (const NodeGpus::Partition& one : node_.partitions) {
    if (std::popcount(one.cards) != request_.cards || (one.cards & (used | ~node_.healthy)) != 0) continue;
    if (best == nullptr || (one.score == best->score && worth_left_by(one.cards) > worth_left_by(best->cards)))
      best = &one;
  }
  return best != nullptr ? best->cards : 0;
}

/// The narrowest scope that has room, and of those the one amid the most cards in use.
std::vector<std::size_t> GpuPicker::best_in_topology() const {
  const CardSet fit = fitting(), used = in_use();
  std::vector<std::size_t> best;
  std::tuple<int, int, std::int64_t> best_rank{-1, 0, 0};
  for (const auto [depth, cards, parent] : node_.scopes) {
    if (std::popcount(cards & fit) < request_.cards) continue;
    std::vector<std::size_t> positions = ranked(cards & fit);
    const int busy_levels = ((cards & used) != 0) + ((parent & used) != 0);
    const std::tuple rank(depth, busy_levels, request_.is_shared() ? card_score(positions.front()) : 0);
    if (rank <= best_rank) continue;
    best = std::move(positions);
    best_rank = rank;
  }
  return best;
}

std::vector<GpuShare> GpuPicker::pick() const {
  std::vector<std::size_t> positions = positions_in(best_partition());
  if (positions.empty()) positions = goes_by_topology() ? best_in_topology() : ranked(fitting());
  std::vector<GpuShare> shares;
  for (const std::size_t position : positions) {
    shares.push_back({position, share_of(request_.each, node_.cards[position].total[gpu_memory])});
  }
  return shares;
}

}  // namespace koord::sim
