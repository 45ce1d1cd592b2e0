#include "kube/api/inventory.hpp"

namespace koord::kube {

using Kind = Workload::Kind;

const ObjectList<CustomObject>& Inventory::custom_of(std::string_view kind) const {
  static const ObjectList<CustomObject> none;
  const auto found = custom.find(kind);
  return found != custom.end() ? found->second : none;
}

const Workload* Inventory::controller_of(const Meta& meta) const {
  const Owner& owner = meta.controller;
  if (!owner) return nullptr;
  for (const ObjectList<Workload>& list : workloads) {
    if (list.empty() || list[0].kind_name() != owner.kind) continue;
    // Other groups have kinds of the same names, such as OpenKruise's StatefulSet.
    if (!owner.api_version.empty() && owner.api_version != list[0].api_version()) return nullptr;
    return list.find(meta.ns, owner.name);
  }
  return nullptr;
}

const Workload* Inventory::top_controller_of(const Meta& meta) const {
  if (const Workload* direct = controller_of(meta)) {
    const Workload* above = controller_of(direct->meta);
    return above != nullptr ? above : direct;
  }
  // A dump may leave ReplicaSets out. A Deployment names its own after itself and a hash.
  if (meta.controller.kind != "ReplicaSet") return nullptr;
  const std::string_view name = meta.controller.name;
  const Workload* deployment = workloads_of(Kind::deployment).find(meta.ns, name.substr(0, name.rfind('-')));
  return deployment != nullptr && deployment->selector.matches(meta.labels) ? deployment : nullptr;
}

const StorageClass* Inventory::default_storage_class() const {
  // The newest wins, and a manifest is applied after all that a dump holds.
  const auto age_rank = [](const StorageClass& storage) {
    return storage.meta.is_raw() && !storage.meta.is_update ? INT64_MAX : storage.meta.created;
  };
  const StorageClass* best = nullptr;
  for (const StorageClass& storage : storage_classes) {
    if (!storage.is_default()) continue;
    if (best == nullptr || age_rank(storage) > age_rank(*best) ||
        (age_rank(storage) == age_rank(*best) && storage.meta.name < best->meta.name)) {
      best = &storage;
    }
  }
  return best;
}

}  // namespace koord::kube
