#pragma once

#include <set>

#include "sim/framework/scheduler.hpp"
#include "sim/tune/search_space.hpp"

namespace koord::sim::tuning {

/// Finds out which settings of a configuration can matter to some inputs, so that no run is spent on the others.
class Survey {
 public:
  /// Takes in what an input's pods request, and what its nodes have.
  void count_requests(const Catalog& catalog);
  /// `options` with a recorder, for one run of the start configuration. The survey and the catalog must outlive it.
  RunOptions watch(const Catalog& catalog, RunOptions options);

  /// Those that pods request and nodes have. The first is the one of which the pods want the largest share.
  std::vector<std::string> resources() const;

  /// `resources` are those to score by, the most important first. The plugins in `kept` stay as they are.
  SearchSpace space_of(const Config& start, std::span<const std::string> resources,
                       const std::set<std::string, std::less<>>& kept) const;

 private:
  struct Totals {
    double requested = 0, allocatable = 0;
  };

  std::map<std::string, Totals> totals_;
  std::set<std::string, std::less<>> scheduler_names_;
  /// A scheduler's name, and a plugin that gave one of its pods different scores on different nodes.
  std::set<std::pair<std::string, std::string>> deciding_;
};

}  // namespace koord::sim::tuning
