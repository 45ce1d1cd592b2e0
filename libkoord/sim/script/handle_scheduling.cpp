// The parts of a script's handle that act: trials, nominations, waiting pods and records.
#include "sim/framework/record.hpp"
#include "sim/script/host.hpp"
#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

/// The call, if it comes when the filters are prepared and none of them is at work.
const Call& call_between_stages(const Host& host, lua_State* state) {
  const Call& call = host.current(state);
  if (call.hook < Hook::post_filter || call.hook > Hook::normalize_score) {
    luaL_error(state, "this works only from post_filter to normalize_score, not in %s", info_of(call.hook).key.data());
  }
  return call;
}

bool has_option(lua_State* state, const char* name) {
  return lua_istable(state, 2) && lua_getfield(state, 2, name) != LUA_TNIL;
}

int try_filters(Host& host, lua_State* state) {
  const Call& call = call_between_stages(host, state);
  const NodeId node = host.node_at(state, 1);
  if (call.diagnosis != nullptr && call.diagnosis->pre_filter.code == Code::unresolvable)
    return push(state, call.diagnosis->pre_filter), 1;
  std::set<PodId> removed, added;
  if (has_option(state, "remove"))
    for_each_item(state, -1, [&](int item) { removed.insert(host.pod_at(state, item)); });
  if (has_option(state, "add")) for_each_item(state, -1, [&](int item) { added.insert(host.pod_at(state, item)); });
  for (const PodId pod : removed) {
    if (host.world.cluster().node_of(pod) != node)
      return luaL_error(state, "pod %s is not on that node", host.world.catalog().pod(pod).meta.key().c_str());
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

int try_scores(Host& host, lua_State* state) {
  const Call& call = call_between_stages(host, state);
  const Catalog& catalog = host.world.catalog();
  NodeSet nodes = catalog.no_nodes();
  for_each_item(state, 1, [&](int item) { nodes.set(host.node_at(state, item)); });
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

int evict(Host& host, lua_State* state) {
  const Call& call = host.current(state);
  const PodId victim = host.pod_at(state, 1);
  if (call.hook != Hook::post_filter) return luaL_error(state, "pods can be evicted only in post_filter");
  if (host.world.cluster().node_of(victim) == no_node) return luaL_error(state, "that pod is on no node");
  host.world.evict(victim, call.attempt->id, call.plugin);
  return 0;
}

void push_waiting(Host& host, lua_State* state, const WaitingPod& waiting) {
  lua_newtable(state);
  host.push_pod(state, waiting.pod);
  lua_setfield(state, -2, "pod");
  push_each(state, waiting.waits, [&](const WaitingPod::Wait& wait) { push(state, wait.plugin); });
  lua_setfield(state, -2, "plugins");
  set(state, "since", std::chrono::duration<double>(waiting.since).count());
}

void add_waiting(Host& host) {
  World& world = host.world;
  define(host, "waiting_pods", [&](lua_State* state) {
    std::vector<const WaitingPod*> undecided;
    for (const WaitingPod& waiting : world.waiting_pods()) {
      if (!waiting.is_decided()) undecided.push_back(&waiting);
    }
    return push_each(state, undecided, [&](const WaitingPod* waiting) { push_waiting(host, state, *waiting); }), 1;
  });
  define(host, "waiting_pod", [&](lua_State* state) {
    const WaitingPod* waiting = world.waiting_pod(host.pod_at(state, 1));
    return waiting != nullptr && !waiting->is_decided() ? push_waiting(host, state, *waiting) : lua_pushnil(state), 1;
  });
  define(host, "allow", [&](lua_State* state) {
    WaitingPod* waiting = world.waiting_pod(host.pod_at(state, 1));
    const std::string_view plugin = lua_isnoneornil(state, 2) ? host.current(state).plugin : text_at(state, 2);
    if (waiting != nullptr) waiting->allow(plugin);
    return push(state, waiting != nullptr), 1;
  });
  define(host, "reject", [&](lua_State* state) {
    WaitingPod* waiting = world.waiting_pod(host.pod_at(state, 1));
    const std::string_view message = text_at(state, 2);
    if (waiting != nullptr) waiting->reject(host.current(state).plugin, std::string(message));
    return push(state, waiting != nullptr), 1;
  });
  define(host, "now",
         [&](lua_State* state) { return push(state, std::chrono::duration<double>(world.now()).count()), 1; });
}

void add_records(Host& host) {
  define(host, "event", [&](lua_State* state) {
    const char* const types[] = {"Normal", "Warning", nullptr};
    const PodId pod = host.pod_at(state, 1);
    const bool is_warning = luaL_checkoption(state, 2, nullptr, types) == 1;
    host.machine.charge(text_at(state, 3).size() + text_at(state, 4).size() + sizeof(Event));
    return host.world.record_event(pod, is_warning, std::string(text_at(state, 3)), std::string(text_at(state, 4))), 0;
  });
  define(host, "annotate", [&](lua_State* state) {
    host.machine.charge(text_at(state, 2).size() + text_at(state, 3).size() + sizeof(kube::Labels::Entry));
    return host.world.annotate(host.pod_at(state, 1), text_at(state, 2), text_at(state, 3)), 0;
  });
  define(host, "add_custom_result", [&](lua_State* state) {
    const Attempt* attempt = host.current(state).attempt;
    const std::string_view key = text_at(state, 1), value = text_at(state, 2);
    if (attempt == nullptr) return luaL_error(state, "there is no attempt to add a result to");
    if (attempt->record == nullptr) return 0;
    host.machine.charge(key.size() + value.size() + sizeof(kube::Labels::Entry));
    attempt->record->custom_results[std::string(key)] = value;
    return 0;
  });
}

}  // namespace

void add_scheduling(Host& host) {
  define(host, "run_filters", [&](lua_State* state) { return try_filters(host, state); });
  define(host, "run_scores", [&](lua_State* state) { return try_scores(host, state); });
  define(host, "evict", [&](lua_State* state) { return evict(host, state); });
  define(host, "nominate", [&](lua_State* state) {
    return host.world.nominate(host.pod_at(state, 1), lua_isnoneornil(state, 2) ? no_node : host.node_at(state, 2)), 0;
  });
  define(host, "nominated_pods", [&](lua_State* state) {
    return push_each(state, host.world.nominated_to(host.node_at(state, 1)),
                     [&](PodId pod) { host.push_pod(state, pod); }),
           1;
  });
  define(host, "activate", [&](lua_State* state) { return host.world.activate(host.pod_at(state, 1)), 0; });
  add_waiting(host);
  add_records(host);
}

}  // namespace koord::sim::lua
