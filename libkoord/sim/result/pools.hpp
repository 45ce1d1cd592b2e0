#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/api/pod.hpp"

namespace koord::sim {

/// Providers bill a month as this many hours.
constexpr double hours_in_a_month = 730;

/// One node pool, before and after a question.
struct PoolResult {
  std::string name;
  std::size_t min = 0, max = 0;
  /// For a node and an hour.
  std::optional<double> price;
  /// Its nodes in the input, and how many nodes the question drains, loses or removes.
  std::size_t before = 0, removed = 0;
  std::vector<std::string> added;
  /// The pods that it grew for.
  std::vector<const kube::Pod*> pods;

  std::size_t after() const { return before + added.size() - removed; }
};

/// For an hour, of the nodes that have a price.
struct Cost {
  double before = 0, after = 0;
};

/// Pods for which no pool grows.
struct UnhelpedPods {
  std::vector<const kube::Pod*> pods;
  /// One for each pool, in their order.
  std::vector<std::string> reasons;
};

/// What became of the node pools.
struct PoolsResult {
  /// The expanders that chose among them. Empty if no autoscaler did.
  std::string expander;
  std::vector<PoolResult> pools;
  /// The largest group first.
  std::vector<UnhelpedPods> unhelped;
  /// Of the input's nodes, those in no pool.
  std::size_t other_nodes = 0;

  std::size_t added() const;
  /// Nothing if no pool has a price.
  std::optional<Cost> cost() const;
  /// Those that cost() leaves out, before or after.
  std::size_t nodes_without_price() const;
  /// Makes this tell of all that has happened since the start of `earlier`, the result of the step before.
  void continue_from(const PoolsResult& earlier);
};

}  // namespace koord::sim
