#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "sim/report/replay_report.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {
namespace {

/// In its two largest units: "3d 4h", "12m 5s", "0.5s".
std::string rough_time(Duration time) {
  if (time < std::chrono::minutes(1))
    return fmt::format("{:.3g}s",
                       std::chrono::duration<double>(std::chrono::round<std::chrono::milliseconds>(time)).count());
  constexpr std::pair<std::int64_t, char> units[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}};
  const std::int64_t seconds = std::chrono::round<std::chrono::seconds>(time).count();
  std::size_t at = 0;
  while (seconds < units[at].first) ++at;
  const std::string whole = fmt::format("{}{}", seconds / units[at].first, units[at].second);
  const std::int64_t rest = seconds % units[at].first / units[at + 1].first;
  return rest == 0 ? whole : fmt::format("{} {}{}", whole, rest, units[at + 1].second);
}

std::string rough_time_or_dash(std::optional<Duration> time) { return time ? rough_time(*time) : "-"; }

std::string wait_text(const Waits& waits, Duration Waits::* figure) {
  return waits.started > 0 ? rough_time(waits.*figure) : "-";
}

std::string cost_text(std::optional<double> cost) { return cost ? fmt::format("{:.2f}", *cost) : "-"; }

std::string replay_headline(const ReplayResult& result) {
  if (result.pods.empty()) return "No pod arrives.";
  std::string text = fmt::format("{} of {} started", result.waits.started, counted(result.pods.size(), "pod"));
  if (result.waits.started > 0) {
    text += fmt::format(", after a median wait of {} and a worst of {}", rough_time(result.waits.median),
                        rough_time(result.waits.worst));
  }
  text += ".";
  if (result.left_waiting > 0) text += fmt::format(" {} would wait for ever.", counted(result.left_waiting, "pod"));
  if (!result.lost.empty()) text += fmt::format(" {} would be lost.", counted(result.lost.size(), "pod"));
  return text;
}

