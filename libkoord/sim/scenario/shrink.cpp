#include "sim/scenario/shrink.hpp"

#include "sim/autoscaler/scale_down.hpp"
#include "sim/scenario/pools_result.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/seeds.hpp"
#include "sim/scenario/tightness.hpp"

namespace koord::sim {
namespace {

std::vector<PodId> pending_pods_in(const Cluster& cluster) {
  std::vector<PodId> pods;
  for (PodId id = 0; id < cluster.catalog().pod_count(); ++id) {
    const kube::Pod& pod = cluster.catalog().pod(id);
    if (!pod.planned && pod.is_pending() && pod.spec->scheduling_gates.empty()) pods.push_back(id);
  }
  return pods;
}

/// The controllers and the scheduler, in a cluster that has lost some nodes and gets no new ones.
class RemovalTrial {
 public:
  RemovalTrial(const Engine& base, std::span<const NodeId> nodes, const DrainRules& rules, std::size_t seed_number)
      : base_(base), rules_(rules), fork_(base, with_seed(base.options(), base.options().ties.seed + seed_number)) {
    fork_.keep_nodes_fixed();
    fork_.lose_nodes(nodes, Loss::removed);
    fork_.run();
  }

  const Engine& engine() const { return fork_; }

  /// With how many seeds its going well would be no luck. The many pods of a large set even each other out.
  std::size_t seeds_wanted() {
    constexpr std::size_t most_pods_placed = 30'000;
    const std::size_t work = fork_.tried_count() + fork_.catalog().pod_count() / 20 + 1;
    const std::size_t seeds = std::min(seeds_to_try(fork_), most_pods_placed / work);
    return seeds > 1 && room_was_tight(fork_, base_.cluster()) ? seeds : 1;
  }

  /// The pods that do not run, or that evict others.
  std::vector<PodId> troubled_pods() const {
    std::vector<PodId> pods;
    for (const PodId pod : fork_.tried_pods()) {
      if (is_active(fork_.api().phase(pod)) && fork_.api().phase(pod) != Phase::ready) pods.push_back(pod);
    }
    std::set<PodId> missing_before;
    for (const MissingPod& missing : base_.missing_pods()) missing_before.insert(missing.pod);
    for (const MissingPod& missing : fork_.missing_pods()) {
      if (!missing_before.contains(missing.pod)) pods.push_back(missing.pod);
    }
    for (const Eviction& eviction : fork_.scheduler().world().evictions()) {
      if (!rules_.is_expendable(eviction.victim)) pods.push_back(eviction.preemptor);
    }
    std::erase_if(pods, [&](PodId pod) { return !rules_.needs_a_new_place(pod); });
    return pods;
  }

  /// Each pod of the lost nodes, with the pod that took its place or `no_pod`.
  std::vector<std::pair<PodId, PodId>> successors() const {
    const Ownership& ownership = fork_.api().ownership();
    std::vector<std::pair<PodId, PodId>> pairs;
    std::vector<bool> is_taken(fork_.catalog().pod_count());
    for (const PodId pod : fork_.losses().back().pods) {
      const PodId namesake = fork_.catalog().successor_of(pod);
      const PodId successor = fork_.has_tried(namesake) ? namesake : fork_.has_tried(pod) ? pod : no_pod;
      if (successor != no_pod) is_taken[successor] = true;
      pairs.emplace_back(pod, successor);
    }
    std::map<OwnerId, std::vector<PodId>> under_other_names;
    for (const PodId pod : fork_.tried_pods()) {
      if (!is_taken[pod]) under_other_names[ownership.owner_of(pod)].push_back(pod);
    }
    for (auto& [pod, successor] : pairs) {
      const auto others = under_other_names.find(ownership.owner_of(pod));
      if (successor != no_pod || others == under_other_names.end() || others->second.empty()) continue;
      successor = others->second.back();
      others->second.pop_back();
    }
    return pairs;
  }

