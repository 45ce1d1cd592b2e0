// Follows Koordinator's pkg/scheduler/plugins/deviceshare/device_cache.go and allocator_gpu_helper.go.
#include "sim/koordinator/node_gpus.hpp"

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

void add_scopes(NodeGpus& node) {
  std::map<std::int64_t, std::map<std::string_view, CardSet>> switches_by_numa_node;
  CardSet all = 0;
  for (std::size_t position = 0; position < node.cards.size(); ++position) {
    const auto& topology = node.cards[position].topology;
    if (!topology) return;
    switches_by_numa_node[topology->numa_node][topology->pcie_id] |= card_bit(position);
    all |= card_bit(position);
  }
  for (const auto& [numa_node, switches] : switches_by_numa_node) {
    CardSet near = 0;
    for (const auto& [id, cards] : switches) near |= cards;
    for (const auto& [id, cards] : switches) node.scopes.push_back({2, cards, near});
    node.scopes.push_back({1, near, all});
  }
  node.scopes.push_back({0, all, all});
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
  const std::string_view vendor = labels[koordinator::label::gpu_vendor], model = labels[koordinator::label::gpu_model];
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
  const auto table = koordinator::read_annotation<koordinator::GpuPartitions>(*node.device, "Device");
  if (table) {
    for (const auto& [minors, score] : table->partitions) add_partition(minors, score, node);
  } else {
    add_hopper_partitions(node_labels, node);
  }
  // The policy is read from the object that the table came from.
  const kube::Labels& labels = table ? node.device->labels : node_labels;
  std::ranges::stable_sort(node.partitions, {}, &NodeGpus::Partition::score);
  node.honours_partitions = labels[koordinator::label::gpu_partition_policy] == "Honor";
}

}  // namespace

void NodeGpus::set_cards(std::vector<Card> all) {
  constexpr std::size_t most_cards = std::numeric_limits<CardSet>::digits;
  cards = std::move(all);
  has_too_many = cards.size() > most_cards;
  if (has_too_many) cards.resize(most_cards);
  for (std::size_t position = 0; position < cards.size(); ++position) {
    const GpuAmounts& total = cards[position].total;
    if (std::ranges::max(total) == 0) continue;
    healthy |= card_bit(position);
    for (std::size_t at = 0; at < total.size(); ++at) {
      if (total[at] == 0) some_card_lacks[at] = true;
    }
  }
  add_scopes(*this);
}

std::optional<std::size_t> NodeGpus::position_of(std::int64_t minor) const {
  const auto found = std::ranges::find(cards, minor, &Card::minor);
  return found != cards.end() ? std::optional<std::size_t>(found - cards.begin()) : std::nullopt;
}

GpuTable::GpuTable(const Catalog& catalog) : by_node(catalog.node_count()) {
  for (const kube::CustomObject& device : objects_of(catalog, "Device")) {
    const NodeId id = catalog.find_node(device.meta.name);
    if (id == no_node) continue;
    by_node[id].device = &device.meta;
    by_node[id].set_cards(koordinator::decode_gpus(device.meta.document.root()));
    add_partitions(catalog.node(id).meta.labels, by_node[id]);
  }
}

}  // namespace koord::sim
