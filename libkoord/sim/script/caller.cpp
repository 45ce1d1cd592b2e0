#include "sim/script/caller.hpp"

#include "sim/script/values.hpp"

namespace koord::sim::lua {
namespace {

Runtime::Push pushing(const Status* own) {
  return own != nullptr ? Runtime::Push([own](lua_State* state) { push(state, *own); }) : nullptr;
}

Runtime::Read reading(Status& status) {
  return [&status](lua_State* state) { status = status_at(state, 1, status); };
}

/// From the two results that begin at `first`.
Status read_score(lua_State* state, int first, std::optional<double>& score) {
  Status status;
  for (const int index : {first, first + 1}) {
    const int type = lua_type(state, index);
    if (type == LUA_TTABLE) {
      status = status_at(state, index);
    } else if (type != LUA_TNIL) {
      score = score_at(state, index);
    }
  }
  return status;
}

Status own_or_success(const Status* own) { return own != nullptr ? *own : Status(); }

}  // namespace

std::string_view Caller::keep_reason(const Status& status) const {
  const bool is_usable = status.is_rejection() || status.code == Code::error;
  if (!is_usable) return "a filter can neither wait nor skip";
  if (!handle.world().keeps(status.message)) runtime.sandbox.charge(status.message.size() + sizeof(std::string));
  return handle.world().keep(status.message);
}

Status Caller::on_node(const Function& function, Callback callback, Attempt& attempt, NodeId node, const Status* own) {
  Status status = own_or_success(own);
  runtime.call(
      function, {handle, plugin, callback, &attempt}, [&](lua_State* state) { runtime.push_node(state, node); },
      pushing(own), reading(status));
  return status;
}

Status Caller::pre_filter(const Function& function, Attempt& attempt, const Status* own) {
  Status status = own_or_success(own);
  const auto push_own = [&](lua_State* state) {
    if (own == nullptr) return;
    push(state, *own);
    if (!attempt.limit) return;
    *attempt.limit &= handle.cluster().nodes();
    push_each(state, NodeSample(*attempt.limit).list(), [&](NodeId node) { runtime.push_node(state, node); });
  };
  runtime.call(function, {handle, plugin, Callback::pre_filter, &attempt}, nullptr, push_own, [&](lua_State* state) {
    status = status_at(state, 1, status);
    if (lua_isnil(state, 2)) return;
    attempt.limit = handle.catalog().no_nodes();
    for_each_item(state, 2, [&](int item) { attempt.limit->set(runtime.node_at(state, item)); });
  });
  return status;
}

void Caller::filter_each(const Function& function, Attempt& attempt, NodeBatch& batch) {
  const auto ask = [&](lua_State* state, Runtime::NodeCalls& calls) {
    batch.for_each([&](NodeId node, auto refuse) {
      const int result = calls.call_with(node);
      if (lua_isnil(state, result)) return;
      const Status status = status_at(state, result);
      if (!status.ok()) refuse(status.is_rejection() ? status.code : Code::error, keep_reason(status));
    });
  };
  runtime.call_for_nodes(function, {handle, plugin, Callback::filter, &attempt}, ask);
}

PostFilterResult Caller::post_filter(const Function& function, Attempt& attempt, const Diagnosis& diagnosis,
                                     const PostFilterResult* own, Code if_nil) {
  PostFilterResult result = own != nullptr ? *own : PostFilterResult{{if_nil}};
  const auto push_refusals = [&](lua_State* state) {
    std::map<NodeId, Rejections> by_node;
    for (const Rejection& rejection : diagnosis.rejections) {
      for_each_bit(rejection.word, rejection.bits, [&](NodeId node) { by_node[node].push_back(rejection); });
    }
    lua_newtable(state);
    handle.cluster().nodes().for_each([&](NodeId node) {
      const Rejections& reasons = by_node[node];
      push(state, reasons.empty() ? diagnosis.pre_filter : status_of(reasons, node));
      if (!reasons.empty()) set(state, "plugin", reasons.front().plugin);
      lua_setfield(state, -2, handle.catalog().node_name(node).c_str());
    });
  };
  const auto push_own = [&](lua_State* state) {
    if (own == nullptr) return;
    push(state, own->status);
    runtime.push_node(state, own->nominated.value_or(no_node));
  };
  runtime.call(function, {handle, plugin, Callback::post_filter, &attempt, &diagnosis}, push_refusals, push_own,
               [&](lua_State* state) {
                 result.status = status_at(state, 1, result.status);
                 if (!lua_isnil(state, 2))
                   result.nominated = lua_toboolean(state, 2) != 0 ? runtime.node_at(state, 2) : no_node;
               });
  if (own != nullptr && result.status.message != own->status.message) {
    // What the plugin said about the parts of its own message no longer holds.
    return {result.status, result.nominated};
  }
  return result;
}

Status Caller::pre_score(const Function& function, Attempt& attempt, const NodeSample& sample, const Status* own) {
  Status status = own_or_success(own);
  const auto push_nodes = [&](lua_State* state) {
    push_each(state, sample.list(), [&](NodeId node) { runtime.push_node(state, node); });
  };
  runtime.call(function, {handle, plugin, Callback::pre_score, &attempt}, push_nodes, pushing(own), reading(status));
  return status;
}

Status Caller::score(const Function& function, Attempt& attempt, NodeId node, std::optional<double>& score) {
  Status status;
  const auto push_own = [&](lua_State* state) {
    if (score) push(state, static_cast<std::int64_t>(*score));
  };
  runtime.call(
      function, {handle, plugin, Callback::score, &attempt}, [&](lua_State* state) { runtime.push_node(state, node); },
      push_own, [&](lua_State* state) { status = read_score(state, 1, score); });
  return status;
}

Status Caller::score_each(const Function& function, Attempt& attempt, const NodeSample& sample, Scores& scores) {
  Status failure;
  double* values = scores.edit(sample);
  const auto ask = [&](lua_State* state, Runtime::NodeCalls& calls) {
    for (const NodeId node : sample.list()) {
      std::optional<double> score;
      if (Status status = read_score(state, calls.call_with(node), score); !status.ok()) {
        failure = std::move(status);
        return;
      }
      values[node] = score.value_or(0);
    }
  };
  runtime.call_for_nodes(function, {handle, plugin, Callback::score, &attempt}, ask);
  return failure;
}

Status Caller::normalize_score(const Function& function, Attempt& attempt, const NodeSample& sample, Scores& scores,
                               const Status* own) {
  Status status = own_or_success(own);
  int table = LUA_NOREF;
  const auto push_scores = [&](lua_State* state) {
    lua_newtable(state);
    sample.for_each([&](NodeId node) {
      set(state, handle.catalog().node_name(node).c_str(), static_cast<std::int64_t>(scores[node]));
    });
    lua_pushvalue(state, -1);
    table = luaL_ref(state, LUA_REGISTRYINDEX);
  };
  runtime.call(function, {handle, plugin, Callback::normalize_score, &attempt}, push_scores, pushing(own),
               [&](lua_State* state) {
                 status = status_at(state, 1, status);
                 lua_rawgeti(state, LUA_REGISTRYINDEX, table);
                 luaL_unref(state, LUA_REGISTRYINDEX, table);
                 double* values = scores.edit(sample);
                 sample.for_each([&](NodeId node) {
                   lua_getfield(state, -1, handle.catalog().node_name(node).c_str());
                   values[node] = score_at(state, -1);
                   lua_pop(state, 1);
                 });
               });
  return status;
}

PermitResult Caller::permit(const Function& function, Attempt& attempt, NodeId node, const PermitResult* own) {
  using Seconds = std::chrono::duration<double>;
  PermitResult result = own != nullptr ? *own : PermitResult();
  const auto push_own = [&](lua_State* state) {
    if (own == nullptr) return;
    push(state, own->status);
    push(state, Seconds(own->timeout).count());
  };
  runtime.call(
      function, {handle, plugin, Callback::permit, &attempt}, [&](lua_State* state) { runtime.push_node(state, node); },
      push_own,
      [&](lua_State* state) {
        const bool was_waiting = result.status.code == Code::wait;
        result.status = status_at(state, 1, result.status);
        if (result.status.code != Code::wait || (was_waiting && lua_isnil(state, 2))) return;
        if (lua_type(state, 2) != LUA_TNUMBER || !(lua_tonumber(state, 2) >= 0))
          luaL_error(state, "koord.wait() must be followed by the seconds to wait");
        constexpr double a_day = 86400;
        result.timeout = std::chrono::duration_cast<Duration>(Seconds(std::min(lua_tonumber(state, 2), a_day)));
      });
  return result;
}

}  // namespace koord::sim::lua
