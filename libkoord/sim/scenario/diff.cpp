#include "sim/scenario/diff.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "sim/scenario/blame.hpp"
#include "sim/scenario/measures.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// One run's pods by their names. A pod and its successor of the same name are one pod to the user.
class NamedPods {
 public:
  explicit NamedPods(const Engine& engine) : engine_(engine), result_(outcome_of(engine)) {
    for (const EvictionResult& eviction : result_.evictions)
      preemptors_[first_of(eviction.victim->meta)] = eviction.preemptor;
    for (const kube::Pod* pod : result_.lost) lost_.insert(first_of(pod->meta));
  }

  /// What became of the pod of this name. Nothing if there is none, or it was deleted on purpose.
  struct Fate {
    std::string node;
    const kube::Pod* preemptor = nullptr;
    /// Why it has no node.
    std::string_view message;
  };

  std::optional<Fate> fate_of(const kube::Meta& name) const {
    const Catalog& catalog = engine_.catalog();
    const PodId first = first_of(name);
    if (first == no_pod) return std::nullopt;
    const PodId current = engine_.cluster().exists(first) ? first : catalog.successor_of(first);
    const PodResult* tried = result_.find(current);
    const bool is_there = engine_.cluster().exists(current) && !catalog.pod(current).finished;
    if (!is_there && tried == nullptr && !lost_.contains(first)) return std::nullopt;
    Fate fate{.message = tried != nullptr ? std::string_view(tried->message) : "lost with its node"};
    if (preemptors_.contains(first)) fate.preemptor = preemptors_.at(first);
    const NodeId node = engine_.cluster().node_of(current);
    if (node != no_node && (tried == nullptr || tried->reason.empty())) fate.node = catalog.node_name(node);
    return fate;
  }

 private:
  PodId first_of(const kube::Meta& name) const { return engine_.catalog().find_pod(name.ns, name.name); }

  const Engine& engine_;
  RunResult result_;
  std::map<PodId, const kube::Pod*> preemptors_;
  std::set<PodId> lost_;
};

/// The node that the pod of this name was last bound to, even if it was evicted later. Or `no_node`.
NodeId last_node_of(const kube::Meta& name, const Engine& engine) {
  const PodId first = engine.catalog().find_pod(name.ns, name.name);
  if (first == no_pod) return no_node;
  for (const PodId pod : {engine.catalog().successor_of(first), first}) {
    const Outcome* outcome = engine.scheduler().outcome_of(pod);
    const NodeId node = outcome != nullptr ? outcome->node : engine.cluster().node_of(pod);
    if (node != no_node) return node;
  }
  return no_node;
}

std::unique_ptr<Engine> run_towards(const Side& side, const Engine* other) {
  std::unique_ptr<Engine> engine = start_run(side.input, side.config, side.options, side.scenario);
  if (other != nullptr) {
    const Catalog& own = side.input.catalog;
    std::vector<NodeId>& preferred = engine->options().ties.preferred;
    preferred.assign(own.pod_count(), no_node);
    for (PodId pod = 0; pod < own.pod_count(); ++pod) {
      const NodeId node = last_node_of(own.pod(pod).meta, *other);
      if (node != no_node) preferred[pod] = own.find_node(other->catalog().node_name(node));
    }
  }
  engine->run();
  return engine;
}

/// Nothing if there is none.
std::optional<PodChange> change_between(const std::optional<NamedPods::Fate>& before,
                                        const std::optional<NamedPods::Fate>& after) {
  using enum PodChange::Kind;
  PodChange change{.from = before ? before->node : "", .to = after ? after->node : ""};
  const bool was_evicted = before && before->preemptor != nullptr, is_evicted = after && after->preemptor != nullptr;
  if (before && after && change.from == change.to && was_evicted == is_evicted) return std::nullopt;
  if (!after) {
    change.kind = removed;
  } else if (is_evicted && !was_evicted) {
    change.kind = evicted;
    change.why = "to make room for " + after->preemptor->meta.key();
  } else if (change.to.empty()) {
    change.kind = fails;
    change.why = after->message;
  } else if (!before) {
    change.kind = added;
  } else if (was_evicted && !is_evicted) {
    change.kind = spared;
    change.why = "was evicted for " + before->preemptor->meta.key();
  } else {
    change.kind = change.from.empty() ? fits : moved;
  }
  return change;
}

struct Changes {
  std::vector<PodChange> list;
  /// Those that either side has.
  std::uint64_t pods = 0;
};

Changes changes_between(const Engine& before, const Engine& after) {
  const NamedPods first(before), second(after);
  Changes changes;
  const auto consider = [&](const kube::Pod& pod, const kube::Inventory& inventory) {
    const auto earlier = first.fate_of(pod.meta), later = second.fate_of(pod.meta);
    if (pod.meta.is_namesake || (!earlier && !later)) return;
    ++changes.pods;
    std::optional<PodChange> change = change_between(earlier, later);
    if (!change) return;
    change->ns = pod.meta.ns;
    change->name = pod.meta.name;
    change->workload = workload_title(pod, inventory);
    changes.list.push_back(std::move(*change));
  };
  const kube::Inventory &earlier = before.catalog().inventory(), &later = after.catalog().inventory();
  for (const kube::Pod& pod : earlier.pods) consider(pod, earlier);
  for (const kube::Pod& pod : later.pods) {
    if (earlier.pods.find(pod.meta.ns, pod.meta.name) == nullptr) consider(pod, later);
  }
  std::ranges::stable_sort(changes.list, {}, &PodChange::kind);
  return changes;
}

