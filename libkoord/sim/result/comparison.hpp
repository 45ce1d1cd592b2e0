#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/result/cluster_result.hpp"

/// How two runs differ.
namespace koord::sim {

/// A pod whose outcome differs.
struct PodChange {
  /// The gravest first.
  enum class Kind { fails, evicted, moved, fits, spared, added, removed };
  static constexpr std::string_view kind_names[] = {"fails", "evicted", "moved", "fits", "spared", "added", "removed"};

  std::string ns, name;
  std::string workload;  // "Deployment shop/web"
  Kind kind = Kind::moved;
  /// The node that it runs on at the end of each run, or empty.
  std::string from, to;
  /// Empty where no plugin is responsible, as for a pod that only one side has.
  std::string plugin;
  /// A phrase for people: "scores node-b 40 above node-a; before, 12 below".
  std::string why;
  /// The plugin is set up alike on both sides, and answers differently because other things have changed.
  bool is_knock_on = false;
  /// Between two releases of Kubernetes, the name of the behaviour that it comes of.
  std::string_view behaviour;

  std::string_view kind_name() const { return kind_names[static_cast<int>(kind)]; }
  bool is_harm() const { return kind == Kind::fails || kind == Kind::evicted; }
};

/// One figure about the cluster at the end of each run.
struct Measure {
  std::string key;    // "nodesInUse"
  std::string title;  // "nodes in use"
  /// From 0 to 100, rather than a count.
  bool is_percent = false;
  double before = 0, after = 0;
};

/// A workload whose replicas end up on fewer nodes, or in fewer zones.
struct Crowding {
  std::string workload;
  std::size_t replicas = 0;
  std::string_view unit;  // "node" or "zone"
  /// How many of those it is spread over at the end of each run.
  std::size_t before = 0, after = 0;
};

/// Something that only one of two releases of Kubernetes does. The texts are those of its row in the table.
struct BehaviourChange {
  std::string_view name, effect, upstream_file;
  bool is_gained = false;

  std::string_view change_name() const { return is_gained ? "gained" : "lost"; }
};

struct Comparison {
  /// What each side is, for people: "spread.yaml".
  std::string before, after;
  /// Those that either side has, finished ones aside.
  std::uint64_t pods = 0;
  /// By kind, then in the input's order.
  std::vector<PodChange> changes;
  std::vector<Measure> measures;
  std::vector<Crowding> crowdings;
  ClusterResult cluster_before, cluster_after;
  std::vector<BehaviourChange> behaviours;

  std::size_t pods_changed_by(const BehaviourChange& behaviour) const {
    return std::ranges::count(changes, behaviour.name, &PodChange::behaviour);
  }
  bool is_good = true;
};

/// Of one first run with each second one, in the order of the options.
using Comparisons = std::vector<Comparison>;

}  // namespace koord::sim
