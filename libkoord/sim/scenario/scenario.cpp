#include "sim/scenario/scenario.hpp"

namespace koord::sim {

std::vector<NodeId> nodes_named(std::span<const std::string> names, const Catalog& catalog) {
  NodeSet set = catalog.no_nodes();
  for (const std::string& name : names) set.set(catalog.find_node(name));
  std::vector<NodeId> nodes;
  set.for_each([&](NodeId node) { nodes.push_back(node); });
  return nodes;
}

std::vector<NodeId> nodes_selected(std::span<const kube::Edits::Text> selectors, const Catalog& catalog) {
  std::vector<std::string> names;
  for (const kube::Edits::Text& selector : selectors) {
    std::ranges::move(kube::select_nodes(selector, catalog.inventory()), std::back_inserter(names));
  }
  return nodes_named(names, catalog);
}

std::unique_ptr<Engine> start_run(const SettledInput& input, const Config& config, RunOptions options,
                                  const Scenario& scenario) {
  auto engine = std::make_unique<Engine>(input, config, std::move(options));
  if (!scenario.deleted_nodes.empty())
    engine->lose_nodes(nodes_named(scenario.deleted_nodes, input.catalog), Loss::removed);
  std::vector<NodeId> drained = nodes_selected(scenario.drained, input.catalog);
  std::erase_if(drained, [&](NodeId node) { return !engine->cluster().nodes().test(node); });
  if (!drained.empty()) engine->lose_nodes(drained, scenario.loss);
  if (scenario.afresh) engine->place_afresh();
  return engine;
}

}  // namespace koord::sim
