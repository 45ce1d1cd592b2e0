#pragma once

#include "sim/result/answer.hpp"
#include "sim/scenario/scenario.hpp"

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

  bool selects(const kube::Meta& pod) const {
    return (ns.empty() || pod.ns == ns) && (!pods || pods->matches(pod.labels));
  }

  /// What --seeds checks without a file.
  static Expectation every_pod_is_placed() { return {.title = "every pod is placed", .allows_no_pods = true}; }

  /// An entry with several properties gives one for each.
  static std::vector<Expectation> decode_all(const doc::Field& root);
};

/// Judges `first`, and runs the same scenario with the `seeds - 1` seeds after its own, on all cores. If something is
/// stuck or refused that no expectation speaks of, one more verdict says so.
std::vector<Verdict> judge_seeds(std::span<const Expectation> expectations, const Engine& first, std::size_t seeds,
                                 const Scenario& scenario);

}  // namespace koord::sim
