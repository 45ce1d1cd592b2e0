#pragma once

#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// The claims whose disks can be attached to only one node at a time, and that more than one pod mounts. Get it from
/// Catalog::derived. Follows IsMultiAttachAllowed in pkg/volume/util/util.go.
class ExclusiveDisks {
 public:
  struct Disk {
    const kube::VolumeClaim* claim;
    /// The pods that mount it.
    std::vector<PodId> pods;
  };

  explicit ExclusiveDisks(const Catalog& catalog);

  /// Those that pods of this class mount.
  std::span<const Disk* const> of(ClassId id) const;
  const std::vector<Disk>& all() const { return disks_; }

 private:
  std::vector<Disk> disks_;
  std::unordered_map<ClassId, std::vector<const Disk*>> by_class_;
};

}  // namespace koord::sim
