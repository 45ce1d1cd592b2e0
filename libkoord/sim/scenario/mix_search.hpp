#pragma once

#include <compare>
#include <functional>

#include "sim/scenario/mix.hpp"

namespace koord::sim {

/// How far a mix is from enough.
struct Shortfall {
  /// Pods that have no room; and when those are none, pods that have none after some loss.
  std::size_t pods = 0, after_losses = 0;
  /// All has room, but not with every seed.
  bool is_luck = false;

  auto operator<=>(const Shortfall&) const = default;
};

struct MixProblem {
  MixChoices choices;
  std::vector<MixRule> rules;
  /// Simulates a mix. It may be asked for the same one again.
  std::function<Shortfall(const Mix&)> shortfall_of;
  /// A mix with far more nodes than are needed.
  Mix plenty;
  /// No mix does better.
  Shortfall lowest;
  /// How many mixes may be simulated one by one, the cheapest first.
  std::size_t patience = 0;
};

struct FoundMix {
  Mix mix;
  /// Every cheaper mix breaks a rule or was simulated.
  bool is_cheapest = false;
};

/// The preferred mix among those with the lowest shortfall that it finds. More nodes are not always better, so after a
/// quick search by halving, it tries the cheaper mixes one by one.
FoundMix search_mixes(const MixProblem& problem);

}  // namespace koord::sim
