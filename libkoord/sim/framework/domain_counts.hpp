#pragma once

#include "sim/cluster/node_index.hpp"
#include "sim/cluster/pod_index.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// How many pods of some classes are in each domain of a topology.
class DomainCounts {
 public:
  struct Entry {
    DomainId domain;
    std::int32_t count;
  };
  /// The domains that have the same count.
  struct Level {
    std::int32_t count;
    std::int32_t domains;
    NodeSet nodes;
  };

  DomainCounts(const ClassSet& classes, const Topology& topology, const NodeSet* eligible)
      : classes(classes), topology(topology), eligible(eligible) {}

  /// Only the domains that have any, in order.
  std::span<const Entry> entries() const { return entries_; }
  /// The same by count, lowest first. They are kept only where so many domains have pods that it is quicker to go by
  /// them.
  std::span<const Level> levels() const { return levels_; }
  std::int32_t in(DomainId domain) const;
  /// Whether pods on this node count.
  bool counts_node(NodeId node) const {
    return topology.domain_of[node] != no_domain && (eligible == nullptr || eligible->test(node));
  }
  /// Adds the nodes of the domains that have more than `count`, which must not be negative.
  void add_fuller_than(std::int64_t count, NodeSet& nodes) const;
  /// The lowest count among the domains that have any, but for `left_out`. INT32_MAX if there is none.
  std::int32_t fewest(DomainId left_out) const;

  const ClassSet& classes;
  const Topology& topology;
  const NodeSet* const eligible;  // null means all nodes

 private:
  friend class DomainCounter;

  /// Adds `change` pods, which may be negative, to the node's domain.
  void count(NodeId node, int change);
  bool is_widespread() const { return !levels_.empty(); }
  /// Makes the levels if they are due. They then last until no domain has pods.
  void consider_levels();
  /// A domain comes to a level (+1) or leaves it (-1).
  void count_in_level(Entry entry, int change);

  std::vector<Entry> entries_;
  std::vector<Level> levels_;
};

/// Keeps DomainCounts up to date as pods move, so that no attempt walks over pods.
class DomainCounter : public SharedState {
 public:
  explicit DomainCounter(World& world) : cluster_(world.cluster()) {}

  /// The arguments are told apart by address, and must last for the run: get `eligible` from keep().
  const DomainCounts& counts(const ClassSet& classes, const Topology& topology, const NodeSet* eligible = nullptr);
  const NodeSet* keep(NodeSet nodes) { return &*node_sets_.insert(std::move(nodes)).first; }

  void pod_added(PodId pod, NodeId node) override { count(pod, node, +1); }
  void pod_removed(PodId pod, NodeId node) override { count(pod, node, -1); }

 private:
  void count(PodId pod, NodeId node, int change);
  void recount(DomainCounts& counts) const;

  const Cluster& cluster_;
  std::set<NodeSet> node_sets_;
  std::map<std::array<const void*, 3>, DomainCounts> counts_;
  std::vector<std::vector<DomainCounts*>> by_class_;
  std::size_t entries_by_class_ = 0;
};

}  // namespace koord::sim
