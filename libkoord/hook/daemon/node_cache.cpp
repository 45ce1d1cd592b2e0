#include "hook/daemon/node_cache.hpp"

#include "hook/apply/state.hpp"

namespace koord::hook {

void KnownNode::update_state(const Settings& settings) {
  static const Inputs no_inputs;
  diagnostics.clear();
  state = describe_node(settings, inputs ? *inputs : no_inputs, pods.unmerged(), *target, cpu_facts, diagnostics);
  // Any CPU may have been reserved or given away since.
  if (freshness != Freshness::read && state.pools) state.pools->doubtful |= host::ids_of(cpu_facts.cpus);
}

NodeCache::NodeCache(const DaemonSettings& settings) : settings_(settings) {
  if (settings.awaits_runtime) node_.runtime = KnownNode::Runtime::awaited;
  refresh();
}

void NodeCache::refresh() {
  auto target = std::make_shared<const TargetNode>(settings_.paths);
  PausedPods paused = read_paused_pods(settings_.paths);
  const CpuFacts known{.cpus = lock()->cpu_facts.cpus};
  CpuFacts facts = target->cpu_facts(&known);

  const Locked node = lock();
  node->target = target;
  node->paused = std::move(paused);
  node->cpu_facts = std::move(facts);
  if (node->runtime != KnownNode::Runtime::synchronized) {
    node->pods.keep_sandboxes(
        [&](const Sandbox& sandbox) { return target->has_cgroup(cgroup_of(sandbox.pod, target->layout)); });
  }
  node->update_state(settings_.hooks);
}

void NodeCache::set_inputs(Inputs inputs, KnownNode::Freshness freshness) {
  const Locked node = lock();
  node->pods.set_listed(std::exchange(inputs.pods, {}));
  node->inputs = std::move(inputs);
  node->freshness = freshness;
  node->update_state(settings_.hooks);
}

void NodeCache::lose_runtime() {
  const Locked node = lock();
  if (node->runtime == KnownNode::Runtime::synchronized) node->pods.trust_runtime_ids(false);
  node->runtime = KnownNode::Runtime::absent;
}

void NodeCache::take_over_handovers() { lock()->handovers.emplace(settings_.paths).take_over_log(); }

void NodeCache::forget_handed_over() {
  if (const Locked node = lock(); node->handovers) node->handovers->forget_started();
}

std::optional<NodeCache::Snapshot> NodeCache::snapshot() {
  const Locked node = lock();
  if (!node->has_settled_inputs() || node->runtime == KnownNode::Runtime::awaited) return std::nullopt;
  Snapshot snapshot{node->target, node->state, node->pods.merged(), node->diagnostics};
  if (node->handovers) snapshot.handed_over = node->handovers->started(snapshot.pods, *node->target);
  return snapshot;
}

}  // namespace koord::hook
