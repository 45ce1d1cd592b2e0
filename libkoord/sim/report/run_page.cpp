#include "sim/report/run_page.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/summary.hpp"
#include "sim/report/tally.hpp"
#include "sim/scenario/remedy.hpp"

namespace koord::sim {
namespace {

Section loss_section(const Loss& loss, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  std::vector<std::string> names;
  for (const NodeId node : loss.nodes) names.push_back(catalog.node_name(node));
  std::ranges::sort(names);
  const auto is_back = [&](PodId pod) { return run.outcome_of(pod) != nullptr && run.outcome_of(pod)->is_running(); };
  const std::size_t back = std::ranges::count_if(loss.displaced, is_back);
  Section section{"Drained"};
  section.lines.emplace_back(fmt::format("{}: {}", counted(names.size(), "node"), some_of(names)));
  section.lines.emplace_back(
      fmt::format("{} of the {} that controllers make again found a node", back, counted(loss.displaced.size(), "pod")),
      back < loss.displaced.size() ? Colour::red : Colour::none);
  if (!loss.lost.empty())
    section.lines.emplace_back("Lost, as nothing makes them again: " + some_pods(loss.lost, catalog), Colour::red);
  for (const Loss::Overdraft& overdraft : loss.overdrafts) {
    section.lines.emplace_back(
        fmt::format("PodDisruptionBudget {} allows {} at a time and loses {}, so kubectl drain would wait",
                    overdraft.budget->meta.key(), overdraft.allowed, overdraft.disrupted),
        Colour::yellow);
  }
  return section;
}

Section rollout_section(const Rollout& rollout) {
  Section section{.heading = "Rollout of " + rollout.deployment->title(),
                  .columns = {"Step", "Created", "Placed", "Waiting", "Removed", "Old pods", "New pods"}};
  const Table::Cell verdict =
      !rollout.is_finished   ? Table::Cell("it gets stuck: new pods wait, and no more old ones may go", Colour::red)
      : rollout.surge_fits() ? Table::Cell("it finishes, and no new pod waits", Colour::green)
                             : Table::Cell("it finishes, but new pods wait for old ones to go", Colour::yellow);
  section.lines.emplace_back(fmt::format("With a surge of {} and {} unavailable, {}.", rollout.max_surge,
                                         rollout.max_unavailable, verdict.text),
                             verdict.colour);
  for (const Rollout::Step& step : rollout.steps) {
    section.rows.push_back({std::to_string(section.rows.size() + 1),
                            std::to_string(step.created),
                            std::to_string(step.placed),
                            {std::to_string(step.waiting), step.waiting > 0 ? Colour::yellow : Colour::none},
                            std::to_string(step.removed),
                            std::to_string(step.old_pods),
                            std::to_string(step.new_pods)});
  }
  return section;
}

Section list_section(std::string heading, std::span<const std::string_view> texts) {
  Section section{std::move(heading)};
  for (const std::string_view text : texts) section.rows.push_back({std::string(text)});
  return section;
}

}  // namespace

std::string some_pods(std::span<const PodId> pods, const Catalog& catalog) {
  std::vector<std::string> names;
  for (const PodId pod : pods) names.push_back(catalog.pod(pod).meta.key());
  return some_of(names);
}

Section placed_section(const Scheduler& run) {
  Section section{.heading = "Placed", .columns = {"Workload", "Pods", "Nodes"}};
  for (const Landing& landing : group_landings(run)) {
    const std::vector<std::string> nodes(landing.nodes.begin(), landing.nodes.end());
    section.rows.push_back({landing.title, std::to_string(landing.pods), some_of(nodes)});
  }
  return section;
}

Section unplaced_section(Scheduler& run) {
  constexpr std::size_t most_advised = 100;
  Section section{.heading = "Not placed", .columns = {"Pods", "Why", "Nearest node"}};
  for (const FailureGroup& group : group_failures(run)) {
    std::vector<PodId> pods;
    for (const Outcome* outcome : group.pods) pods.push_back(outcome->pod);
    const auto nearest =
        section.rows.size() < most_advised ? remedies_for(pods.front(), run, 1) : std::vector<Remedy>();
    section.rows.push_back(
        {{some_pods(pods, run.catalog()), Colour::red},
         readable_message(group.pods.front()->message),
         nearest.empty() ? "" : run.catalog().node_name(nearest[0].node) + ": " + nearest[0].text()});
  }
  return section;
}

Section eviction_section(const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  Section section{.heading = "Evicted", .columns = {"Pod", "From", "For"}};
  for (const Eviction& eviction : run.world().evictions()) {
    section.rows.push_back({{catalog.pod(eviction.victim).meta.key(), Colour::yellow},
                            catalog.node_name(eviction.node),
                            catalog.pod(eviction.preemptor).meta.key()});
  }
  return section;
}

Section utilisation_section(const Cluster& cluster) {
  Section section{"Requested"};
  if (cluster.node_count() == 0) return section;
  constexpr int width = 24;
  for (const Utilisation& resource : utilisation_of(cluster)) {
    const long filled = std::lround(std::min(1.0, resource.share()) * width);
    std::string bar;
    for (long at = 0; at < width; ++at) bar += at < filled ? "█" : "░";
    const Colour colour = resource.share() >= 0.9    ? Colour::red
                          : resource.share() >= 0.75 ? Colour::yellow
                                                     : Colour::green;
    section.rows.push_back({std::string(resource.name),
                            {bar, colour},
                            fmt::format("{:3.0f}%", resource.share() * 100),
                            kube::amount_text(resource.name, resource.requested) + " of " +
                                kube::amount_text(resource.name, resource.allocatable)});
  }
  return section;
}

Section remedy_section(PodId pod, Scheduler& run, std::string heading) {
  Section section{std::move(heading)};
  for (const Remedy& remedy : remedies_for(pod, run))
    section.rows.push_back({run.catalog().node_name(remedy.node), remedy.text()});
  return section;
}

Section verdict_section(std::span<const Verdict> verdicts) {
  Section section{.heading = "Expectations", .may_be_cut = false};
  for (const Verdict& verdict : verdicts) {
    section.rows.push_back({verdict.holds() ? Table::Cell("ok", Colour::green) : Table::Cell("FAILED", Colour::red),
                            verdict.title, verdict.text()});
  }
  return section;
}

void add_scenario_sections(Page& page, const Experiment& experiment) {
  if (experiment.loss) page.add(loss_section(*experiment.loss, experiment.run));
  for (const Rollout& rollout : experiment.rollouts) page.add(rollout_section(rollout));
}

void add_note_sections(Page& page, std::span<const std::string_view> assumptions,
                       std::span<const std::string_view> warnings) {
  page.add(list_section("Assumed", assumptions));
  page.add(list_section("Warnings", warnings));
}

}  // namespace koord::sim
