#pragma once

#include "sim/scenario/experiment.hpp"

namespace koord::sim {

/// One property that some pods must have at the end of a run.
struct Expectation {
  enum class Kind { all_placed, no_victims, only_on, never_on, max_skew, max_nodes };
  static constexpr std::string_view keys[] = {"allPlaced", "noVictims", "onlyOn", "neverOn", "maxSkew", "maxNodes"};

  std::string title = "every pod is placed";
  Kind kind = Kind::all_placed;
  /// Empty for all namespaces.
  std::string ns;
  std::optional<kube::LabelSelector> pods;
  kube::LabelSelector nodes;
  std::string topology_key;
  std::int64_t limit = 0;

  /// An entry with several properties gives one for each.
  static std::vector<Expectation> decode_all(const doc::Field& root);
};

struct Verdict {
  std::string title;
  /// What was found, in the first run in which it failed, or else in the first of all.
  std::string finding;
  std::vector<std::uint64_t> failed_seeds;
  std::size_t runs = 1;

  bool holds() const { return failed_seeds.empty(); }
  /// The finding, with the seed that shows it.
  std::string text() const;
};

/// Judges `first`, and runs with the `seeds - 1` seeds after its own, on all cores.
std::vector<Verdict> judge_seeds(std::span<const Expectation> expectations, const Experiment& first, std::size_t seeds,
                                 const Cluster& start, const Config& config, const Scenario& scenario);

}  // namespace koord::sim
