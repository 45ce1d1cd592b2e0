#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

/// The arithmetic of choosing numbers of nodes of several kinds.
namespace koord::sim {

/// A number of new nodes for each kind.
using Mix = std::vector<std::size_t>;

/// The mixes that may be chosen, and what they cost.
struct MixChoices {
  Mix least, most;
  /// For a node of each kind, in whole units, so that equal sums are equal.
  std::vector<std::int64_t> prices;

  std::int64_t price_of(const Mix& mix) const;
  /// The order of preference: by price, then the fewest nodes, then the most even, then the earlier kinds.
  bool is_preferred(const Mix& left, const Mix& right) const;
};

/// Something of which every mix that works has enough, such as cpu for the pods that need a GPU node.
struct MixRule {
  /// What a node of each kind gives.
  std::vector<double> per_node;
  double needed = 0;

  bool holds_for(const Mix& mix) const;
};

/// The cheapest way to meet the rules if nodes could be cut. No real mix that meets them costs less.
struct FractionalMix {
  std::vector<double> nodes;
  double price = 0;
};

/// Nothing if no mix meets the rules.
std::optional<FractionalMix> cheapest_fractional_mix(std::span<const MixRule> rules, const MixChoices& choices);

}  // namespace koord::sim
