#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// Nodes that share a label value or a taint.
class NodeGroup {
 public:
  /// `node_count` is the catalog's.
  void add(NodeId node, std::uint32_t node_count);
  std::span<const NodeId> nodes() const { return list_; }
  void add_to(NodeSet& set) const;
  /// Null for a group that is small.
  const NodeSet* as_set() const { return set_.word_count() > 0 ? &set_ : nullptr; }

 private:
  std::vector<NodeId> list_;
  NodeSet set_;  // kept only once it is quicker than the list
};

using DomainId = std::uint32_t;
constexpr DomainId no_domain = UINT32_MAX;

/// The nodes divided by the value of one label.
struct Topology {
  std::string key;
  std::vector<DomainId> domain_of;  // by NodeId
  std::vector<NodeGroup> domains;
  std::vector<const std::string*> values;
  NodeSet labelled;
  HashIndex by_value;

  /// Or `no_domain`.
  DomainId find(std::string_view value) const;
};

/// Answers selectors and tolerations with sets of nodes. Get it from Catalog::derived.
class NodeIndex {
 public:
  explicit NodeIndex(const Catalog& catalog);

  /// Made on first use. It lives as long as the index.
  const Topology& topology(std::string_view key) const;
  /// Each node is a domain of its own, with the node's id.
  const Topology& single_nodes() const;

  NodeSet matching(const kube::LabelSelector& selector) const;
  NodeSet matching(const kube::NodeTerm& term) const;
  NodeSet matching(const kube::NodeSelector& selector) const;
  /// By nodeSelector and the required node affinity.
  NodeSet selected_by(const kube::PodSpec& spec) const;

  struct Tainted {
    const kube::Taint* taint;
    NodeGroup nodes;
  };
  /// Each distinct taint.
  std::span<const Tainted> taints() const { return taints_; }
  /// The nodes with a NoSchedule or NoExecute taint that is not tolerated.
  NodeSet forbidding(const kube::Tolerations& tolerations) const;
  const NodeSet& cordoned() const { return cordoned_; }

 private:
  void narrow(NodeSet& nodes, const kube::Requirement& requirement) const;
  template <typename Test>
  NodeSet walk(Test test) const;

  const Catalog& catalog_;
  std::vector<Tainted> taints_;
  NodeSet cordoned_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Topology, std::less<>> topologies_;
  mutable std::optional<Topology> single_nodes_;
};

}  // namespace koord::sim
