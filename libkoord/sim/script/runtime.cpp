#include "sim/script/runtime.hpp"

namespace koord::sim::lua {

const Declaration& Runtime::declaration(const Program& program, std::size_t index) {
  if (declarations_.empty()) {
    sandbox.watch_for_stalls(program.on_stall);
    sandbox.protect({}, [&](lua_State* state) {
      define_objects(state);
      lua_newtable(state);
      add_listers(*this);
      add_scheduling(*this);
      add_claims(*this);
      lua_setglobal(state, "handle");
    });
    for (const Source& source : program.sources) load_script(sandbox, source, declarations_);
  }
  if (index >= declarations_.size())
    throw Error::bad_input("declares other plugins each time it is loaded", {program.sources.back().file});
  return declarations_[index];
}

const Call& Runtime::current(lua_State* state) const {
  if (current_ == nullptr) luaL_error(state, "the handle works only inside a plugin's functions");
  return *current_;
}

void Runtime::push_cycle_state(lua_State* state, const Attempt& attempt) {
  const auto forget = [&](PodId pod) {
    if (const auto entry = cycle_states_.extract(pod)) luaL_unref(state, LUA_REGISTRYINDEX, entry.mapped().reference);
  };
  if (last_pod_ != attempt.id && world.waiting_pod(last_pod_) == nullptr) forget(last_pod_);
  last_pod_ = attempt.id;
  auto known = cycle_states_.find(attempt.id);
  if (known == cycle_states_.end() || known->second.serial != attempt.serial) {
    forget(attempt.id);
    lua_newtable(state);
    known = cycle_states_.emplace(attempt.id, CycleState{attempt.serial, luaL_ref(state, LUA_REGISTRYINDEX)}).first;
  }
  lua_rawgeti(state, LUA_REGISTRYINDEX, known->second.reference);
}

void Runtime::call(const Function& function, const Call& call, const Push& leading, const Push& trailing,
                   const Read& read) {
  const Call* outer = std::exchange(current_, &call);
  sandbox.protect(function.place, [&](lua_State* state) {
    lua_rawgeti(state, LUA_REGISTRYINDEX, function.reference);
    if (call.attempt != nullptr) push_pod(state, call.attempt->id);
    if (leading) leading(state);
    if (call.attempt != nullptr) push_cycle_state(state, *call.attempt);
    if (trailing) trailing(state);
    lua_call(state, lua_gettop(state) - 1, 2);
    if (read) read(state);
  });
  current_ = outer;
}

Runtime::NodeCalls::NodeCalls(Runtime& runtime, lua_State* state, const Function& function, const Attempt& attempt)
    : runtime_(runtime), state_(state), attempt_(attempt) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, function.reference);
  runtime.push_pod(state, attempt.id);
}

int Runtime::NodeCalls::call_with(NodeId node) {
  constexpr int function_at = 1, pod_at = 2, results_at = 3;
  runtime_.sandbox.begin_next_call();
  lua_settop(state_, pod_at);
  lua_pushvalue(state_, function_at);
  lua_pushvalue(state_, pod_at);
  runtime_.push_node(state_, node);
  runtime_.push_cycle_state(state_, attempt_);
  lua_call(state_, 3, 2);
  return results_at;
}

void Runtime::call_for_nodes(const Function& function, const Call& call,
                             const std::function<void(lua_State*, NodeCalls&)>& work) {
  const Call* outer = std::exchange(current_, &call);
  sandbox.protect(function.place, [&](lua_State* state) {
    NodeCalls calls(*this, state, function, *call.attempt);
    work(state, calls);
  });
  current_ = outer;
}

}  // namespace koord::sim::lua
