#pragma once

#include <set>

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// Whether kubectl would take `word` for this kind: in any case, in the plural, or by its short name.
bool names_kind(std::string_view word, std::string_view kind);

/// Deletes objects, and with them all that they own, as the garbage collector does.
class Deletion {
 public:
  explicit Deletion(Inventory& inventory) : inventory_(inventory) {}

  /// `name` is "KIND/NS/NAME", or "KIND/NAME".
  void add_named(std::string_view name, std::string_view ns, const Place& place);
  /// The dump's objects with these labels that no manifest has, but for those that a controller made.
  void add_pruned(const LabelSelector& selector, const Place& place);

  /// Pods are only marked, and Nodes are left, as the run must see them go. Returns the names of those Nodes.
  std::vector<std::string> carry_out();

 private:
  struct Name {
    std::string kind, ns, name;
    auto operator<=>(const Name&) const = default;
  };

  bool is_named(std::string_view kind, const Meta& meta) const;
  bool goes(std::string_view kind, const Meta& meta) const;
  void add_dependents();
  void keep_claims_in_use();

  Inventory& inventory_;
  std::set<Name> named_, dependents_;
};

}  // namespace koord::kube
