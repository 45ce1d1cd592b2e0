// The section that --explain adds for one pod.
#include <fmt/core.h>

#include <map>
#include <numeric>

#include "base/text.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

bool objects(const AttemptRecord::Call& call) { return !call.status.ok() && call.status.code != Code::skip; }

bool comes_after_filters(Point point) {
  return point != Point::pre_enqueue && point != Point::pre_filter && point != Point::filter &&
         point != Point::post_filter;
}

void add_pre_filters(Section& section, const AttemptRecord& record) {
  std::vector<std::string_view> skipped;
  for (const AttemptRecord::Call& call : record.calls) {
    if (call.point != Point::pre_filter) continue;
    if (call.status.code == Code::skip) skipped.push_back(call.plugin);
    if (objects(call))
      section.add_line(fmt::format("{} refused the pod at PreFilter: {}", call.plugin, call.status.message));
  }
  if (!skipped.empty()) section.add_line("Filters with nothing to check: " + join(skipped, ", "));
}

Grid rejections_by_node(std::span<const FilterVerdict> verdicts, const ClusterResult& cluster) {
  Grid grid{.columns = {"Node", "Rejected by", "Reason"}, .may_be_cut = false, .stands_apart = true};
  for (const FilterVerdict& verdict : verdicts) {
    if (verdict.plugin.empty()) continue;
    grid.rows.push_back({cluster.node_name(verdict.node), std::string(verdict.plugin), verdict.status.message});
  }
  return grid;
}

Grid rejections_by_reason(std::span<const FilterVerdict> verdicts, const ClusterResult& cluster) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<std::string>> nodes;
  for (const FilterVerdict& verdict : verdicts) {
    if (!verdict.plugin.empty())
      nodes[{verdict.plugin, verdict.status.message}].push_back(cluster.node_name(verdict.node));
  }
  Grid grid{{"Rejected by", "Reason", "Nodes"}};
  for (const auto& [cause, names] : nodes) {
    grid.rows.push_back({std::string(cause.first), std::string(cause.second), some_of(names)});
  }
  return grid;
}

void add_filters(Section& section, const AttemptRecord& record, const ClusterResult& cluster, Layout layout) {
  const std::vector<FilterVerdict> verdicts = filter_verdicts(record, cluster.nodes_by_name);
  if (verdicts.empty()) return;
  if (record.took_nominated_node) {
    section.add_line("It was nominated to this node, so no other was looked at.");
    return;
  }
  const std::size_t unseen = cluster.present.count() - verdicts.size();
  section.add_line(
      fmt::format("{} of {} passed the filters{}", record.feasible, counted(verdicts.size(), "node"),
                  unseen > 0 ? fmt::format("; that was enough, so {} more were not looked at.", unseen) : "."));
  section.add(layout == Layout::document ? rejections_by_reason(verdicts, cluster)
                                         : rejections_by_node(verdicts, cluster));
}

