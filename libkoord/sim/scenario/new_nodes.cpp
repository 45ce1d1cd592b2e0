#include <fmt/core.h>

#include "kube/controllers/owners.hpp"
#include "kube/controllers/spare_nodes.hpp"
#include "sim/scenario/capacity.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// As many as Kubernetes supports in one cluster.
constexpr std::size_t most_new_nodes = 5000;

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
  /// Pods that do not run or were evicted, those of the new nodes' DaemonSets aside.
  std::size_t short_pods;
  /// Those, and the old pods that a rollout or a drain cannot get rid of.
  std::size_t shortfall;
};

std::size_t pods_held_up(const RunResult& run) {
  std::size_t pods = run.drain ? run.drain->not_evicted.size() : 0;
  for (const Rollout& rollout : run.rollouts) {
    if (!rollout.is_finished && !rollout.steps.empty()) pods += rollout.steps.back().old_pods;
  }
  return pods;
}

NodeTry try_nodes(const Question& question, const std::vector<kube::Node>& templates, std::size_t count) {
  kube::Inventory edited = question.written;
  std::vector<std::string> names = add_nodes(templates, count, edited);
  SeparateRun separate = SeparateRun::of(std::move(edited), question);
  Engine& engine = *separate.engine;
  const Catalog& catalog = engine.catalog();
  const std::set<std::string, std::less<>> added(names.begin(), names.end());
  for (const NodeLoss& loss : engine.losses()) {
    if (std::ranges::none_of(loss.nodes, [&](NodeId node) { return added.contains(catalog.node_name(node)); }))
      continue;
    throw Error::bad_input("would remove the new nodes too", {.field = "--drain"},
                           "give their template labels that it does not select");
  }
  const auto is_new_daemon = [&](PodId pod) {
    return kube::belongs_to_its_node(catalog.pod(pod).meta) && added.contains(kube::daemon_target(catalog.pod(pod)));
  };
  // A node's daemons start before any other pod comes.
  engine.schedule_first(is_new_daemon);
  engine.run();
  engine.schedule_first(nullptr);
  if (count > 0) note_what_new_nodes_lack(engine.scheduler().world());

  const RunResult run = outcome_of(engine);
  NewNodes result{.names = std::move(names), .is_enough = run.is_good() && run.evictions.empty()};
  std::set<std::string> short_pods;
  for (const EvictionResult& eviction : run.evictions) short_pods.insert(eviction.victim->meta.key());
  for (const PodResult& pod : run.pods) {
    if (is_new_daemon(pod.id)) {
      ++result.daemon_pods;
    } else if (!pod.is_running()) {
      short_pods.insert(pod.pod->meta.key());
    }
  }
  return {std::move(separate), std::move(result), short_pods.size(), short_pods.size() + pods_held_up(run)};
}

}  // namespace

std::vector<kube::Node> read_node_templates(const std::string& file, const kube::LoadOptions& loading) {
  kube::Inventory own;
  kube::read_objects({file}, [&](const kube::Object& object) {
    if (object.kind != "Node") object.field["kind"].fail("only Nodes can be templates for new nodes");
    kube::load_object(object, loading, own);
  });
  if (own.nodes.empty()) throw Error::bad_input("holds no Node", {.file = file});
  std::vector<kube::Node> templates;
  for (const kube::Node& node : own.nodes) templates.push_back(kube::as_new(node));
  return templates;
}

NewNodes count_new_nodes(const Question& question, const std::string& file, const kube::LoadOptions& loading,
                         SeparateRun& last) {
  const std::vector<kube::Node> templates = read_node_templates(file, loading);
  const auto attempt = [&](std::size_t count) { return try_nodes(question, templates, count); };
  NodeTry as_it_is = attempt(0);
  if (as_it_is.shortfall == 0) {
    last = std::move(as_it_is.run);
    return as_it_is.result;
  }
  // Pods that fit elsewhere take new nodes too. One of each template for each pod is as good as any number.
  const std::size_t pods = as_it_is.run.engine->tried_pods().size() + as_it_is.shortfall;
  std::size_t enough = std::min(pods * templates.size(), most_new_nodes);
  const std::size_t reachable = attempt(enough).shortfall;
  if (reachable >= as_it_is.shortfall) enough = 0;
  std::size_t too_few = 0;
  while (too_few + 1 < enough) {
    const std::size_t count = std::min(2 * too_few + 1, too_few + (enough - too_few) / 2);
    if (attempt(count).shortfall <= reachable) {
      enough = count;
    } else {
      too_few = count;
    }
  }
  // The scheduler is greedy, so one node more is not always better. Look a little below the edge.
  constexpr std::size_t nearby = 4;
  for (std::size_t count = enough - std::min(enough, nearby); count + 1 < enough; ++count) {
    if (count > 0 && attempt(count).shortfall <= reachable) enough = count;
  }
  NodeTry best = attempt(enough);
  last = std::move(best.run);
  best.result.short_before = as_it_is.short_pods;
  return best.result;
}

}  // namespace koord::sim
