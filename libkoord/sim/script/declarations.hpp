#pragma once

#include <array>
#include <vector>

#include "sim/framework/point.hpp"
#include "sim/script/sandbox.hpp"

namespace koord::sim::lua {

/// The functions that a plugin can have. Those up to `post_bind` can be wrapped.
enum class Hook {
  pre_filter,
  filter,
  post_filter,
  pre_score,
  score,
  normalize_score,
  reserve,
  unreserve,
  permit,
  pre_bind,
  bind,
  post_bind,
  pre_enqueue,
  less,
  add_pod,
  remove_pod,
  configure
};
constexpr int wrappable_count = 12, hook_count = 17;

struct HookInfo {
  std::string_view key;   // as a script spells it
  std::string_view name;  // as messages do
  /// Where a config enables it.
  std::optional<Point> point;
};
const HookInfo& info_of(Hook hook);

/// A script's function, kept in the registry.
struct Function {
  int reference = LUA_NOREF;
  Place place;

  explicit operator bool() const { return reference != LUA_NOREF; }
};

struct Functions {
  std::array<Function, hook_count> by_hook;

  const Function& operator[](Hook hook) const { return by_hook[static_cast<int>(hook)]; }
};

/// One call of `koord.plugin` or `koord.wrap`.
struct Declaration {
  std::string name;
  bool wraps = false;
  Place place;
  Functions own, before, after;

  /// Those that it has a function for.
  Points points() const;
};

/// Runs a script, and adds what it declares.
void load_script(Sandbox& sandbox, const Source& source, std::deque<Declaration>& declarations);

}  // namespace koord::sim::lua
