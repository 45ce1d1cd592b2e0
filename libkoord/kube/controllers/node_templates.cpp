#include "kube/controllers/node_templates.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/requests.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

Node as_just_joined(Node node) {
  if (node.meta.is_raw()) return node;
  node.unschedulable = false;
  node.images.clear();
  std::erase_if(node.taints, [](const Taint& taint) {
    return taint.key.starts_with("node.kubernetes.io/") ||
           is_one_of(taint.key, {"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler",
                                 "karpenter.sh/disrupted", "node.cloudprovider.kubernetes.io/shutdown"});
  });
  return node;
}

bool has_no_controller_in_a_run(const Pod& pod, const Inventory& inventory) {
  if (!belongs_to_its_node(pod.meta) || pod.finished || pod.meta.terminating) return false;
  return is_static_pod(pod.meta) || inventory.controller_of(pod.meta) == nullptr;
}

bool asks_for_ephemeral_storage(const Inventory& inventory) {
  const auto names_it = [](const ResourceList& list) { return list.find("ephemeral-storage") != nullptr; };
  const auto asks = [&](const Pod& pod) {
    return names_it(pod_requests(*pod.spec)) || names_it(pod_limits(*pod.spec));
  };
  std::set<const PodSpec*> seen;
  for (const Pod& pod : inventory.pods) {
    if (seen.insert(pod.spec.get()).second && asks(pod)) return true;
  }
  for (const ObjectList<Workload>& list : inventory.workloads) {
    if (std::ranges::any_of(list, asks, &Workload::pod)) return true;
  }
  return std::ranges::any_of(inventory.limit_ranges, [&](const LimitRange& range) {
    return std::ranges::any_of(range.items, [&](const LimitRange::Item& item) {
      return names_it(item.default_requests) || names_it(item.default_limits) || names_it(item.most);
    });
  });
}

}  // namespace

std::string stem_of_node_pod(const Pod& pod) {
  if (!is_static_pod(pod.meta)) return pod.meta.controller.name;
  const std::string& name = pod.meta.name;
  return name.ends_with("-" + pod.node_name) ? name.substr(0, name.size() - pod.node_name.size() - 1) : name;
}

NodeTemplates::NodeTemplates(const Inventory& inventory) : inventory_(inventory) {
  for (const Node& node : inventory.nodes) nodes_.push_back(&node);
  for (const Pod& pod : inventory.pods) {
    if (!pod.node_name.empty() && has_no_controller_in_a_run(pod, inventory) &&
        pod.extras().deletion != PodExtras::Deletion::with_its_owner) {
      pods_by_node_[pod.node_name].push_back(&pod);
    }
  }
  for (const ResourceSlice& slice : inventory.resource_slices) slices_by_node_[slice.node_name()].push_back(&slice);
}

NodeTemplate NodeTemplates::copy_of(const Node& node) const {
  const std::string& name = node.meta.name;
  NodeTemplate made{as_just_joined(node)};
  if (const CsiNode* drivers = inventory_.csi_nodes.find(name)) made.csi_node = *drivers;
  if (const auto slices = slices_by_node_.find(name); slices != slices_by_node_.end()) {
    for (const ResourceSlice* slice : slices->second) made.slices.push_back(*slice);
  }
  for (const char* kind : {"Device", "NodeResourceTopology"}) {
    const auto objects = inventory_.custom.find(kind);
    const CustomObject* own = objects != inventory_.custom.end() ? objects->second.find(name) : nullptr;
    if (own != nullptr) made.topologies.emplace(kind, *own);
  }
  if (const auto pods = pods_by_node_.find(name); pods != pods_by_node_.end()) {
    std::set<std::pair<std::string_view, std::string>> stems;
    for (const Pod* pod : pods->second) {
      if (stems.emplace(pod->meta.ns, stem_of_node_pod(*pod)).second) made.pods.push_back(*pod);
    }
  }
  return made;
}

