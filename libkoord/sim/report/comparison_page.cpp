#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "sim/report/answer_page.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

std::string comparison_headline(const Comparison& comparison) {
  const std::string sides = fmt::format("From {} to {}", comparison.before, comparison.after);
  if (comparison.changes.empty()) return fmt::format("{}, none of {} changes.", sides, counted(comparison.pods, "pod"));
  using enum PodChange::Kind;
  constexpr std::pair<PodChange::Kind, std::string_view> words[] = {{fails, "newly without a node"},
                                                                    {evicted, "evicted"},
                                                                    {moved, "moved"},
                                                                    {fits, "newly placed"},
                                                                    {spared, "spared"},
                                                                    {added, "added"},
                                                                    {removed, "removed"}};
  std::vector<std::string> parts;
  for (const auto& [kind, word] : words) {
    const auto count = std::ranges::count(comparison.changes, kind, &PodChange::kind);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  std::set<std::string_view> crowded;
  for (const Crowding& crowding : comparison.crowdings) crowded.insert(crowding.workload);
  return fmt::format("{}, of {}: {}.{}", sides, counted(comparison.pods, "pod"), join(parts, ", "),
                     crowded.empty() ? ""
                                     : fmt::format(" The replicas of {} end up closer together.",
                                                   counted(crowded.size(), "workload")));
}

Section crowding_section(const Comparison& comparison) {
  Grid grid{{"Workload", "Replicas", "Before", "After"}};
  for (const Crowding& crowding : comparison.crowdings) {
    grid.rows.push_back({crowding.workload,
                         std::to_string(crowding.replicas),
                         counted(crowding.before, crowding.unit),
                         {counted(crowding.after, crowding.unit), Colour::red}});
  }
  return grid_section("Replicas that end up together", std::move(grid));
}

Section measure_section(const Comparison& comparison) {
  Grid grid{.columns = {"Measure", "Before", "After", "Change"}, .may_be_cut = false};
  for (const Measure& measure : comparison.measures) {
    const bool are_whole = measure.before == std::floor(measure.before) && measure.after == std::floor(measure.after);
    const int decimals = measure.is_percent || !are_whole ? 1 : 0;
    const auto text = [&](double value) {
      return fmt::format("{:.{}f}{}", value, decimals, measure.is_percent ? "%" : "");
    };
    const bool differs = text(measure.before) != text(measure.after);
    grid.rows.push_back(
        {measure.title,
         text(measure.before),
         text(measure.after),
         {differs ? fmt::format("{:+.{}f}", measure.after - measure.before, decimals) : "", Colour::bold}});
  }
  return grid_section("The cluster", std::move(grid));
}

Section cause_section(const Comparison& comparison) {
  std::map<std::pair<bool, std::string_view>, std::size_t> counts;
  for (const PodChange& change : comparison.changes) {
    if (!change.plugin.empty()) ++counts[{change.is_knock_on, change.plugin}];
  }
  Grid grid{{"Plugin", "Changes", "Remark"}};
  for (const auto& [cause, count] : counts) {
    const auto& [is_knock_on, plugin] = cause;
    grid.rows.push_back({std::string(plugin), counted(count, "pod"),
                         is_knock_on ? "its settings are the same, but other pods have moved" : ""});
  }
  return grid_section("Plugins responsible", std::move(grid));
}

Section behaviour_section(std::string heading, const Comparison& comparison, bool with_changes) {
  Grid grid;
  for (const BehaviourChange& behaviour : comparison.behaviours) {
    const std::size_t pods = comparison.pods_changed_by(behaviour);
    if ((pods > 0) != with_changes) continue;
    grid.rows.push_back({std::string(behaviour.name), std::string(behaviour.change_name())});
    if (with_changes) grid.rows.back().emplace_back(counted(pods, "pod"));
    grid.rows.back().emplace_back(std::string(behaviour.effect));
  }
  return grid_section(std::move(heading), std::move(grid));
}

Section change_section(const Comparison& comparison) {
  Grid grid{{"Pod", "Change", "From", "To", "Plugin", "Why"}};
  grid.legend = "From and to are the pod's nodes at the end of the first run and of the second.";
  for (const PodChange& change : comparison.changes) {
    grid.rows.push_back({change.ns + "/" + change.name,
                         {std::string(change.kind_name()), change.is_harm() ? Colour::red : Colour::none},
                         change.from,
                         change.to,
                         change.plugin,
                         change.why});
  }
  if (!comparison.behaviours.empty()) {
    grid.columns.insert(grid.columns.end() - 1, "Behaviour");
    for (std::size_t at = 0; at < grid.rows.size(); ++at) {
      grid.rows[at].emplace(grid.rows[at].end() - 1, std::string(comparison.changes[at].behaviour));
    }
  }
  return grid_section("Pods", std::move(grid));
}

Section overview_section(const Comparisons& comparisons) {
  Grid grid{.columns = {"Verdict", "Configuration", "Outcome"}, .may_be_cut = false};
  for (const Comparison& comparison : comparisons)
    grid.rows.push_back({verdict_cell(comparison.is_good), comparison.after, comparison_headline(comparison)});
  return as_failure(grid_section("Configurations", std::move(grid)));
}

}  // namespace

Page comparison_page(const Comparisons& comparisons) {
  const Comparison& first = comparisons.front();
  const bool is_one = comparisons.size() == 1;
  Page page{is_one ? comparison_headline(first)
                   : fmt::format("Against {}, {} of {} pass.", first.before,
                                 std::ranges::count(comparisons, true, &Comparison::is_good),
                                 counted(comparisons.size(), "configuration"))};
  if (!is_one) page.add(overview_section(comparisons));
  page.node_maps.push_back({"Before: " + first.before, &first.cluster_before});
  for (const Comparison& comparison : comparisons) {
    const auto add = [&](Section section, bool is_harm) {
      if (!is_one) section.heading += ", with " + comparison.after;
      page.add(is_harm && !comparison.is_good ? as_failure(std::move(section)) : std::move(section));
    };
    add(measure_section(comparison), false);
    add(behaviour_section("Behaviours responsible", comparison, /*with_changes=*/true), false);
    add(cause_section(comparison), false);
    add(change_section(comparison), std::ranges::any_of(comparison.changes, &PodChange::is_harm));
    add(behaviour_section("Behaviours that differ, and change no pod here", comparison, /*with_changes=*/false), false);
    add(crowding_section(comparison), true);
    Section requested = requested_section(comparison.cluster_after);
    requested.heading += " after";
    add(std::move(requested), false);
    page.node_maps.push_back({"After: " + comparison.after, &comparison.cluster_after});
  }
  return page;
}

}  // namespace koord::sim
