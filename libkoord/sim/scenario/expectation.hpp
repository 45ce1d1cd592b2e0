#pragma once

#include "sim/result/answer.hpp"
#include "sim/scenario/experiment.hpp"

namespace koord::sim {

/// One property that some pods must have at the end of a run.
struct Expectation {
  enum class Kind { all_placed, no_victims, only_on, never_on, max_skew, max_nodes };
  static constexpr std::string_view keys[] = {"allPlaced", "noVictims", "onlyOn", "neverOn", "maxSkew", "maxNodes"};

  std::string title;
  Kind kind = Kind::all_placed;
  /// Empty for all namespaces.
  std::string ns;
  std::optional<kube::LabelSelector> pods;
  kube::LabelSelector nodes;
  std::string topology_key;
  std::int64_t limit = 0;
  /// It can hold although it selects no pod.
  bool allows_no_pods = false;
  /// It can hold although the cluster has none of the nodes that it rules out.
  bool allows_no_nodes = false;

  /// What --seeds checks without a file.
  static Expectation every_pod_is_placed() { return {.title = "every pod is placed", .allows_no_pods = true}; }

  /// An entry with several properties gives one for each.
  static std::vector<Expectation> decode_all(const doc::Field& root);
};

/// Judges `first`, and runs with the `seeds - 1` seeds after its own, on all cores.
std::vector<Verdict> judge_seeds(std::span<const Expectation> expectations, const Experiment& first, std::size_t seeds,
                                 const Cluster& start, const Config& config, const Scenario& scenario);

}  // namespace koord::sim
