#include "sim/framework/scheduling_cycle.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/framework/fit_message.hpp"
#include "sim/framework/record.hpp"

namespace koord::sim {

SchedulingCycle::Choice SchedulingCycle::choose(Handle& handle, Attempt& attempt) {
  if (handle.cluster().node_count() == 0) return {no_node, Status::unresolvable("no nodes available to schedule pods")};
  if (attempt.record != nullptr) {
    attempt.record->scanned = handle.catalog().no_nodes();
    attempt.record->with_own_status = handle.catalog().no_nodes();
  }
  Status status = find_feasible(handle, attempt);
  if (AttemptRecord* record = attempt.record) {
    std::ranges::copy_if(diagnosis_.rejections, std::back_inserter(record->rejections), &Rejection::bits);
    record->feasible = feasible_.size();
  }
  if (!status.ok()) return {no_node, std::move(status)};
  return feasible_.empty() ? give_up(handle, attempt) : pick_best(handle, attempt);
}

/// Fills `feasible_` and `diagnosis_`. Any status but success is an error: finding no node is none.
Status SchedulingCycle::find_feasible(Handle& handle, Attempt& attempt) {
  const Cluster& cluster = handle.cluster();
  Rejections& rejections = diagnosis_.rejections;
  rejections.clear();
  feasible_.clear();
  std::vector<std::string_view> limited_by;
  diagnosis_.pre_filter = handle.run_pre_filters(attempt, limited_by);
  if (!diagnosis_.pre_filter.ok()) return diagnosis_.pre_filter.is_rejection() ? Status() : diagnosis_.pre_filter;
  if (attempt.record != nullptr) {
    for (const Handle::Slot& slot : handle.active_filters()) attempt.record->filters.push_back(slot.name);
  }

  const NodeId nominated = handle.world().nominated_node(attempt.id);
  if (nominated != no_node && nominated_node_fits(handle, attempt, nominated)) return {};

  std::optional<NodeSet> limit = std::exchange(attempt.limit, std::nullopt);
  if (limit) *limit &= cluster.nodes();
  // Upstream names the plugin that refused the nominated node among those that set the limit.
  if (limit && !rejections.empty() && std::ranges::count(limited_by, rejections.front().plugin) == 0) {
    limited_by.insert(std::ranges::upper_bound(limited_by, rejections.front().plugin), rejections.front().plugin);
  }
  // That node keeps its reasons, unless the scan comes to it again.
  const bool keeps_reasons = limit && !rejections.empty() && !limit->test(nominated);
  if (!keeps_reasons) rejections.clear();
  const Status status = limit
                            ? scan_.run(handle, attempt, *limit, limit->count(), feasible_, rejections)
                            : scan_.run(handle, attempt, cluster.nodes(), cluster.node_count(), feasible_, rejections);
  if (!status.ok()) return status;
  if (nominated != no_node) scan_.count_failed_node(nominated, handle.catalog());
  if (Status refusal = run_extender_filters(handle, attempt); !refusal.ok()) return refusal;

  if (attempt.record != nullptr) {
    for (const Rejection& rejection : rejections)
      attempt.record->with_own_status.word(rejection.word) |= rejection.bits;
  }
  if (keeps_reasons) limit->set(nominated);
  if (limit && (feasible_.empty() || attempt.record != nullptr))
    reject_nodes_outside(*limit, limited_by, handle.world());
  return {};
}

void SchedulingCycle::reject_nodes_outside(const NodeSet& limit, std::span<const std::string_view> limited_by,
                                           World& world) {
  const std::string_view plugins = world.keep(join(limited_by, " "));
  excluded_reason_ = world.keep(fmt::format("node(s) didn't satisfy plugin(s) [{}]", plugins));
  for (std::uint32_t word = 0; word < limit.word_count(); ++word) {
    const std::uint64_t outside = world.cluster().nodes().word(word) & ~limit.word(word);
    diagnosis_.rejections.push_back({plugins, excluded_reason_, outside, word, Code::unresolvable});
  }
}

/// If a filter refuses the node, its reasons stay in `diagnosis_`.
bool SchedulingCycle::nominated_node_fits(Handle& handle, Attempt& attempt, NodeId node) {
  if (handle.passes(attempt, node, diagnosis_.rejections)) {
    feasible_.add(node / word_bits, Bitset::bit_of(node));
    if (run_extender_filters(handle, attempt).ok() && !feasible_.empty()) {
      if (attempt.record != nullptr) {
        attempt.record->scanned.set(node);
        attempt.record->took_nominated_node = true;
      }
      return true;
    }
    diagnosis_.rejections.clear();
  }
  attempt.has_bare_nodes = false;
  return false;
}

Status SchedulingCycle::run_extender_filters(Handle& handle, Attempt& attempt) {
  World& world = handle.world();
  for (const std::shared_ptr<Extender>& extender : handle.extenders()) {
    const ExtenderConfig& config = extender->config;
    if (feasible_.empty() || config.filter_verb.empty() || !config.is_interested_in(attempt.spec())) continue;
    const auto reply = extender->filter(world, attempt, feasible_.list());
    if (!reply && !config.ignorable) return Status::error(reply.error());
    if (!reply) {
      world.notes().warn("extender-passed-over",
                         fmt::format("extender {} is ignorable, and was passed over: {}", config.name, reply.error()));
      continue;
    }
    for (const auto& [node, status] : reply->failed) {
      diagnosis_.rejections.push_back(
          {config.name, world.keep(status.message), Bitset::bit_of(node), node / word_bits, status.code});
    }
    attempt.has_bare_nodes = attempt.has_bare_nodes || reply->as_objects;
    NodeSet passed = handle.catalog().no_nodes();
    for (const NodeId node : reply->passed) passed.set(node);
    passed &= handle.cluster().nodes();
    feasible_ = NodeSample(passed);
  }
  return {};
}

void SchedulingCycle::add_extender_scores(Handle& handle, Attempt& attempt) {
  // An extender scores out of 10 and a plugin out of 100, so a node gains score * weight * 10.
  constexpr std::int64_t scale = 10;
  for (const std::shared_ptr<Extender>& extender : handle.extenders()) {
    const ExtenderConfig& config = extender->config;
    if (config.prioritize_verb.empty() || !config.is_interested_in(attempt.spec())) continue;
    const std::vector<NodeId> nodes = feasible_.list();
    const auto reply = extender->prioritize(handle.world(), attempt, nodes);
    if (!reply) {
      handle.world().notes().warn("extender-gave-no-scores",
                                  fmt::format("extender {} gave no scores: {}", config.name, reply.error()));
      continue;
    }
    std::vector<std::int64_t> by_node(handle.catalog().node_count()), raw;
    constexpr std::int64_t largest = 1 << 20;  // keeps totals exact in a double
    for (const auto& [node, score] : *reply) by_node[node] += std::clamp(score, -largest, largest);
    double* totals = totals_.edit(feasible_);
    for (const NodeId node : nodes) {
      raw.push_back(by_node[node]);
      totals[node] += static_cast<double>(by_node[node]) * static_cast<double>(config.weight * scale);
    }
    if (attempt.record != nullptr)
      attempt.record->scores.push_back({config.name, config.weight * scale, ScoreList(raw), ScoreList(raw)});
  }
}

SchedulingCycle::Choice SchedulingCycle::pick_best(Handle& handle, Attempt& attempt) {
  totals_.set_all(0);
  if (feasible_.size() > 1 && (!handle.plugins_at(Point::score).empty() || !handle.extenders().empty())) {
    if (attempt.has_bare_nodes) {
      handle.world().notes().warn(
          "extender-returns-nodes",
          "an extender returns whole Node objects, so kube-scheduler scores those nodes as if they had no pods and no "
          "images; with nodeCacheCapable and NodeNames it does not");
    }
    if (attempt.record != nullptr) attempt.record->scored = feasible_.list();
    Status status = handle.run_pre_scores(attempt, feasible_);
    if (status.ok()) status = handle.run_scores(attempt, feasible_, totals_);
    if (!status.ok()) return {no_node, std::move(status)};
    add_extender_scores(handle, attempt);
  }
  totals_.find_best(feasible_, best_);

  const World::Ranking rank_of = handle.world().ranking_for(attempt.id);
  NodeId chosen = no_node;
  std::uint64_t lowest = UINT64_MAX;
  best_.for_each([&](NodeId node) {
    const std::uint64_t rank = rank_of(node);
    if (rank > lowest) return;
    chosen = node;
    lowest = rank;
  });
  if (attempt.record != nullptr) {
    attempt.record->tied = best_.list();
    attempt.record->chosen = chosen;
  }
  return {chosen};
}

/// Words the pod's message, and runs PostFilter.
SchedulingCycle::Choice SchedulingCycle::give_up(Handle& handle, Attempt& attempt) {
  World& world = handle.world();
  const std::uint32_t node_count = handle.cluster().node_count();
  Choice choice{.status = {Code::unschedulable}};
  std::string& message = choice.status.message;
  if (diagnosis_.pre_filter.ok()) {
    FitMessage counted;
    counted.add(diagnosis_.rejections);
    if (!handle.catalog().release().has(kube::Behaviour::excluded_nodes_in_message)) counted.remove(excluded_reason_);
    message = counted.text(node_count);
    choice.parts.reasons = counted.reasons();
  } else {
    message = FitMessage::of_all(node_count, diagnosis_.pre_filter.message);
    choice.parts.reasons = {world.keep(diagnosis_.pre_filter.message)};
  }
  if (!attempt.runs_post_filters) return choice;

  const PostFilterResult result = handle.run_post_filters(attempt, diagnosis_);
  choice.made_room = result.status.ok();
  if (result.nominated) {
    world.nominate(attempt.id, *result.nominated);
    if (attempt.record != nullptr) attempt.record->nominated = *result.nominated;
  }
  std::string_view said = result.status.message;
  if (said.empty()) return choice;
  message += ' ';
  if (result.preemption) choice.parts.preemption_at = message.size() + result.preemption->begins_at;
  choice.parts.idle_text = {message.size() + result.idle_text.begins_at, result.idle_text.length};
  message += said;
  if (result.preemption && result.preemption->counts_nodes) said = said.substr(0, result.preemption->begins_at);
  if (!said.empty()) choice.parts.reasons.push_back(world.keep(said));
  return choice;
}

}  // namespace koord::sim
