#include "sim/koordinator/node_gpus.hpp"

#include "sim/koordinator/objects.hpp"
#include "sim/koordinator/unmodelled.hpp"

namespace koord::sim {
namespace {

void add_scopes(const std::map<std::int64_t, doc::Field>& entries, NodeGpus& node) {
  std::map<std::int64_t, std::map<std::string_view, CardSet>> switches_by_numa_node;
  CardSet all = 0;
  for (const auto& [minor, entry] : entries) {
    const doc::Field topology = entry["topology"];
    if (!topology) return;
    const CardSet card = card_bit(*node.position_of(minor));
    switches_by_numa_node[topology["nodeID"].integer(0)][topology["pcieID"].string("")] |= card;
    all |= card;
  }
  for (const auto& [numa_node, switches] : switches_by_numa_node) {
    CardSet near = 0;
    for (const auto& [id, cards] : switches) near |= cards;
    for (const auto& [id, cards] : switches) node.scopes.push_back({2, cards, near});
    node.scopes.push_back({1, near, all});
  }
  node.scopes.push_back({0, all, all});
}

void add_cards(NodeGpus& node) {
  const doc::Field list = node.device->document.root()["spec"]["devices"];
  std::map<std::int64_t, doc::Field> entries;
  for (const doc::Field entry : list.items()) {
    if (entry["type"].string("") == "gpu") entries[entry["minor"].integer_in(0, INT32_MAX)] = entry;
  }
  if (entries.size() > std::numeric_limits<CardSet>::digits) refuse("a node with more than 64 GPUs", list.place());
  for (const auto& [minor, entry] : entries) {
    const GpuAmounts total = entry["health"].boolean(false) ? decode_gpu_amounts(entry["resources"]) : GpuAmounts();
    if (std::ranges::max(total) > 0) node.healthy |= card_bit(node.cards.size());
    node.cards.push_back({minor, entry["id"].text(), total});
  }
  add_scopes(entries, node);
}

/// One that names a card that the node lacks can never be given, so it is left out.
void add_partition(const std::vector<std::int64_t>& minors, std::int64_t score, NodeGpus& node) {
  CardSet cards = 0;
  for (const std::int64_t minor : minors) {
    const std::optional<std::size_t> position = node.position_of(minor);
    if (!position) return;
    cards |= card_bit(*position);
  }
  node.partitions.push_back({cards, score});
}

/// Koordinator knows these boards: eight cards, given in aligned runs of 1, 2, 4 or 8.
void add_hopper_partitions(const kube::Labels& labels, NodeGpus& node) {
  const std::string_view vendor = labels["node.koordinator.sh/gpu-vendor"],
                         model = labels["node.koordinator.sh/gpu-model"];
  if ((!vendor.empty() && vendor != "nvidia") || (model != "H100" && model != "H800" && model != "H20")) return;
  for (const std::size_t size : {1, 2, 4, 8}) {
    std::vector<std::int64_t> minors;
    for (std::int64_t minor = 0; minor < 8; ++minor) {
      minors.push_back(minor);
      if (minors.size() == size) add_partition(std::exchange(minors, {}), 1, node);
    }
  }
}

void add_partitions(const kube::Labels& node_labels, NodeGpus& node) {
  const kube::Labels* labels = &node_labels;
  read_annotation(*node.device, "Device", "scheduling.koordinator.sh/gpu-partitions", [&](const doc::Field& table) {
    labels = &node.device->labels;
    for (const doc::Field of_one_size : table.members()) {
      for (const doc::Field partition : of_one_size.items()) {
        add_partition(doc::decode_each(partition["minors"], [](const doc::Field& minor) { return minor.integer(); }),
                      partition["allocationScore"].integer_in(INT32_MIN, INT32_MAX, 0), node);
      }
    }
  });
  if (labels == &node_labels) add_hopper_partitions(node_labels, node);
  std::ranges::stable_sort(node.partitions, {}, &NodeGpus::Partition::score);
  node.honours_partitions = (*labels)["node.koordinator.sh/gpu-partition-policy"] == "Honor";
}

}  // namespace

std::optional<std::size_t> NodeGpus::position_of(std::int64_t minor) const {
  const auto found = std::ranges::find(cards, minor, &Card::minor);
  return found != cards.end() ? std::optional<std::size_t>(found - cards.begin()) : std::nullopt;
}

GpuTable::GpuTable(const Catalog& catalog) : by_node(catalog.node_count()) {
  for (const kube::CustomObject& device : objects_of(catalog, "Device")) {
    const NodeId id = catalog.find_node(device.meta.name);
    if (id == no_node) continue;
    by_node[id].device = &device.meta;
    add_cards(by_node[id]);
    add_partitions(catalog.node(id).meta.labels, by_node[id]);
  }
}

}  // namespace koord::sim
