#pragma once

#include "kube/api/inventory.hpp"
#include "kube/read/objects.hpp"

namespace koord::kube {

struct LoadOptions {
  /// Keeps each object's whole document in its Meta, for what must show or write objects again.
  bool keep_documents = false;
  /// For the manifests that name no namespace. Empty means default.
  std::string ns;
};

/// Adds the objects of the `-f` arguments as they are written. A manifest is applied over the dumped object of its
/// name (see admission/update.hpp), and otherwise a later object replaces an earlier one.
void load_objects(const std::vector<std::string>& paths, const LoadOptions& options, Inventory& inventory);
void load_object(const Object& object, const LoadOptions& options, Inventory& inventory);

}  // namespace koord::kube