 private:
  const Engine& base_;
  const DrainRules& rules_;
  Engine fork_;
};

/// Gives some nodes back to the cluster: those whose pods were in trouble, or else the last.
void spare_some(std::vector<NodeId>& nodes, const RemovalTrial& trial, const Cluster& before, std::size_t round) {
  const std::vector<PodId> troubled = trial.troubled_pods();
  const std::set<PodId> is_troubled(troubled.begin(), troubled.end());
  NodeSet sources = before.catalog().no_nodes();
  for (const auto& [pod, successor] : trial.successors()) {
    if (is_troubled.contains(successor) || is_troubled.contains(pod)) sources.set(before.node_of(pod));
  }
  std::vector<NodeId> suspects;
  std::ranges::copy_if(nodes, std::back_inserter(suspects), [&](NodeId node) { return sources.test(node); });
  // A node that stays also has room for the pods of others, so not every suspect has to. Each trial of a large set
  // takes long, so more and more nodes stay as trials fail.
  const std::size_t fewest = 1 + (nodes.size() << std::min<std::size_t>(round, 10)) / 400;
  const std::size_t count = std::min(nodes.size(), std::max(fewest, suspects.size() / 2));
  NodeSet staying = before.catalog().no_nodes();
  for (std::size_t at = 0; at < std::min(count, suspects.size()); ++at) staying.set(suspects[suspects.size() - 1 - at]);
  const std::size_t left = nodes.size() - count;
  std::erase_if(nodes, [&](NodeId node) { return staying.test(node); });
  nodes.resize(left);
}

/// The filters let a pod go anywhere, and the scheduler may choose so that the last ones find no room. This cuts
/// `nodes` down until it places all the pods of those and of `settled`. Null if no node is left.
std::unique_ptr<RemovalTrial> confirm(std::vector<NodeId>& nodes, std::span<const NodeId> settled, const Engine& base,
                                      const DrainRules& rules, bool doubts_luck) {
  for (std::size_t round = 0; !nodes.empty(); ++round) {
    std::vector<NodeId> all = nodes;
    all.insert(all.end(), settled.begin(), settled.end());
    auto trial = std::make_unique<RemovalTrial>(base, all, rules, 0);
    bool goes_well = trial->troubled_pods().empty();
    const std::size_t seeds = goes_well && doubts_luck ? trial->seeds_wanted() : 1;
    for (std::size_t number = 1; goes_well && number < seeds; ++number) {
      auto other = std::make_unique<RemovalTrial>(base, all, rules, number);
      goes_well = other->troubled_pods().empty();
      if (!goes_well) trial = std::move(other);
    }
    if (goes_well) return trial;
    spare_some(nodes, *trial, base.cluster(), round);
  }
  return nullptr;
}

void count_removed(Removal& removal, std::span<const PoolGroup> groups, PoolsResult& pools) {
  if (pools.cost()) removal.saving = 0;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const auto is_member = [&](NodeId node) { return groups[at].members.test(node); };
    const auto count =
        std::ranges::count_if(removal.together, is_member) + std::ranges::count_if(removal.later, is_member);
    pools.pools[at].removed += count;
    if (groups[at].pool->price) *removal.saving += *groups[at].pool->price * static_cast<double>(count);
  }
}

}  // namespace

Shrink run_shrink(Engine& base, const ShrinkSettings& how, kube::Notes& notes) {
  const auto [judged, now, doubts_luck] = how;
  static const kube::NodePools defaults;
  const kube::Inventory& inventory = base.catalog().inventory();
  const kube::NodePools& settings = inventory.node_pools != nullptr ? *inventory.node_pools : defaults;
  note_autoscaler_rules(inventory, notes);
  Shrink shrink{.run = result_of(base, 0), .now = now};

  const World& at_rest = base.scheduler().world();
  const DrainRules rules(at_rest, settings, now, notes);
  const ScaleDown question{base.input().pool_groups, settings, rules, base.config()};
  if (judged == Judged::at_rest) {
    shrink.verdicts = judge_nodes(question, at_rest, {});
  } else {
    const World dumped(base.input().cluster, base.options().ties);
    const DrainRules rules_in_dump(dumped, settings, now, notes);
    shrink.verdicts = judge_nodes({question.groups, settings, rules_in_dump, base.config()}, dumped,
                                  pending_pods_in(dumped.cluster()));
  }

  Removal& removal = shrink.removal;
  removal = plan_removal(question, at_rest, shrink.verdicts);
  std::unique_ptr<RemovalTrial> trial = confirm(removal.together, {}, base, rules, doubts_luck);
  if (auto with_later = confirm(removal.later, removal.together, base, rules, doubts_luck))
    trial = std::move(with_later);
  if (shrink.run.pools) count_removed(removal, question.groups, *shrink.run.pools);
  shrink.after = cluster_result(trial != nullptr ? trial->engine().cluster() : base.cluster());
  if (trial == nullptr) return shrink;

  for (const auto& [pod, successor] : trial->successors()) {
    removal.moves.push_back({&base.catalog().pod(pod), base.cluster().node_of(pod),
                             successor != no_pod ? trial->engine().cluster().node_of(successor) : no_node});
  }
  notes.add_all(trial->engine().scheduler().world().notes());
  return shrink;
}

}  // namespace koord::sim
