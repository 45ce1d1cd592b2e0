#include "sim/commands/behaviour_blame.hpp"

#include "kube/release/behaviour.hpp"

namespace koord::sim {
namespace {

/// By a pod's namespace and name: its kind of change, and the node that it ends on. A pod that is not here is
/// unchanged.
using Fates = std::map<std::pair<std::string, std::string>, std::pair<PodChange::Kind, std::string>>;

Fates fates_under(const kube::Release& release, Input input, const Engine& before, const CommonOptions& options) {
  input.inventory.release = release;
  input.configure(options, doc::Document(input.config.document).root());
  const kube::SettleOptions settling = input.settle_options();
  const SettledInput settled(std::move(input.inventory), path_of(options), settling);
  Fates fates;
  for (PodChange& change : changes_from(before, {"", settled, input.config, input.run_options, input.scenario})) {
    fates[{std::move(change.ns), std::move(change.name)}] = {change.kind, std::move(change.to)};
  }
  return fates;
}

bool fate_differs(const PodChange& change, const Fates& earlier, const Fates& later) {
  const auto first = earlier.find({change.ns, change.name}), second = later.find({change.ns, change.name});
  if (first == earlier.end() || second == later.end()) return first != earlier.end() || second != later.end();
  return first->second != second->second;
}

}  // namespace

void blame_behaviours(Diff& diff, const Input& input, const kube::Release& later, const CommonOptions& options) {
  Comparison& comparison = diff.comparison;
  kube::Release release = input.inventory.release;
  Fates fates;
  for (const kube::BehaviourRow& row : kube::behaviour_table()) {
    const bool is_gained = later.has(row.behaviour);
    if (release.has(row.behaviour) == is_gained) continue;
    comparison.behaviours.push_back({row.name, row.effect, row.upstream_file, is_gained});
    release = release.with(row.behaviour, is_gained);
    if (comparison.changes.empty()) continue;
    Fates next = fates_under(release, input, *diff.before, options);
    for (PodChange& change : comparison.changes) {
      // Of the behaviours that change a pod, the first is named, unless a later one is of the plugin that is blamed.
      const bool is_direct = change.plugin.empty() || change.plugin == row.plugin;
      const bool is_better = change.behaviour.empty() || (change.is_knock_on && is_direct);
      if (!is_better || !fate_differs(change, fates, next)) continue;
      change.behaviour = row.name;
      change.is_knock_on = !is_direct;
    }
    fates = std::move(next);
  }
}

}  // namespace koord::sim
