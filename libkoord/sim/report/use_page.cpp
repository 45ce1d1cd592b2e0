// The sections that say how full the cluster is.
#include <fmt/core.h>

#include <cmath>

#include "sim/report/run_page.hpp"
#include "sim/result/node_groups.hpp"

namespace koord::sim {
namespace {

Colour colour_of_share(double share) {
  if (share >= 0.9) return Colour::red;
  return share >= 0.75 ? Colour::yellow : Colour::green;
}

Table::Cell share_bar(double share) {
  constexpr int width = 24;
  const long filled = std::lround(std::min(1.0, share) * width);
  std::string bar;
  for (long at = 0; at < width; ++at) bar += at < filled ? "█" : "░";
  return {bar, colour_of_share(share)};
}

Grid grouping_grid(const NodeGrouping& grouping, const ClusterResult& cluster) {
  Grid grid{.columns = {grouping.word == "zone" ? "Zone" : "Pool", "Nodes"}, .stands_apart = true};
  for (const ResourceUse& resource : cluster.resources) grid.named_columns.emplace_back(resource.name);
  for (const GroupUse& group : grouping.groups) {
    std::vector<Table::Cell> row{group.value.empty() ? "<none>" : std::string(group.value),
                                 std::to_string(group.nodes)};
    for (const ResourceUse& resource : group.resources) {
      row.push_back(resource.allocatable == 0 ? Table::Cell("-")
                                              : Table::Cell(fmt::format("{:.0f}%", resource.share() * 100),
                                                            colour_of_share(resource.share())));
    }
    grid.rows.push_back(std::move(row));
  }
  grid.legend = fmt::format("Requests as a share of what is allocatable, by {}{}.", grouping.label,
                            cluster.in_use != cluster.present ? ", without the nodes that are cordoned or down" : "");
  return grid;
}

}  // namespace

Section requested_section(const ClusterResult& cluster) {
  if (cluster.present.none()) return {};
  Grid grid{{"Resource", "", "Share", "Of allocatable"}};
  for (const ResourceUse& resource : cluster.resources) {
    grid.rows.push_back({std::string(resource.name), share_bar(resource.share()),
                         fmt::format("{:3.0f}%", resource.share() * 100),
                         kube::amount_text(resource.name, resource.requested) + " of " +
                             kube::amount_text(resource.name, resource.allocatable)});
  }
  Section section = grid_section("Requested", std::move(grid));
  for (const NodeGrouping& grouping : node_groupings(cluster)) section.add(grouping_grid(grouping, cluster));
  return section;
}

}  // namespace koord::sim
