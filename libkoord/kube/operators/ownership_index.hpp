#pragma once

#include <set>

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What the cluster's objects have made, by their controller references.
class OwnershipIndex {
 public:
  explicit OwnershipIndex(Inventory& inventory);

  /// Whether the object is the controller of a pod, a workload or an add-on's object.
  bool has_made_anything(std::string_view kind, const Meta& owner) const;
  /// The active pods below it, at any depth.
  std::int64_t pods_below(std::string_view kind, const Meta& owner) const;
  /// The active pods of a namespace that the selector matches, and that an add-on's object controls at some remove.
  std::vector<Pod*> pods_of_add_ons(std::string_view ns, const LabelSelector& selector) const;

 private:
  /// Kind, namespace and name.
  using Key = std::array<std::string, 3>;
  struct Made {
    std::int64_t pods = 0;
    std::vector<Key> others;
  };

  std::map<Key, Made> made_;
  std::map<std::string, std::vector<Pod*>, std::less<>> pods_of_add_ons_;
};

}  // namespace koord::kube
