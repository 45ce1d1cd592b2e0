#include "sim/report/pools_page.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {
namespace {

Table::Cell change_cell(const PoolResult& pool) {
  std::vector<std::string> parts;
  if (!pool.added.empty()) parts.push_back(fmt::format("+{}", pool.added.size()));
  if (pool.removed > 0) parts.push_back(fmt::format("-{}", pool.removed));
  return {join(parts, " "), Colour::yellow};
}

Grid pools_grid(const PoolsResult& pools) {
  const bool has_prices = pools.cost().has_value();
  const bool has_pods = std::ranges::any_of(pools.pools, [](const PoolResult& pool) { return !pool.pods.empty(); });
  Grid grid{.columns = {"Pool", "Before", "Change", "After", "Limits"}, .may_be_cut = false};
  if (has_prices) grid.columns.emplace_back("A month");
  if (has_pods) grid.columns.emplace_back("For");
  for (const PoolResult& pool : pools.pools) {
    std::vector<Table::Cell> row{pool.name, std::to_string(pool.before), change_cell(pool),
                                 std::to_string(pool.after()), fmt::format("{} to {}", pool.min, pool.max)};
    if (has_prices)
      row.emplace_back(pool.price ? monthly_text(*pool.price * static_cast<double>(pool.after())) : "no price");
    if (has_pods) row.emplace_back(some_pods(pool.pods));
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

std::string cost_line(const Cost& cost, std::size_t nodes_without_price) {
  std::string text = fmt::format("The cost is {} a month before, and {} after ({:+.2f}).", monthly_text(cost.before),
                                 monthly_text(cost.after), (cost.after - cost.before) * hours_in_a_month);
  if (nodes_without_price > 0)
    text += fmt::format(" That leaves out {} with no price.", counted(nodes_without_price, "node"));
  return text;
}

Section unhelped_section(const PoolsResult& pools) {
  constexpr std::size_t most_groups = 12;
  Section section{"No pool grows for"};
  for (const UnhelpedPods& group : std::span(pools.unhelped).first(std::min(most_groups, pools.unhelped.size()))) {
    section.add_line(some_pods(group.pods), Colour::red);
    std::vector<std::pair<std::string_view, std::vector<std::string>>> pools_by_reason;
    for (std::size_t at = 0; at < group.reasons.size(); ++at) {
      const auto known =
          std::ranges::find_if(pools_by_reason, [&](const auto& one) { return one.first == group.reasons[at]; });
      if (known != pools_by_reason.end()) {
        known->second.push_back(pools.pools[at].name);
      } else {
        pools_by_reason.push_back({group.reasons[at], {pools.pools[at].name}});
      }
    }
    for (const auto& [reason, names] : pools_by_reason)
      section.add(Paragraph{.text = fmt::format("{}: {}", join(names, ", "), reason), .is_detail = true});
  }
  if (pools.unhelped.size() > most_groups)
    section.add_line(fmt::format("... and {} more groups: see -o json", pools.unhelped.size() - most_groups));
  return section;
}

}  // namespace

std::string monthly_text(double hourly) { return fmt::format("{:.2f}", hourly * hours_in_a_month); }

void add_pools_sections(Page& page, const PoolsResult& pools) {
  Section section = grid_section(pools.expander.empty()
                                     ? "Node pools"
                                     : fmt::format("Node pools, by cluster-autoscaler's rules ({})", pools.expander),
                                 pools_grid(pools));
  if (const std::optional<Cost> cost = pools.cost()) section.add_line(cost_line(*cost, pools.nodes_without_price()));
  page.add(std::move(section));
  page.add(as_failure(unhelped_section(pools)));
}

Section growth_after_losses_section(const Drill& drill) {
  Grid grid{{"Without", "New nodes", "Names"}};
  for (const Damage& damage : drill.damages) {
    if (!damage.new_nodes.empty())
      grid.rows.push_back({damage.value, std::to_string(damage.new_nodes.size()), some_of(damage.new_nodes)});
  }
  return grid_section("The autoscaler adds", std::move(grid));
}

std::string growth_sentence(const PoolsResult& pools) {
  if (pools.expander.empty() || pools.added() == 0) return "";
  return fmt::format(" The pools get {}.", counted(pools.added(), "new node"));
}

}  // namespace koord::sim
