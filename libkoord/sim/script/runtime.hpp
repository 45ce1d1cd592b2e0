#pragma once

#include "sim/framework/handle.hpp"
#include "sim/script/declarations.hpp"

namespace koord::sim::lua {

/// The user's files, which each run loads anew.
struct Program {
  std::vector<Source> sources;
  StallHandler on_stall;
};

/// On whose behalf a script is running.
struct Call {
  Handle& handle;
  std::string_view plugin;
  Callback callback;
  /// Null at PreEnqueue and QueueSort, and while a plugin is configured.
  Attempt* attempt = nullptr;
  /// Only at PostFilter.
  const Diagnosis* diagnosis = nullptr;
};

/// The scripts as one run of the scheduler has loaded them, with its pods and nodes as Lua objects. All of the run's
/// profiles share it.
class Runtime : public SharedState {
 public:
  explicit Runtime(World& world) : world(world) {}

  /// Runs the scripts the first time. `index` counts their declarations.
  const Declaration& declaration(const Program& program, std::size_t index);

  /// Pushes one argument or more.
  using Push = std::function<void(lua_State*)>;
  /// Finds the results at 1 and 2; those that are missing are nil.
  using Read = std::function<void(lua_State*)>;
  /// In an attempt, the arguments are the pod, then `leading`, then the cycle state, then `trailing`.
  void call(const Function& function, const Call& call, const Push& leading, const Push& trailing, const Read& read);

  /// Calls of one function in one attempt, each with the pod, a node and the cycle state.
  class NodeCalls {
   public:
    NodeCalls(Runtime& runtime, lua_State* state, const Function& function, const Attempt& attempt);
    /// Returns where its two results begin on the stack. They stay until the next call.
    int call_with(NodeId node);

   private:
    Runtime& runtime_;
    lua_State* state_;
    const Attempt& attempt_;
  };
  /// For Filter and Score, which are asked about hundreds of nodes. Entering the sandbox costs more than most calls do.
  void call_for_nodes(const Function& function, const Call& call,
                      const std::function<void(lua_State*, NodeCalls&)>& work);

  /// The innermost call. While the scripts load there is none, and this raises a Lua error.
  const Call& current(lua_State* state) const;

  // Each pod and each node is one Lua object for the whole run. `no_pod` and `no_node` are nil.
  void push_pod(lua_State* state, PodId pod);
  void push_node(lua_State* state, NodeId node);
  /// Take the object or its name, and raise a Lua error for anything else.
  PodId pod_at(lua_State* state, int index) const;
  NodeId node_at(lua_State* state, int index) const;

  World& world;
  Sandbox sandbox;

 private:
  void define_objects(lua_State* state);
  void push_cycle_state(lua_State* state, const Attempt& attempt);

  std::deque<Declaration> declarations_;
  const Call* current_ = nullptr;
  struct CycleState {
    std::uint64_t serial;
    int reference;
  };
  /// Of the current attempt, and of the pods that are waiting.
  std::map<PodId, CycleState> cycle_states_;
  PodId last_pod_ = no_pod;
  /// References to the tables that hold the objects by id.
  int pod_objects_ = LUA_NOREF, node_objects_ = LUA_NOREF;
};

// Each adds its functions to the table at the top of the stack, which becomes the global `handle`.
void add_listers(Runtime& runtime);
void add_scheduling(Runtime& runtime);
void add_claims(Runtime& runtime);

/// Adds one function to the table at the top of the stack. `body` returns the number of results that it pushed.
inline void define(Runtime& runtime, const char* name, std::function<int(lua_State*)> body) {
  runtime.sandbox.push_function(std::move(body));
  lua_setfield(runtime.sandbox.state(), -2, name);
}

/// The same for a body that pushes exactly one result.
template <typename Body>
void define_query(Runtime& runtime, const char* name, Body body) {
  define(runtime, name, [body](lua_State* state) {
    body(state);
    return 1;
  });
}

/// The same for a body that pushes none.
template <typename Body>
void define_action(Runtime& runtime, const char* name, Body body) {
  define(runtime, name, [body](lua_State* state) {
    body(state);
    return 0;
  });
}

}  // namespace koord::sim::lua
