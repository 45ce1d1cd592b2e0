#include "sim/script/values.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace koord::sim::lua {

void push(lua_State* state, const doc::Value& tree) {
  luaL_checkstack(state, 4, nullptr);
  switch (tree.type()) {
    case doc::Type::null: return lua_pushnil(state);
    case doc::Type::boolean: return push(state, tree.text() == "true");
    case doc::Type::string: return push(state, tree.text());
    case doc::Type::array: return push_each(state, tree.children(), [&](const doc::Value& item) { push(state, item); });
    case doc::Type::number:
      if (const auto whole = parse_integer(tree.text())) return push(state, *whole);
      return push(state, parse_real(tree.text()).value_or(HUGE_VAL));
    case doc::Type::object: break;
  }
  lua_newtable(state);
  for (const doc::Value& member : tree.children())
    push(state, member.key()), push(state, member), lua_rawset(state, -3);
}

void push(lua_State* state, const Status& status) {
  lua_createtable(state, 0, 3);
  set(state, "code", code_names[static_cast<int>(status.code)]);
  set(state, "message", status.message);
  set(state, "ok", status.ok());
}

std::string_view text_at(lua_State* state, int index) {
  std::size_t length = 0;
  const char* text = luaL_checklstring(state, index, &length);
  return {text, length};
}

Status status_at(lua_State* state, int index, const Status& fallback) {
  if (lua_isnoneornil(state, index)) return fallback;
  index = lua_absindex(state, index);
  if (lua_istable(state, index) && lua_getfield(state, index, "code") == LUA_TSTRING) {
    const auto* code = std::ranges::find(code_names, text_at(state, -1));
    if (code != std::end(code_names)) {
      const bool has_message = lua_getfield(state, index, "message") == LUA_TSTRING;
      Status status{static_cast<Code>(code - code_names), std::string(has_message ? text_at(state, -1) : "")};
      lua_pop(state, 2);
      return status;
    }
  }
  luaL_error(state, "expected a status, such as koord.unschedulable(\"why\"), or nil, but got %s",
             luaL_typename(state, index));
  return {};
}

double score_at(lua_State* state, int index) {
  // Sums of such scores stay exact in a double.
  constexpr double largest = 1e12;
  if (lua_type(state, index) != LUA_TNUMBER)
    luaL_error(state, "expected a score, but got %s", luaL_typename(state, index));
  const double score = lua_tonumber(state, index);
  if (!(std::abs(score) <= largest)) luaL_error(state, "%f is not a usable score", score);
  return std::trunc(score) + 0.0;
}

void add_status_makers(lua_State* state) {
  constexpr const char* names[] = {"success", "error", "unschedulable", "unresolvable", "wait", "skip"};
  for (int code = 0; code < std::ssize(names); ++code) {
    push(state, code);
    lua_pushcclosure(
        state,
        [](lua_State* caller) {
          const auto own = static_cast<Code>(lua_tointeger(caller, lua_upvalueindex(1)));
          const bool needs_reason = own == Code::error || own == Code::unschedulable || own == Code::unresolvable;
          push(caller, Status{own, std::string(needs_reason ? text_at(caller, 1) : "")});
          return 1;
        },
        1);
    lua_setfield(state, -2, names[code]);
  }
}

}  // namespace koord::sim::lua
