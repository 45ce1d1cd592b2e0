#include "sim/report/run_page.hpp"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "sim/report/koordinator_report.hpp"
#include "sim/report/pools_page.hpp"

namespace koord::sim {
namespace {

constexpr std::size_t longest_terminal_list = 12;

Section drain_section(const LossResult& loss) {
  Section section{loss.kind == Loss::cordoned ? "Drained" : fmt::format("Lost ({})", name_of(loss.kind))};
  section.add_line(fmt::format("{}: {}", counted(loss.nodes.size(), "node"), some_of(loss.nodes)));
  section.add_line(fmt::format("{} of the {} that controllers make again found a node", loss.placed_again,
                               counted(loss.displaced, "pod")),
                   loss.placed_again < loss.displaced ? Colour::red : Colour::none);
  if (!loss.not_evicted.empty()) section.add_line("Never evicted: " + some_pods(loss.not_evicted), Colour::red);
  if (!loss.with_empty_dirs.empty()) {
    section.add_line("The emptyDir data of these pods goes with them: " + some_pods(loss.with_empty_dirs),
                     Colour::yellow);
  }
  for (const ExceededBudget& exceeded : loss.exceeded_budgets) {
    section.add_line(fmt::format("PodDisruptionBudget {} allows {} at a time and loses {}{}",
                                 exceeded.budget->meta.key(), exceeded.allowed, exceeded.disrupted,
                                 loss.kind == Loss::cordoned ? ", so kubectl drain waits" : ""),
                     Colour::yellow);
  }
  return section;
}

Section refusal_section(const RunResult& run) {
  Section section{.heading = "Refused", .rank = Section::Rank::failure};
  for (const RefusalResult& refused : run.refused_objects) {
    section.add_line(refused.object, Colour::red);
    section.add(Paragraph{.text = refused.message, .is_detail = true});
  }
  return section;
}

Table::Cell rollout_verdict(const Rollout& rollout) {
  if (!rollout.is_finished) return {"it gets stuck", Colour::red};
  if (rollout.surge_fits()) return {"it finishes, and no new pod waits", Colour::green};
  return {"it finishes, but new pods wait for old ones to go", Colour::yellow};
}

Section rollout_section(const Rollout& rollout) {
  Section section{"Rollout of " + rollout.workload->title()};
  const Table::Cell verdict = rollout_verdict(rollout);
  section.add_line(fmt::format("With a surge of {} and {} unavailable, {}.", rollout.max_surge, rollout.max_unavailable,
                               verdict.text),
                   verdict.colour);
  Grid steps{{"Step", "Created", "Placed", "Waiting", "Removed", "Old pods", "New pods"}};
  steps.legend =
      "New pods that a step creates, places or leaves waiting, old ones that it removes, and then those on nodes.";
  for (const Rollout::Step& step : rollout.steps) {
    steps.rows.push_back({std::to_string(steps.rows.size() + 1),
                          std::to_string(step.created),
                          std::to_string(step.placed),
                          {std::to_string(step.waiting), step.waiting > 0 ? Colour::yellow : Colour::none},
                          std::to_string(step.removed),
                          std::to_string(step.old_pods),
                          std::to_string(step.new_pods)});
  }
  section.add(std::move(steps));
  return section;
}

/// Of several rollouts that finish, each gets a line, and its steps are a detail.
void add_rollout_sections(Page& page, const std::vector<Rollout>& rollouts) {
  const bool are_summed_up = std::ranges::count(rollouts, true, &Rollout::is_finished) > 1;
  Grid summary{{"Workload", "Surge", "Unavailable", "Steps", "Outcome"}};
  summary.legend = "Surge and unavailable are the strategy's limits, in pods.";
  for (const Rollout& rollout : rollouts) {
    if (!are_summed_up || !rollout.is_finished) continue;
    summary.rows.push_back({rollout.workload->title(), std::to_string(rollout.max_surge),
                            std::to_string(rollout.max_unavailable), std::to_string(rollout.steps.size()),
                            rollout_verdict(rollout)});
  }
  page.add(grid_section("Rollouts that finish", std::move(summary)));
  for (const Rollout& rollout : rollouts) {
    Section section = rollout_section(rollout);
    if (are_summed_up && rollout.is_finished) section.rank = Section::Rank::detail;
    page.add(std::move(section));
  }
}

/// By workload: in the input's order, or if there are many, the largest first.
Section placed_section(const RunResult& run) {
  struct PlacedWorkload {
    std::string title;
    std::size_t pods = 0;
    std::set<std::string_view> nodes;
  };
  std::vector<PlacedWorkload> workloads;
  std::unordered_map<std::string, std::size_t> positions;
  for (const PodResult& pod : run.pods) {
    if (pod.node == no_node) continue;
    std::string title = workload_title(*pod.pod, *run.inventory);
    const auto [position, is_new] = positions.try_emplace(title, workloads.size());
    if (is_new) workloads.push_back({std::move(title)});
    PlacedWorkload& workload = workloads[position->second];
    ++workload.pods;
    workload.nodes.insert(run.cluster.node_name(pod.node));
  }
  if (workloads.size() > longest_terminal_list)
    std::ranges::stable_sort(workloads, std::greater(), &PlacedWorkload::pods);
  Grid grid{{"Workload", "Pods", "Nodes"}};
  for (const PlacedWorkload& workload : workloads) {
    const std::vector<std::string> nodes(workload.nodes.begin(), workload.nodes.end());
    grid.rows.push_back({workload.title, std::to_string(workload.pods), some_of(nodes)});
  }
  return grid_section("Placed", std::move(grid));
}

Section eviction_section(const RunResult& run) {
  Grid grid{{"Pod", "From node", "To make room for"}};
  for (const EvictionResult& eviction : run.evictions) {
    grid.rows.push_back({{eviction.victim->meta.key(), Colour::yellow},
                         run.cluster.node_name(eviction.node),
                         eviction.preemptor->meta.key()});
  }
  return grid_section("Evicted", std::move(grid));
}

Table::Cell group_title(const UnplacedGroup& group, const RunResult& run) {
  PodList pods;
  bool messages_differ = false;
  for (const std::size_t member : group.members) {
    pods.push_back(run.pods[member].pod);
    messages_differ = messages_differ || run.pods[member].message != run.pods[group.members.front()].message;
  }
  return {some_pods(pods) + (messages_differ ? " (the figures are the first pod's)" : ""), Colour::red};
}

/// Each line names the pods that it is true of, unless that is all of them.
std::vector<std::string> advice_lines(const UnplacedGroup& group, const RunResult& run) {
  std::vector<std::string> lines;
  for (const UnplacedGroup::Advice& advice : group.advice) {
    const bool is_for_all = advice.pods.size() == group.members.size();
    lines.push_back(fmt::format("{}nearest is {}: {}",
                                is_for_all ? "" : fmt::format("for {}, ", some_pods(advice.pods)),
                                run.cluster.node_name(advice.nearest.node), advice.nearest.text()));
  }
  return lines;
}

std::string unplaced_heading(const RunResult& run) {
  const auto cannot_start = [](const PodResult& pod) { return pod.node != no_node && !pod.reason.empty(); };
  return std::ranges::any_of(run.pods, cannot_start) ? "Not running" : "Not placed";
}

Section unplaced_table(const RunResult& run) {
  Grid grid{{"Pods", "Why", "What would help"}};
  for (const UnplacedGroup& group : run.unplaced_groups) {
    grid.rows.push_back({group_title(group, run), run.pods[group.members.front()].why_not_running(),
                         join(advice_lines(group, run), ". ")});
  }
  return as_failure(grid_section(unplaced_heading(run), std::move(grid)));
}

/// The scheduler's messages are too long for the columns of a terminal.
Section unplaced_list(const RunResult& run) {
  Section section{.heading = unplaced_heading(run), .rank = Section::Rank::failure};
  const std::size_t shown = std::min(run.unplaced_groups.size(), longest_terminal_list);
  const auto add_detail = [&](std::string_view text, Colour colour) {
    if (!text.empty()) section.add(Paragraph{.text = {std::string(text), colour}, .is_detail = true});
  };
  for (const UnplacedGroup& group : std::span(run.unplaced_groups).first(shown)) {
    const PodResult& first = run.pods[group.members.front()];
    section.add(Paragraph{group_title(group, run)});
    add_detail(first.filter_message, Colour::none);
    add_detail(first.preemption_message, Colour::dim);
    for (const std::string& line : advice_lines(group, run)) add_detail(line, Colour::none);
  }
  if (shown < run.unplaced_groups.size()) {
    section.add_line(fmt::format("... and {} more groups: see -o wide", run.unplaced_groups.size() - shown));
  }
  return section;
}

Section every_pod_and_node(const RunResult& run) {
  const ClusterResult& cluster = run.cluster;
  Grid pods{.columns = {"Namespace", "Name", "Priority", "Node", "Message"}, .stands_apart = true};
  for (const PodResult& pod : run.pods) {
    const Table::Cell node = pod.node != no_node ? cluster.node_name(pod.node) : Table::Cell("<none>", Colour::red);
    pods.rows.push_back({pod.pod->meta.ns, pod.pod->meta.name, std::to_string(pod.priority), node, pod.message});
  }
  Grid nodes{.columns = {"Node", "Zone"}, .stands_apart = true, .legend = "Requested/allocatable."};
  for (const ResourceUse& resource : cluster.resources) nodes.named_columns.emplace_back(resource.name);
  for (const NodeId node : cluster.nodes_by_name) {
    if (!cluster.present.test(node)) continue;
    std::vector<Table::Cell> row{cluster.node_name(node),
                                 std::string(cluster.nodes[node]->meta.labels[kube::zone_label])};
    for (const ResourceUse& resource : cluster.resources) {
      const std::int64_t requested = resource.requested_by_node[node], allocatable = resource.allocatable_by_node[node];
      row.emplace_back(
          kube::amount_text(resource.name, requested) + "/" + kube::amount_text(resource.name, allocatable),
          requested > allocatable ? Colour::red : Colour::none);
    }
    nodes.rows.push_back(std::move(row));
  }
  Section section{.is_indented = false};
  section.add(std::move(pods));
  section.add(std::move(nodes));
  return section;
}

}  // namespace

std::size_t most_groups_advised(Layout layout) {
  constexpr std::size_t in_a_document = 100;
  if (layout == Layout::wide) return 0;
  return layout == Layout::terminal ? longest_terminal_list : in_a_document;
}

std::string headline_of(const RunResult& run) {
  const Summary& summary = run.summary;
  const std::string cluster = "a cluster of " + counted(run.cluster.present.count(), "node");
  std::string text = summary.pending == 0 ? "No pod is pending in " + cluster
                                          : fmt::format("Placed {} of {} in {}", summary.placed,
                                                        counted(summary.pending, "pending pod"), cluster);
  if (summary.victims > 0) text += ", evicting " + counted(summary.victims, "pod");
  text += ".";
  if (run.pools) text += growth_sentence(*run.pools);
  if (!run.lost.empty())
    text += fmt::format(" The {} loses {}.", run.drain ? "drain" : "cluster", counted(run.lost.size(), "pod"));
  const auto stuck =
      std::ranges::count_if(run.pods, [](const PodResult& pod) { return pod.node != no_node && !pod.reason.empty(); });
  if (stuck > 0) text += fmt::format(" {} of them cannot start.", stuck);
  if (const std::size_t unplaced = run.koordinator.unplaced_reservations(); unplaced > 0)
    text += fmt::format(" {} found no node.", counted(unplaced, "Reservation"));
  if (!run.refused_objects.empty())
    text += fmt::format(" Admission refuses {}.", counted(run.refused_objects.size(), "object"));
  if (const auto rollouts = std::ranges::count(run.rollouts, false, &Rollout::is_finished); rollouts > 0) {
    text += fmt::format(" {} cannot finish.", counted(rollouts, "rollout"));
  }
  if (run.drain && !run.drain->is_finished) text += " The drain cannot finish.";
  return text;
}

Section obstacle_section(std::span<const Obstacle> obstacles) {
  Section section{.heading = "Stuck", .rank = Section::Rank::failure};
  const std::size_t shown = std::min(obstacles.size(), longest_terminal_list);
  for (const Obstacle& obstacle : obstacles.first(shown)) {
    section.add_line(obstacle.subject, Colour::red);
    section.add(Paragraph{.text = obstacle.waits_for, .is_detail = true});
    section.add(Paragraph{.text = "To free it, " + obstacle.remedy + ".", .is_detail = true});
  }
  if (shown < obstacles.size()) section.add_line(fmt::format("... and {} more: see -o json", obstacles.size() - shown));
  return section;
}

void add_scenario_sections(Page& page, const RunResult& run) {
  if (run.pools) add_pools_sections(page, *run.pools);
  if (run.drain) page.add(drain_section(*run.drain));
  add_rollout_sections(page, run.rollouts);
  if (!run.lost.empty()) {
    Section lost{.heading = "Lost, as nothing makes them again", .rank = Section::Rank::failure};
    lost.add_line(some_pods(run.lost), Colour::red);
    page.add(std::move(lost));
  }
  page.add(refusal_section(run));
  page.add(obstacle_section(run.obstacles));
}

void add_placement_sections(Page& page, const RunResult& run, Layout layout) {
  switch (layout) {
    case Layout::terminal:
      page.add(placed_section(run));
      page.add(eviction_section(run));
      page.add(unplaced_list(run));
      break;
    case Layout::wide:
      page.add(eviction_section(run));
      page.add(every_pod_and_node(run));
      break;
    case Layout::document:
      page.add(unplaced_table(run));
      page.add(eviction_section(run));
      page.add(placed_section(run));
      break;
  }
  add_koordinator_sections(page, run.koordinator);
  page.add(requested_section(run.cluster));
  page.node_maps.push_back({"", &run.cluster});
  for (const PodResult& pod : run.pods) {
    if (pod.explanation)
      page.decisions.emplace_back([&, layout] { return decision_section(pod, run.cluster, layout); });
  }
}

}  // namespace koord::sim
