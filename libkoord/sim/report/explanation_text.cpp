#include <fmt/core.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "sim/report/explanation.hpp"

namespace koord::sim {
namespace {

void print_early_stages(Output& out, const AttemptRecord& record) {
  std::vector<std::string_view> skipped;
  for (const AttemptRecord::Call& call : record.calls) {
    if (call.point == Point::pre_filter && call.status.code == Code::skip) skipped.push_back(call.plugin);
    if (call.point > Point::filter || call.status.ok() || call.status.code == Code::skip) continue;
    out.print("  {} refused the pod at PreFilter: {}\n", printable(call.plugin), printable(call.status.message));
  }
  if (!skipped.empty()) out.print("  Filters with nothing to check: {}\n", printable(join(skipped, ", ")));
}

void print_filters(Output& out, const AttemptRecord& record, const Scheduler& run) {
  const std::vector<NodeVerdict> verdicts = verdicts_of(record, run.catalog());
  if (verdicts.empty()) return;
  const std::size_t unseen = run.cluster().node_count() - verdicts.size();
  if (record.took_nominated_node) return out.write("  It was nominated to this node, so no other was looked at.\n");
  out.print("  {} of {} passed the filters{}\n", record.feasible, counted(verdicts.size(), "node"),
            unseen > 0 ? fmt::format("; that was enough, so {} more were not looked at.", unseen) : ".");
  if (record.feasible == verdicts.size()) return;
  Table table({"NODE", "REJECTED BY", "REASON"});
  for (const NodeVerdict& verdict : verdicts) {
    if (verdict.plugin.empty()) continue;
    table.add({run.catalog().node_name(verdict.node), std::string(verdict.plugin), verdict.status.message});
  }
  out.write('\n');
  table.write(out, "  ");
}

void print_scores(Output& out, const AttemptRecord& record, const Catalog& catalog) {
  if (record.scored.empty()) {
    if (record.feasible == 1 && !record.took_nominated_node)
      out.write("\n  With only one node left, none was scored.\n");
    return;
  }
  std::vector<std::string> headings{"NODE", "TOTAL"};
  for (const auto& plugin : record.scores) headings.push_back(fmt::format("{} x{}", plugin.plugin, plugin.weight));
  const std::vector<std::size_t> ranked = ranked_nodes(record, catalog);
  Table table(headings);
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const std::size_t at = ranked[rank];
    const bool is_chosen = record.scored[at] == record.chosen;
    const char* mark = is_chosen ? " (chosen)" : rank < record.tied.size() ? " (tied)" : "";
    std::vector<Table::Cell> row{
        {catalog.node_name(record.scored[at]) + mark, is_chosen ? Colour::green : Colour::none},
        std::to_string(record.total_at(at))};
    for (const auto& plugin : record.scores)
      row.emplace_back(fmt::format("{} ({})", plugin.weighted_at(at), plugin.raw_at(at)));
    table.add(std::move(row));
  }
  out.write("\n  Weighted scores, with the plugin's raw score in brackets:\n");
  table.write(out, "  ");
  if (record.tied.size() > 1)
    out.print("  {} tied. kube-scheduler picks one at random.\n", counted(record.tied.size(), "node"));
}

void print_late_stages(Output& out, const AttemptRecord& record, const Catalog& catalog) {
  for (const AttemptRecord::Call& call : record.calls) {
    if (call.point <= Point::post_filter || call.status.ok() || call.status.code == Code::skip) continue;
    const std::string what =
        call.status.code == Code::wait ? "waits up to " + duration_text(call.timeout) : call.status.message;
    out.print("  {} at {}: {}\n", printable(call.plugin), name_of(call.point), printable(what));
  }
  if (!record.changes.empty()) {
    Table table({"POINT", "PLUGIN", "NODE", "ITS OWN RESULT", "CHANGED TO"});
    for (const AttemptRecord::Change& change : record.changes) {
      table.add({std::string(change.point), std::string(change.plugin),
                 change.node != no_node ? catalog.node_name(change.node) : "", change.own.value_or("(not run)"),
                 change.changed});
    }
    out.write("\n  Changed by scripts:\n");
    table.write(out, "  ");
  }
  for (const auto& [key, value] : record.custom_results) out.print("  {}: {}\n", printable(key), printable(value));
}

}  // namespace

void print_explanation(Output& out, const Outcome& outcome, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  const std::string verdict = outcome.node != no_node ? "goes to " + catalog.node_name(outcome.node) : "is not placed";
  out.print("\n{}\n", paint(out, Colour::bold, fmt::format("{} {}", catalog.pod(outcome.pod).meta.key(), verdict)));
  if (!outcome.message.empty()) out.print("  {}\n", printable(outcome.message));
  const AttemptRecord* record = telling_attempt(outcome);
  if (record == nullptr) return;
  print_early_stages(out, *record);
  print_filters(out, *record, run);
  print_scores(out, *record, catalog);
  if (!outcome.victims.empty()) {
    std::vector<std::string> victims;
    for (const PodId victim : outcome.victims) victims.push_back(catalog.pod(victim).meta.key());
    out.print("\n  Preemption makes room by evicting {}.\n", printable(join(victims, ", ")));
  }
  print_late_stages(out, *record, catalog);
  if (record != outcome.attempts.back().get()) print_late_stages(out, *outcome.attempts.back(), catalog);
}

}  // namespace koord::sim