Section failed_pods_section(const ReplayResult& result) {
  std::map<std::string_view, PodList> by_message;
  std::set<const kube::Pod*> listed;
  for (const ReplayedPod& pod : result.pods) {
    if (!pod.has_failed()) continue;
    by_message[pod.message].push_back(pod.pod);
    listed.insert(pod.pod);
  }
  for (const kube::Pod* pod : result.lost) {
    if (!listed.contains(pod))
      by_message["it ran from the start and was evicted, and nothing makes it again"].push_back(pod);
  }
  std::vector<std::pair<std::string_view, PodList>> groups(by_message.begin(), by_message.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  Section section{"What does not run"};
  constexpr std::size_t most_groups = 20;
  for (const auto& [message, pods] : std::span(groups).first(std::min(most_groups, groups.size()))) {
    section.add_line(some_pods(pods), Colour::red);
    section.add(Paragraph{{std::string(message)}, /*is_detail=*/true});
  }
  if (groups.size() > most_groups) section.add_line("There are more reasons than these: see -o json");
  for (const std::string& fault : result.faults) section.add_line(fault, Colour::red);
  return as_failure(std::move(section));
}

Section waits_section(const ReplayResult& result, std::string heading, std::string column,
                      std::span<const Waits> groups) {
  Grid grid{{std::move(column), "Pods", "Started", "Median", "95th percentile", "Worst"}};
  const auto add_row = [&](const Waits& waits, const std::string& name) {
    grid.rows.push_back(
        {name, std::to_string(waits.pods),
         Table::Cell(std::to_string(waits.started), waits.started < waits.pods ? Colour::yellow : Colour::none),
         wait_text(waits, &Waits::median), wait_text(waits, &Waits::p95), wait_text(waits, &Waits::worst)});
  };
  if (groups.size() > 1) add_row(result.waits, "(all)");
  for (const Waits& waits : groups) add_row(waits, waits.group);
  return grid_section(std::move(heading), std::move(grid));
}

using Figures = std::vector<std::pair<std::string, std::string>>;

Figures totals_of(const ReplayResult& result) {
  Figures figures{{"Makespan", rough_time(result.makespan)},
                  {"Evictions", std::to_string(result.evictions)},
                  {"Node-hours", fmt::format("{:.1f}", result.node_hours)}};
  if (result.cost) figures.emplace_back("Cost", cost_text(result.cost));
  for (const UseOverTime& use : result.use)
    figures.emplace_back("Use of " + use.resource, fmt::format("{:.1f}%, at most {:.1f}%", use.mean, use.peak));
  return figures;
}

Section totals_section(const ReplayResult& result) {
  Grid grid{.may_be_cut = false};
  for (const auto& [name, value] : totals_of(result)) grid.rows.push_back({name, value});
  grid.legend =
      "The makespan is from the first arrival to the last end. Use is what is requested, of what the nodes have.";
  const std::string from = result.start_date ? " from " + timestamp_text(*result.start_date) : "";
  return grid_section(fmt::format("Over {}{}", rough_time(result.duration), from), std::move(grid));
}

Section pools_over_time_section(const ReplayResult& result) {
  Grid grid{{"Pool", "Added", "Removed", "Most nodes", "Node-hours", "Cost"}};
  for (const PoolOverTime& pool : result.pools) {
    grid.rows.push_back({pool.name, std::to_string(pool.added), std::to_string(pool.removed),
                         std::to_string(pool.most_nodes), fmt::format("{:.1f}", pool.node_hours),
                         cost_text(pool.cost)});
  }
  return grid_section("Node pools", std::move(grid));
}

Grid replayed_pods_grid(std::span<const ReplayedPod* const> pods) {
  Grid grid{{"Pod", "Arrives", "Waits", "Ends", "Node", "Evictions"}};
  for (const ReplayedPod* pod : pods) {
    grid.rows.push_back({pod->pod->meta.key(), rough_time(pod->arrival), pod->start ? rough_time(pod->wait) : "-",
                         rough_time_or_dash(pod->end), pod->node != nullptr ? pod->node->meta.name : "-",
                         count_cell(pod->evictions, Colour::yellow)});
  }
  return grid;
}

Section pods_section(const ReplayResult& result, Layout layout) {
  std::vector<const ReplayedPod*> pods;
  for (const ReplayedPod& pod : result.pods) {
    if (layout == Layout::wide || pod.wait > Duration::zero()) pods.push_back(&pod);
  }
  if (layout == Layout::wide) return grid_section("Pods", replayed_pods_grid(pods));
  const std::size_t shown = std::min<std::size_t>(pods.size(), layout == Layout::terminal ? 3 : 10);
  std::ranges::stable_sort(pods, std::greater(), &ReplayedPod::wait);
  return grid_section("Longest waits", replayed_pods_grid(std::span(pods).first(shown)));
}

Plot plot_over_time(std::string heading, std::string y_unit = {}) {
  const bool shows_counts = y_unit.empty();
  return {std::move(heading), Plot::Axis::seconds, "time since the start", std::move(y_unit), true, shows_counts};
}

template <typename Figure>
Plot::Series series_over_time(std::string name, const ReplayResult& result, Figure figure) {
  Plot::Series series{std::move(name), Plot::Style::steps};
  for (const ReplaySample& sample : result.samples) {
    series.points.push_back(
        {std::chrono::duration<double>(sample.time).count(), static_cast<double>(std::invoke(figure, sample))});
  }
  return series;
}

Plot::Series use_series(std::string name, const ReplayResult& result, std::size_t resource) {
  return series_over_time(std::move(name), result,
                          [&](const ReplaySample& sample) { return sample.percent_used[resource]; });
}

/// Of many pods, each dot is the longest wait among some that arrived one after the other.
Plot waits_plot(const ReplayResult& result) {
  constexpr std::size_t most_dots = 1000;
  const bool is_long = result.waits.worst >= std::chrono::hours(3);
  const Duration unit = is_long ? std::chrono::minutes(60) : std::chrono::minutes(1);
  const std::size_t pods_in_a_dot = (result.pods.size() + most_dots - 1) / most_dots;
  Plot plot = plot_over_time("Waits, by the time of arrival", is_long ? " h" : " min");
  Plot::Series series{pods_in_a_dot > 1 ? fmt::format("the longest of {} pods", pods_in_a_dot) : "a pod",
                      Plot::Style::dots};
  for (std::size_t first = 0; first < result.pods.size(); first += pods_in_a_dot) {
    const auto some = std::span(result.pods).subspan(first, std::min(pods_in_a_dot, result.pods.size() - first));
    const ReplayedPod& longest = *std::ranges::max_element(
        some, {}, [](const ReplayedPod& pod) { return std::pair(pod.start.has_value(), pod.wait); });
    if (!longest.start) continue;
    series.points.push_back(
        {std::chrono::duration<double>(longest.arrival).count(), std::chrono::duration<double>(longest.wait) / unit});
  }
  plot.series.push_back(std::move(series));
  return plot;
}

std::vector<Plot> replay_plots(const ReplayResult& result) {
  Plot pods = plot_over_time("Pods"), use = plot_over_time("Use", "%"), nodes = plot_over_time("Nodes");
  pods.series = {series_over_time("running", result, &ReplaySample::running),
                 series_over_time("waiting", result, &ReplaySample::waiting)};
  for (std::size_t at = 0; at < result.use.size(); ++at)
    use.series.push_back(use_series(result.use[at].resource, result, at));
  nodes.series = {series_over_time("nodes, with those that are starting", result, &ReplaySample::nodes)};
  return {pods, waits_plot(result), use, nodes};
}

Figures compared_figures_of(const ReplayResult& result) {
  Figures figures{{"Pods that start", std::to_string(result.waits.started)},
                  {"Pods that wait for ever", std::to_string(result.left_waiting)},
                  {"Pods that are lost", std::to_string(result.lost.size())},
                  {"Mean wait", wait_text(result.waits, &Waits::mean)},
                  {"Median wait", wait_text(result.waits, &Waits::median)},
                  {"95th percentile", wait_text(result.waits, &Waits::p95)},
                  {"Worst wait", wait_text(result.waits, &Waits::worst)}};
  std::ranges::move(totals_of(result), std::back_inserter(figures));
  return figures;
}

Figures wait_figures_of(std::span<const Waits> groups) {
  Figures figures;
  for (const Waits& waits : groups) {
    figures.emplace_back(waits.group, fmt::format("{} / {} / {}", wait_text(waits, &Waits::median),
                                                  wait_text(waits, &Waits::p95), wait_text(waits, &Waits::worst)));
  }
  return figures;
}

/// A column for each replay, and a row for each figure that any has.
Grid side_by_side(const ReplayComparison& comparison, std::string column,
                  const std::function<Figures(const ReplayResult&)>& figures_of) {
  Grid grid{{std::move(column)}};
  std::map<std::string, std::size_t> rows;
  for (const ReplayComparison::Side& side : comparison.sides) {
    grid.named_columns.push_back(side.name);
    for (const auto& [name, value] : figures_of(*side.result)) {
      const auto [row, is_new] = rows.try_emplace(name, grid.rows.size());
      if (is_new) grid.rows.emplace_back(comparison.sides.size() + 1, "-").front() = name;
      grid.rows[row->second][grid.named_columns.size()] = value;
    }
  }
  return grid;
}

std::string fate_text(const ReplayedPod* pod) {
  if (pod == nullptr) return "is not made";
  if (!pod->reason.empty()) return std::string(pod->reason);
  return "waits " + rough_time(pod->wait) + (pod->evictions > 0 ? ", with " + counted(pod->evictions, "eviction") : "");
}

Section changed_pods_section(const ReplayComparison::Side& first, const ReplayComparison::Side& side) {
  Grid grid{{"Pod"}, {first.name, side.name}};
  for (const auto [before, after] : side.changes)
    grid.rows.push_back({(before != nullptr ? before : after)->pod->meta.key(), fate_text(before), fate_text(after)});
  return grid_section("Pods that fare differently with " + side.name, std::move(grid));
}

std::vector<Plot> comparison_plots(const ReplayComparison& comparison) {
  std::vector<Plot> plots{plot_over_time("Waiting pods"), plot_over_time("Nodes")};
  for (const ReplayComparison::Side& side : comparison.sides) {
    const ReplayResult& result = *side.result;
    plots[0].series.push_back(series_over_time(side.name, result, &ReplaySample::waiting));
    plots[1].series.push_back(series_over_time(side.name, result, &ReplaySample::nodes));
    for (std::size_t at = 0; at < result.use.size(); ++at) {
      const std::string heading = "Use of " + result.use[at].resource;
      if (std::ranges::count(plots, heading, &Plot::heading) == 0) plots.push_back(plot_over_time(heading, "%"));
      std::ranges::find(plots, heading, &Plot::heading)->series.push_back(use_series(side.name, result, at));
    }
  }
  return plots;
}

}  // namespace

