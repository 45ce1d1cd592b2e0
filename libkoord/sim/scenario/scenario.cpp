#include "sim/scenario/scenario.hpp"

#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {
namespace {

/// What takes the selected nodes away also keeps new ones of their kind from coming up.
void rule_out_selected_nodes(const Scenario& scenario, Engine& engine) {
  const Catalog& catalog = engine.catalog();
  for (const kube::Edits::Text& selector : scenario.drained) {
    if (catalog.find_node(trim(selector.text)) != no_node) continue;
    std::vector<NodeId> nodes;
    catalog.derived<NodeIndex>().matching(kube::LabelSelector::parse(selector.text)).for_each([&](NodeId node) {
      nodes.push_back(node);
    });
    engine.rule_out_new_nodes(nodes);
  }
}

}  // namespace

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
  if (scenario.loss != Loss::cordoned && engine->autoscaler() != nullptr) rule_out_selected_nodes(scenario, *engine);
  std::erase_if(drained, [&](NodeId node) { return !engine->cluster().nodes().test(node); });
  if (!drained.empty()) engine->lose_nodes(drained, scenario.loss);
  if (scenario.afresh) engine->place_afresh();
  return engine;
}

}  // namespace koord::sim
