#include "kube/controllers/spare_nodes.hpp"

#include <fmt/core.h>

#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

/// A label that holds the node's own name or host name, as that of a driver of local disks does, goes with the name.
void rename_node(Node& node, const std::string& name) {
  const Labels before = node.meta.labels;
  const std::string_view host_name = before[hostname_label];
  // A template may be named after its pool, zone or machine type, and that label stays.
  const auto names_the_node = [&](std::string_view key, std::string_view value) {
    if (value != node.meta.name && (value != host_name || value.empty())) return false;
    return !node.meta.is_raw() || key.ends_with("/node") || key.ends_with("/nodename") || key.ends_with("/hostname");
  };
  for (const auto& [key, value] : before) {
    if (names_the_node(key, value)) node.meta.labels.set(key, name);
  }
  node.meta.labels.set(hostname_label, name);
  node.meta.name = name;
  node.meta.uid.clear();
}

template <typename T>
void add_under_name(T object, const std::string& name, ObjectList<T>& list) {
  if (list.find(name) != nullptr) return;
  object.meta.name = name;
  object.meta.uid.clear();
  list.add(std::move(object));
}

void add_own_pod(Pod pod, const Node& node, Inventory& inventory) {
  const std::string& node_name = node.meta.name;
  pod.meta.name = fmt::format("{}-{}", stem_of_node_pod(pod), node_name);
  while (inventory.pods.find(pod.meta.ns, pod.meta.name) != nullptr) pod.meta.name += "x";
  if (is_static_pod(pod.meta)) {
    pod.meta.controller = {"v1", "Node", node_name};
  } else {
    PodSpec pinned = *pod.spec;
    pinned.node_affinity.required = NodeSelector::of_node(node_name);
    pod.spec = inventory.specs.intern(std::move(pinned));
    inventory.notes.assume(
        "daemonset-not-in-input",
        fmt::format("DaemonSet {}/{} is not in the input, so new nodes get a copy of one of its pods", pod.meta.ns,
                    pod.meta.controller.name));
  }
  // A dumped pod is past admission, and so is its copy.
  if (!pod.meta.is_raw()) pod.meta.uid += "-" + node_name;
  pod.node_name = node_name;
  pod.start_time = INT64_MAX;
  pod.ready = true;
  pod.is_running = !node.planned;
  pod.planned = node.planned;
  pod.generated = true;
  pod.extras_ = nullptr;
  inventory.pods.add(std::move(pod));
}

void add_node_named(const NodeTemplate& model, const std::string& name, Joins joins, Inventory& inventory) {
  Node node = model.node;
  rename_node(node, name);
  node.planned = joins == Joins::when_added;
  if (model.csi_node) add_under_name(*model.csi_node, name, inventory.csi_nodes);
  for (const auto& [kind, object] : model.topologies) add_under_name(object, name, inventory.custom[kind]);
  for (ResourceSlice slice : model.slices) {
    slice.nodes = DeviceNodes{name};
    slice.pool += "-" + name;
    const std::string slice_name = slice.meta.name + "-" + name;
    add_under_name(std::move(slice), slice_name, inventory.resource_slices);
  }
  for (const Pod& pod : model.pods) add_own_pod(pod, node, inventory);
  inventory.nodes.add(std::move(node));
}

}  // namespace

std::vector<std::string> add_nodes(const NodeTemplate& model, std::string_view prefix, std::size_t count, Joins joins,
                                   Inventory& inventory) {
  std::vector<std::string> names;
  for (std::size_t number = 1; names.size() < count; ++number) {
    std::string name = fmt::format("{}-new-{}", prefix, number);
    if (inventory.nodes.find(name) != nullptr) continue;
    add_node_named(model, name, joins, inventory);
    names.push_back(std::move(name));
  }
  return names;
}

std::string plan_replacement(const Node& old, const NodeTemplate* model, const NodeTemplates& templates,
                             Inventory& inventory) {
  std::string name = old.meta.name + "-new";
  while (inventory.nodes.find(name) != nullptr) name += "x";
  NodeTemplate made = templates.copy_of(old);
  std::vector<std::string> place_labels;
  for (const std::string_view key : {zone_label, region_label, beta_zone_label, beta_region_label})
    place_labels.emplace_back(key);
  if (made.csi_node) {
    for (const auto& [driver, keys] : made.csi_node->topology_keys)
      place_labels.insert(place_labels.end(), keys.begin(), keys.end());
  }
  if (model != nullptr) {
    made.node = model->node;
    made.slices = model->slices;
    made.topologies = model->topologies;
    if (!made.csi_node) made.csi_node = model->csi_node;
  }
  for (const std::string& key : place_labels) {
    const std::string* value = old.meta.labels.find(key);
    if (value != nullptr) made.node.meta.labels.set(key, *value == old.meta.name ? name : *value);
  }
  made.node.unschedulable = false;
  add_node_named(made, name, Joins::when_added, inventory);
  return name;
}

}  // namespace koord::kube
