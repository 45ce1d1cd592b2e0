#pragma once

#include "base/duration.hpp"
#include "kube/controllers/node_templates.hpp"

/// A NodePools file, as koordctl-pools(5) describes it. The names are those of cluster-autoscaler's flags.
namespace koord::kube {

/// As many as Kubernetes supports in one cluster.
constexpr std::size_t most_nodes_in_a_pool = 5000;

struct NodePool {
  std::string name;
  LabelSelector selector;
  std::size_t min = 0, max = most_nodes_in_a_pool;
  /// For a node and an hour.
  std::optional<double> price;
  /// From the autoscaler's request until a new node takes pods.
  Duration startup_delay = std::chrono::minutes(2);
  /// For the priority expander.
  std::optional<std::int64_t> priority;
  /// As written. A node of the pool takes its place, if there is one.
  std::optional<NodeTemplate> written_template;
  Place place;
  /// A run has found that it needs this many planned nodes. It is not in the file.
  std::size_t least_spares = 0;

  /// What the names of its new nodes start with.
  std::string node_prefix() const;
};

/// In the order of `expander_names`.
enum class Expander { least_waste, most_pods, least_nodes, priority, price, random };
constexpr std::string_view expander_names[] = {"least-waste", "most-pods", "least-nodes",
                                               "priority",    "price",     "random"};

struct ScaleDownRules {
  double utilization_threshold = 0.5, gpu_utilization_threshold = 0.5;
  bool ignores_daemon_sets = false, ignores_mirror_pods = false;
  bool skips_local_storage = true, skips_system_pods = true, skips_custom_controllers = true;
  Duration unneeded_time = std::chrono::minutes(10), delay_after_add = std::chrono::minutes(10);
};

struct NodePools {
  std::vector<NodePool> pools;
  /// Each narrows the choice of those before it.
  std::vector<Expander> expanders{Expander::least_waste};
  bool balances = false;
  std::size_t max_nodes_total = SIZE_MAX;
  /// A pod with a lower priority neither causes a scale-up nor holds a node.
  std::int32_t expendable_below = -10;
  ScaleDownRules scale_down;
  Duration scan_interval = std::chrono::seconds(10);
  /// What reading the templates gave.
  Notes notes;

  /// `accepting` says which codes the user has accepted.
  static NodePools decode(const doc::Field& root, const Notes& accepting);
  /// The position of the node's pool. A node that two pools select is bad input.
  std::optional<std::size_t> pool_of(const Node& node) const;
  /// "priority,least-waste"
  std::string expander_text() const;
};

}  // namespace koord::kube
