// The parts of a script's handle that only look: the snapshot, other objects, and the scheduler's own set-up.

#include "sim/script/runtime.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

/// Calls `visit` with the list of a kind, and returns whether there is such a kind.
template <typename Visit>
bool with_objects_of(std::string_view kind, const kube::Inventory& all, Visit visit) {
  const auto is = [&](std::string_view name, const auto& list) {
    if (kind == name) visit(list);
    return kind == name;
  };
  for (std::size_t at = 0; at < all.workloads.size(); ++at) {
    const kube::Workload model{.kind = static_cast<kube::Workload::Kind>(at)};
    if (is(model.kind_name(), all.workloads[at])) return true;
  }
  return is("Namespace", all.namespaces) || is("Service", all.services) || is("PriorityClass", all.priority_classes) ||
         is("RuntimeClass", all.runtime_classes) || is("LimitRange", all.limit_ranges) ||
         is("ResourceQuota", all.quotas) || is("PodDisruptionBudget", all.budgets) ||
         is("PersistentVolumeClaim", all.volume_claims) || is("PersistentVolume", all.volumes) ||
         is("StorageClass", all.storage_classes) || is("CSINode", all.csi_nodes) || is("CSIDriver", all.csi_drivers) ||
         is("CSIStorageCapacity", all.storage_capacities) || is("VolumeAttachment", all.attachments) ||
         is("DeviceClass", all.device_classes) || is("ResourceSlice", all.resource_slices) ||
         is("ResourceClaim", all.resource_claims) || is("ResourceClaimTemplate", all.claim_templates) ||
         std::ranges::any_of(all.custom, [&](const auto& custom) { return is(custom.first, custom.second); });
}

/// One that a controller would have made has only its metadata.
void push_listed(lua_State* state, const kube::Meta& meta) {
  if (const doc::Document document = meta.document.unpacked(); document.root()) {
    push(state, document.root().value());
    return;
  }
  lua_newtable(state);
  lua_newtable(state);
  set(state, "name", meta.name);
  if (!meta.ns.empty()) set(state, "namespace", meta.ns);
  push_map(state, meta.labels);
  lua_setfield(state, -2, "labels");
  lua_setfield(state, -2, "metadata");
}

template <typename Visit>
int with_kind(lua_State* state, const Runtime& runtime, Visit visit) {
  if (with_objects_of(text_at(state, 1), runtime.current(state).handle.inventory(), visit)) return 1;
  return luaL_error(state, "the kind %s is not among those that are read from the input", lua_tostring(state, 1));
}

void add_snapshot(Runtime& runtime) {
  define_query(runtime, "nodes", [&](lua_State* state) {
    const Cluster& cluster = runtime.current(state).handle.cluster();
    std::vector<NodeId> nodes;
    std::ranges::copy_if(cluster.catalog().nodes_by_name(), std::back_inserter(nodes),
                         [&](NodeId node) { return cluster.nodes().test(node); });
    push_each(state, nodes, [&](NodeId node) { runtime.push_node(state, node); });
  });
  define_query(runtime, "node", [&](lua_State* state) {
    const Cluster& cluster = runtime.current(state).handle.cluster();
    const NodeId node = cluster.catalog().find_node(text_at(state, 1));
    runtime.push_node(state, node != no_node && cluster.nodes().test(node) ? node : no_node);
  });
  define_query(runtime, "pods", [&](lua_State* state) {
    const Catalog& catalog = runtime.current(state).handle.catalog();
    std::set<PodId> victims;
    for (const Eviction& eviction : runtime.world.evictions()) victims.insert(eviction.victim);
    std::vector<PodId> pods;
    for (PodId id = 0; id < catalog.pod_count(); ++id) {
      const kube::Pod& pod = catalog.pod(id);
      const bool is_evicted = victims.contains(id) && runtime.world.cluster().node_of(id) == no_node;
      if (pod.finished || is_evicted || !runtime.world.cluster().exists(id)) continue;
      if (lua_isnoneornil(state, 1) || pod.meta.ns == text_at(state, 1)) pods.push_back(id);
    }
    push_each(state, pods, [&](PodId pod) { runtime.push_pod(state, pod); });
  });
  define_query(runtime, "pod", [&](lua_State* state) {
    runtime.push_pod(state, runtime.current(state).handle.cluster().find_pod(text_at(state, 1), text_at(state, 2)));
  });
}

}  // namespace

void add_listers(Runtime& runtime) {
  add_snapshot(runtime);
  define(runtime, "list", [&](lua_State* state) {
    return with_kind(state, runtime, [&](const auto& objects) {
      std::vector<const kube::Meta*> found;
      for (const auto& object : objects) {
        if (lua_isnoneornil(state, 2) || object.meta.ns == text_at(state, 2)) found.push_back(&object.meta);
      }
      push_each(state, found, [&](const kube::Meta* meta) { push_listed(state, *meta); });
    });
  });
  define(runtime, "get", [&](lua_State* state) {
    return with_kind(state, runtime, [&](const auto& objects) {
      const auto* object =
          lua_gettop(state) > 2 ? objects.find(text_at(state, 2), text_at(state, 3)) : objects.find(text_at(state, 2));
      if (object != nullptr) {
        push_listed(state, object->meta);
      } else {
        lua_pushnil(state);
      }
    });
  });
  define_query(runtime, "plugins", [&](lua_State* state) {
    const Profile& profile = runtime.current(state).handle.profile();
    lua_newtable(state);
    for (const Point point : all_points) {
      push_each(state, profile.at(point), [&](std::uint32_t at) {
        lua_newtable(state);
        set(state, "name", profile.plugins[at].kind.name);
        if (point == Point::score) set(state, "weight", profile.plugins[at].weight);
      });
      lua_setfield(state, -2, key_of(point).data());
    }
  });
  define_query(runtime, "extenders", [&](lua_State* state) {
    push_each(state, runtime.current(state).handle.extenders(), [&](const auto& extender) {
      lua_newtable(state);
      set(state, "url_prefix", extender->config.name);
      set(state, "weight", extender->config.weight);
      set(state, "ignorable", extender->config.ignorable);
    });
  });
  define_query(runtime, "profile",
               [&](lua_State* state) { push(state, runtime.current(state).handle.profile().scheduler_name); });
  define(runtime, "feature_gate", [&](lua_State* state) {
    const std::optional<bool> value =
        runtime.current(state).handle.catalog().release().feature_gates().find(text_at(state, 1));
    if (!value) return luaL_error(state, "there is no feature gate %s", lua_tostring(state, 1));
    push(state, *value);
    return 1;
  });
}

}  // namespace koord::sim::lua
