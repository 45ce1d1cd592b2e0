// Pods and nodes as scripts see them.
#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/write/encode.hpp"
#include "sim/script/runtime.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

constexpr const char *pod_type = "pod", *node_type = "node";

struct Member {
  std::string_view name;
  void (*push)(Runtime& runtime, lua_State* state, std::uint32_t id);
  /// It never changes, so it is made once.
  bool is_fixed = true;
};

const kube::Pod& pod_of(Runtime& runtime, PodId id) { return runtime.world.catalog().pod(id); }
const kube::Node& node_of(Runtime& runtime, NodeId id) { return runtime.world.catalog().node(id); }

void push_annotations(lua_State* state, const kube::Meta& meta) {
  push_map(state, meta.annotations);
  const doc::Document document = meta.document.unpacked();
  for (const doc::Field annotation : document.root()["metadata"]["annotations"].members()) {
    set(state, std::string(annotation.key()).c_str(), annotation.value().text());
  }
}

template <typename Write>
void push_manifest(lua_State* state, Write write) {
  push(state, doc::parse_json(doc::json_text(write), "a manifest").root().value());
}

/// A table by resource name, in which a missing resource reads as 0.
template <typename AmountOf>
void push_amounts(lua_State* state, const Catalog& catalog, AmountOf amount_of) {
  lua_newtable(state);
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    const bool is_own = id != resource::non_zero_cpu && id != resource::non_zero_memory;
    if (const std::int64_t amount = is_own ? amount_of(id) : 0; amount != 0)
      set(state, catalog.allocatable(id).name.c_str(), amount);
  }
  luaL_setmetatable(state, "amounts");
}

// clang-format off
#define KOORD_MEMBER [](Runtime& runtime, lua_State* state, std::uint32_t id)
const Member pod_members[] = {
    {"name", KOORD_MEMBER { push(state, pod_of(runtime, id).meta.name); }},
    {"namespace", KOORD_MEMBER { push(state, pod_of(runtime, id).meta.ns); }},
    {"key", KOORD_MEMBER { push(state, pod_of(runtime, id).meta.key()); }},
    {"labels", KOORD_MEMBER { push_map(state, pod_of(runtime, id).meta.labels); }},
    {"annotations", KOORD_MEMBER { push_annotations(state, pod_of(runtime, id).meta); }},
    {"priority", KOORD_MEMBER { push(state, runtime.world.catalog().class_of(id).priority); }},
    {"requests", KOORD_MEMBER {
       const Catalog& catalog = runtime.world.catalog();
       push_amounts(state, catalog, [&](ResourceId of) { return amount_of(catalog.class_of(id).wants, of); });
     }},
    {"owner", KOORD_MEMBER {
       const kube::Owner& owner = pod_of(runtime, id).meta.controller;
       if (!owner) {
         lua_pushnil(state);
         return;
       }
       lua_newtable(state);
       set(state, "kind", owner.kind);
       set(state, "name", owner.name);
     }},
    {"manifest", KOORD_MEMBER { push_manifest(state, [&](doc::Writer& out) { write_pod(out, pod_of(runtime, id)); }); }},
    {"node", KOORD_MEMBER { runtime.push_node(state, runtime.world.cluster().node_of(id)); }, false},
    {"nominated_node", KOORD_MEMBER { runtime.push_node(state, runtime.world.nominated_node(id)); }, false},
};

const Member node_members[] = {
    {"name", KOORD_MEMBER { push(state, node_of(runtime, id).meta.name); }},
    {"labels", KOORD_MEMBER { push_map(state, node_of(runtime, id).meta.labels); }},
    {"annotations", KOORD_MEMBER { push_annotations(state, node_of(runtime, id).meta); }},
    {"unschedulable", KOORD_MEMBER { push(state, node_of(runtime, id).unschedulable || runtime.world.cluster().cordoned().test(id)); }},
    {"taints", KOORD_MEMBER {
       push_each(state, node_of(runtime, id).taints, [&](const kube::Taint& taint) {
         lua_newtable(state);
         set(state, "key", taint.key);
         set(state, "value", taint.value);
         set(state, "effect", effect_name(taint.effect));
       });
     }},
    {"allocatable", KOORD_MEMBER {
       const Catalog& catalog = runtime.world.catalog();
       push_amounts(state, catalog, [&](ResourceId of) { return catalog.allocatable(of).amount[id]; });
     }},
    {"manifest", KOORD_MEMBER { push_manifest(state, [&](doc::Writer& out) { write_node(out, node_of(runtime, id)); }); }},
    {"requested", KOORD_MEMBER {
       const Cluster& cluster = runtime.world.cluster();
       push_amounts(state, cluster.catalog(), [&](ResourceId of) {
         return cluster.catalog().allocatable(of).amount[id] - cluster.usage(of).free[id];
       });
     }, false},
    {"pods", KOORD_MEMBER {
       const std::set<PodId> pods(runtime.world.cluster().pods_on(id).begin(), runtime.world.cluster().pods_on(id).end());
       push_each(state, pods, [&](PodId pod) { runtime.push_pod(state, pod); });
     }, false},
};
#undef KOORD_MEMBER
// clang-format on

