// The Handle's PreScore, Score and NormalizeScore stages. They follow RunPreScorePlugins and RunScorePlugins in
// pkg/scheduler/framework/runtime/framework.go.
#include <fmt/core.h>

#include "sim/framework/handle.hpp"
#include "sim/framework/record.hpp"

namespace koord::sim {
namespace {

/// For a record: in the sample's order.
ScoreList listed(const NodeSample& sample, const Scores& scores) {
  const auto [lowest, highest] = scores.range(sample);
  if (lowest == highest) return ScoreList(static_cast<std::int64_t>(lowest));
  std::vector<std::int64_t> list;
  list.reserve(sample.size());
  sample.for_each([&](NodeId node) { list.push_back(static_cast<std::int64_t>(scores[node])); });
  return ScoreList(list);
}

Status score_error(std::string_view stage, std::string_view plugin, std::string_view message) {
  return Status::error(fmt::format("running {} plugins: plugin \"{}\" failed with: {}", stage, plugin, message));
}

}  // namespace

Status Handle::run_pre_scores(Attempt& attempt, const NodeSample& sample) {
  active_scores_ = plugins_at(Point::score);
  for (const Slot& slot : plugins_at(Point::pre_score)) {
    const Status status = slot.plugin->pre_score(attempt, sample);
    record_call(attempt, Point::pre_score, slot.name, status);
    if (status.code == Code::skip) {
      std::erase_if(active_scores_, [&](const Slot& scorer) { return scorer.plugin == slot.plugin; });
    } else if (!status.ok()) {
      return plugin_error(Point::pre_score, slot.name, status);
    }
  }
  for (const Slot& slot : unprepared_scores_) {
    const std::string_view fault = slot.configured->kind.without_pre_score;
    if (!fault.empty()) return score_error("Score", slot.name, fault);
    slot.plugin->pre_score(attempt, sample);
  }
  return {};
}

Status Handle::run_score(const Slot& slot, Attempt& attempt, const NodeSample& sample, Scores& scores) {
  scores.set_all(0);
  if (const Status status = slot.plugin->score(attempt, sample, scores); !status.ok()) {
    return score_error("Score", slot.name, status.message);
  }
  ScoreList raw;
  if (attempt.record != nullptr) raw = listed(sample, scores);
  if (const Status status = slot.plugin->normalize_score(attempt, sample, scores); !status.ok()) {
    return score_error("Normalize on Score", slot.name, status.message);
  }
  if (runs_user_code_) {
    if (const auto [lowest, highest] = scores.range(sample); lowest < 0 || highest > max_score) {
      return Status::error(fmt::format(
          "applying score defaultWeights on Score plugins: plugin \"{}\" returns an invalid score {:.0f}, it "
          "should in the range of [0, 100] after normalizing",
          slot.name, lowest < 0 ? lowest : highest));
    }
  }
  if (attempt.record != nullptr) {
    attempt.record->scores.push_back({slot.name, slot.configured->weight, std::move(raw), listed(sample, scores)});
  }
  return {};
}

Status Handle::run_scores(Attempt& attempt, const NodeSample& sample, Scores& totals) {
  if (spare_scores_.empty()) spare_scores_.push_back(std::make_unique<Scores>(catalog()));
  std::unique_ptr<Scores> scores = std::move(spare_scores_.back());
  spare_scores_.pop_back();

  totals.set_all(0);
  Status status;
  // By position, because a script may run PreScore again from inside its Score.
  for (std::size_t at = 0; at < active_scores_.size() && status.ok(); ++at) {
    const Slot slot = active_scores_[at];
    status = run_score(slot, attempt, sample, *scores);
    if (scores->uniform() && attempt.record == nullptr) continue;
    totals.add_weighted(sample, *scores, static_cast<double>(slot.configured->weight));
  }
  spare_scores_.push_back(std::move(scores));
  return status;
}

Status Handle::try_scores(Attempt& attempt, const NodeSample& sample, Scores& totals) {
  std::vector<Slot> active = active_scores_;
  Status status = run_pre_scores(attempt, sample);
  if (status.ok()) status = run_scores(attempt, sample, totals);
  active_scores_ = std::move(active);
  return status;
}

}  // namespace koord::sim
