#include <fmt/core.h>

#include "sim/scenario/capacity.hpp"

namespace koord::sim {
namespace {

/// As many as Kubernetes supports in one cluster.
constexpr std::size_t most_new_nodes = 5000;

std::vector<kube::Node> read_templates(const std::string& file, const kube::LoadOptions& loading) {
  kube::Inventory own;
  kube::read_objects({file}, [&](const kube::Object& object) {
    if (object.kind != "Node") object.field["kind"].fail("only Nodes can be templates for new nodes");
    kube::load_object(object, loading, own);
  });
  if (own.nodes.empty()) throw Error::bad_input("holds no Node", {.file = file});
  std::vector<kube::Node> templates(own.nodes.begin(), own.nodes.end());
  for (kube::Node& node : templates) {
    if (node.meta.is_raw()) continue;
    // The state that a running node is in is not a new one's.
    node.unschedulable = false;
    node.images.clear();
    std::erase_if(node.taints, [](const kube::Taint& taint) { return taint.key.starts_with("node.kubernetes.io/"); });
  }
  return templates;
}

std::vector<std::string> add_nodes(const std::vector<kube::Node>& templates, std::size_t count,
                                   kube::Inventory& inventory) {
  std::vector<std::string> names;
  for (std::size_t number = 1; names.size() < count; ++number) {
    kube::Node node = templates[names.size() % templates.size()];
    node.meta.name += fmt::format("-new-{}", number);
    if (inventory.nodes.find(node.meta.name) != nullptr) continue;
    node.meta.uid.clear();
    node.meta.labels.set(kube::hostname_label, node.meta.name);
    names.push_back(inventory.nodes.add(std::move(node)).meta.name);
  }
  return names;
}

void note_what_new_nodes_lack(World& world) {
  const kube::Inventory& inventory = world.catalog().inventory();
  if (!inventory.csi_nodes.empty() || !inventory.resource_slices.empty() || !inventory.custom.empty()) {
    world.notes().assume("new-nodes-are-bare",
                         "new nodes have no CSINode, no ResourceSlice and none of Koordinator's objects");
  }
  for (const PodClass& pod_class : world.catalog().classes()) {
    const kube::Owner& owner = pod_class.meta->controller;
    if (owner.kind != "DaemonSet" || inventory.controller_of(*pod_class.meta) != nullptr) continue;
    world.notes().warn("daemonset-not-in-input",
                       fmt::format("DaemonSet {}/{} is not in the input, so new nodes get no pod of it",
                                   pod_class.meta->ns, owner.name));
  }
}

struct NodeTry {
  SeparateRun run;
  NewNodes result;
  /// Pods without a node or evicted, those of the new nodes' DaemonSets aside.
  std::size_t shortfall;
};

NodeTry try_nodes(const Question& question, const std::vector<kube::Node>& templates, std::size_t count) {
  kube::Inventory edited = question.written;
  std::vector<std::string> names = add_nodes(templates, count, edited);
  SeparateRun separate = SeparateRun::of(std::move(edited), question);
  NewNodes result{.names = std::move(names)};
  Experiment& experiment = *separate.experiment;
  Scheduler& run = experiment.run;
  NodeSet added = run.catalog().no_nodes();
  for (const std::string& name : result.names) added.set(run.catalog().find_node(name));

  if (NodeSet left = added; (left &= run.cluster().nodes()).count() < count) {
    throw Error::bad_input("would remove the new nodes too", {.field = "--drain"},
                           "give their template labels that it does not select");
  }
  // A node's daemons start before any other pod comes.
  std::vector<PodId> daemons;
  std::erase_if(experiment.queue, [&](PodId pod) {
    const NodeId target = daemon_target(pod, run.catalog());
    return target != no_node && added.test(target) && (daemons.push_back(pod), true);
  });
  run.schedule(daemons);
  experiment.finish();
  result.daemon_pods = daemons.size();
  if (count > 0) note_what_new_nodes_lack(run.world());
  const auto is_unplaced = [&](PodId pod) { return run.outcome_of(pod)->fate != Outcome::Fate::placed; };
  const std::size_t shortfall = std::ranges::count_if(experiment.queue, is_unplaced) + run.world().evictions().size();
  result.is_enough = experiment.is_good() && run.world().evictions().empty();
  return {std::move(separate), std::move(result), shortfall};
}

}  // namespace

NewNodes count_new_nodes(const Question& question, const std::string& file, const kube::LoadOptions& loading,
                         SeparateRun& last) {
  const std::vector<kube::Node> templates = read_templates(file, loading);
  const auto attempt = [&](std::size_t count) { return try_nodes(question, templates, count); };
  NodeTry as_it_is = attempt(0);
  const std::size_t short_before = as_it_is.shortfall;
  if (short_before == 0) {
    last = std::move(as_it_is.run);
    return as_it_is.result;
  }
  // Pods that fit elsewhere take new nodes too. One of each template for each pod is as good as any number.
  std::size_t enough = std::min(as_it_is.run.experiment->queue.size() * templates.size(), most_new_nodes);
  const std::size_t reachable = attempt(enough).shortfall;
  if (reachable >= short_before) enough = 0;
  std::size_t too_few = 0;
  while (too_few + 1 < enough) {
    const std::size_t count = std::min(2 * too_few + 1, too_few + (enough - too_few) / 2);
    (attempt(count).shortfall <= reachable ? enough : too_few) = count;
  }
  // The scheduler is greedy, so one node more is not always better. Look a little below the edge.
  constexpr std::size_t nearby = 4;
  for (std::size_t count = enough - std::min(enough, nearby); count + 1 < enough; ++count) {
    if (count > 0 && attempt(count).shortfall <= reachable) enough = count;
  }
  NodeTry best = attempt(enough);
  last = std::move(best.run);
  best.result.short_before = short_before;
  return best.result;
}

}  // namespace koord::sim
