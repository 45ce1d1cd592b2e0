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

  DomainCounts(const ClassSet& classes, const Topology& topology, const NodeSet* eligible)
      : classes(classes), topology(topology), eligible(eligible) {}

  /// Only the domains that have any, in order.
  std::span<const Entry> entries() const { return entries_; }
  std::int32_t in(DomainId domain) const;
  /// Whether pods on this node count.
  bool counts_node(NodeId node) const {
    return topology.domain_of[node] != no_domain && (eligible == nullptr || eligible->test(node));
  }
  /// Adds the nodes of the domains that have any.
  void add_occupied_to(NodeSet& nodes) const {
    for (const Entry entry : entries_) topology.domains[entry.domain].add_to(nodes);
  }

  const ClassSet& classes;
  const Topology& topology;
  const NodeSet* const eligible;  // null means all nodes

 private:
  friend class DomainCounter;

  /// Adds `change` pods, which may be negative, to the node's domain.
  void count(NodeId node, int change);

  std::vector<Entry> entries_;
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
