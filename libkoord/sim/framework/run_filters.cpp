// The Handle's PreFilter, Filter and PostFilter stages. They follow RunPreFilterPlugins, RunFilterPlugins,
// RunFilterPluginsWithNominatedPods and RunPostFilterPlugins in pkg/scheduler/framework/runtime/framework.go.
#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/record.hpp"

namespace koord::sim {

Status status_of(const Rejections& rejections, NodeId node) {
  Status status;
  for (const Rejection& rejection : rejections) {
    if (!rejection.covers(node)) continue;
    if (!status.ok()) status.message += ", ";
    status.message += rejection.reason;
    if (status.ok() || status.code == Code::unschedulable) status.code = rejection.code;
  }
  return status;
}

Status Handle::run_pre_filters(Attempt& attempt, std::vector<std::string_view>& limited_by) {
  world_.announce_attempt(attempt.id);
  active_filters_ = plugins_at(Point::filter);
  fixed_answers_.clear();
  std::optional<NodeSet> merged;
  Status verdict;
  for (const Slot& slot : plugins_at(Point::pre_filter)) {
    Status status = slot.plugin->pre_filter(attempt);
    record_call(attempt, Point::pre_filter, slot.name, status);
    std::optional<NodeSet> limit = std::exchange(attempt.limit, std::nullopt);
    if (status.code == Code::skip) {
      std::erase_if(active_filters_, [&](const Slot& filter) { return filter.plugin == slot.plugin; });
      continue;
    }
    if (status.code == Code::unresolvable) return status;
    if (status.code == Code::unschedulable) {
      verdict = std::move(status);
      continue;
    }
    if (!status.ok()) return plugin_error(Point::pre_filter, slot.name, status);
    if (!limit) continue;
    if (attempt.record != nullptr) attempt.record->limits.push_back({slot.name, *limit});
    limited_by.insert(std::upper_bound(limited_by.begin(), limited_by.end(), slot.name), slot.name);
    if (!merged) {
      merged = std::move(limit);
      continue;
    }
    *merged &= *limit;
    if (merged->none()) {
      return Status::unresolvable(
          fmt::format("node(s) didn't satisfy plugin(s) [{}] simultaneously", join(limited_by, " ")));
    }
  }
  prepare_filters_without_pre_filter(attempt);
  attempt.limit = std::move(merged);
  return verdict;
}

/// For the plugins that a profile enables at Filter and not at PreFilter: see PluginKind::without_pre_filter.
void Handle::prepare_filters_without_pre_filter(Attempt& attempt) {
  for (const Slot& slot : unprepared_filters_) {
    const std::string_view fault = slot.configured->kind.without_pre_filter;
    Status status = fault.empty() ? slot.plugin->pre_filter(attempt) : Status::error(std::string(fault));
    if (status.ok()) continue;
    // A plugin that would have skipped passes every node.
    fixed_answers_.emplace_back(slot.plugin, status.code == Code::skip ? Status() : std::move(status));
  }
}

/// Null for a filter that is to be asked.
const Status* Handle::fixed_answer_of(const Plugin* plugin) const {
  for (const auto& [unprepared, answer] : fixed_answers_) {
    if (unprepared == plugin) return &answer;
  }
  return nullptr;
}

void Handle::run_filter(const Slot& slot, Attempt& attempt, NodeBatch& batch) {
  const Status* fixed = fixed_answer_of(slot.plugin);
  if (fixed == nullptr) {
    slot.plugin->filter(attempt, batch);
  } else if (!fixed->ok()) {
    batch.reject_all(fixed->code, world_.keep(fixed->message));
  }
}

void Handle::run_filters(Attempt& attempt, NodeBatch& batch) {
  for (const Slot& slot : active_filters_) {
    if (!batch.begin(slot.name)) return;
    run_filter(slot, attempt, batch);
  }
}

void Handle::run_every_filter(Attempt& attempt, Rejections& log) {
  for (const Slot& slot : active_filters_) {
    std::vector<NodeBatch::Lane> lanes = NodeBatch::lanes_of(cluster().nodes());
    NodeBatch batch(lanes, log);
    if (batch.begin(slot.name)) run_filter(slot, attempt, batch);
  }
}

bool Handle::describe_filters(Attempt& attempt, FilterBasis& basis) {
  return std::ranges::all_of(active_filters_, [&](const Slot& slot) {
    return fixed_answer_of(slot.plugin) != nullptr || slot.plugin->describe_filter(attempt, basis);
  });
}

void Handle::run_filters_with_nominated(Attempt& attempt, NodeBatch& batch) {
  std::map<NodeId, std::vector<PodId>> nominated;
  for (const auto& [pod, node] : world_.nominations()) {
    if (pod == attempt.id || catalog().class_of(pod).priority < attempt.pod_class.priority) continue;
    const auto has_node = [at = NodeBatch::Lane::of(node)](const NodeBatch::Lane& lane) {
      return lane.word == at.word && (lane.passing & at.passing) != 0;
    };
    if (std::ranges::any_of(batch.lanes(), has_node)) nominated[node].push_back(pod);
  }
  for (const auto& [node, pods] : nominated) {
    NodeTrial trial(*this, attempt, node);
    for (const PodId pod : pods) trial.add(pod);
    if (passes(attempt, node, batch.log(), false)) continue;
    for (NodeBatch::Lane& lane : batch.lanes()) {
      if (lane.word == node / word_bits) lane.passing &= ~Bitset::bit_of(node);
    }
  }
  run_filters(attempt, batch);
}

bool Handle::passes(Attempt& attempt, NodeId node, Rejections& log, bool with_nominated) {
  NodeBatch::Lane lane = NodeBatch::Lane::of(node);
  NodeBatch batch({&lane, 1}, log);
  if (with_nominated) {
    run_filters_with_nominated(attempt, batch);
  } else {
    run_filters(attempt, batch);
  }
  return lane.passing != 0;
}

PostFilterResult Handle::run_post_filters(Attempt& attempt, const Diagnosis& diagnosis) {
  PostFilterResult merged{{Code::unschedulable}};
  if (plugins_at(Point::post_filter).empty() && catalog().release().has(kube::Behaviour::failure_clears_nomination)) {
    merged.nominated = no_node;
  }
  for (const Slot& slot : plugins_at(Point::post_filter)) {
    PostFilterResult result = slot.plugin->post_filter(attempt, diagnosis);
    record_call(attempt, Point::post_filter, slot.name, result.status);
    if (result.status.ok() || result.status.code == Code::unresolvable) return result;
    if (result.status.code != Code::unschedulable) {
      result.status.code = Code::error;
      result.nominated.reset();
      return result;
    }
    if (result.nominated) merged.nominated = result.nominated;
    if (result.status.message.empty()) continue;
    if (!merged.status.message.empty()) merged.status.message += ", ";
    if (result.preemption && !merged.preemption) {
      merged.preemption = result.preemption;
      merged.preemption->begins_at += merged.status.message.size();
    }
    if (result.idle_text.length > 0) {
      merged.idle_text = {merged.status.message.size() + result.idle_text.begins_at, result.idle_text.length};
    }
    merged.status.message += result.status.message;
  }
  return merged;
}

}  // namespace koord::sim
