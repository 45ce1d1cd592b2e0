#pragma once

#include <array>
#include <vector>

#include "sim/framework/point.hpp"
#include "sim/script/sandbox.hpp"

namespace koord::sim::lua {

/// The functions that a script can define for a plugin.
enum class Callback {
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
constexpr int callback_count = 17;

struct CallbackInfo {
  Callback callback;
  /// The key in a script's table: "pre_filter".
  std::string_view key;
  /// The name in messages and records: "PreFilter".
  std::string_view name;
  /// Where a config enables it.
  std::optional<Point> point;
  /// Whether it has a Before and an After.
  bool is_wrappable = true;
};
const CallbackInfo& info_of(Callback callback);

/// A script's function, kept in the registry.
struct Function {
  int reference = LUA_NOREF;
  Place place;

  explicit operator bool() const { return reference != LUA_NOREF; }
};

struct Functions {
  std::array<Function, callback_count> by_callback;

  const Function& operator[](Callback callback) const { return by_callback[static_cast<int>(callback)]; }
  Function& operator[](Callback callback) { return by_callback[static_cast<int>(callback)]; }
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
