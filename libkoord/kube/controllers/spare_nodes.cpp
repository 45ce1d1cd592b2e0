#include "kube/controllers/spare_nodes.hpp"

namespace koord::kube {
namespace {

/// The object of a node that has the node's name.
template <typename T>
void copy_named(ObjectList<T>& list, const std::string& from, const std::string& to) {
  const T* original = list.find(from);
  if (original == nullptr || list.find(to) != nullptr) return;
  T copy = *original;
  copy.meta.name = to;
  list.add(std::move(copy));
}

void copy_devices(const std::string& from, const std::string& to, Inventory& inventory) {
  for (std::size_t at = 0, count = inventory.resource_slices.size(); at < count; ++at) {
    if (inventory.resource_slices[at].node_name != from) continue;
    ResourceSlice slice = inventory.resource_slices[at];
    slice.meta.name += "-" + to;
    slice.node_name = to;
    slice.pool += "-" + to;
    inventory.resource_slices.add(std::move(slice));
  }
  for (const char* kind : {"Device", "NodeResourceTopology"}) {
    if (const auto objects = inventory.custom.find(kind); objects != inventory.custom.end())
      copy_named(objects->second, from, to);
  }
}

}  // namespace

Node as_new(Node node) {
  if (node.meta.is_raw()) return node;
  node.unschedulable = false;
  node.images.clear();
  std::erase_if(node.taints, [](const Taint& taint) { return taint.key.starts_with("node.kubernetes.io/"); });
  return node;
}

std::string plan_replacement(const Node& old, const Node& model, Inventory& inventory) {
  Node node = as_new(model);
  node.planned = true;
  node.unschedulable = false;
  node.meta.name = old.meta.name + "-new";
  while (inventory.nodes.find(node.meta.name) != nullptr) node.meta.name += "x";
  node.meta.uid.clear();
  std::vector<std::string_view> place_labels{zone_label, region_label, beta_zone_label, beta_region_label};
  if (const CsiNode* drivers = inventory.csi_nodes.find(old.meta.name)) {
    for (const auto& [driver, keys] : drivers->topology_keys)
      place_labels.insert(place_labels.end(), keys.begin(), keys.end());
  }
  for (const std::string_view key : place_labels) {
    const std::string* value = old.meta.labels.find(key);
    // A driver of local disks labels each node with its own name.
    if (value != nullptr) node.meta.labels.set(key, *value == old.meta.name ? node.meta.name : *value);
  }
  node.meta.labels.set(hostname_label, node.meta.name);
  copy_named(inventory.csi_nodes, old.meta.name, node.meta.name);
  if (&model == &old) copy_devices(old.meta.name, node.meta.name, inventory);
  return inventory.nodes.add(std::move(node)).meta.name;
}

}  // namespace koord::kube
