#pragma once

#include <unordered_map>

#include "kube/api/inventory.hpp"

namespace koord::kube {

constexpr std::string_view os_label = "kubernetes.io/os";
constexpr std::string_view arch_label = "kubernetes.io/arch";
constexpr std::string_view instance_type_label = "node.kubernetes.io/instance-type";

/// A node that has just joined, with all that comes with it. Its parts still name the node that each was taken from.
struct NodeTemplate {
  /// Not cordoned, with no images and no condition's taint.
  Node node;
  std::optional<CsiNode> csi_node;
  std::vector<ResourceSlice> slices;
  /// Koordinator's Device and NodeResourceTopology, by kind.
  std::map<std::string, CustomObject> topologies;
  /// Its static pods, and those of DaemonSets that are not in the input. No controller of a run would make these.
  std::vector<Pod> pods;
};

/// Makes templates from the nodes of an inventory, which must outlive it. What is added to that later is not seen.
class NodeTemplates {
 public:
  explicit NodeTemplates(const Inventory& inventory);

  NodeTemplate copy_of(const Node& node) const;
  /// Gives a template that the user wrote what every kubelet sets, and what it lacks of the cluster's node of its name
  /// or instance type. Without such a node, it gets what all nodes have. Each guess is noted as an assumption.
  NodeTemplate complete(NodeTemplate written, Notes& notes) const;

 private:
  const Node* most_like(const Node& node) const;
  void add_kubelet_defaults(Node& node, Notes& notes) const;
  std::vector<Pod> pods_for_any_node(const Node& node) const;
  std::optional<CsiNode> csi_node_of_all() const;
  void add_zone_labels_of_drivers(NodeTemplate& made) const;

  const Inventory& inventory_;
  std::vector<const Node*> nodes_;
  std::unordered_map<std::string_view, std::vector<const Pod*>> pods_by_node_;
  std::unordered_map<std::string_view, std::vector<const ResourceSlice*>> slices_by_node_;
};

/// The name of a static pod without that of its node, or the name of a pod's DaemonSet.
std::string stem_of_node_pod(const Pod& pod);

/// One template for each Node among objects that the user gave for that. An object of no Node is bad input.
std::vector<NodeTemplate> templates_in(const Inventory& objects);

}  // namespace koord::kube
