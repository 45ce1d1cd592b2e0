#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/answer_page.hpp"
#include "sim/report/pools_page.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

std::string drill_headline(const Drill& drill) {
  const std::string values = fmt::format("{} of {}", counted(drill.damages.size(), "value"), drill.label);
  if (drill.harmful() > 0) {
    const bool any_is_stuck =
        std::ranges::any_of(drill.damages, [](const Damage& damage) { return !damage.obstacles.empty(); });
    const auto outages = std::ranges::count_if(drill.damages, &Damage::has_lasting_outage);
    return fmt::format(
        "Of {}, the loss of {} would leave pods without a node{}. {} a workload down or below its budget.", values,
        drill.harmful(), any_is_stuck ? ", or never finish" : "",
        outages == 0 ? "None leaves" : fmt::format("{} would leave", outages));
  }
  if (drill.failing() > 0) {
    return fmt::format("Of {}, the loss of {} fails, though no pod is left without a node.", values, drill.failing());
  }
  if (drill.unplaced_release.empty()) return fmt::format("The cluster can lose any one of {}.", values);
  return fmt::format("Even before any loss, there is no node for {} of the manifests.",
                     counted(drill.unplaced_release.size(), "pod"));
}

Section ranking_section(const Drill& drill) {
  Section section{"The worst first"};
  if (drill.failing() > 0 || !drill.unplaced_release.empty()) section.rank = Section::Rank::failure;
  if (drill.unlabelled_nodes > 0) {
    section.add_line(fmt::format("Not tried: {} without the label.", counted(drill.unlabelled_nodes, "node")),
                     Colour::yellow);
  }
  if (!drill.unplaced_release.empty()) {
    section.add_line(fmt::format("No node even before any loss: {}.", some_pods(drill.unplaced_release)), Colour::red);
  }
  if (drill.before.summary.unplaced() > drill.unplaced_release.size()) {
    section.add_line(fmt::format("Not counted: {} of the dump with no node even before any loss.",
                                 counted(drill.before.summary.unplaced() - drill.unplaced_release.size(), "pod")),
                     Colour::yellow);
  }
  Grid grid{{"Value", "Verdict", "Nodes", "Displaced", "Stranded", "Lost", "Evicted", "Harm"}};
  grid.legend =
      "Displaced pods are made again, and stranded ones then find no node. Nothing makes lost pods again. Evicted ones "
      "are preempted to make room.";
  for (const Damage& damage : drill.damages) {
    grid.rows.push_back({damage.value, verdict_cell(!damage.fails), std::to_string(damage.loss.nodes.size()),
                         std::to_string(damage.loss.displaced), count_cell(damage.stranded.size(), Colour::red),
                         count_cell(damage.loss.lost.size(), Colour::red),
                         count_cell(damage.victims.size(), Colour::red), damage.text()});
  }
  section.add(std::move(grid));
  return section;
}

Section outage_section(const Drill& drill) {
  Grid grid{{"Without", "Workload", "Before", "Lowest", "After", "Outcome"}};
  grid.legend =
      "Ready pods before the loss, at the worst moment, and at rest. For a budget, they are all that it selects.";
  bool any_fails = false;
  for (const bool is_lasting : {true, false}) {
    for (const Damage& damage : drill.damages) {
      for (const Outage& outage : damage.outages) {
        if (outage.is_lasting() != is_lasting) continue;
        any_fails = any_fails || (is_lasting && damage.fails);
        grid.rows.push_back({damage.value,
                             outage.ready.workload,
                             std::to_string(outage.ready.before),
                             std::to_string(outage.ready.lowest),
                             std::to_string(outage.ready.after),
                             {outage.text(), is_lasting ? Colour::red : Colour::yellow}});
      }
    }
  }
  Section section = grid_section("Workloads that fall to zero, or below their budget", std::move(grid));
  if (any_fails) section.rank = Section::Rank::failure;
  return section;
}

}  // namespace

Page drill_page(const Drill& drill) {
  Page page{drill_headline(drill)};
  page.add(ranking_section(drill));
  page.add(outage_section(drill));
  page.add(growth_after_losses_section(drill));
  if (const Damage& worst = drill.damages.front(); !worst.stranded.empty()) {
    Section example{fmt::format("Without {}, for {}", worst.value, worst.stranded.front().pod->meta.key())};
    example.add_line(worst.stranded.front().readable_message);
    page.add(std::move(example));
  }
  page.add(obstacle_section(drill.damages.front().obstacles));
  add_scenario_sections(page, drill.before);
  Section requested = requested_section(drill.before.cluster);
  requested.heading += " before any loss";
  page.add(std::move(requested));
  page.node_maps.push_back({"Before any loss", &drill.before.cluster});
  return page;
}

}  // namespace koord::sim