std::uint32_t id_at(lua_State* state, int index, const char* type) {
  return *static_cast<std::uint32_t*>(luaL_checkudata(state, index, type));
}

int push_member(Runtime& runtime, lua_State* state, const char* type, std::span<const Member> members) {
  const std::uint32_t id = id_at(state, 1, type);
  const auto member = std::ranges::find(members, text_at(state, 2), &Member::name);
  if (member == members.end()) {
    std::vector<std::string_view> names;
    for (const Member& known : members) names.push_back(known.name);
    return luaL_error(state, "a %s has no member \"%s\"; it has %s", type, lua_tostring(state, 2),
                      join(names, ", ").c_str());
  }
  const int slot = static_cast<int>(member - members.begin()) + 1;
  member->push(runtime, state, id);
  if (member->is_fixed) {
    lua_pushvalue(state, -1);
    lua_setiuservalue(state, 1, slot);
  }
  return 1;
}

/// An object's __index. Most reads are of a member that has been made before, and need nothing of the scheduler.
/// Its upvalues are the slots of the fixed members by name, and the function that makes a member.
int read_member(lua_State* state) {
  lua_pushvalue(state, 2);
  lua_rawget(state, lua_upvalueindex(1));
  const auto slot = static_cast<int>(lua_tointeger(state, -1));
  if (slot != 0 && lua_getiuservalue(state, 1, slot) != LUA_TNIL) return 1;
  lua_pushvalue(state, lua_upvalueindex(2));
  lua_pushvalue(state, 1);
  lua_pushvalue(state, 2);
  lua_call(state, 2, 1);
  return 1;
}

/// Sets __index in the table at the top of the stack.
void define_members(Runtime& runtime, lua_State* state, const char* type, std::span<const Member> members) {
  lua_newtable(state);
  for (std::size_t at = 0; at < members.size(); ++at) {
    if (members[at].is_fixed) set(state, std::string(members[at].name).c_str(), at + 1);
  }
  runtime.sandbox.push_function(
      [&runtime, type, members](lua_State* caller) { return push_member(runtime, caller, type, members); });
  lua_pushcclosure(state, read_member, 2);
  lua_setfield(state, -2, "__index");
}

/// `objects` refers to the table of those that have been made, by id.
void push_object(lua_State* state, const char* type, int objects, std::uint32_t id, int member_count) {
  static_assert(no_pod == no_node);
  if (id == no_pod) {
    lua_pushnil(state);
    return;
  }
  lua_rawgeti(state, LUA_REGISTRYINDEX, objects);
  if (lua_rawgeti(state, -1, id) == LUA_TNIL) {
    lua_pop(state, 1);
    *static_cast<std::uint32_t*>(lua_newuserdatauv(state, sizeof id, member_count)) = id;
    luaL_setmetatable(state, type);
    lua_pushvalue(state, -1);
    lua_rawseti(state, -3, id);
  }
  lua_replace(state, -2);
}

}  // namespace

void Runtime::define_objects(lua_State* state) {
  for (int* objects : {&pod_objects_, &node_objects_}) {
    lua_newtable(state);
    *objects = luaL_ref(state, LUA_REGISTRYINDEX);
  }
  for (const char* type : {pod_type, node_type}) {
    const bool is_pod = type == pod_type;
    luaL_newmetatable(state, type);
    set(state, "__metatable", false);
    define_members(*this, state, type, is_pod ? std::span<const Member>(pod_members) : node_members);
    define_query(*this, "__tostring", [=](lua_State* caller) { lua_getfield(caller, 1, is_pod ? "key" : "name"); });
    define_query(*this, "__lt", [](lua_State* caller) {
      const std::string left = luaL_tolstring(caller, 1, nullptr);
      push(caller, left < luaL_tolstring(caller, 2, nullptr));
    });
  }
  luaL_newmetatable(state, "amounts");
  set(state, "__metatable", false);
  define_query(*this, "__index", [](lua_State* caller) { push(caller, 0); });
}

void Runtime::push_pod(lua_State* state, PodId pod) {
  push_object(state, pod_type, pod_objects_, pod, std::size(pod_members));
}
void Runtime::push_node(lua_State* state, NodeId node) {
  push_object(state, node_type, node_objects_, node, std::size(node_members));
}

PodId Runtime::pod_at(lua_State* state, int index) const {
  if (lua_type(state, index) != LUA_TSTRING) return id_at(state, index, pod_type);
  const std::string_view key = text_at(state, index);
  const std::size_t slash = key.find('/');
  const PodId pod = world.cluster().find_pod(key.substr(0, slash), key.substr(slash + 1));
  if (pod == no_pod) luaL_error(state, "there is no pod %s", key.data());
  return pod;
}

NodeId Runtime::node_at(lua_State* state, int index) const {
  const NodeId node = lua_type(state, index) == LUA_TSTRING ? world.catalog().find_node(text_at(state, index))
                                                            : id_at(state, index, node_type);
  if (node == no_node || !world.cluster().nodes().test(node))
    luaL_error(state, "there is no node %s", luaL_tolstring(state, index, nullptr));
  return node;
}

}  // namespace koord::sim::lua
