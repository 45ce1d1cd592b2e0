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

/// What was wrong before the loss is no part of its damage.
Damage damage_of(const Engine& trial, const RunResult& before) {
  const RunResult after = outcome_of(trial);
  Damage damage{.loss = *after.drain};
  damage.loss.lost = after.lost;
  for (const PodResult& pod : after.pods) {
    const PodResult* earlier = before.find(pod.id);
    const bool failed_before = earlier != nullptr && !earlier->is_running();
    if (!pod.is_running() && !failed_before) damage.stranded.push_back({pod.pod, pod.message, pod.why_not_running()});
  }
  for (const EvictionResult& eviction : after.evictions) damage.victims.push_back(eviction.victim);
  for (const PodId pod : trial.evictions().awaited()) damage.obstacles.push_back(trial.evictions().obstacle_to(pod));
  return damage;
}

PodList unplaced_release(const RunResult& run) {
  PodList pods;
  for (const PodResult& result : run.pods) {
    if (result.is_running() || !result.pod->meta.is_raw()) continue;
    const kube::Workload* workload = run.inventory->top_controller_of(result.pod->meta);
    if (workload == nullptr || workload->meta.is_raw() || workload->live != nullptr) pods.push_back(result.pod);
  }
  return pods;
}

}  // namespace

Drill run_drill(Engine& base, const std::string& label, Loss loss, kube::Notes& notes) {
  const Catalog& catalog = base.catalog();
  const Topology& topology = catalog.derived<NodeIndex>().topology(label);
  Drill drill{.before = result_of(base, 0), .label = label, .unlabelled_nodes = base.cluster().node_count()};
  drill.unplaced_release = unplaced_release(drill.before);
  std::vector<std::pair<DomainId, std::vector<NodeId>>> groups;
  for (DomainId domain = 0; domain < topology.domains.size(); ++domain) {
    std::vector<NodeId> nodes;
    std::ranges::copy_if(topology.domains[domain].nodes(), std::back_inserter(nodes),
                         [&](NodeId node) { return base.cluster().nodes().test(node); });
    drill.unlabelled_nodes -= nodes.size();
    if (!nodes.empty()) groups.emplace_back(domain, std::move(nodes));
  }
  if (groups.empty()) refuse_label(label, catalog);

  const RunOptions& like = base.options();
  std::vector<kube::Notes> trial_notes(groups.size());
  drill.damages.resize(groups.size());
  in_parallel(groups.size(), [&](std::size_t at) {
    const auto& [domain, nodes] = groups[at];
    Engine trial(base, RunOptions{.arrival = like.arrival, .ties = {like.ties.seed}, .extenders = like.extenders});
    trial.lose_nodes(nodes, loss);
    trial.run();
    drill.damages[at] = damage_of(trial, drill.before);
    drill.damages[at].value = *topology.values[domain];
    trial_notes[at] = trial.scheduler().world().notes();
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
