// The parts of a script's handle that act: trials, nominations, waiting pods and records.
#include "sim/framework/record.hpp"
#include "sim/script/runtime.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

/// The call, if it comes when the filters are prepared and none of them is at work.
const Call& call_between_stages(const Runtime& runtime, lua_State* state) {
  const Call& call = runtime.current(state);
  constexpr Callback allowed[] = {Callback::post_filter, Callback::pre_score, Callback::score,
                                  Callback::normalize_score};
  if (std::ranges::count(allowed, call.callback) == 0) {
    luaL_error(state, "this works only from post_filter to normalize_score, not in %s",
               info_of(call.callback).key.data());
  }
  return call;
}

/// A misspelt option would be passed over, and the trial answer another question than was meant.
void check_options(lua_State* state) {
  if (lua_isnoneornil(state, 2)) return;
  luaL_checktype(state, 2, LUA_TTABLE);
  lua_pushnil(state);
  while (lua_next(state, 2) != 0) {
    lua_pop(state, 1);
    const std::string_view key = lua_type(state, -1) == LUA_TSTRING ? text_at(state, -1) : "";
    if (key != "add" && key != "remove" && key != "nominated") {
      luaL_error(state, "the options of run_filters are add, remove and nominated");
    }
  }
}

/// Pushes the option's value, if there is a table of options.
bool has_option(lua_State* state, const char* name) {
  return lua_istable(state, 2) && lua_getfield(state, 2, name) != LUA_TNIL;
}

int try_filters(Runtime& runtime, lua_State* state) {
  const Call& call = call_between_stages(runtime, state);
  const NodeId node = runtime.node_at(state, 1);
  check_options(state);
  if (call.diagnosis != nullptr && call.diagnosis->pre_filter.code == Code::unresolvable) {
    push(state, call.diagnosis->pre_filter);
    return 1;
  }
  std::set<PodId> removed, added;
  if (has_option(state, "remove"))
    for_each_item(state, -1, [&](int item) { removed.insert(runtime.pod_at(state, item)); });
  if (has_option(state, "add")) for_each_item(state, -1, [&](int item) { added.insert(runtime.pod_at(state, item)); });
  for (const PodId pod : removed) {
    if (runtime.world.cluster().node_of(pod) != node)
      return luaL_error(state, "pod %s is not on that node", runtime.world.catalog().pod(pod).meta.key().c_str());
  }
  const bool with_nominated = !has_option(state, "nominated") || lua_toboolean(state, -1) != 0;
  Rejections reasons;
  {
    NodeTrial trial(call.handle, *call.attempt, node);
    for (const PodId pod : removed) trial.remove(pod);
    for (const PodId pod : added) trial.add(pod);
    call.handle.passes(*call.attempt, node, reasons, with_nominated);
  }
  push(state, status_of(reasons, node));
  if (!reasons.empty()) set(state, "plugin", reasons.front().plugin);
  return 1;
}

int try_scores(Runtime& runtime, lua_State* state) {
  const Call& call = call_between_stages(runtime, state);
  const Catalog& catalog = runtime.world.catalog();
  NodeSet nodes = catalog.no_nodes();
  for_each_item(state, 1, [&](int item) { nodes.set(runtime.node_at(state, item)); });
  const NodeSample sample(nodes);
  AttemptRecord record{.scored = sample.list()};
  Attempt attempt = *call.attempt;
  attempt.record = &record;
  Scores totals(catalog);
  const Status status = sample.empty() ? Status() : call.handle.try_scores(attempt, sample, totals);
  lua_newtable(state);
  for (std::size_t at = 0; at < record.scored.size() && status.ok(); ++at) {
    lua_newtable(state);
    for (const auto& plugin : record.scores) set(state, std::string(plugin.plugin).c_str(), plugin.weighted_at(at));
    set(state, "total", record.total_at(at));
    lua_setfield(state, -2, catalog.node_name(record.scored[at]).c_str());
  }
  push(state, status);
  return 2;
}

int evict(Runtime& runtime, lua_State* state) {
  const Call& call = runtime.current(state);
  const PodId victim = runtime.pod_at(state, 1);
  if (call.callback != Callback::post_filter) return luaL_error(state, "pods can be evicted only in post_filter");
  if (runtime.world.cluster().node_of(victim) == no_node) return luaL_error(state, "that pod is on no node");
  runtime.world.evict(victim, call.attempt->id, call.plugin);
  return 0;
}

void push_waiting(Runtime& runtime, lua_State* state, const WaitingPod& waiting) {
  lua_newtable(state);
  runtime.push_pod(state, waiting.pod);
  lua_setfield(state, -2, "pod");
  push_each(state, waiting.waits, [&](const WaitingPod::Wait& wait) { push(state, wait.plugin); });
  lua_setfield(state, -2, "plugins");
  set(state, "since", std::chrono::duration<double>(waiting.since).count());
}

