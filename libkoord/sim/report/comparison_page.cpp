#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/report/answer_page.hpp"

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
  return fmt::format("{}, of {}: {}.", sides, counted(comparison.pods, "pod"), join(parts, ", "));
}

Section measure_section(const Comparison& comparison) {
  Grid grid{.columns = {"", "Before", "After", "Change"}, .may_be_cut = false};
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
  Grid grid;
  for (const auto& [cause, count] : counts) {
    const auto& [is_knock_on, plugin] = cause;
    grid.rows.push_back({std::string(plugin), counted(count, "pod"),
                         is_knock_on ? "its settings are the same, but other pods have moved" : ""});
  }
  return grid_section("Plugins responsible", std::move(grid));
}

Section change_section(const Comparison& comparison) {
  Grid grid{{"Pod", "Change", "From", "To", "Plugin", "Why"}};
  for (const PodChange& change : comparison.changes) {
    grid.rows.push_back({change.ns + "/" + change.name,
                         {std::string(change.kind_name()), change.is_harm() ? Colour::red : Colour::none},
                         change.from,
                         change.to,
                         change.plugin,
                         change.why});
  }
  return grid_section("Pods", std::move(grid));
}

}  // namespace

Page comparison_page(const Comparison& comparison) {
  Page page{comparison_headline(comparison)};
  page.add(measure_section(comparison));
  page.add(cause_section(comparison));
  page.add(change_section(comparison));
  page.node_maps = {{"Before: " + comparison.before, &comparison.cluster_before},
                    {"After: " + comparison.after, &comparison.cluster_after}};
  return page;
}

}  // namespace koord::sim
