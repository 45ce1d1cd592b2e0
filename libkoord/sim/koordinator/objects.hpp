#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// The input's custom objects of one of Koordinator's kinds. Empty if it has none.
inline const kube::ObjectList<kube::CustomObject>& objects_of(const Catalog& catalog, std::string_view kind) {
  static const kube::ObjectList<kube::CustomObject> none;
  const auto found = catalog.inventory().custom.find(kind);
  return found != catalog.inventory().custom.end() ? found->second : none;
}

}  // namespace koord::sim