Page replay_page(const ReplayResult& result, Layout layout) {
  Page page{replay_headline(result)};
  page.add(failed_pods_section(result));
  page.add(totals_section(result));
  page.add(waits_section(result, "Waits by namespace", "Namespace", result.waits_by_namespace));
  page.add(waits_section(result, "Waits by size", "Size", result.waits_by_size));
  page.add(pools_over_time_section(result));
  page.add(pods_section(result, layout));
  if (layout == Layout::document) page.plots = replay_plots(result);
  return page;
}

Page replay_comparison_page(const ReplayComparison& comparison) {
  const ReplayComparison::Side& first = comparison.sides.front();
  const auto others = std::span(comparison.sides).subspan(1);
  std::vector<std::string> sentences;
  for (const ReplayComparison::Side& side : others) {
    sentences.push_back(side.changes.empty()
                            ? fmt::format("With {}, every pod fares the same.", side.name)
                            : fmt::format("With {}, {} would fare differently, and the mean wait goes from {} to {}.",
                                          side.name, counted(side.changes.size(), "pod"),
                                          wait_text(first.result->waits, &Waits::mean),
                                          wait_text(side.result->waits, &Waits::mean)));
  }
  Page page{join(sentences, " ")};
  Grid totals = side_by_side(comparison, "Measure", compared_figures_of);
  totals.may_be_cut = false;
  page.add(grid_section("Side by side", std::move(totals)));
  const auto add_waits = [&](const std::string& column, std::vector<Waits> ReplayResult::* groups) {
    Grid grid =
        side_by_side(comparison, column, [&](const ReplayResult& result) { return wait_figures_of(result.*groups); });
    grid.legend = "The median, the 95th percentile and the worst.";
    page.add(grid_section("Waits by " + ascii_lower_case(column), std::move(grid)));
  };
  add_waits("Namespace", &ReplayResult::waits_by_namespace);
  add_waits("Size", &ReplayResult::waits_by_size);
  for (const ReplayComparison::Side& side : others) page.add(changed_pods_section(first, side));
  page.plots = comparison_plots(comparison);
  return page;
}

}  // namespace koord::sim