/// Repeats a run, and listens to the plugins on the pods that changed.
std::vector<Testimony> hear(const Side& side, const Engine& done, std::span<const PodChange> changes) {
  const Catalog& catalog = side.input.catalog;
  std::unordered_map<PodId, std::size_t> positions;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const PodId pod = catalog.find_pod(changes[at].ns, changes[at].name);
    positions[pod] = at;
    positions[catalog.successor_of(pod)] = at;
  }
  std::multimap<PodId, std::size_t> victims;
  for (const Eviction& eviction : done.scheduler().world().evictions()) {
    if (positions.contains(eviction.victim)) victims.emplace(eviction.preemptor, positions.at(eviction.victim));
  }
  std::vector<Testimony> heard(changes.size());
  const std::unique_ptr<Engine> again = start_run(side.input, side.config, done.options(), side.scenario);
  again->options().explains = [&](PodId pod) { return positions.contains(pod) || victims.contains(pod); };
  again->options().on_recorded = [&](const Outcome& outcome) {
    for (auto [victim, end] = victims.equal_range(outcome.pod); victim != end; ++victim) {
      heard[victim->second].note_preemption(outcome);
    }
    if (outcome.pod == no_pod || !positions.contains(outcome.pod)) return;
    const std::size_t at = positions.at(outcome.pod);
    const Testimony said =
        Testimony::of(outcome, catalog.find_node(changes[at].from), catalog.find_node(changes[at].to));
    heard[at].from = said.from;
    heard[at].to = said.to;
  };
  again->run();
  return heard;
}

/// Where the second side has a favourite among nodes that the first finds equal, the first can follow it too.
Changes run_until_alike(const Side& before, const Side& after, Diff& diff) {
  diff.before = run_towards(before, nullptr);
  diff.after = run_towards(after, diff.before.get());
  Changes changes = changes_between(*diff.before, *diff.after);
  constexpr int most_reruns = 8;
  for (int rerun = 0; rerun < most_reruns && !changes.list.empty(); ++rerun) {
    const bool is_first = rerun % 2 == 0;
    std::unique_ptr<Engine> run =
        is_first ? run_towards(before, diff.after.get()) : run_towards(after, diff.before.get());
    Changes fewer = is_first ? changes_between(*run, *diff.after) : changes_between(*diff.before, *run);
    if (fewer.list.size() >= changes.list.size()) break;
    changes = std::move(fewer);
    std::unique_ptr<Engine>& replaced = is_first ? diff.before : diff.after;
    replaced = std::move(run);
  }
  return changes;
}

/// Placed afresh, a pod that no profile serves stays where it is, which would look like that side's decision.
void check_both_schedule(const Side& side, const Side& other) {
  const auto serves = [](const Side& which, const std::string& name) {
    return std::ranges::count(which.config.profiles, name, &Profile::scheduler_name) > 0;
  };
  for (const PodClass& pod_class : side.input.catalog.classes()) {
    const std::string& name = pod_class.spec->scheduler_name;
    if (serves(side, name) || !serves(other, name)) continue;
    throw Error::bad_input(
        fmt::format("{} has no profile for the pods of {}, so it would not place them", side.name, name), {},
        fmt::format("give it a profile with schedulerName: {}", name));
  }
}

}  // namespace

std::vector<PodChange> changes_from(const Engine& before, const Side& after) {
  return changes_between(before, *run_towards(after, &before)).list;
}

Diff compare(const Side& before, const Side& after) {
  if (before.scenario.afresh) {
    check_both_schedule(before, after);
    check_both_schedule(after, before);
  }
  Diff diff{{before.name, after.name}};
  Changes changes = run_until_alike(before, after, diff);
  std::vector<Testimony> heard_before, heard_after;
  in_parallel(changes.list.empty() ? 0 : 2, [&](std::size_t side) {
    if (side == 0) {
      heard_before = hear(before, *diff.before, changes.list);
    } else {
      heard_after = hear(after, *diff.after, changes.list);
    }
  });
  const std::set<std::string> differing = plugins_that_differ(before.config, after.config);
  for (std::size_t at = 0; at < changes.list.size(); ++at) {
    using enum PodChange::Kind;
    PodChange& change = changes.list[at];
    if (change.kind == moved || change.kind == fails || change.kind == fits)
      lay_blame(change, heard_before[at], heard_after[at], differing);
    if (change.kind == evicted) change.plugin = heard_after[at].evicted_by;
    if (change.kind == spared) change.plugin = heard_before[at].evicted_by;
  }
  diff.comparison.pods = changes.pods;
  diff.comparison.changes = std::move(changes.list);
  diff.comparison.measures = measures_of(*diff.before, *diff.after);
  diff.comparison.crowdings = crowdings_of(*diff.before, *diff.after);
  diff.comparison.cluster_before = cluster_result(diff.before->cluster());
  diff.comparison.cluster_after = cluster_result(diff.after->cluster());
  return diff;
}

}  // namespace koord::sim
