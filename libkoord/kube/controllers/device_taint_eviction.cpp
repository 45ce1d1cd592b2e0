// Follows pkg/controller/devicetainteviction/device_taint_eviction.go.
#include "kube/controllers/device_taint_eviction.hpp"

#include <fmt/core.h>

namespace koord::kube {
namespace {

/// By a device's driver, pool and name.
using EvictingTaints = std::multimap<std::tuple<std::string_view, std::string_view, std::string_view>, Taint>;

EvictingTaints evicting_device_taints(const Inventory& inventory) {
  EvictingTaints evicting;
  for (const ResourceSlice& slice : inventory.resource_slices) {
    for (const Device& device : slice.devices) {
      for (Taint& taint : taints_of(slice, device, inventory.device_taint_rules)) {
        if (taint.effect != Effect::no_execute) continue;
        evicting.emplace(EvictingTaints::key_type(slice.driver, slice.pool, device.name), std::move(taint));
      }
    }
  }
  return evicting;
}

}  // namespace

void check_device_taint_evictions(Inventory& inventory) {
  const EvictingTaints evicting = evicting_device_taints(inventory);
  for (const ResourceClaim& claim : inventory.resource_claims) {
    if (!claim.allocation || claim.reserved_for.empty()) continue;
    for (const DeviceAllocation::Result& result : claim.allocation->results) {
      for (auto [at, end] = evicting.equal_range({result.driver, result.pool, result.device}); at != end; ++at) {
        if (tolerates(result.tolerations, at->second)) continue;
        inventory.notes.gap("device-taint-eviction", claim.meta.place("ResourceClaim"),
                            fmt::format("its device {} has the taint {}, and evicting its pods is not modelled",
                                        result.device, at->second.text()));
      }
    }
  }
}

}  // namespace koord::kube
