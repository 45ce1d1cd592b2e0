#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "sim/report/pools_page.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

std::string shrink_headline(const Shrink& shrink) {
  const Removal& removal = shrink.removal;
  const std::string all = counted(shrink.verdicts.size(), "node");
  std::string text = removal.size() == 0 ? fmt::format("Of {}, none can go", all)
                                         : fmt::format("Of {}, {} can go together", all, removal.together.size());
  if (!removal.later.empty()) text += fmt::format(", and {} more as disruption budgets recover", removal.later.size());
  if (removal.saving && removal.size() > 0)
    text += fmt::format(", which saves {} a month", monthly_text(*removal.saving));
  text += ".";
  if (shrink.run.pools) text += growth_sentence(*shrink.run.pools);
  if (!shrink.right_sizing) return text;
  const Shrink::RightSizing& sizing = *shrink.right_sizing;
  const auto verb = [](bool is_gain) { return is_gain ? "frees" : "takes"; };
  std::string sized = fmt::format("Right-sizing {} {}", verb(sizing.nodes_freed >= 0),
                                  counted(std::abs(sizing.nodes_freed), "more node"));
  if (sizing.money_freed)
    sized +=
        fmt::format(", and {} {} a month", verb(*sizing.money_freed >= 0), monthly_text(std::abs(*sizing.money_freed)));
  return fmt::format("{}. With the new requests: {}", sized, ascii_lower_case(text.substr(0, 1)) + text.substr(1));
}

std::string utilization_text(const NodeVerdict& verdict) {
  return fmt::format("{}% of {}", verdict.percent(), verdict.resource);
}

Section removal_section(const Shrink& shrink) {
  const ClusterResult& cluster = shrink.run.cluster;
  std::map<NodeId, std::vector<const Removal::Move*>> moves;
  for (const Removal::Move& move : shrink.removal.moves) moves[move.from].push_back(&move);
  std::map<NodeId, const NodeVerdict*> verdicts;
  for (const NodeVerdict& verdict : shrink.verdicts) verdicts[verdict.node] = &verdict;
  Grid grid{{"Node", "Requested", "When", "Pods", "They go to"}};
  if (!shrink.removal.later.empty()) grid.legend = "A later node has to wait until a disruption budget has recovered.";
  PodList homeless;
  const auto add_rows = [&](std::span<const NodeId> nodes, const char* when) {
    for (const NodeId node : nodes) {
      std::set<std::string> hosts;
      for (const Removal::Move* move : moves[node]) {
        if (move->to == no_node) {
          homeless.push_back(move->pod);
        } else {
          hosts.insert(cluster.node_name(move->to));
        }
      }
      grid.rows.push_back({{cluster.node_name(node), Colour::green},
                           utilization_text(*verdicts.at(node)),
                           when,
                           std::to_string(moves[node].size()),
                           some_of(std::vector(hosts.begin(), hosts.end()))});
    }
  };
  add_rows(shrink.removal.together, "now");
  add_rows(shrink.removal.later, "later");
  Section section = grid_section("Can go", std::move(grid));
  if (!homeless.empty()) {
    section.add_line("These pods do not hold their nodes, and get no other: " + some_pods(homeless), Colour::yellow);
  }
  return section;
}

Section alone_section(const Shrink& shrink) {
  std::vector<std::string> names;
  for (const NodeVerdict& verdict : shrink.verdicts) {
    if (verdict.reason.empty() && shrink.after.present.test(verdict.node))
      names.push_back(shrink.after.node_name(verdict.node));
  }
  Section section{"Could go alone, and stay in this set"};
  if (!names.empty()) section.add_line(some_of(names, 12));
  return section;
}