const Node* NodeTemplates::most_like(const Node& node) const {
  const std::string* type = node.meta.labels.find(instance_type_label);
  const Node* of_its_type = nullptr;
  for (const Node* other : nodes_) {
    if (other->meta.name == node.meta.name) return other;
    if (of_its_type == nullptr && type != nullptr && other->meta.labels[instance_type_label] == *type)
      of_its_type = other;
  }
  return of_its_type;
}

void NodeTemplates::add_kubelet_defaults(Node& node, Notes& notes) const {
  std::vector<std::string> taken;
  const auto add_label = [&](std::string_view key, std::string_view value) {
    if (node.meta.labels.find(key) == nullptr) {
      node.meta.labels.set(key, value);
      taken.push_back(fmt::format("{}={}", key, value));
    }
    const std::string beta_key = fmt::format("beta.{}", key);
    if (node.meta.labels.find(beta_key) == nullptr) node.meta.labels.set(beta_key, std::string(node.meta.labels[key]));
  };
  const auto add_amount = [&](std::string_view resource, Quantity amount) {
    if (node.allocatable.find(resource) != nullptr) return;
    node.allocatable.set(resource, amount);
    taken.push_back(fmt::format("{} of {}", amount.text(), resource));
  };
  std::set<std::string_view> architectures;
  for (const Node* other : nodes_) {
    if (const std::string* value = other->meta.labels.find(arch_label)) architectures.insert(*value);
  }
  add_label(os_label, "linux");
  add_label(arch_label, architectures.size() == 1 ? *architectures.begin() : "amd64");
  add_amount("pods", Quantity::of_units(110));
  if (node.allocatable.find("ephemeral-storage") == nullptr && asks_for_ephemeral_storage(inventory_)) {
    const Node* like = most_like(node);
    const Quantity* known = like != nullptr ? like->allocatable.find("ephemeral-storage") : nullptr;
    // What is left of the smallest default disk among the large providers, which has 20Gi.
    add_amount("ephemeral-storage", known != nullptr ? *known : Quantity::of_units(std::int64_t{17} << 30));
  }
  if (taken.empty()) return;
  notes.assume("template-defaults", fmt::format("new nodes of template {} have what it leaves out and every kubelet "
                                                "sets: {}",
                                                node.meta.name, join(taken, ", ")));
}

/// The static pods that every node outside the control plane has, and a pod of each absent DaemonSet that may run
/// there. A DaemonSet's own node affinity does not show in its pods.
std::vector<Pod> NodeTemplates::pods_for_any_node(const Node& node) const {
  struct Sighting {
    const Pod* first = nullptr;
    std::size_t workers = 0;
  };
  std::map<std::pair<std::string_view, std::string>, Sighting> sightings;
  std::size_t workers = 0;
  for (const Node* other : nodes_) {
    if (is_control_plane(*other)) continue;
    ++workers;
    const auto pods = pods_by_node_.find(other->meta.name);
    if (pods == pods_by_node_.end()) continue;
    for (const Pod* pod : pods->second) {
      Sighting& sighting = sightings[{pod->meta.ns, stem_of_node_pod(*pod)}];
      if (sighting.first == nullptr) sighting.first = pod;
      ++sighting.workers;
    }
  }
  std::vector<Pod> pods;
  for (const auto& [stem, sighting] : sightings) {
    const PodSpec& spec = *sighting.first->spec;
    const bool may_run =
        node.meta.labels.includes(spec.node_selector) && forbidding_taint(node.taints, spec.tolerations) == nullptr;
    if (is_static_pod(sighting.first->meta) ? sighting.workers >= workers : may_run) pods.push_back(*sighting.first);
  }
  return pods;
}

std::optional<CsiNode> NodeTemplates::csi_node_of_all() const {
  if (inventory_.csi_nodes.empty()) return std::nullopt;
  const CsiNode& first = inventory_.csi_nodes[0];
  const auto is_like_first = [&](const CsiNode& other) {
    return other.limits == first.limits && other.topology_keys == first.topology_keys;
  };
  return std::ranges::all_of(inventory_.csi_nodes, is_like_first) ? std::optional(first) : std::nullopt;
}

