#include "sim/report/answer_page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

/// The last step is told in full after it, so only an earlier one needs its faults here.
Section step_section(const StepResult& step, bool is_last) {
  Section section{"Step: " + step.name};
  section.add_line(headline_of(step.run), step.run.is_good() ? Colour::green : Colour::red);
  Grid grid{{"Workload", "Ready", "Pending", "Starting", "Created", "Refusal"}};
  for (const WorkloadResult& workload : step.workloads) {
    if (workload.created + workload.pending + workload.starting == 0 && workload.refusal.empty()) continue;
    grid.rows.push_back({workload.title, std::to_string(workload.ready), std::to_string(workload.pending),
                         std::to_string(workload.starting), std::to_string(workload.created), workload.refusal});
  }
  section.add(std::move(grid));
  if (is_last) return section;
  if (!step.run.lost.empty()) section.add_line("Lost: " + some_pods(step.run.lost), Colour::red);
  for (const RefusalResult& refused : step.run.refused_objects) {
    section.add_line(fmt::format("{} is refused: {}", refused.object, refused.message), Colour::red);
  }
  std::ranges::move(obstacle_section(step.run.obstacles).blocks, std::back_inserter(section.blocks));
  return section;
}

std::string steps_headline(const std::vector<StepResult>& steps) {
  const auto good = std::ranges::count_if(steps, [](const StepResult& step) { return step.run.is_good(); });
  return fmt::format("{} of {} went well.", good, counted(steps.size(), "step"));
}

Page result_page(const Placement& placement, Layout layout) {
  const std::vector<Verdict>& verdicts = placement.verdicts;
  Page page{placement.steps.empty() ? headline_of(placement.run) : steps_headline(placement.steps)};
  if (!verdicts.empty()) {
    const std::size_t runs = verdicts.front().runs;
    page.headline += fmt::format(" {} of {} met{}.", std::ranges::count_if(verdicts, &Verdict::holds),
                                 counted(verdicts.size(), "expectation"),
                                 runs > 1 ? fmt::format(" with all of {} seeds", runs) : "");
  }
  Grid grid{.may_be_cut = false};
  for (const Verdict& verdict : verdicts) {
    grid.rows.push_back({verdict.holds() ? Table::Cell("ok", Colour::green) : Table::Cell("FAILED", Colour::red),
                         verdict.title, verdict.text()});
  }
  page.add(grid_section("Expectations", std::move(grid)));
  for (const StepResult& step : placement.steps) page.add(step_section(step, &step == &placement.steps.back()));
  add_scenario_sections(page, placement.run);
  add_placement_sections(page, placement.run, layout);
  return page;
}