/// Raises a Lua error unless some profile runs this plugin at Permit, as allowing for any other would do nothing.
void check_permit_plugin(const Config& config, lua_State* state, std::string_view plugin) {
  for (const Profile& profile : config.profiles) {
    for (const std::uint32_t at : profile.at(Point::permit)) {
      if (profile.plugins[at].kind.name == plugin) return;
    }
  }
  luaL_error(state, "no plugin %s runs at Permit, so no pod waits for it", std::string(plugin).c_str());
}

void add_waiting(Runtime& runtime) {
  World& world = runtime.world;
  define_query(runtime, "waiting_pods", [&](lua_State* state) {
    std::vector<const WaitingPod*> undecided = world.waiting_pods().all();
    std::erase_if(undecided, [](const WaitingPod* waiting) { return waiting->is_decided(); });
    push_each(state, undecided, [&](const WaitingPod* waiting) { push_waiting(runtime, state, *waiting); });
  });
  define_query(runtime, "waiting_pod", [&](lua_State* state) {
    const WaitingPod* waiting = world.waiting_pod(runtime.pod_at(state, 1));
    if (waiting != nullptr && !waiting->is_decided()) {
      push_waiting(runtime, state, *waiting);
    } else {
      lua_pushnil(state);
    }
  });
  define_query(runtime, "allow", [&](lua_State* state) {
    WaitingPod* waiting = world.waiting_pod(runtime.pod_at(state, 1));
    const Call& call = runtime.current(state);
    const std::string_view plugin = lua_isnoneornil(state, 2) ? call.plugin : text_at(state, 2);
    if (waiting != nullptr) {
      check_permit_plugin(call.handle.config(), state, plugin);
      waiting->allow(plugin);
    }
    push(state, waiting != nullptr);
  });
  define_query(runtime, "reject", [&](lua_State* state) {
    WaitingPod* waiting = world.waiting_pod(runtime.pod_at(state, 1));
    std::string message = message_at(state, 2);
    if (waiting != nullptr) waiting->reject(runtime.current(state).plugin, std::move(message));
    push(state, waiting != nullptr);
  });
  define_query(runtime, "now",
               [&](lua_State* state) { push(state, std::chrono::duration<double>(world.now()).count()); });
}

void add_records(Runtime& runtime) {
  define_action(runtime, "event", [&](lua_State* state) {
    const char* const types[] = {"Normal", "Warning", nullptr};
    const PodId pod = runtime.pod_at(state, 1);
    const bool is_warning = luaL_checkoption(state, 2, nullptr, types) == 1;
    runtime.sandbox.charge(text_at(state, 3).size() + text_at(state, 4).size() + sizeof(Event));
    runtime.world.record_event(pod, is_warning, std::string(text_at(state, 3)), std::string(text_at(state, 4)));
  });
  define_action(runtime, "annotate", [&](lua_State* state) {
    runtime.sandbox.charge(text_at(state, 2).size() + text_at(state, 3).size() + sizeof(kube::Labels::Entry));
    runtime.world.annotate(runtime.pod_at(state, 1), text_at(state, 2), text_at(state, 3));
  });
  define(runtime, "add_custom_result", [&](lua_State* state) {
    const Attempt* attempt = runtime.current(state).attempt;
    const std::string_view key = text_at(state, 1), value = text_at(state, 2);
    if (attempt == nullptr) return luaL_error(state, "there is no attempt to add a result to");
    if (attempt->record == nullptr) return 0;
    runtime.sandbox.charge(key.size() + value.size() + sizeof(kube::Labels::Entry));
    attempt->record->custom_results[std::string(key)] = value;
    return 0;
  });
}

}  // namespace

void add_scheduling(Runtime& runtime) {
  define(runtime, "run_filters", [&](lua_State* state) { return try_filters(runtime, state); });
  define(runtime, "run_scores", [&](lua_State* state) { return try_scores(runtime, state); });
  define(runtime, "evict", [&](lua_State* state) { return evict(runtime, state); });
  define_action(runtime, "nominate", [&](lua_State* state) {
    runtime.world.nominate(runtime.pod_at(state, 1), lua_isnoneornil(state, 2) ? no_node : runtime.node_at(state, 2));
  });
  define_query(runtime, "nominated_pods", [&](lua_State* state) {
    push_each(state, runtime.world.nominated_to(runtime.node_at(state, 1)),
              [&](PodId pod) { runtime.push_pod(state, pod); });
  });
  define_action(runtime, "activate", [&](lua_State* state) { runtime.world.activate(runtime.pod_at(state, 1)); });
  add_waiting(runtime);
  add_records(runtime);
}

}  // namespace koord::sim::lua
