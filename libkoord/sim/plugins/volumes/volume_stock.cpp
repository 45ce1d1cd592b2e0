#include "sim/plugins/volumes/volume_stock.hpp"

#include "sim/cluster/limits.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {

NodeSet nodes_reached_by(const kube::PersistentVolume& volume, const Catalog& catalog) {
  if (!volume.node_affinity) return catalog.all_nodes();
  if (std::ranges::all_of(volume.node_affinity->terms, [](const auto& term) { return term.fields.empty(); })) {
    return catalog.derived<NodeIndex>().matching(*volume.node_affinity);
  }
  NodeSet nodes = catalog.no_nodes();
  for (NodeId node = 0; node < catalog.node_count(); ++node) {
    if (volume.reaches(catalog.node(node).meta.labels)) nodes.set(node);
  }
  return nodes;
}

VolumeStock::VolumeStock(const Catalog& catalog) {
  for (const Volume& volume : catalog.inventory().volumes) {
    if (!volume.claim_key.empty()) {
      reserved_.emplace(volume.claim_key, &volume);
    } else if (volume.available) {
      unclaimed_.push_back(&volume);
    }
  }
  std::ranges::stable_sort(unclaimed_, {}, &Volume::size);
  shelve_volumes(catalog);

  std::size_t pairs = 0;
  for (const kube::StorageCapacity& capacity : catalog.inventory().storage_capacities) {
    if (!capacity.largest_volume) continue;
    const NodeSet nodes = catalog.derived<NodeIndex>().matching(capacity.nodes);
    pairs += nodes.count();
    storage_reach_limit.enforce(pairs);
    auto& by_node = classes_[capacity.storage_class].capacities;
    by_node.resize(catalog.node_count());
    nodes.for_each([&](NodeId node) { by_node[node].push_back(&capacity); });
  }
}

void VolumeStock::shelve_volumes(const Catalog& catalog) {
  std::map<std::pair<std::string_view, NodeSet>, ShelfId> ids;
  std::size_t pairs = 0;
  for (Rank rank = 0; rank < unclaimed_.size(); ++rank) {
    const Volume& volume = *unclaimed_[rank];
    const auto [entry, is_new] =
        ids.try_emplace({volume.storage_class, nodes_reached_by(volume, catalog)}, shelves_.size());
    const ShelfId id = entry->second;
    if (is_new) {
      Shelf& shelf = shelves_.emplace_back();
      entry->first.second.for_each([&](NodeId node) { shelf.nodes.push_back(node); });
      pairs += shelf.nodes.size();
      storage_reach_limit.enforce(pairs);
      auto& by_node = classes_[volume.storage_class].shelves;
      by_node.resize(catalog.node_count());
      for (const NodeId node : shelf.nodes) by_node[node].push_back(id);
    }
    shelves_[id].volumes.push_back(rank);
    positions_.emplace(&volume, Position{id, rank});
  }
}

const VolumeStock::OfClass& VolumeStock::of_class(std::string_view name) const {
  static const OfClass nothing;
  const auto found = classes_.find(name);
  return found != classes_.end() ? found->second : nothing;
}

VolumeStock::Rank VolumeStock::first_of_size(Quantity size) const {
  return std::ranges::lower_bound(unclaimed_, size, {}, &Volume::size) - unclaimed_.begin();
}

std::optional<VolumeStock::Position> VolumeStock::position_of(const Volume& volume) const {
  const auto found = positions_.find(&volume);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

const VolumeStock::Volume* VolumeStock::reserved_for(const kube::VolumeClaim& claim) const {
  if (reserved_.empty()) return nullptr;
  for (auto [at, end] = reserved_.equal_range(claim.meta.key()); at != end; ++at) {
    if (at->second->is_reserved_for(claim) && at->second->suits(claim)) return at->second;
  }
  return nullptr;
}

}  // namespace koord::sim
