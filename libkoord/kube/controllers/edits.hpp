#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What kubectl can do to objects besides applying manifests. Each text is as the user wrote it, with its place.
struct Edits {
  struct Text {
    std::string text;
    Place place;
  };
  struct TaintChange {
    Text nodes;
    /// "key=value:Effect", and "key" or "key:Effect".
    std::vector<Text> added, removed;
  };

  std::vector<Text> deleted;    // KIND/NS/NAME or KIND/NAME
  std::vector<Text> pruned;     // label selectors
  std::vector<Text> scaled;     // [KIND/]NS/NAME=N
  std::vector<Text> restarted;  // [KIND/]NS/NAME
  std::vector<Text> cordoned, uncordoned;
  std::vector<TaintChange> tainted;
  /// For a name that has no namespace.
  std::string ns = "default";
  /// The workloads that the question is about and does not change: [KIND/]NS/NAME.
  std::vector<std::string> inspected;

  /// Whether a workload of that name is scaled, restarted or inspected.
  bool names(const Meta& workload) const;
};

/// Makes the edits, after the last manifest is loaded and before settle(). One that matches nothing is bad input.
/// Nodes are not deleted here, as their pods must go with them in the run: the names of those are returned.
std::vector<std::string> apply_edits(const Edits& edits, Inventory& inventory);

/// The one of these kinds that "[KIND/]NS/NAME" names, or a name in the namespace `ns`. None or several is bad input.
/// KIND may be an operator's, which then names the workload that has its pods.
const Workload& find_workload(std::string_view name, std::string_view ns, std::initializer_list<Workload::Kind> kinds,
                              const Place& place, const Inventory& inventory);

/// The names of the nodes that a label selector matches, or else the node of that name. None is bad input.
std::vector<std::string> select_nodes(const Edits::Text& selector, const Inventory& inventory);

/// As the node lifecycle controller does, with the taint that goes with it.
void set_unschedulable(Node& node, bool unschedulable);

}  // namespace koord::kube
