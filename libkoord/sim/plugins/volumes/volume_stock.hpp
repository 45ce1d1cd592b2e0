#pragma once

#include <map>
#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// The input's PersistentVolumes and CSIStorageCapacities, by the claims and nodes that they could serve. Get it from
/// Catalog::derived.
class VolumeStock {
 public:
  using Volume = kube::PersistentVolume;
  /// A volume's place among all that are unclaimed: the smaller come first, and then those earlier in the input.
  using Rank = std::uint32_t;
  using ShelfId = std::uint32_t;

  /// The unclaimed volumes of one class that reach the same nodes.
  struct Shelf {
    std::vector<NodeId> nodes;
    std::vector<Rank> volumes;
  };
  struct OfClass {
    /// Each is by NodeId, or empty if the class has none.
    std::vector<std::vector<ShelfId>> shelves;
    std::vector<std::vector<const kube::StorageCapacity*>> capacities;
  };

  explicit VolumeStock(const Catalog& catalog);

  const OfClass& of_class(std::string_view name) const;
  const Shelf& shelf(ShelfId id) const { return shelves_[id]; }
  /// By Rank.
  std::span<const Volume* const> unclaimed() const { return unclaimed_; }
  /// The first rank of a volume that has this size or more.
  Rank first_of_size(Quantity size) const;

  struct Position {
    ShelfId shelf;
    Rank rank;
  };
  /// Nothing for a volume that is not unclaimed.
  std::optional<Position> position_of(const Volume& volume) const;

  /// The volume whose claimRef names the claim, and that suits it. Or null.
  const Volume* reserved_for(const kube::VolumeClaim& claim) const;

 private:
  void shelve_volumes(const Catalog& catalog);

  std::unordered_multimap<std::string_view, const Volume*> reserved_;  // by claim
  std::vector<const Volume*> unclaimed_;
  std::unordered_map<const Volume*, Position> positions_;
  std::vector<Shelf> shelves_;
  std::map<std::string_view, OfClass> classes_;
};

/// The nodes that the volume's affinity allows.
NodeSet nodes_reached_by(const kube::PersistentVolume& volume, const Catalog& catalog);

}  // namespace koord::sim
