#pragma once

#include <concepts>
#include <lua.hpp>

#include "doc/value.hpp"
#include "sim/framework/status.hpp"

/// Plain data on its way to and from Lua's stack.
namespace koord::sim::lua {

inline void push(lua_State* state, std::string_view text) { lua_pushlstring(state, text.data(), text.size()); }
inline void push(lua_State* state, std::same_as<bool> auto truth) { lua_pushboolean(state, truth); }
inline void push(lua_State* state, std::integral auto number)
  requires(!std::same_as<decltype(number), bool>)
{
  lua_pushinteger(state, static_cast<lua_Integer>(number));
}
inline void push(lua_State* state, std::floating_point auto number) { lua_pushnumber(state, number); }
void push(lua_State* state, const doc::Value& tree);
/// {code = "Unschedulable", message = "...", ok = false}
void push(lua_State* state, const Status& status);

/// Sets a member of the table at the top of the stack.
template <typename T>
void set(lua_State* state, const char* key, const T& value) {
  push(state, value);
  lua_setfield(state, -2, key);
}

/// Pushes an array. `push_one(item)` pushes each of its items.
template <typename Range, typename PushOne>
void push_each(lua_State* state, const Range& items, PushOne push_one) {
  lua_newtable(state);
  lua_Integer count = 0;
  for (const auto& item : items) {
    push_one(item);
    ++count;
    lua_rawseti(state, -2, count);
  }
}

/// Pushes a table of pairs whose keys are text.
template <typename Range>
void push_map(lua_State* state, const Range& entries) {
  lua_newtable(state);
  for (const auto& [key, value] : entries) {
    push(state, key);
    push(state, value);
    lua_rawset(state, -3);
  }
}

/// Calls `visit(index)` with the place on the stack of each item of an array.
template <typename Visit>
void for_each_item(lua_State* state, int array, Visit visit) {
  array = lua_absindex(state, array);
  if (!lua_istable(state, array)) luaL_error(state, "expected a list, but got %s", luaL_typename(state, array));
  for (lua_Unsigned at = 1; at <= lua_rawlen(state, array); ++at) {
    lua_rawgeti(state, array, static_cast<lua_Integer>(at));
    visit(lua_gettop(state));
    lua_pop(state, 1);
  }
}

// These raise a Lua error for a value of the wrong type.
std::string_view text_at(lua_State* state, int index);
/// Text that may be kept for each pod. A long one counts towards the scripts' memory.
std::string message_at(lua_State* state, int index);
/// Nil gives `fallback`.
Status status_at(lua_State* state, int index, const Status& fallback = {});
/// A fraction is cut off, as Go's conversion to an integer does.
double score_at(lua_State* state, int index);

/// Adds `success`, `unschedulable` and the other makers of a status to the table at the top of the stack.
void add_status_makers(lua_State* state);

}  // namespace koord::sim::lua
