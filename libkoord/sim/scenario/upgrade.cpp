#include "sim/scenario/upgrade.hpp"

namespace koord::sim {

Upgrade run_upgrade(Engine& engine, std::span<const Replacement> replacements, std::size_t surge) {
  const Catalog& catalog = engine.catalog();
  const std::size_t pending_before = engine.pending_count();
  Upgrade upgrade{.nodes = replacements.size(), .surge = surge};
  for (std::size_t first = 0; first < replacements.size(); first += std::max<std::size_t>(1, surge)) {
    const std::span<const Replacement> batch =
        replacements.subspan(first, std::min(std::max<std::size_t>(1, surge), replacements.size() - first));
    Upgrade::Batch& record = upgrade.batches.emplace_back();
    std::vector<NodeId> old_nodes;
    for (const Replacement& replacement : batch) {
      old_nodes.push_back(catalog.find_node(replacement.old_node));
      record.old_nodes.push_back(replacement.old_node);
    }
    const auto add_new_nodes = [&] {
      for (const Replacement& replacement : batch) {
        engine.add_node(catalog.find_node(replacement.new_node));
        record.new_nodes.push_back(replacement.new_node);
      }
      engine.run(Engine::Until::pause);
    };
    if (surge > 0) add_new_nodes();
    engine.lose_nodes(old_nodes, Loss::cordoned);
    record.evicted = engine.losses().back().pods.size();
    engine.run(Engine::Until::pause);
    if (engine.is_draining()) engine.run();
    record.waiting = engine.pending_count() - std::min(pending_before, engine.pending_count());
    if (engine.is_draining()) return upgrade;
    engine.lose_nodes(old_nodes, Loss::removed);
    upgrade.replaced += batch.size();
    if (surge == 0) add_new_nodes();
  }
  engine.run();
  return upgrade;
}

}  // namespace koord::sim
