// Follows k8s.io/dynamic-resource-allocation/resourceslice/tracker. A rule's class and CEL selectors are taken to
// match.
#include "kube/controllers/device_taints.hpp"

namespace koord::kube {

void apply_device_taint_rules(Inventory& inventory) {
  for (const CustomObject& rule : inventory.custom_of("DeviceTaintRule")) {
    const doc::Field spec = rule.meta.document.root()["spec"], selector = spec["deviceSelector"];
    if (!selector || spec["taint"]["effect"].string("") == "None") continue;
    const auto allows = [&](std::string_view key, std::string_view name) { return selector[key].string(name) == name; };
    for (ResourceSlice& slice : inventory.resource_slices) {
      if (!allows("driver", slice.driver) || !allows("pool", slice.pool)) continue;
      for (Device& device : slice.devices) {
        if (allows("device", device.name)) device.unmodelled = "a taint from DeviceTaintRule " + rule.meta.name;
      }
    }
  }
}

}  // namespace koord::kube
