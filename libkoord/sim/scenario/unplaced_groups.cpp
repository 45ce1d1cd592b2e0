#include "sim/scenario/unplaced_groups.hpp"

#include <unordered_map>

#include "base/text.hpp"
#include "sim/scenario/remedy.hpp"

namespace koord::sim {
namespace {

/// Pods of one class differ only in name, so they have the same nearest node. Only the first few classes are asked.
std::vector<UnplacedGroup::Advice> advice_for(const UnplacedGroup& group, std::span<const PodResult> pods,
                                              Engine& engine) {
  constexpr std::size_t most_classes = 6;
  std::vector<UnplacedGroup::Advice> all;
  std::map<ClassId, std::optional<std::size_t>> advice_by_class;
  const auto position_of_advice = [&](PodId pod) -> std::optional<std::size_t> {
    std::vector<Remedy> nearest = remedies_for(pod, engine.scheduler(), 1);
    if (nearest.empty()) return std::nullopt;
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at].nearest.node == nearest[0].node && all[at].nearest.text() == nearest[0].text()) return at;
    }
    all.push_back({.nearest = std::move(nearest[0])});
    return all.size() - 1;
  };
  for (const std::size_t member : group.members) {
    const PodId pod = pods[member].id;
    if (engine.api().phase(pod) != Phase::pending) continue;
    const ClassId pod_class = engine.catalog().class_id(pod);
    if (!advice_by_class.contains(pod_class)) {
      if (advice_by_class.size() == most_classes) continue;
      advice_by_class[pod_class] = position_of_advice(pod);
    }
    if (const auto position = advice_by_class[pod_class]) all[*position].pods.push_back(&engine.catalog().pod(pod));
  }
  return all;
}

/// Equal for pods that fail for the same reasons, whatever the number of nodes behind each.
std::string grouping_key(const PodResult& pod, const Engine& engine) {
  if (engine.api().phase(pod.id) != Phase::pending) return pod.message;
  const std::vector<std::string_view>& reasons = engine.scheduler().outcome_of(pod.id)->parts.reasons;
  return reasons.empty() ? pod.message : join(reasons, "\n");
}

}  // namespace

std::vector<UnplacedGroup> group_unplaced(std::span<const PodResult> pods, Engine& engine, std::size_t groups_advised) {
  std::vector<UnplacedGroup> groups;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < pods.size(); ++at) {
    if (pods[at].reason.empty()) continue;
    const auto [position, is_new] = positions.try_emplace(grouping_key(pods[at], engine), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].members.push_back(at);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const UnplacedGroup& group) { return group.members.size(); });
  for (UnplacedGroup& group : std::span(groups).first(std::min(groups_advised, groups.size()))) {
    group.advice = advice_for(group, pods, engine);
  }
  return groups;
}

}  // namespace koord::sim
