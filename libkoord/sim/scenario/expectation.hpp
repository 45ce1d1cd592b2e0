#pragma once

#include "base/duration.hpp"
#include "sim/result/answer.hpp"
#include "sim/scenario/scenario.hpp"

namespace koord::sim {

/// One property that some pods or nodes must have in a run.
struct Expectation {
  enum class Kind {
    all_placed,
    no_victims,
    only_on,
    never_on,
    max_skew,
    max_nodes,
    min_ready,
    max_requested,
    min_placed,
    max_wait
  };
  static constexpr std::string_view keys[] = {"allPlaced", "noVictims", "onlyOn",       "neverOn",   "maxSkew",
                                              "maxNodes",  "minReady",  "maxRequested", "minPlaced", "maxWait"};
  /// What is judged: a run to rest, or a replay. Each has its own kinds.
  enum class Span { run, replay };

  std::string title;
  Kind kind = Kind::all_placed;
  /// Empty for all namespaces.
  std::string ns;
  std::optional<kube::LabelSelector> pods;
  /// The name of a workload in `ns`, and its kind as it was written. Either may be empty.
  std::string workload, workload_kind;
  /// All, unless the entry says otherwise.
  kube::LabelSelector nodes{false, {}};
  std::string topology_key;
  std::int64_t limit = 0;
  /// Resources, each with a percentage.
  std::vector<std::pair<std::string, double>> most_requested;
  double least_percent = 0;
  Duration longest_wait{};
  /// It can hold although it selects no pod.
  bool allows_no_pods = false;
  /// It can hold although the cluster has none of the nodes that it rules out.
  bool allows_no_nodes = false;

  /// Otherwise it is about all pods.
  bool names_pods() const { return !ns.empty() || pods; }
  bool selects(const kube::Meta& pod, const kube::Inventory& inventory) const;

  /// What --seeds checks without a file.
  static Expectation every_pod_is_placed() { return {.title = "every pod is placed", .allows_no_pods = true}; }

  /// An entry with several properties gives one for each. `ns` is that of a workload's bare name, and may be empty.
  static std::vector<Expectation> decode_all(const doc::Field& root, std::string_view ns, Span span = Span::run);
};

/// A verdict for each expectation on a run that is at rest, and last, a catch-all for what is stuck or refused and that
/// none of them speaks of.
std::vector<Verdict> judge(std::span<const Expectation> expectations, const Engine& engine);

}  // namespace koord::sim
