#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/report/tuning_report.hpp"

namespace koord::sim {
namespace {

std::string tuning_headline(const Tuning& tuning) {
  const Tuning::Goal& goal = tuning.goal;
  const std::string changes = counted(tuning.changes.size(), "change");
  const std::string figures =
      fmt::format("the {} from {} to {}", goal.figure, goal.value_text(tuning.result.start.mean),
                  goal.value_text(tuning.result.tuned.mean));
  const bool is_one = tuning.changes.size() == 1;
  switch (tuning.outcome) {
    case Tuning::Outcome::gain: return fmt::format("{} {} {}.", changes, is_one ? "takes" : "take", figures);
    case Tuning::Outcome::meets_expectations:
      return fmt::format("No gain, but with {} more of the expectations hold.", changes);
    case Tuning::Outcome::no_gain: break;
    case Tuning::Outcome::leaves_more_pods: return "No gain: the best that was found leaves more pods without a node.";
    case Tuning::Outcome::fails_expectations:
      return fmt::format("No gain: the best that was found fails \"{}\" more often.", tuning.failed_expectation);
    case Tuning::Outcome::worse_in_given_order:
      return "No gain: the best that was found does worse when the pods come in the given order.";
    case Tuning::Outcome::unchecked: return "Interrupted twice, so it is not known whether the best so far is a gain.";
  }
  return tuning.changes.empty() ? "No gain: nothing better than the start was found."
                                : "No gain: the best that was found does not beat the start by more than the noise.";
}

std::string tuned_heading(const Tuning& tuning) { return tuning.is_tuned_written() ? "Tuned" : "Best found"; }

std::string spread_text(const Spread& spread, std::string_view unit) {
  const std::string mean = figure_text(spread.mean) + std::string(unit);
  if (spread.lowest == spread.highest) return mean;
  return fmt::format("{} ({} to {})", mean, figure_text(spread.lowest), figure_text(spread.highest));
}

/// It has a colour only where it is beyond the noise.
Table::Cell change_cell(const PairedFigure& figure, bool more_is_better) {
  std::string text = (figure.change.mean > 0 ? "+" : "") + figure_text(figure.change.mean);
  if (figure.margin > 0 && std::isfinite(figure.margin)) text += " ± " + figure_text(figure.margin);
  if (!figure.rises() && !figure.falls()) return text;
  return {text, figure.rises() == more_is_better ? Colour::green : Colour::red};
}

std::vector<Table::Cell> paired_row(std::string name, const PairedFigure& figure, std::string_view unit,
                                    bool more_is_better) {
  return {std::move(name), spread_text(figure.start, unit), spread_text(figure.tuned, unit),
          change_cell(figure, more_is_better)};
}

std::string group_name(const Tuning::Group& group, const Tuning& tuning) {
  const std::string order = group.is_shuffled ? "shuffled" : "in the given order";
  const bool has_one_input = tuning.groups.front().input == tuning.groups.back().input;
  return has_one_input ? order : fmt::format("{}, {}", group.input, order);
}

Section figures_section(const Tuning& tuning) {
  const Tuning::Goal& goal = tuning.goal;
  Grid grid{.columns = {"Figure", "Start", tuned_heading(tuning), "Change"}, .may_be_cut = false};
  grid.legend = "Means, with the lowest and the highest. A change within its ± is noise, at 99% confidence.";
  grid.rows.push_back(paired_row(goal.figure, tuning.result, goal.unit, goal.is_maximised));
  for (const Tuning::Group& group : tuning.groups) {
    if (tuning.groups.size() > 1)
      grid.rows.push_back(paired_row("  " + group_name(group, tuning), group.goal, goal.unit, goal.is_maximised));
  }
  const auto add = [&](std::string_view name, const PairedFigure& figure, std::string_view unit = "") {
    if (name != goal.figure) grid.rows.push_back(paired_row(std::string(name), figure, unit, false));
  };
  if (tuning.has_clock) {
    add("mean wait", tuning.mean_wait, "s");
    add("worst wait", tuning.worst_wait, "s");
  }
  add(Tuning::unplaced_name(tuning.has_clock), tuning.unplaced);
  add(Tuning::nodes_name(tuning.has_clock), tuning.nodes);
  if (tuning.evictions.start.highest + tuning.evictions.tuned.highest > 0) add("evictions", tuning.evictions);
  Section section = grid_section(fmt::format("In {} that the search did not see", counted(tuning.runs.size(), "run")),
                                 std::move(grid));
  if (tuning.repeats_order) {
    section.add_line("Only the seeds are new, and not the pods or their order: --report-on takes others.",
                     Colour::yellow);
  }
  return section;
}

Section sizes_section(const Tuning& tuning) {
  Grid grid{.columns = {"Size", "Pods", "Start", tuned_heading(tuning), "Change"}, .may_be_cut = false};
  if (tuning.has_clock) grid.columns.emplace_back("Mean wait");
  std::vector<std::string> starved, delayed;
  for (const Tuning::Size& size : tuning.sizes) {
    std::vector<Table::Cell> row{size.name, figure_text(size.pods), figure_text(size.placed.start.mean),
                                 figure_text(size.placed.tuned.mean), change_cell(size.placed, true)};
    if (size.wait) {
      row.emplace_back(
          fmt::format("{}s to {}s", figure_text(size.wait->start.mean), figure_text(size.wait->tuned.mean)),
          change_cell(*size.wait, false).colour);
    }
    grid.rows.push_back(std::move(row));
    if (size.placed.falls()) starved.push_back(size.name);
    if (size.wait && size.wait->rises()) delayed.push_back(size.name);
  }
  Section section = grid_section("Pods placed, by size", std::move(grid));
  if (!starved.empty() && tuning.is_tuned_written())
    section.add_line("Fewer are placed of these sizes: " + join(starved, "; ") + ".", Colour::yellow);
  if (!delayed.empty() && tuning.is_tuned_written())
    section.add_line("These sizes wait longer: " + join(delayed, "; ") + ".", Colour::yellow);
  return section;
}

Section changes_section(const Tuning& tuning) {
  Section section{tuning.is_tuned_written() ? "Changes" : "Changes that were not written"};
  if (!tuning.is_tuned_written()) section.rank = Section::Rank::detail;
  const bool names_profiles = std::ranges::any_of(
      tuning.changes, [&](const Tuning::Change& change) { return change.profile != "default-scheduler"; });
  std::string profile;
  for (const Tuning::Change& change : tuning.changes) {
    if (names_profiles && profile != change.profile)
      section.add_line(fmt::format("In the profile {}:", change.profile), Colour::dim);
    profile = change.profile;
    section.add_line(fmt::format("{} {}: {} (was {})", change.plugin, change.setting, change.to, change.from),
                     Colour::bold);
    section.add(Paragraph{.text = change.effect, .is_detail = true});
    if (!change.worth) continue;
    section.add(Paragraph{.text = *change.worth > 0
                                      ? fmt::format("Without it, the search's runs were worse by about {}.",
                                                    tuning.goal.change_text(*change.worth))
                                      : "Without it, more pods or expectations fail.",
                          .is_detail = true});
  }
  return section;
}

Section search_section(const Tuning& tuning) {
  const Tuning::Search& search = tuning.search;
  Section section{"Search"};
  section.add_line(fmt::format("It tried {} in {}{}.", counted(search.configurations, "configuration"),
                               counted(search.runs, "run"), search.was_interrupted ? ", and was interrupted" : ""));
  if (search.not_modelled > 0) {
    section.add_line(
        fmt::format("It passed over {}, with which a run needs something that is not modelled.", search.not_modelled));
  }
  if (!search.is_reduced && tuning.is_tuned_written() && tuning.changes.size() > 1)
    section.add_line("It ended before it had tried whether the gain needs each change.", Colour::yellow);
  section.add_line(fmt::format("{} has the {}.", tuning.written_file,
                               tuning.is_tuned_written() ? "tuned configuration" : "start configuration, unchanged"));
  return section;
}

Plot::Series gain_series(std::string name, Plot::Style style, std::span<const Tuning::Attempt> attempts) {
  constexpr std::size_t most_points = 1000;
  Plot::Series series{std::move(name), style};
  for (std::size_t at = 0; at < attempts.size(); at += 1 + attempts.size() / most_points)
    series.points.push_back({static_cast<double>(attempts[at].runs), attempts[at].gain});
  return series;
}

Plot search_plot(const Tuning& tuning) {
  const bool is_in_points = tuning.goal.unit == "%";
  return {.heading = is_in_points ? "The gain during the search, in points" : "The gain during the search",
          .x_label = "runs",
          .y_unit = is_in_points ? "" : tuning.goal.unit,
          .series = {gain_series("a configuration's first run", Plot::Style::dots, tuning.search.first_runs),
                     gain_series("the leader", Plot::Style::steps, tuning.search.leaders)}};
}

Plot report_plot(const Tuning& tuning) {
  Plot::Series start{"Start", Plot::Style::dots}, tuned{tuned_heading(tuning), Plot::Style::dots};
  for (const Tuning::Run& run : tuning.runs) {
    const auto number = static_cast<double>(start.points.size() + 1);
    start.points.push_back({number, run.start});
    tuned.points.push_back({number, run.tuned});
  }
  return {.heading = "Each of those runs: " + tuning.goal.figure,
          .x_label = "run",
          .y_unit = tuning.goal.unit,
          .starts_at_zero = false,
          .series = {std::move(start), std::move(tuned)}};
}

}  // namespace

Page tuning_page(const Tuning& tuning) {
  Page page{tuning_headline(tuning)};
  if (!tuning.runs.empty()) {
    page.add(figures_section(tuning));
    page.add(sizes_section(tuning));
    page.plots.push_back(report_plot(tuning));
  }
  if (!tuning.search.first_runs.empty()) page.plots.push_back(search_plot(tuning));
  page.add(changes_section(tuning));
  page.add(search_section(tuning));
  return page;
}

}  // namespace koord::sim
