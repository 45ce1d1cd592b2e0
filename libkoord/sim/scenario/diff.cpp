#include "sim/scenario/diff.hpp"

#include "base/parallel.hpp"
#include "sim/scenario/blame.hpp"
#include "sim/scenario/measures.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

PodId counterpart(PodId pod, const Catalog& own, const Catalog& other) {
  return &own == &other ? pod : other.find_pod(own.pod(pod).meta.ns, own.pod(pod).meta.name);
}

std::string node_name_of(PodId pod, const Scheduler& run) {
  const NodeId node = pod != no_pod ? run.cluster().node_of(pod) : no_node;
  return node != no_node ? run.catalog().node_name(node) : "";
}

std::unique_ptr<Experiment> run_towards(const Side& side, const Scenario& scenario, const Experiment* other) {
  auto experiment = std::make_unique<Experiment>(side.start, side.config, side.options, scenario);
  if (other != nullptr) {
    const Catalog &own = side.start.catalog(), &theirs = other->run.catalog();
    std::vector<NodeId>& preferred = experiment->options.ties.preferred;
    preferred.assign(own.pod_count(), no_node);
    for (const PodId pod : experiment->queue) {
      const PodId twin = counterpart(pod, own, theirs);
      if (twin == no_pod) continue;
      const Outcome* outcome = other->run.outcome_of(twin);
      const NodeId node = outcome != nullptr ? outcome->node : other->run.cluster().node_of(twin);
      if (node != no_node) preferred[pod] = own.find_node(theirs.node_name(node));
    }
  }
  experiment->finish();
  return experiment;
}

std::map<PodId, PodId> preemptors_in(const Scheduler& run) {
  std::map<PodId, PodId> by_victim;
  for (const Eviction& eviction : run.world().evictions()) by_victim[eviction.victim] = eviction.preemptor;
  return by_victim;
}

std::vector<PodChange> changes_between(const Scheduler& before, const Scheduler& after) {
  using enum PodChange::Kind;
  const std::map<PodId, PodId> evicted_before = preemptors_in(before), evicted_after = preemptors_in(after);
  std::vector<PodChange> changes;
  const auto consider = [&](PodId first, PodId second) {
    const Catalog& catalog = (second != no_pod ? after : before).catalog();
    const kube::Pod& pod = catalog.pod(second != no_pod ? second : first);
    PodChange change{.from = node_name_of(first, before), .to = node_name_of(second, after)};
    if (pod.finished || (first != no_pod && second != no_pod && change.from == change.to)) return;
    const auto note_eviction = [&](PodChange::Kind kind, std::string_view lead, PodId preemptor, const Scheduler& run) {
      change.kind = kind;
      change.why = std::string(lead) + run.catalog().pod(preemptor).meta.key();
    };
    if (second == no_pod) {
      change.kind = removed;
    } else if (change.to.empty() && evicted_after.contains(second)) {
      note_eviction(evicted, "to make room for ", evicted_after.at(second), after);
    } else if (change.to.empty()) {
      change.kind = fails;
      change.why = after.outcome_of(second) != nullptr ? after.outcome_of(second)->message : "lost with its node";
    } else if (first == no_pod) {
      change.kind = added;
    } else if (evicted_before.contains(first)) {
      note_eviction(spared, "was evicted for ", evicted_before.at(first), before);
    } else {
      change.kind = change.from.empty() ? fits : moved;
    }
    change.ns = pod.meta.ns, change.name = pod.meta.name;
    change.workload = workload_title(pod, catalog.inventory());
    changes.push_back(std::move(change));
  };
  for (PodId pod = 0; pod < before.catalog().pod_count(); ++pod)
    consider(pod, counterpart(pod, before.catalog(), after.catalog()));
  for (PodId pod = 0; pod < after.catalog().pod_count(); ++pod) {
    if (counterpart(pod, after.catalog(), before.catalog()) == no_pod) consider(no_pod, pod);
  }
  std::ranges::stable_sort(changes, {}, &PodChange::kind);
  return changes;
}

/// Repeats a run, and listens to the plugins on the pods that changed.
std::vector<Testimony> hear(const Side& side, const Experiment& done, const Scenario& scenario,
                            std::span<const PodChange> changes) {
  const Catalog& catalog = side.start.catalog();
  std::unordered_map<PodId, std::size_t> positions;
  for (std::size_t at = 0; at < changes.size(); ++at)
    positions[catalog.find_pod(changes[at].ns, changes[at].name)] = at;
  std::multimap<PodId, std::size_t> victims;
  for (const Eviction& eviction : done.run.world().evictions()) {
    if (positions.contains(eviction.victim)) victims.emplace(eviction.preemptor, positions.at(eviction.victim));
  }
  std::vector<Testimony> heard(changes.size());
  Experiment again(side.start, side.config, done.options, scenario);
  again.options.explains = [&](PodId pod) { return positions.contains(pod) || victims.contains(pod); };
  again.options.on_recorded = [&](const Outcome& outcome) {
    for (auto [victim, end] = victims.equal_range(outcome.pod); victim != end; ++victim) {
      heard[victim->second].note_preemption(outcome);
    }
    if (!positions.contains(outcome.pod)) return;
    const std::size_t at = positions.at(outcome.pod);
    heard[at] = Testimony::of(outcome, catalog.find_node(changes[at].from), catalog.find_node(changes[at].to));
  };
  again.finish();
  return heard;
}

}  // namespace

Diff compare(const Side& before, const Side& after, const Scenario& scenario) {
  Diff diff{{before.name, after.name}, run_towards(before, scenario, nullptr)};
  diff.after = run_towards(after, scenario, diff.before.get());
  std::vector<PodChange>& changes = diff.comparison.changes;
  changes = changes_between(diff.before->run, diff.after->run);
  // Where the second side has a favourite among nodes that the first finds equal, the first can follow it too.
  constexpr int most_reruns = 8;
  for (int rerun = 0; rerun < most_reruns && !changes.empty(); ++rerun) {
    const bool is_first = rerun % 2 == 0;
    auto run = run_towards(is_first ? before : after, scenario, (is_first ? diff.after : diff.before).get());
    auto fewer = is_first ? changes_between(run->run, diff.after->run) : changes_between(diff.before->run, run->run);
    if (fewer.size() >= changes.size()) break;
    changes = std::move(fewer);
    (is_first ? diff.before : diff.after) = std::move(run);
  }

  const Scheduler &first = diff.before->run, &second = diff.after->run;
  std::vector<Testimony> heard[2];
  in_parallel(changes.empty() ? 0 : 2, [&](std::size_t at) {
    heard[at] = hear(at == 0 ? before : after, *(at == 0 ? diff.before : diff.after), scenario, changes);
  });
  const std::set<std::string> differing = plugins_that_differ(before.config, after.config);
  for (std::size_t at = 0; at < changes.size(); ++at) {
    using enum PodChange::Kind;
    const PodChange::Kind kind = changes[at].kind;
    if (kind == moved || kind == fails || kind == fits) lay_blame(changes[at], heard[0][at], heard[1][at], differing);
    if (kind == evicted || kind == spared) changes[at].plugin = heard[kind == evicted][at].evicted_by;
    diff.comparison.pods += kind == removed;
  }
  diff.comparison.pods += std::ranges::count(second.catalog().inventory().pods, false, &kube::Pod::finished);
  diff.comparison.measures = measures_of(first, second);
  diff.comparison.cluster_before = result_of(first.cluster());
  diff.comparison.cluster_after = result_of(second.cluster());
  return diff;
}

}  // namespace koord::sim
