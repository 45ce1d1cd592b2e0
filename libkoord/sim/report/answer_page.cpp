#include "sim/report/answer_page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/pools_page.hpp"
#include "sim/report/replay_report.hpp"
#include "sim/report/run_page.hpp"
#include "sim/report/tuning_report.hpp"
#include "sim/report/verdict_page.hpp"

namespace koord::sim {
namespace {

/// The last step is told in full after it, so only an earlier one needs its faults here.
Section step_section(const StepResult& step, bool is_last) {
  Section section{"Step: " + step.name};
  section.add_line(headline_of(step.run), step.run.is_good() ? Colour::green : Colour::red);
  Grid grid{{"Workload", "Ready", "Pending", "Starting", "Created", "Refusal"}};
  grid.legend = "Pods at rest: pending ones have no node, and starting ones are not ready. Created counts this step's.";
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
  Page page{placement.steps.empty() ? headline_of(placement.run) : steps_headline(placement.steps)};
  // The steps stay together, and in their order.
  const bool any_fails =
      std::ranges::any_of(placement.steps, [](const StepResult& step) { return !step.run.is_good(); });
  for (const StepResult& step : placement.steps) {
    Section section = step_section(step, &step == &placement.steps.back());
    page.add(any_fails ? as_failure(std::move(section)) : std::move(section));
  }
  add_scenario_sections(page, placement.run);
  add_placement_sections(page, placement.run, layout);
  for (const RunningPodResult& pod : placement.running_pods) {
    page.decisions.emplace_back([&, layout] {
      const ClusterResult& cluster = placement.run.cluster;
      Section section = decision_section(pod.again, cluster, layout);
      section.heading =
          fmt::format("{} runs on {}. Placed again, it {}", pod.again.pod->meta.key(), cluster.node_name(pod.runs_on),
                      pod.again.node != no_node ? "goes to " + cluster.node_name(pod.again.node) : "finds no node");
      return section;
    });
  }
  return page;
}

std::string room_to_spare(const Copies& copies) {
  if (copies.survived_labels.empty()) return "";
  return ", with room for the loss of any one value of " + join(copies.survived_labels, " or ");
}

Page result_page(const Copies& copies, Layout) {
  Page page{copies.count == 1
                ? fmt::format("1 more copy of {} fits{}.", copies.title, room_to_spare(copies))
                : fmt::format("{} more copies of {} fit{}.", copies.count, copies.title, room_to_spare(copies))};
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

Page result_page(const NewNodes& nodes, Layout layout) { return new_nodes_page(nodes, layout); }

Page result_page(const Shrink& shrink, Layout layout) { return shrink_page(shrink, layout); }

Page result_page(const Tuning& tuning, Layout) { return tuning_page(tuning); }

Page result_page(const Drill& drill, Layout) { return drill_page(drill); }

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
  batches.legend = "Evicted pods are those of the old nodes. Waiting ones still have no node after that drain.";
  for (const Upgrade::Batch& batch : upgrade.batches) {
    batches.rows.push_back({some_of(batch.old_nodes), some_of(batch.new_nodes), std::to_string(batch.evicted),
                            count_cell(batch.waiting, Colour::yellow)});
  }
  page.add(grid_section(fmt::format("With a surge of {}", upgrade.surge), std::move(batches)));
  add_scenario_sections(page, upgrade.run);
  add_placement_sections(page, upgrade.run, layout);
  return page;
}

Page result_page(const Comparisons& comparisons, Layout) { return comparison_page(comparisons); }

Page result_page(const ReplayResult& result, Layout layout) { return replay_page(result, layout); }

Page result_page(const ReplayComparison& comparison, Layout) { return replay_comparison_page(comparison); }

std::string question_of(const ReplayResult&) { return "Does every pod get to run, and how long does it wait?"; }
std::string question_of(const ReplayComparison&) { return "Which pods fare differently in the second replay?"; }
std::string question_of(const Placement& placement) {
  return placement.steps.empty() ? "Does every pod run, and does every rollout and drain finish?"
                                 : "Does each of the steps go well?";
}
std::string question_of(const Copies& copies) {
  return fmt::format("How many more copies of {} fit{}?", copies.title, room_to_spare(copies));
}
std::string question_of(const NewNodes&) { return "How many new nodes does it take for every pod to fit?"; }
std::string question_of(const Shrink&) { return "Which nodes could an autoscaler remove?"; }
std::string question_of(const Tuning& tuning) {
  return fmt::format("Which scheduler configuration does best at the goal {}?", tuning.goal.name);
}
std::string question_of(const Drill& drill) {
  return fmt::format("Can the cluster lose the nodes of any one value of {}?", drill.label);
}
std::string question_of(const Comparisons&) { return "Which pods fare differently in the second run?"; }
std::string question_of(const Upgrade&) { return "Can these nodes be replaced, a few at a time?"; }

}  // namespace

Page page_of(const Answer& answer, Layout layout) {
  Page page = std::visit([&](const auto& result) { return result_page(result, layout); }, answer.result);
  page.question = std::visit([](const auto& result) { return question_of(result); }, answer.result);
  page.inputs = input_lines(answer);
  add_verdicts(page, answer);
  const std::string release =
      fmt::format("Kubernetes {}, as {}", answer.kubernetes.version.text(), answer.kubernetes.reason);
  page.add(grid_section("Modelled", {.rows = {{release}}}));
  add_notes(page, answer, layout);
  // What the expectations let pass is no failure.
  for (Section& section : page.sections) {
    if (page.is_good && section.rank == Section::Rank::failure) section.rank = Section::Rank::fact;
  }
  std::ranges::stable_partition(page.sections, [](const Section& each) { return each.rank == Section::Rank::failure; });
  return page;
}

}  // namespace koord::sim
