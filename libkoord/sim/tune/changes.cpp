#include "sim/tune/changes.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/tune/config_settings.hpp"

namespace koord::sim::tuning {
namespace {

std::string text_of(std::int64_t weight, Scorer) { return weight == 0 ? "off" : std::to_string(weight); }

std::string text_of(const Strategy& strategy, Scorer) {
  std::string text(name_of(strategy.type));
  for (const auto [utilization, score] : strategy.shape) text += fmt::format(" {}%:{}", utilization, score);
  return text;
}

std::string text_of(const Resources& resources, Scorer scorer) {
  std::vector<std::string> parts;
  for (const auto& [name, weight, packs] : resources) {
    parts.push_back(weight == 1 ? name : fmt::format("{} x{}", name, weight));
    if (scorer == Scorer::fit_plus) parts.back() += packs ? " (most)" : " (least)";
  }
  return parts.empty() ? "none" : join(parts, ", ");
}

/// "a, b and c"
std::string listed_with_and(std::vector<std::string> words) {
  if (words.size() < 2) return join(words, "");
  const std::string last = std::move(words.back());
  words.pop_back();
  return join(words, ", ") + " and " + last;
}

std::string what_it_scores(const Parameter& parameter) {
  switch (parameter.scorer) {
    case Scorer::preference: break;
    case Scorer::fit:
    case Scorer::numa:
    case Scorer::fit_plus: return "How full a node is";
    case Scorer::balance: return "How evenly a node's resources are used";
    case Scorer::devices: return "How full a node's GPUs are";
  }
  return "This plugin's score";
}

/// The plugins for pods' and nodes' preferences that had at least the parameter's weight in the start, and now have
/// less.
std::vector<std::string> newly_outweighed(const Config& start, const SearchSpace& space, const Settings& settings,
                                          std::size_t at) {
  const Profile& profile = start.profiles[space.parameters[at].profile];
  std::vector<std::string> names;
  for (const std::uint32_t position : profile.at(Point::score)) {
    const ConfiguredPlugin& other = profile.plugins[position];
    if (!is_one_of(other.kind.name, {"TaintToleration", "NodeAffinity", "PodTopologySpread", "InterPodAffinity",
                                     "LoadAwareScheduling"})) {
      continue;
    }
    std::int64_t weight = other.weight;
    for (std::size_t each = 0; each < settings.size(); ++each) {
      if (space.parameters[each].is_of_same_plugin(
              {.profile = space.parameters[at].profile, .plugin = other.kind.name}))
        weight = std::get<std::int64_t>(settings[each]);
    }
    if (std::get<std::int64_t>(space.start[at]) <= other.weight && std::get<std::int64_t>(settings[at]) > weight)
      names.push_back(other.kind.name);
  }
  return names;
}

std::string effect_of_weight(const Config& start, const SearchSpace& space, const Settings& settings, std::size_t at) {
  const std::int64_t from = std::get<std::int64_t>(space.start[at]), to = std::get<std::int64_t>(settings[at]);
  const std::string subject = what_it_scores(space.parameters[at]);
  if (to == 0) return subject + " no longer counts in this plugin.";
  if (to < from) return subject + " counts for less.";
  const std::vector<std::string> outweighed = newly_outweighed(start, space, settings, at);
  if (outweighed.empty()) return subject + " counts for more.";
  return fmt::format("{} counts for more, and now outweighs {}.", subject, listed_with_and(outweighed));
}

std::string effect_of_shape(const std::vector<ShapePoint>& shape) {
  const auto at_score = [&](std::int64_t score) {
    const auto first = std::ranges::find(shape, score, &ShapePoint::score);
    const auto past = std::ranges::find_if(first, shape.end(), [&](ShapePoint point) { return point.score != score; });
    // The score is level beyond the outer points.
    const std::int64_t from = first == shape.begin() ? 0 : first->utilization;
    const std::int64_t to = past == shape.end() ? 100 : std::prev(past)->utilization;
    return from == to ? fmt::format("{}%", from) : fmt::format("{}% to {}%", from, to);
  };
  const auto [lowest, highest] = std::ranges::minmax(shape, {}, &ShapePoint::score);
  if (lowest.score == highest.score) return "It gives every node the same score.";
  return fmt::format("It prefers a node that the pod leaves {} full, and avoids one that it leaves {} full.",
                     at_score(highest.score), at_score(lowest.score));
}

std::string effect_of_strategy(const Strategy& strategy, Scorer scorer) {
  if (strategy.type == Strategy::Type::ratio) return effect_of_shape(strategy.shape);
  const bool packs = strategy.type == Strategy::Type::most_allocated;
  if (scorer == Scorer::devices) {
    return packs ? "A pod goes to the fullest GPU that holds it, which keeps whole GPUs free."
                 : "A pod goes to the emptiest GPU.";
  }
  return packs ? "It prefers the fullest node, which keeps others free for large pods."
               : "It prefers the emptiest node.";
}

std::string effect_of_resources(const Resources& resources, Scorer scorer) {
  std::vector<std::string> names;
  for (const ScoredResource& resource : resources) names.push_back(resource.name);
  if (scorer == Scorer::balance) {
    return fmt::format("It prefers a node on which {} fill up alike, so that none is left stranded.",
                       listed_with_and(names));
  }
  const auto [lightest, heaviest] = std::ranges::minmax(resources, {}, &ScoredResource::weight);
  return fmt::format("It judges how full a node is by {}{}.", listed_with_and(names),
                     lightest.weight < heaviest.weight ? ", most of all by " + heaviest.name : "");
}

}  // namespace

std::vector<Tuning::Change> explain_changes(const Config& start, const SearchSpace& space, const BestFound& best) {
  std::vector<Tuning::Change> changes;
  for (const std::size_t at : space.changes_in(best.settings)) {
    const Parameter& parameter = space.parameters[at];
    const auto text = [&](const auto& value) { return text_of(value, parameter.scorer); };
    Tuning::Change change{.profile = start.profiles[parameter.profile].scheduler_name,
                          .plugin = parameter.plugin,
                          .from = std::visit(text, space.start[at]),
                          .to = std::visit(text, best.settings[at])};
    if (const auto* strategy = std::get_if<Strategy>(&best.settings[at])) {
      change.setting = "strategy";
      change.effect = effect_of_strategy(*strategy, parameter.scorer);
    } else if (const auto* resources = std::get_if<Resources>(&best.settings[at])) {
      change.setting = "resources";
      change.effect = effect_of_resources(*resources, parameter.scorer);
    } else {
      change.setting = "weight";
      change.effect = effect_of_weight(start, space, best.settings, at);
    }
    if (best.worth.contains(at)) change.worth = best.worth.at(at);
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace koord::sim::tuning
