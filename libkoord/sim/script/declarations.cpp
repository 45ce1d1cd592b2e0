#include "sim/script/declarations.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "base/text.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

constexpr HookInfo hooks[hook_count] = {
    {"pre_filter", "PreFilter", Point::pre_filter},
    {"filter", "Filter", Point::filter},
    {"post_filter", "PostFilter", Point::post_filter},
    {"pre_score", "PreScore", Point::pre_score},
    {"score", "Score", Point::score},
    {"normalize_score", "NormalizeScore", Point::score},
    {"reserve", "Reserve", Point::reserve},
    {"unreserve", "Unreserve", Point::reserve},
    {"permit", "Permit", Point::permit},
    {"pre_bind", "PreBind", Point::pre_bind},
    {"bind", "Bind", Point::bind},
    {"post_bind", "PostBind", Point::post_bind},
    {"pre_enqueue", "PreEnqueue", Point::pre_enqueue},
    {"less", "QueueSort", Point::queue_sort},
    {"add_pod", "AddPod"},
    {"remove_pod", "RemovePod"},
    {"configure", "configure"},
};

/// Takes the function at the top of the stack.
Function keep_function(lua_State* state, std::string object) {
  lua_Debug about;
  lua_pushvalue(state, -1);
  lua_getinfo(state, ">S", &about);
  Place place = about.source[0] == '@' ? Place{about.source + 1, static_cast<std::uint32_t>(about.linedefined)}
                                       : calling_place(state);
  place.object = std::move(object);
  return {luaL_ref(state, LUA_REGISTRYINDEX), std::move(place)};
}

/// Reads the table of functions that is the second argument.
void read_functions(lua_State* state, Declaration& declaration) {
  std::map<std::string, Function*, std::less<>> slots;
  for (int hook = 0; hook < (declaration.wraps ? wrappable_count : hook_count); ++hook) {
    if (declaration.wraps) {
      slots[fmt::format("before_{}", hooks[hook].key)] = &declaration.before.by_hook[hook];
      slots[fmt::format("after_{}", hooks[hook].key)] = &declaration.after.by_hook[hook];
    } else {
      slots[std::string(hooks[hook].key)] = &declaration.own.by_hook[hook];
    }
  }
  luaL_checktype(state, 2, LUA_TTABLE);
  for (lua_pushnil(state); lua_next(state, 2) != 0;) {
    const std::string key(lua_type(state, -2) == LUA_TSTRING ? text_at(state, -2) : "");
    const auto slot = slots.find(key);
    if (slot == slots.end()) {
      std::vector<std::string_view> known;
      for (const auto& [name, function] : slots) known.emplace_back(name);
      const std::string hint = did_you_mean(key, known);
      throw Error::bad_input(fmt::format("there is no function \"{}\" to define", key), declaration.place,
                             hint.empty() ? "there are " + join(known, ", ") : hint);
    }
    if (!lua_isfunction(state, -1)) throw Error::bad_input(key + " must be a function", declaration.place);
    *slot->second = keep_function(state, fmt::format("{} of {}", key, declaration.name));
  }
}

}  // namespace

const HookInfo& info_of(Hook hook) { return hooks[static_cast<int>(hook)]; }

Points Declaration::points() const {
  Points points;
  for (int hook = 0; hook < hook_count; ++hook) {
    if (hooks[hook].point && (own.by_hook[hook] || before.by_hook[hook] || after.by_hook[hook]))
      points.add(*hooks[hook].point);
  }
  return points;
}

void load_script(Sandbox& sandbox, const Source& source, std::deque<Declaration>& declarations) {
  const auto is_loading = std::make_shared<bool>(true);
  const Place place{source.file};
  sandbox.protect(place, [&](lua_State* state) {
    lua_newtable(state);
    add_status_makers(state);
    for (const bool wraps : {false, true}) {
      sandbox.push_function([&declarations, wraps, is_loading](lua_State* caller) {
        if (!*is_loading) return luaL_error(caller, "plugins can be declared only while the script loads");
        read_functions(caller, declarations.emplace_back(
                                   Declaration{std::string(text_at(caller, 1)), wraps, calling_place(caller)}));
        return 0;
      });
      lua_setfield(state, -2, wraps ? "wrap" : "plugin");
    }
    lua_setglobal(state, "koord");
    sandbox.run(source);
  });
  *is_loading = false;
}

}  // namespace koord::sim::lua
