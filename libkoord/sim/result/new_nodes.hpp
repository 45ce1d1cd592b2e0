#pragma once

#include "sim/result/run_result.hpp"

namespace koord::sim {

/// The fewest or cheapest new nodes with which all pods fit that any number of them can help.
struct NewNodes {
  /// If the nodes are of pools, it has those.
  RunResult run;
  /// For each template or pool.
  std::vector<std::vector<std::string>> names;
  /// Pods that are left without a node or evicted, as things are.
  std::size_t short_before = 0;
  std::size_t daemon_pods = 0;
  bool is_enough = false;
  /// They are not enough only because some other seed fails.
  bool is_luck = false;
  /// The labels of --survive, and the worst loss of each that there is no room for.
  std::vector<std::string> survived_labels, losses_not_survived;
  /// Every cheaper mix was simulated, or has too little room.
  bool is_cheapest = false;
  /// The pods' requests alone call for new nodes that cost this much an hour; or without prices, for this many.
  std::optional<double> lowest_price;

  std::vector<std::string> all_names() const;
  /// For an hour, with the nodes that were there. Nothing without prices, or if the nodes are not enough.
  std::optional<double> lowest_cost() const;
  /// The same for a search for the fewest nodes, in new nodes.
  std::optional<std::size_t> lowest_count() const;
};

}  // namespace koord::sim
