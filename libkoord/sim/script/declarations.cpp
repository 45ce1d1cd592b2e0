#include "sim/script/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/text.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

constexpr CallbackInfo callbacks[callback_count] = {
    {Callback::pre_filter, "pre_filter", "PreFilter", Point::pre_filter},
    {Callback::filter, "filter", "Filter", Point::filter},
    {Callback::post_filter, "post_filter", "PostFilter", Point::post_filter},
    {Callback::pre_score, "pre_score", "PreScore", Point::pre_score},
    {Callback::score, "score", "Score", Point::score},
    {Callback::normalize_score, "normalize_score", "NormalizeScore", Point::score},
    {Callback::reserve, "reserve", "Reserve", Point::reserve},
    {Callback::unreserve, "unreserve", "Unreserve", Point::reserve},
    {Callback::permit, "permit", "Permit", Point::permit},
    {Callback::pre_bind, "pre_bind", "PreBind", Point::pre_bind},
    {Callback::bind, "bind", "Bind", Point::bind},
    {Callback::post_bind, "post_bind", "PostBind", Point::post_bind},
    {Callback::pre_enqueue, "pre_enqueue", "PreEnqueue", Point::pre_enqueue, false},
    {Callback::less, "less", "QueueSort", Point::queue_sort, false},
    {Callback::add_pod, "add_pod", "AddPod", std::nullopt, false},
    {Callback::remove_pod, "remove_pod", "RemovePod", std::nullopt, false},
    {Callback::configure, "configure", "configure", std::nullopt, false},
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
  for (const CallbackInfo& info : callbacks) {
    if (!declaration.wraps) {
      slots[std::string(info.key)] = &declaration.own[info.callback];
    } else if (info.is_wrappable) {
      slots[fmt::format("before_{}", info.key)] = &declaration.before[info.callback];
      slots[fmt::format("after_{}", info.key)] = &declaration.after[info.callback];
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

/// A declaration that the scheduler would never call is a slip, which must not pass for a plugin that did its work.
void refuse_if_idle(const Declaration& declaration) {
  const Points points = declaration.points();
  if (std::ranges::none_of(all_points, [&](Point point) { return points.has(point); })) {
    throw Error::bad_input(fmt::format("{} is given no function for any extension point", declaration.name),
                           declaration.place);
  }
  const Functions& own = declaration.own;
  if ((own[Callback::add_pod] || own[Callback::remove_pod]) && !own[Callback::filter]) {
    throw Error::bad_input("add_pod and remove_pod are called only for a plugin that has a filter", declaration.place);
  }
}

}  // namespace

const CallbackInfo& info_of(Callback callback) {
  return *std::ranges::find(callbacks, callback, &CallbackInfo::callback);
}

Points Declaration::points() const {
  Points points;
  for (const CallbackInfo& info : callbacks) {
    if (info.point && (own[info.callback] || before[info.callback] || after[info.callback])) points.add(*info.point);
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
        declarations.push_back({std::string(text_at(caller, 1)), wraps, calling_place(caller)});
        read_functions(caller, declarations.back());
        refuse_if_idle(declarations.back());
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