/// The autoscaler's reasons are too long for the columns of a terminal.
Section held_section(const Shrink& shrink, Layout layout) {
  constexpr std::size_t most_in_a_terminal = 12;
  Section section{"Held by a pod"};
  Grid grid{{"Node", "Requested", "Reason", "Why", "What would free it"}};
  std::size_t held = 0;
  for (const NodeVerdict& verdict : shrink.verdicts) {
    if (verdict.pod == nullptr) continue;
    ++held;
    const std::string& name = shrink.run.cluster.node_name(verdict.node);
    const std::string reason(verdict.pod_reason.empty() ? verdict.reason : verdict.pod_reason);
    if (layout == Layout::document) {
      grid.rows.push_back({name, utilization_text(verdict), reason, verdict.why, verdict.remedy});
    } else if (layout == Layout::wide || held <= most_in_a_terminal) {
      section.add_line(fmt::format("{} ({}): {}", name, utilization_text(verdict), reason), Colour::yellow);
      section.add(Paragraph{.text = verdict.why, .is_detail = true});
      section.add(Paragraph{.text = "To free it, " + verdict.remedy + ".", .is_detail = true});
    }
  }
  section.add(std::move(grid));
  if (layout == Layout::terminal && held > most_in_a_terminal)
    section.add_line(fmt::format("... and {} more: see -o wide", held - most_in_a_terminal));
  return section;
}

Section other_reasons_section(const Shrink& shrink) {
  Grid grid{{"Node", "Reason", "Why"}};
  for (const NodeVerdict& verdict : shrink.verdicts) {
    if (verdict.reason.empty() || verdict.pod != nullptr) continue;
    grid.rows.push_back({shrink.run.cluster.node_name(verdict.node), std::string(verdict.reason), verdict.why});
  }
  return grid_section("Staying", std::move(grid));
}

Section resize_section(const Shrink::RightSizing& sizing) {
  const auto change_in = [](const kube::Resize& resize, const char* resource) {
    const auto text_of = [&](const kube::ResourceList& list) {
      return kube::amount_text(resource, kube::scheduler_units(resource, list[resource]));
    };
    return Table::Cell(text_of(resize.before) + " to " + text_of(resize.after),
                       resize.after[resource] > resize.before[resource] ? Colour::yellow : Colour::none);
  };
  std::vector<const kube::Resize*> most_freed_first;
  for (const kube::Resize& resize : sizing.resizes) most_freed_first.push_back(&resize);
  std::ranges::stable_sort(most_freed_first, std::greater(), [](const kube::Resize* resize) {
    return (resize->before["cpu"] - resize->after["cpu"]).real() * static_cast<double>(resize->pods);
  });
  Grid grid{.columns = {"Workload", "Container", "Pods"}, .named_columns = {"cpu", "memory"}};
  for (const kube::Resize* resize : most_freed_first) {
    grid.rows.push_back({resize->workload, resize->container, std::to_string(resize->pods), change_in(*resize, "cpu"),
                         change_in(*resize, "memory")});
  }
  return grid_section(fmt::format("Requests from use, with a margin of {}%", sizing.margin_percent), std::move(grid));
}

Section without_node_section(const RunResult& run) {
  PodList pods;
  for (const PodResult& pod : run.pods) {
    if (!pod.is_running()) pods.push_back(pod.pod);
  }
  Section section;
  if (!pods.empty()) section.add_line("Not running, even before any node goes: " + some_pods(pods), Colour::red);
  return section;
}

}  // namespace

Page shrink_page(const Shrink& shrink, Layout layout) {
  Page page{shrink_headline(shrink)};
  page.add(as_failure(without_node_section(shrink.run)));
  if (shrink.right_sizing) page.add(resize_section(*shrink.right_sizing));
  page.add(removal_section(shrink));
  page.add(alone_section(shrink));
  page.add(held_section(shrink, layout));
  page.add(other_reasons_section(shrink));
  add_scenario_sections(page, shrink.run);
  page.node_maps.push_back({"Before", &shrink.run.cluster});
  if (shrink.removal.size() > 0) page.node_maps.push_back({"Without those that can go", &shrink.after});
  return page;
}

}  // namespace koord::sim
