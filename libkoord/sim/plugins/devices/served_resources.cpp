// Follows k8s.io/dynamic-resource-allocation/deviceclass/extendedresourcecache, and calculateDRAResourceTotals in
// pkg/scheduler/framework/plugins/noderesources/resource_allocation.go.
#include "sim/plugins/devices/served_resources.hpp"

#include "kube/release/behaviour.hpp"
#include "sim/plugins/devices/device_manager.hpp"

namespace koord::sim {

ServedResources::ServedResources(const Catalog& catalog) {
  if (!catalog.release().has(kube::Behaviour::device_extended_resources)) return;
  // Of rival classes the newest wins, and then the first by name. A manifest is newer than all that exists.
  const auto rank_of = [](const kube::DeviceClass& known) {
    const bool is_new = known.meta.is_raw() && !known.meta.is_update;
    return std::pair(is_new ? INT64_MIN : -known.meta.created, std::string_view(known.meta.name));
  };
  for (const kube::DeviceClass& known : catalog.inventory().device_classes) {
    const std::string implicit = std::string(kube::device_class_resource_prefix) + known.meta.name;
    for (const std::string& name : {implicit, known.extended_resource}) {
      const std::optional<ResourceId> id = catalog.find_resource(name);
      if (!id || *id < resource::first_scalar) continue;
      classes_.resize(catalog.resource_count());
      if (classes_[*id] == nullptr || rank_of(known) < rank_of(*classes_[*id])) classes_[*id] = &known;
    }
  }
}

ScoredDevices::ScoredDevices(World& world) : world_(world) {
  if (world.catalog().release().has(kube::Behaviour::device_extended_resources_scored)) {
    served_ = &world.catalog().derived<ServedResources>();
  }
}

ScoredDevices::Columns ScoredDevices::count_devices(ResourceId id, const Usage& usage, const NodeSample& sample) {
  const Allocatable& advertised = world_.catalog().allocatable(id);
  auto& counted = counted_.try_emplace(id, advertised, usage).first->second;
  DeviceManager& manager = world_.shared<DeviceManager>();
  const auto is_of_class = [&](DeviceId device) {
    return std::ranges::all_of(served_->class_of(id)->selectors, [&](const kube::CelSource& source) {
      return manager.selector(source).matches(device, world_.notes()).value_or(false);
    });
  };
  sample.for_each([&](NodeId node) {
    std::int64_t total = advertised.amount[node];
    __int128 used = usage.used[node];
    if (total == 0) {
      used = 0;
      for (const DeviceId device : manager.table().reach_of(node).devices) {
        if (!is_of_class(device)) continue;
        ++total;
        used += manager.is_allocated(device) ? 1 : 0;
      }
    }
    counted.first.amount[node] = total;
    counted.first.real[node] = static_cast<double>(total);
    counted.second.used[node] = used;
    counted.second.real_used[node] = static_cast<double>(used);
  });
  return {counted.first, counted.second};
}

}  // namespace koord::sim