/// A storage driver repeats a node's zone, or its name, under a label of its own.
void NodeTemplates::add_zone_labels_of_drivers(NodeTemplate& made) const {
  const Node* source = made.csi_node ? inventory_.nodes.find(made.csi_node->meta.name) : nullptr;
  if (source == nullptr) return;
  Labels& labels = made.node.meta.labels;
  for (const auto& [driver, keys] : made.csi_node->topology_keys) {
    for (const std::string& key : keys) {
      const std::string* value = source->meta.labels.find(key);
      if (value == nullptr || labels.find(key) != nullptr) continue;
      if (*value == source->meta.name) {
        labels.set(key, made.node.meta.name);
      } else if (*value == source->meta.labels[zone_label] && labels.find(zone_label) != nullptr) {
        labels.set(key, std::string(labels[zone_label]));
      }
    }
  }
}

NodeTemplate NodeTemplates::complete(NodeTemplate written, Notes& notes) const {
  add_kubelet_defaults(written.node, notes);
  const std::string& name = written.node.meta.name;
  const Node* like = most_like(written.node);
  NodeTemplate known = like != nullptr ? copy_of(*like) : NodeTemplate{.csi_node = csi_node_of_all()};
  if (like == nullptr || like->meta.name != name) known.pods = pods_for_any_node(written.node);

  if (!written.csi_node) written.csi_node = std::move(known.csi_node);
  if (written.slices.empty()) written.slices = std::move(known.slices);
  written.topologies.merge(known.topologies);
  for (Pod& pod : known.pods) {
    const auto is_the_same = [&](const Pod& own) {
      return own.meta.ns == pod.meta.ns && stem_of_node_pod(own) == stem_of_node_pod(pod);
    };
    if (std::ranges::none_of(written.pods, is_the_same)) written.pods.push_back(std::move(pod));
  }
  add_zone_labels_of_drivers(written);

  std::vector<std::string_view> lacking;
  if (!written.csi_node && !inventory_.csi_nodes.empty()) lacking.emplace_back("no CSINode");
  if (like == nullptr && written.slices.empty() && !inventory_.resource_slices.empty())
    lacking.emplace_back("no ResourceSlice");
  if (like == nullptr && written.topologies.empty() && !inventory_.custom.empty())
    lacking.emplace_back("none of Koordinator's objects");
  if (!lacking.empty()) {
    notes.assume("new-nodes-are-bare",
                 fmt::format("new nodes of template {} have {}, as it has none and is like no node of the cluster",
                             name, join(lacking, " and ")));
  }
  return written;
}

std::vector<NodeTemplate> templates_in(const Inventory& objects) {
  for_each_list(objects, [&](std::string_view kind, const auto& list) {
    for (const auto& object : list) {
      using Object = std::remove_cvref_t<decltype(object)>;
      std::string_view node;
      if constexpr (std::is_same_v<Object, ResourceSlice>) {
        node = object.node_name();
      } else if constexpr (std::is_same_v<Object, Pod>) {
        if (belongs_to_its_node(object.meta)) node = object.node_name;
      } else if (is_one_of(kind, {"Node", "CSINode", "Device", "NodeResourceTopology"})) {
        node = object.meta.name;
      }
      if (objects.nodes.find(node) != nullptr) continue;
      throw Error::bad_input("only Nodes can be templates for new nodes", object.meta.place(kind),
                             "a Node may come with its own CSINode, ResourceSlices, Device, NodeResourceTopology and "
                             "static pods");
    }
  });
  const NodeTemplates source(objects);
  std::vector<NodeTemplate> templates;
  for (const Node& node : objects.nodes) templates.push_back(source.copy_of(node));
  return templates;
}

}  // namespace koord::kube
