#pragma once

#include "kube/controllers/node_templates.hpp"
#include "sim/scenario/capacity.hpp"

namespace koord::sim {

/// One sort of node that may be added.
struct NodeKind {
  /// What the names of its nodes start with.
  std::string prefix;
  kube::NodeTemplate model;
  std::size_t least = 0, most = 0;
  /// For an hour. With equal prices, the fewest nodes are the cheapest.
  double price = 1;
};

/// What is done about nodes on which everything fits with one seed, and not with another.
enum class Luck { accepted, warned_of, refused };

struct NodeDemands {
  SurvivedLosses losses;
  Luck luck = Luck::accepted;
  std::size_t most_in_all = SIZE_MAX;
};

/// The cheapest mix of new nodes with which all fits that any mix can help. The run with those is left in `last`, and
/// is not in the result. What the trials of losses note is added to `notes`.
NewNodes find_new_nodes(const Question& question, std::span<const NodeKind> kinds, const NodeDemands& demands,
                        SeparateRun& last, kube::Notes& notes);

}  // namespace koord::sim
