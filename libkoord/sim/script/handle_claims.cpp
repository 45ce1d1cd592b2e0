// The volume binder and the device manager in a script's handle.
#include "sim/plugins/devices/device_manager.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"
#include "sim/script/runtime.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

void set_unless_empty(lua_State* state, const char* key, std::string_view text) {
  if (!text.empty()) set(state, key, text);
}

/// For the pod and the node that are the first two arguments. Nothing if the pod cannot have all its volumes there.
std::optional<VolumeBinder::Plan> plan_volumes(Runtime& runtime, lua_State* state) {
  auto& binder = runtime.world.shared<VolumeBinder>();
  const PodId pod = runtime.pod_at(state, 1);
  const NodeId node = runtime.node_at(state, 2);
  const std::vector<kube::Volume>& volumes = runtime.world.catalog().class_of(pod).spec->volumes;
  for (std::size_t at = 0; at < volumes.size(); ++at) {
    if (!volumes[at].disk && binder.claims_of(pod)[at] == nullptr) return std::nullopt;
  }
  const VolumeBinder::PodClaims claims = binder.sort_claims(pod);
  VolumeBinder::Plan plan = binder.plan_for(claims, node);
  const auto is_reached = [&](const kube::VolumeClaim* claim) {
    const kube::PersistentVolume* volume = runtime.world.catalog().inventory().volumes.find(binder.volume_name(*claim));
    return volume != nullptr && binder.nodes_reached_by(*volume).test(node);
  };
  if (claims.has_unbound_immediate || plan.lacks_volumes || plan.lacks_capacity ||
      !std::ranges::all_of(claims.bound, is_reached))
    return std::nullopt;
  return plan;
}

void add_volumes(Runtime& runtime) {
  define_query(runtime, "volume_claims", [&](lua_State* state) {
    auto& binder = runtime.world.shared<VolumeBinder>();
    std::vector<const kube::VolumeClaim*> claims = binder.claims_of(runtime.pod_at(state, 1));
    std::erase(claims, nullptr);
    push_each(state, claims, [&](const kube::VolumeClaim* claim) {
      lua_newtable(state);
      set(state, "name", claim->meta.name);
      set(state, "bytes", claim->spec.size.units());
      set_unless_empty(state, "class", claim->class_name());
      set_unless_empty(state, "volume", binder.volume_name(*claim));
      set_unless_empty(state, "selected_node", binder.selected_node(*claim));
    });
  });
  define(runtime, "find_volumes", [&](lua_State* state) {
    const std::optional<VolumeBinder::Plan> plan = plan_volumes(runtime, state);
    if (!plan) return 0;
    push_each(state, plan->bindings, [&](const auto& binding) {
      lua_newtable(state);
      set(state, "claim", binding.first->meta.name);
      if (binding.second != nullptr) set(state, "volume", binding.second->meta.name);
    });
    return 1;
  });
  define_query(runtime, "assume_volumes", [&](lua_State* state) {
    const std::optional<VolumeBinder::Plan> plan = plan_volumes(runtime, state);
    if (plan) runtime.world.shared<VolumeBinder>().assume(runtime.pod_at(state, 1), runtime.node_at(state, 2), *plan);
    push(state, plan.has_value());
  });
  define_action(runtime, "revert_volumes",
                [&](lua_State* state) { runtime.world.shared<VolumeBinder>().revert(runtime.pod_at(state, 1)); });
}

void push_device(lua_State* state, const DeviceManager& manager, DeviceId id) {
  const DeviceTable::Entry& entry = manager.table()[id];
  lua_newtable(state);
  set(state, "key", entry.key());
  set(state, "driver", entry.slice->driver);
  set(state, "allocated", manager.is_held(id));
  lua_newtable(state);
  for (const auto& [name, attribute] : entry.device->attributes) {
    push(state, name);
    std::visit(
        [&]<typename T>(const T& value) {
          if constexpr (std::same_as<T, kube::Device::VersionText>) {
            push(state, value.text);
          } else {
            push(state, value);
          }
        },
        attribute);
    lua_rawset(state, -3);
  }
  lua_setfield(state, -2, "attributes");
  lua_newtable(state);
  for (const kube::DeviceCapacity& capacity : entry.device->capacity) {
    set(state, kube::qualified_device_name(capacity.name, entry.slice->driver).c_str(), capacity.value.units());
  }
  lua_setfield(state, -2, "capacity");
}

}  // namespace

void add_claims(Runtime& runtime) {
  add_volumes(runtime);
  define_query(runtime, "devices", [&](lua_State* state) {
    const auto& manager = runtime.world.shared<DeviceManager>();
    push_each(state, manager.table().reach_of(runtime.node_at(state, 1)).devices,
              [&](DeviceId id) { push_device(state, manager, id); });
  });
  define(runtime, "resource_claims", [&](lua_State* state) {
    const Catalog& catalog = runtime.world.catalog();
    const auto claims = resource_claims_of(catalog.pod(runtime.pod_at(state, 1)), catalog.inventory());
    if (!claims) {
      lua_pushnil(state);
      push(state, claims.error());
      return 2;
    }
    push_each(state, *claims, [&](const kube::ResourceClaim* claim) {
      const DeviceManager::Status& status = runtime.world.shared<DeviceManager>().status_of(*claim);
      lua_newtable(state);
      set(state, "name", claim->meta.name);
      push_each(state, status.reserved_for, [&](const std::string& user) { push(state, user); });
      lua_setfield(state, -2, "reserved_for");
      if (!status.allocation) return;
      push_each(state, status.allocation->results,
                [&](const auto& result) { push(state, result.driver + "/" + result.pool + "/" + result.device); });
      lua_setfield(state, -2, "devices");
    });
    return 1;
  });
}

}  // namespace koord::sim::lua
