#include "sim/scenario/blame.hpp"

#include <fmt/core.h>

#include "doc/writer.hpp"
#include "sim/config/registry.hpp"
#include "sim/result/explanation.hpp"

namespace koord::sim {
namespace {

Testimony::OfNode testimony_on(const AttemptRecord& record, NodeId node) {
  Testimony::OfNode said;
  if (node == no_node) return said;
  for (const AttemptRecord::Call& call : record.calls) {
    const bool bears_on_it =
        call.point == Point::pre_filter || (binding_points.has(call.point) && node == record.chosen);
    if (bears_on_it && call.status.is_rejection()) return {std::string(call.plugin), call.status.message, {}, true};
  }
  const auto refusal = std::ranges::find_if(record.rejections, [&](const Rejection& one) { return one.covers(node); });
  if (refusal != record.rejections.end())
    return {std::string(refusal->plugin), status_of(record.rejections, node).message, {}, true};
  said.was_looked_at = record.scanned.word_count() > 0 && record.scanned.test(node);
  if (const auto at = std::ranges::find(record.scored, node); at != record.scored.end()) {
    for (const auto& plugin : record.scores)
      said.scores.emplace(plugin.plugin, plugin.weighted_at(at - record.scored.begin()));
  }
  return said;
}

/// For each plugin, a text that is equal where it is set up alike.
std::map<std::string, std::string> setups_in(const Config& config) {
  std::map<std::string, std::string> setups;
  for (const Profile& profile : config.profiles) {
    for (int point = 0; point < point_count; ++point) {
      for (const std::uint32_t at : profile.order[point]) {
        setups[profile.plugins[at].kind.name] +=
            fmt::format("{} {} {};", profile.scheduler_name, point, profile.plugins[at].weight);
      }
    }
  }
  for (const doc::Field profile : config.document.root()["profiles"].items()) {
    for (const doc::Field entry : profile["pluginConfig"].items()) {
      std::string_view name = entry["name"].string();
      name = without_wrapped_suffix(name);
      setups[std::string(name)] += doc::json_text([&](doc::Writer& out) { out.value(entry["args"].value()); });
    }
  }
  for (const ExtenderConfig& extender : config.extenders) setups[extender.name] = std::to_string(extender.weight);
  return setups;
}

/// By how much a plugin prefers the new node to the old one. Zero unless both were scored.
std::int64_t lead_of(const std::string& plugin, const Testimony& said) {
  const auto from = said.from.scores.find(plugin), to = said.to.scores.find(plugin);
  return from != said.from.scores.end() && to != said.to.scores.end() ? to->second - from->second : 0;
}

void blame_scores(PodChange& change, const Testimony& before, const Testimony& after,
                  const std::set<std::string>& differing) {
  std::pair<bool, std::int64_t> gravest{false, 0};
  for (const Testimony* said : {&after, &before}) {
    for (const auto& [plugin, score] : said->to.scores) {
      const std::int64_t swing = lead_of(plugin, after) - lead_of(plugin, before);
      const std::pair gravity(differing.contains(plugin), swing);
      if (swing <= 0 || gravity <= gravest) continue;
      gravest = gravity;
      change.plugin = plugin;
    }
  }
  if (change.plugin.empty()) {
    const bool saw_both = after.from.was_looked_at && before.to.was_looked_at;
    change.why = saw_both ? "a tie fell the other way after earlier changes" : "another sample of the nodes was scored";
    change.is_knock_on = saw_both;
    return;
  }
  const auto text_of = [&](const Testimony& said) -> std::optional<std::string> {
    if (said.from.scores.empty() || said.to.scores.empty()) return std::nullopt;
    const std::int64_t lead = lead_of(change.plugin, said);
    return fmt::format("{} {}", std::abs(lead), lead < 0 ? "below" : "above");
  };
  const std::optional<std::string> now = text_of(after);
  change.why =
      fmt::format("{}; before, {}",
                  now ? fmt::format("scores {} {} {}", change.to, *now, change.from) : "does not score both nodes",
                  text_of(before).value_or("not both were scored"));
}

}  // namespace

Testimony Testimony::of(const Outcome& outcome, NodeId from, NodeId to) {
  const AttemptRecord& record = *deciding_attempt(outcome.attempts);
  return {testimony_on(record, from), testimony_on(record, to)};
}

void Testimony::note_preemption(const Outcome& preemptor) {
  for (const auto& attempt : preemptor.attempts) {
    for (const AttemptRecord::Call& call : attempt->calls) {
      if (call.point == Point::post_filter && call.status.ok()) evicted_by = call.plugin;
    }
  }
}

std::set<std::string> plugins_that_differ(const Config& before, const Config& after) {
  std::map<std::string, std::string> first = setups_in(before), second = setups_in(after);
  std::set<std::string> differing;
  for (const auto& [name, setup] : first) second.try_emplace(name);
  for (const auto& [name, setup] : second) {
    if (first[name] != setup) differing.insert(name);
  }
  return differing;
}

void lay_blame(PodChange& change, const Testimony& before, const Testimony& after,
               const std::set<std::string>& differing) {
  const bool newly_refused = !after.from.refused_by.empty(), once_refused = !before.to.refused_by.empty();
  if (newly_refused &&
      !(once_refused && differing.contains(before.to.refused_by) && !differing.contains(after.from.refused_by))) {
    change.plugin = after.from.refused_by;
    change.why = fmt::format("now refuses {}: {}", change.from, after.from.reason);
  } else if (once_refused) {
    change.plugin = before.to.refused_by;
    change.why = fmt::format("used to refuse {}: {}", change.to, before.to.reason);
  } else if (change.kind == PodChange::Kind::moved) {
    blame_scores(change, before, after, differing);
  }
  if (!change.plugin.empty()) change.is_knock_on = !differing.empty() && !differing.contains(change.plugin);
}

}  // namespace koord::sim
