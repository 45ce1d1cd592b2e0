#include "sim/script/values.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "sim/script/sandbox.hpp"

namespace koord::sim::lua {

void push(lua_State* state, const doc::Value& tree) {
  luaL_checkstack(state, 4, nullptr);
  switch (tree.type()) {
    case doc::Type::null: lua_pushnil(state); break;
    case doc::Type::boolean: push(state, tree.text() == "true"); break;
    case doc::Type::string: push(state, tree.text()); break;
    case doc::Type::array: push_each(state, tree.children(), [&](const doc::Value& item) { push(state, item); }); break;
    case doc::Type::number:
      if (const auto whole = parse_integer(tree.text())) {
        push(state, *whole);
      } else {
        push(state, parse_real(tree.text()).value_or(HUGE_VAL));
      }
      break;
    case doc::Type::object:
      lua_newtable(state);
      for (const doc::Value& member : tree.children()) {
        push(state, member.key());
        push(state, member);
        lua_rawset(state, -3);
      }
      break;
  }
}

void push(lua_State* state, const Status& status) {
  lua_createtable(state, 0, 3);
  set(state, "code", name_of(status.code));
  set(state, "message", status.message);
  set(state, "ok", status.ok());
}

std::string_view text_at(lua_State* state, int index) {
  std::size_t length = 0;
  const char* text = luaL_checklstring(state, index, &length);
  return {text, length};
}

std::string message_at(lua_State* state, int index) {
  constexpr std::size_t longest_ordinary = 1024;
  const std::string_view text = text_at(state, index);
  if (text.size() > longest_ordinary) Sandbox::of(state).charge(text.size());
  return std::string(text);
}

Status status_at(lua_State* state, int index, const Status& fallback) {
  if (lua_isnoneornil(state, index)) return fallback;
  index = lua_absindex(state, index);
  if (lua_istable(state, index) && lua_getfield(state, index, "code") == LUA_TSTRING) {
    const auto* code = std::ranges::find(all_codes, text_at(state, -1), [](Code one) { return name_of(one); });
    if (code != std::end(all_codes)) {
      const bool has_message = lua_getfield(state, index, "message") == LUA_TSTRING;
      Status status{*code, has_message ? message_at(state, -1) : ""};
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
  return std::trunc(score) + 0.0;  // the sum turns -0 into 0
}

void add_status_makers(lua_State* state) {
  constexpr std::pair<const char*, Code> makers[] = {
      {"success", Code::success},           {"error", Code::error}, {"unschedulable", Code::unschedulable},
      {"unresolvable", Code::unresolvable}, {"wait", Code::wait},   {"skip", Code::skip}};
  for (const auto& [name, code] : makers) {
    push(state, static_cast<int>(code));
    lua_pushcclosure(
        state,
        [](lua_State* caller) {
          const auto own = static_cast<Code>(lua_tointeger(caller, lua_upvalueindex(1)));
          const bool needs_reason = own == Code::error || own == Code::unschedulable || own == Code::unresolvable;
          push(caller, Status{own, std::string(needs_reason ? text_at(caller, 1) : "")});
          return 1;
        },
        1);
    lua_setfield(state, -2, name);
  }
}

}  // namespace koord::sim::lua
