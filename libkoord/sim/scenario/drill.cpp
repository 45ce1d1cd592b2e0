#include "sim/scenario/drill.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

[[noreturn]] void refuse_label(const std::string& label, const Catalog& catalog) {
  std::set<std::string_view> keys;
  for (const kube::Node& node : catalog.inventory().nodes) {
    for (const auto& [key, value] : node.meta.labels) keys.insert(key);
  }
  const auto longer = std::ranges::find_if(keys, [&](std::string_view key) { return key.ends_with("/" + label); });
  throw Error::bad_input(fmt::format("no node has the label {}", label), {.field = "--each"},
                         longer != keys.end() ? fmt::format("did you mean \"{}\"?", *longer)
                                              : did_you_mean(label, std::vector(keys.begin(), keys.end())));
}

void assess(const Scheduler& run, Damage& damage) {
  for (const Outcome& outcome : run.outcomes()) {
    if (outcome.fate == Outcome::Fate::placed) continue;
    const PodResult pod = result_of(outcome, run);
    damage.stranded.push_back({pod.pod, outcome.message, pod.why_not_running()});
  }
  for (const Eviction& eviction : run.world().evictions())
    damage.victims.push_back(&run.catalog().pod(eviction.victim));
}

PodList unplaced_release(const RunResult& run) {
  PodList pods;
  for (const PodResult& result : run.pods) {
    if (result.node != no_node || !result.pod->meta.is_raw()) continue;
    const kube::Workload* workload = run.inventory->top_controller_of(result.pod->meta);
    if (workload == nullptr || workload->meta.is_raw()) pods.push_back(result.pod);
  }
  return pods;
}

}  // namespace

Drill run_drill(Experiment& experiment, const Config& config, const RunOptions& options, const std::string& label,
                kube::Notes& notes) {
  const World& base = experiment.run.world();
  const Catalog& catalog = base.catalog();
  const Topology& topology = catalog.derived<NodeIndex>().topology(label);
  std::vector<std::vector<NodeId>> groups;
  Drill drill{.before = result_of(experiment, 0), .label = label};
  drill.unplaced_release = unplaced_release(drill.before);
  drill.unlabelled_nodes = base.cluster().node_count();
  for (DomainId domain = 0; domain < topology.domains.size(); ++domain) {
    std::vector<NodeId> nodes;
    std::ranges::copy_if(topology.domains[domain].nodes(), std::back_inserter(nodes),
                         [&](NodeId node) { return base.cluster().nodes().test(node); });
    if (nodes.empty()) continue;
    drill.unlabelled_nodes -= nodes.size();
    drill.damages.push_back({*topology.values[domain]});
    groups.push_back(std::move(nodes));
  }
  if (groups.empty()) refuse_label(label, catalog);

  std::vector<kube::Notes> trial_notes(groups.size());
  in_parallel(groups.size(), [&](std::size_t at) {
    Scheduler run(base, config, options);
    const Loss loss = lose_nodes(run.world(), groups[at]);
    run.schedule(loss.displaced);
    drill.damages[at].loss = result_of(loss, run);
    assess(run, drill.damages[at]);
    trial_notes[at] = run.world().notes();
  });
  for (const kube::Notes& trial : trial_notes) notes.add_all(trial);
  std::sort(drill.damages.begin(), drill.damages.end(), [](const Damage& left, const Damage& right) {
    const auto gravity = [](const Damage& of) {
      return std::tuple(of.harm(), of.loss.exceeded_budgets.size(), of.loss.displaced);
    };
    return gravity(left) != gravity(right) ? gravity(left) > gravity(right) : left.value < right.value;
  });
  return drill;
}

}  // namespace koord::sim
