#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/pools_page.hpp"
#include "sim/report/run_page.hpp"

namespace koord::sim {
namespace {

std::string new_nodes_headline(const NewNodes& nodes, std::size_t count) {
  const std::string added = count == 0 ? "no new node" : counted(count, "new node");
  if (nodes.is_luck) return fmt::format("Everything fits with {} only by luck, and more would not help.", added);
  if (!nodes.is_enough && count == 0) return "No number of such nodes helps.";
  if (!nodes.losses_not_survived.empty() && nodes.run.is_good())
    return fmt::format("Everything fits with {}, but no number of them leaves room for every loss.", added);
  if (!nodes.is_enough) return fmt::format("Not everything fits, and more than {} would not help.", added);
  std::string text = "Everything fits with " + added;
  if (!nodes.survived_labels.empty()) text += ", even without any one " + join(nodes.survived_labels, " or ");
  if (nodes.lowest_cost()) text += fmt::format(", for {} a month in all", monthly_text(nodes.run.pools->cost()->after));
  return text + ".";
}

/// Empty where the headline has said it all.
std::string search_line(const NewNodes& nodes, std::size_t count) {
  if (const std::optional<double> lowest = nodes.lowest_cost()) {
    return fmt::format("{} The pods' requests alone call for {} a month.",
                       nodes.is_cheapest ? "No cheaper mix will do." : "It is the cheapest mix that was tried.",
                       monthly_text(*lowest));
  }
  const std::optional<std::size_t> lowest = nodes.lowest_count();
  if (!lowest || nodes.is_cheapest || *lowest >= count) return "";
  return fmt::format("Not every smaller number was tried. The pods' requests alone call for {}.",
                     counted(*lowest, "new node"));
}

}  // namespace

Page new_nodes_page(const NewNodes& nodes, Layout layout) {
  const std::vector<std::string> names = nodes.all_names();
  Page page{new_nodes_headline(nodes, names.size())};
  Section added;
  if (!names.empty()) {
    added.add_line(fmt::format("{}, with {}", some_of(names), counted(nodes.daemon_pods, "DaemonSet pod")));
    const bool has_minimums =
        nodes.run.pools &&
        std::ranges::any_of(nodes.run.pools->pools, [](const PoolResult& pool) { return pool.min > pool.before; });
    if (nodes.short_before > 0) {
      added.add_line(fmt::format("With {}, there is no room for {}.",
                                 has_minimums ? "only the pools' minimums" : "none",
                                 counted(nodes.short_before, "pod")));
    }
    if (std::string line = search_line(nodes, names.size()); !line.empty()) added.add_line(std::move(line));
  }
  page.add(std::move(added));
  Section losses{"No room"};
  for (const std::string& loss : nodes.losses_not_survived) losses.add_line(loss, Colour::red);
  page.add(as_failure(std::move(losses)));
  Section last_run{.is_indented = false};
  last_run.add(Paragraph{.text = headline_of(nodes.run), .stands_apart = true});
  page.add(std::move(last_run));
  add_scenario_sections(page, nodes.run);
  add_placement_sections(page, nodes.run, layout);
  return page;
}

}  // namespace koord::sim
