#include "sim/scenario/experiment.hpp"

#include <fmt/core.h>

#include "sim/cluster/node_index.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {

Experiment::Experiment(const Cluster& start, const Config& config, RunOptions options, const Scenario& scenario)
    : options(std::move(options)),
      run(start, config, this->options),
      queue(start.catalog().pending_pods()),
      rolls_out_(scenario.rolls_out) {
  if (!scenario.drained.empty()) drain(scenario.drained);
  if (scenario.afresh) take_pods_off();
  if (!std::ranges::is_sorted(queue)) std::ranges::sort(queue);
}

void Experiment::drain(const std::vector<kube::LabelSelector>& selectors) {
  const Catalog& catalog = run.catalog();
  NodeSet nodes = catalog.no_nodes();
  for (const kube::LabelSelector& selector : selectors) {
    NodeSet matching = catalog.derived<NodeIndex>().matching(selector);
    // A bare word is a label that must exist, or else a node's name.
    if (matching.none() && selector.requirements.size() == 1 &&
        selector.requirements[0].op == kube::Requirement::Operator::exists) {
      if (const NodeId named = catalog.find_node(selector.requirements[0].key); named != no_node) matching.set(named);
    }
    if (matching.none())
      throw Error::bad_input(fmt::format("no node matches {}", selector.text()), {.field = "--drain"});
    nodes |= matching;
  }
  loss = lose_nodes(run.world(), NodeSample(nodes).list());
  std::erase_if(queue, [&](PodId pod) {
    const NodeId target = daemon_target(pod, catalog);
    return target != no_node && nodes.test(target);
  });
  queue.insert(queue.end(), loss->displaced.begin(), loss->displaced.end());
}

void Experiment::take_pods_off() {
  for (PodId id = 0; id < run.catalog().pod_count(); ++id) {
    const kube::Pod& pod = run.catalog().pod(id);
    if (run.cluster().node_of(id) == no_node || belongs_to_its_node(pod)) continue;
    const kube::Workload* workload = run.catalog().inventory().top_controller_of(pod.meta);
    if (workload != nullptr && !workload->pod.node_name.empty()) continue;
    if (run.handle_for(id) == nullptr) {
      run.world().notes().assume(
          "other-scheduler-pods-stay",
          fmt::format("the pods of {} stay where they are, as no profile has that name", pod.spec->scheduler_name));
      continue;
    }
    run.world().remove(id);
    if (!pod.meta.terminating) queue.push_back(id);
  }
}

void Experiment::finish() {
  if (rolls_out_) {
    rollouts = roll_out(run, queue);
  } else {
    run.schedule(queue);
  }
}

bool Experiment::is_good() const {
  return summary_of(run).all_run() && (!loss || loss->lost.empty()) &&
         std::ranges::all_of(rollouts, &Rollout::is_finished);
}

}  // namespace koord::sim
