#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// Sorts the classes of pods so that those which fit into some room can be found without a look at each. Get it from
/// Catalog::derived.
class ClassesBySize {
 public:
  /// Classes that have one priority, and that labels and taints allow on the same nodes. They are the leaves of a k-d
  /// tree over their requests: branch 1 is its root, and branch `n` has the branches `2n` and `2n + 1`.
  struct Group {
    std::int32_t priority = 0;
    bool may_preempt = true;
    /// Those that any of the classes wants.
    std::vector<ResourceId> resources;
    /// The class at position `at` is the branch `first_leaf + at`.
    std::vector<ClassId> classes;
    std::uint32_t first_leaf = 1;
    /// By branch, and then by position in `resources`.
    std::vector<std::int64_t> smallest;

    /// No class of the branch wants less of any resource.
    std::span<const std::int64_t> least_wanted(std::uint32_t branch) const {
      return std::span(smallest).subspan(branch * resources.size(), resources.size());
    }
  };

  struct Position {
    std::uint32_t group = 0, branch = 0;
  };

  explicit ClassesBySize(const Catalog& catalog);

  std::span<const Group> groups() const { return groups_; }
  Position position_of(ClassId id) const { return positions_[id]; }

 private:
  std::vector<Group> groups_;
  std::vector<Position> positions_;
};

}  // namespace koord::sim