/// Positions in `record.scored`: the chosen node, then the others by falling total.
std::vector<std::size_t> ranked_nodes(const AttemptRecord& record, const ClusterResult& cluster) {
  std::vector<std::size_t> ranked(record.scored.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::sort(ranked, {}, [&](std::size_t at) {
    const NodeId node = record.scored[at];
    return std::tuple(-record.total_at(at), node != record.chosen, std::string_view(cluster.node_name(node)));
  });
  return ranked;
}

Table::Cell scored_node_cell(const std::string& name, bool is_chosen, bool is_tied) {
  if (is_chosen) return {name + " (chosen)", Colour::green};
  return is_tied ? name + " (tied)" : name;
}

void add_scores(Section& section, const AttemptRecord& record, const ClusterResult& cluster, Layout layout) {
  if (record.scored.empty()) {
    if (record.feasible != 1 || record.took_nominated_node) return;
    section.add(Paragraph{.text = "With only one node left, none was scored.", .stands_apart = true});
    return;
  }
  constexpr std::size_t most_in_a_document = 8;
  const std::vector<std::size_t> ranked = ranked_nodes(record, cluster);
  const std::size_t shown = layout == Layout::document ? std::min(most_in_a_document, ranked.size()) : ranked.size();
  Grid grid{.columns = {"Node", "Total"}, .may_be_cut = false};
  for (const auto& plugin : record.scores)
    grid.named_columns.push_back(fmt::format("{} x{}", plugin.plugin, plugin.weight));
  for (std::size_t rank = 0; rank < shown; ++rank) {
    const std::size_t at = ranked[rank];
    const NodeId node = record.scored[at];
    std::vector<Table::Cell>& row = grid.rows.emplace_back();
    std::vector<std::int64_t>& bar = grid.bars.emplace_back();
    row.push_back(scored_node_cell(cluster.node_name(node), node == record.chosen, rank < record.tied.size()));
    row.emplace_back(std::to_string(record.total_at(at)));
    for (const auto& plugin : record.scores) {
      row.emplace_back(fmt::format("{} ({})", plugin.weighted_at(at), plugin.raw_at(at)));
      bar.push_back(plugin.weighted_at(at));
    }
  }
  section.add(Paragraph{.text = "Weighted scores, with the plugin's raw score in brackets:", .stands_apart = true});
  section.add(std::move(grid));
  if (shown < ranked.size()) section.add_line(fmt::format("These are the best of {} scored nodes.", ranked.size()));
  if (record.tied.size() > 1) {
    section.add_line(fmt::format("{} tied. kube-scheduler picks one at random.", counted(record.tied.size(), "node")));
  }
}

void add_later_calls(Section& section, const AttemptRecord& record, const ClusterResult& cluster) {
  for (const AttemptRecord::Call& call : record.calls) {
    if (!comes_after_filters(call.point) || !objects(call)) continue;
    const std::string what =
        call.status.code == Code::wait ? "waits up to " + duration_text(call.timeout) : call.status.message;
    section.add_line(fmt::format("{} at {}: {}", call.plugin, name_of(call.point), what));
  }
  if (!record.changes.empty()) {
    Grid grid{.columns = {"Point", "Plugin", "Node", "Its own result", "Changed to"}, .may_be_cut = false};
    for (const AttemptRecord::Change& change : record.changes) {
      grid.rows.push_back({std::string(change.point), std::string(change.plugin),
                           change.node != no_node ? cluster.node_name(change.node) : "",
                           change.own.value_or("(not run)"), change.changed});
    }
    section.add(Paragraph{.text = "Changed by scripts:", .stands_apart = true});
    section.add(std::move(grid));
  }
  for (const auto& [key, value] : record.custom_results) section.add_line(fmt::format("{}: {}", key, value));
}

}  // namespace

Grid remedy_grid(std::span<const Remedy> remedies, const ClusterResult& cluster) {
  Grid grid{{"Nearest node", "What it lacks"}};
  for (const Remedy& remedy : remedies) grid.rows.push_back({cluster.node_name(remedy.node), remedy.text()});
  return grid;
}

Section decision_section(const PodResult& pod, const ClusterResult& cluster, Layout layout) {
  const Explanation& explanation = *pod.explanation;
  const std::string verdict = pod.node != no_node ? "goes to " + cluster.node_name(pod.node) : "is not placed";
  Section section{fmt::format("{} {}", pod.pod->meta.key(), verdict)};
  if (!pod.is_running()) section.rank = Section::Rank::failure;
  if (!pod.message.empty()) section.add_line(pod.message);
  const auto attempts = explanation.read_attempts();
  const AttemptRecord* record = deciding_attempt(attempts);
  if (record == nullptr) return section;
  add_pre_filters(section, *record);
  add_filters(section, *record, cluster, layout);
  add_scores(section, *record, cluster, layout);
  if (!pod.victims.empty()) {
    std::vector<std::string> victims;
    for (const kube::Pod* victim : pod.victims) victims.push_back(victim->meta.key());
    section.add(Paragraph{.text = fmt::format("Preemption makes room by evicting {}.", join(victims, ", ")),
                          .stands_apart = true});
  }
  add_later_calls(section, *record, cluster);
  if (record != attempts.back().get()) add_later_calls(section, *attempts.back(), cluster);
  if (!explanation.nearest.empty()) {
    section.add(Paragraph{.text = {"What would make it fit", Colour::bold}, .stands_apart = true});
    section.add(remedy_grid(explanation.nearest, cluster));
  }
  return section;
}

}  // namespace koord::sim