Page result_page(const Copies& copies, Layout) {
  Page page{copies.count == 1 ? fmt::format("1 more copy of {} fits.", copies.title)
                              : fmt::format("{} more copies of {} fit.", copies.count, copies.title)};
  add_scenario_sections(page, copies.run);
  if (copies.left_pending > 0) {
    Section pending;
    pending.add_line(fmt::format("The input itself leaves {} without a node.", counted(copies.left_pending, "pod")),
                     Colour::yellow);
    page.add(std::move(pending));
  }
  std::vector<std::pair<std::string_view, std::size_t>> ranked(copies.by_node.begin(), copies.by_node.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  Grid nodes{{"Node", "Copies"}};
  for (const auto& [name, count] : ranked) nodes.rows.push_back({std::string(name), std::to_string(count)});
  page.add(grid_section("Where they go", std::move(nodes)));
  Section limit{"What stops the next"};
  limit.add_line(copies.next.message);
  limit.add(remedy_grid(copies.nearest, copies.run.cluster));
  page.add(std::move(limit));
  page.add(requested_section(copies.run.cluster));
  page.node_maps.push_back({"", &copies.run.cluster});
  return page;
}

std::string new_nodes_headline(const NewNodes& nodes) {
  if (nodes.names.empty())
    return nodes.is_enough ? "Everything fits with no new node." : "No number of such nodes helps.";
  const std::string added = counted(nodes.names.size(), "new node");
  return nodes.is_enough ? fmt::format("Everything fits with {}.", added)
                         : fmt::format("Not everything fits, and more than {} would not help.", added);
}

Page result_page(const NewNodes& nodes, Layout layout) {
  Page page{new_nodes_headline(nodes)};
  if (!nodes.names.empty()) {
    Section added;
    added.add_line(fmt::format("{}, with {}", some_of(nodes.names), counted(nodes.daemon_pods, "DaemonSet pod")));
    added.add_line(fmt::format("With none, there is no room for {}.", counted(nodes.short_before, "pod")));
    page.add(std::move(added));
  }
  Section last_run{.is_indented = false};
  last_run.add(Paragraph{.text = headline_of(nodes.run), .stands_apart = true});
  page.add(std::move(last_run));
  add_scenario_sections(page, nodes.run);
  add_placement_sections(page, nodes.run, layout);
  return page;
}

std::string drill_headline(const Drill& drill) {
  const std::string values = fmt::format("{} of {}", counted(drill.damages.size(), "value"), drill.label);
  if (drill.harmful() > 0) {
    const bool any_is_stuck =
        std::ranges::any_of(drill.damages, [](const Damage& damage) { return !damage.obstacles.empty(); });
    return fmt::format("Of {}, the loss of {} would leave pods without a node{}.", values, drill.harmful(),
                       any_is_stuck ? ", or never finish" : "");
  }
  if (drill.unplaced_release.empty()) return fmt::format("The cluster can lose any one of {}.", values);
  return fmt::format("Even before any loss, there is no node for {} of the manifests.",
                     counted(drill.unplaced_release.size(), "pod"));
}

Table::Cell count_cell(std::size_t count, Colour unless_zero) {
  return {std::to_string(count), count > 0 ? unless_zero : Colour::none};
}

Section ranking_section(const Drill& drill) {
  Section section{"The worst first"};
  if (drill.unlabelled_nodes > 0) {
    section.add_line(fmt::format("Not tried: {} without the label.", counted(drill.unlabelled_nodes, "node")),
                     Colour::yellow);
  }
  if (!drill.unplaced_release.empty()) {
    section.add_line(fmt::format("No node even before any loss: {}.", some_pods(drill.unplaced_release)), Colour::red);
  }
  if (const std::size_t others = drill.before.summary.unplaced() - drill.unplaced_release.size(); others > 0) {
    section.add_line(
        fmt::format("Not counted: {} of the dump with no node even before any loss.", counted(others, "pod")),
        Colour::yellow);
  }
  Grid grid{{"Value", "Nodes", "Displaced", "Stranded", "Lost", "Evicted", "Budgets", "Pods"}};
  for (const Damage& damage : drill.damages) {
    grid.rows.push_back({damage.value, std::to_string(damage.loss.nodes.size()), std::to_string(damage.loss.displaced),
                         count_cell(damage.stranded.size(), Colour::red),
                         count_cell(damage.loss.lost.size(), Colour::red),
                         count_cell(damage.victims.size(), Colour::red),
                         count_cell(damage.loss.exceeded_budgets.size(), Colour::yellow), damage.text()});
  }
  section.add(std::move(grid));
  return section;
}

Page result_page(const Drill& drill, Layout) {
  Page page{drill_headline(drill)};
  add_scenario_sections(page, drill.before);
  page.add(ranking_section(drill));
  if (const Damage& worst = drill.damages.front(); !worst.stranded.empty()) {
    Section example{fmt::format("Without {}, for {}", worst.value, worst.stranded.front().pod->meta.key())};
    example.add_line(worst.stranded.front().readable_message);
    page.add(std::move(example));
  }
  page.add(obstacle_section(drill.damages.front().obstacles));
  page.node_maps.push_back({"Before any loss", &drill.before.cluster});
  return page;
}

std::string upgrade_headline(const Upgrade& upgrade) {
  const std::string nodes = counted(upgrade.nodes, "node");
  if (!upgrade.is_finished()) {
    return fmt::format("The upgrade gets stuck at {}, after {} of {}.", some_of(upgrade.batches.back().old_nodes),
                       upgrade.replaced, nodes);
  }
  return fmt::format("The upgrade of {} finishes{}.", nodes,
                     upgrade.run.is_good() ? "" : ", but not every pod runs afterwards");
}

Page result_page(const Upgrade& upgrade, Layout layout) {
  Page page{upgrade_headline(upgrade)};
  Grid batches{{"Old nodes", "New nodes", "Evicted", "Waiting"}};
  for (const Upgrade::Batch& batch : upgrade.batches) {
    batches.rows.push_back({some_of(batch.old_nodes), some_of(batch.new_nodes), std::to_string(batch.evicted),
                            count_cell(batch.waiting, Colour::yellow)});
  }
  page.add(grid_section(fmt::format("With a surge of {}", upgrade.surge), std::move(batches)));
  add_scenario_sections(page, upgrade.run);
  add_placement_sections(page, upgrade.run, layout);
  return page;
}

Page result_page(const Comparison& comparison, Layout) { return comparison_page(comparison); }

Section note_section(std::string heading, const Answer& answer, kube::Note::Kind kind) {
  Grid grid;
  for (const kube::Note& note : answer.notes) {
    if (note.kind == kind) grid.rows.push_back({fmt::format("{} [{}]", note.text, note.code)});
  }
  return grid_section(std::move(heading), std::move(grid));
}

}  // namespace

Page page_of(const Answer& answer, Layout layout) {
  Page page = std::visit([&](const auto& result) { return result_page(result, layout); }, answer.result);
  page.is_good = answer.is_good();
  if (answer.fatal_warnings() > 0) {
    page.headline += fmt::format(" With --strict, it fails on {}.", counted(answer.fatal_warnings(), "warning"));
  }
  page.add(note_section("Assumed", answer, kube::Note::Kind::assumption));
  page.add(note_section("Accepted", answer, kube::Note::Kind::accepted));
  // A terminal has just shown them on standard error.
  if (layout == Layout::document || answer.is_strict) {
    page.add(note_section("Warnings", answer, kube::Note::Kind::warning));
  }
  return page;
}

}  // namespace koord::sim
