#include "sim/autoscaler/scale_down.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view scale_down_disabled_annotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

/// Or null.
const PoolGroup* pool_group_of(NodeId node, std::span<const PoolGroup> groups) {
  const auto group = std::ranges::find_if(groups, [&](const PoolGroup& one) { return one.members.test(node); });
  return group != groups.end() ? &*group : nullptr;
}

double share_requested(ResourceId id, NodeId node, const Cluster& cluster, const ScaleDown& question) {
  const Catalog& catalog = cluster.catalog();
  const kube::ScaleDownRules& settings = question.settings.scale_down;
  double requested = 0, allocatable = catalog.allocatable(id).real[node];
  for (const PodId pod : cluster.pods_on(node)) {
    const auto amount = static_cast<double>(amount_of(catalog.class_of(pod).holds, id));
    if ((settings.ignores_daemon_sets && question.rules.is_daemon(pod)) ||
        (settings.ignores_mirror_pods && kube::is_static_pod(catalog.pod(pod).meta))) {
      allocatable -= amount;
    } else if (!question.rules.is_ignored(pod)) {
      requested += amount;
    }
  }
  if (allocatable <= 0) return requested > 0 ? 1 : 0;
  return requested / allocatable;
}

/// Sets the verdict's utilization, and returns the threshold that holds for it.
double measure_utilization(NodeVerdict& verdict, const Cluster& cluster, const ScaleDown& question) {
  const std::optional<ResourceId> gpu = gpu_resource_of(verdict.node, cluster.catalog());
  for (const ResourceId id : gpu ? std::vector{*gpu} : std::vector{resource::cpu, resource::memory}) {
    const double share = share_requested(id, verdict.node, cluster, question);
    if (!verdict.resource.empty() && share <= verdict.utilization) continue;
    verdict.utilization = share;
    verdict.resource = cluster.catalog().allocatable(id).name;
  }
  const kube::ScaleDownRules& settings = question.settings.scale_down;
  return gpu ? settings.gpu_utilization_threshold : settings.utilization_threshold;
}

void keep_node(NodeVerdict& verdict, std::string_view reason, std::string why, std::string remedy) {
  verdict.reason = reason;
  verdict.why = std::move(why);
  verdict.remedy = std::move(remedy);
}

}  // namespace

NodeVerdict verdict_by_rules(NodeId id, const Cluster& cluster, const ScaleDown& question) {
  const kube::Node& node = cluster.catalog().node(id);
  const PoolGroup* group = pool_group_of(id, question.groups);
  NodeVerdict verdict{.node = id, .pool = group != nullptr ? &group->pool->name : nullptr};
  const double threshold = measure_utilization(verdict, cluster, question);
  if (group == nullptr && !question.groups.empty()) {
    keep_node(verdict, "NotAutoscaled", "it is in no pool", "add it to a pool");
  } else if (group != nullptr && group->size_in(cluster) <= group->pool->min) {
    keep_node(verdict, "NodeGroupMinSizeReached",
              fmt::format("pool {} is at its minimum of {}", group->pool->name, counted(group->pool->min, "node")),
              "lower the pool's minimum");
  } else if (node.meta.annotations[scale_down_disabled_annotation] == "true") {
    keep_node(verdict, "ScaleDownDisabledAnnotation",
              fmt::format("it has the annotation {}", scale_down_disabled_annotation), "remove that annotation");
  } else if (verdict.utilization >= threshold) {
    keep_node(verdict, "NotUnderutilized",
              fmt::format("{}% of its {} is requested, and the threshold is {:.0f}%", verdict.percent(),
                          verdict.resource, 100 * threshold),
              "lower its pods' requests, or raise the threshold");
  } else {
    std::vector<PodId> pods(cluster.pods_on(id).begin(), cluster.pods_on(id).end());
    std::ranges::sort(pods);
    for (const PodId pod : pods) {
      std::optional<DrainRules::Block> block = question.rules.block_by(pod);
      if (!block) continue;
      verdict.pod = &cluster.catalog().pod(pod);
      verdict.pod_reason = block->reason;
      keep_node(verdict, "BlockedByPod", verdict.pod->meta.key() + " " + block->why, std::move(block->remedy));
      break;
    }
  }
  return verdict;
}

namespace {

/// Empties nodes one after another. Pods go to the nodes that stay in any case, and only then to another candidate.
class RemovalPlanner {
 public:
  RemovalPlanner(const ScaleDown& question, const World& world, std::vector<NodeId> candidates)
      : question_(question),
        moves_(world, question.config, question.rules, {}),
        staying_(world.cluster().nodes()),
        candidates_(std::move(candidates)),
        allowed_(question.rules.disruptions_allowed()) {
    for (const NodeId node : candidates_) staying_.reset(node);
  }

  Removal plan() {
    Removal removal;
    for (const NodeId node : candidates_) {
      if (is_within_budgets(node, allowed_) && remove(node)) removal.together.push_back(node);
    }
    for (const NodeId node : candidates_) {
      if (is_within_budgets(node, question_.rules.disruptions_allowed()) && remove(node)) removal.later.push_back(node);
    }
    return removal;
  }

 private:
  const Catalog& catalog() const { return moves_.cluster().catalog(); }
  bool is_candidate(NodeId node) const { return moves_.cluster().nodes().test(node) && !staying_.test(node); }

  std::vector<std::uint32_t> budgets_of_pods_on(NodeId node) const {
    std::vector<std::uint32_t> budgets;
    for (const PodId pod : moves_.cluster().pods_on(node)) {
      if (question_.rules.needs_a_new_place(pod))
        std::ranges::copy(catalog().derived<Budgets>().covering(catalog().class_id(pod)), std::back_inserter(budgets));
    }
    return budgets;
  }

  bool is_within_budgets(NodeId node, const std::vector<std::int64_t>& allowed) const {
    return std::ranges::all_of(budgets_of_pods_on(node), [&](std::uint32_t budget) { return allowed[budget] > 0; });
  }

  bool place(PodId pod, Sandbox& sandbox) {
    if (sandbox.place_on_any(pod, staying_) != no_node) return true;
    // The last candidate is the fullest, and so the least loss.
    while (last_ > 0 && (staying_.test(candidates_[last_]) || !sandbox.cluster().nodes().test(candidates_[last_])))
      --last_;
    const bool is_there = sandbox.cluster().nodes().test(candidates_[last_]);
    const NodeId host = is_there && sandbox.place_on(pod, candidates_[last_])
                            ? candidates_[last_]
                            : sandbox.place_on_any(pod, sandbox.cluster().nodes());
    if (host == no_node) return false;
    staying_.set(host);
    new_hosts_.push_back(host);
    return true;
  }

  bool remove(NodeId node) {
    if (!is_candidate(node)) return false;
    const PoolGroup* group = pool_group_of(node, question_.groups);
    const std::vector<std::uint32_t> budgets = budgets_of_pods_on(node);
    const std::size_t last_before = last_;
    new_hosts_.clear();
    const bool is_at_minimum = group != nullptr && group->size_in(moves_.cluster()) <= group->pool->min;
    if (is_at_minimum || moves_.try_without(node, std::bind_front(&RemovalPlanner::place, this),
                                            PodMoves::Afterwards::keep_if_all_fit)) {
      for (const NodeId host : new_hosts_) staying_.reset(host);
      last_ = last_before;
      staying_.set(node);
      return false;
    }
    for (const std::uint32_t budget : budgets) --allowed_[budget];
    return true;
  }

  const ScaleDown& question_;
  PodMoves moves_;
  NodeSet staying_;
  const std::vector<NodeId> candidates_;
  /// No candidate after this position is still one.
  std::size_t last_ = candidates_.size() - 1;
  /// The candidates that have taken pods of the node that is being emptied.
  std::vector<NodeId> new_hosts_;
  std::vector<std::int64_t> allowed_;
};

}  // namespace

std::vector<NodeVerdict> judge_nodes(const ScaleDown& question, const World& world, std::vector<PodId> pending) {
  const Catalog& catalog = world.catalog();
  PodMoves moves(world, question.config, question.rules, std::move(pending));
  const auto place = [](PodId pod, Sandbox& sandbox) {
    return sandbox.place_on_any(pod, sandbox.cluster().nodes()) != no_node;
  };
  std::vector<NodeVerdict> verdicts;
  for (const NodeId node : catalog.nodes_by_name()) {
    // The question itself has drained or lost it.
    if (world.cluster().cordoned().test(node) || world.cluster().unreachable().test(node)) continue;
    if (!world.cluster().nodes().test(node) || catalog.node(node).planned) continue;
    NodeVerdict& verdict = verdicts.emplace_back(verdict_by_rules(node, moves.cluster(), question));
    if (!verdict.reason.empty()) continue;
    const std::optional<PodMoves::Stranded> stranded = moves.try_without(node, place, PodMoves::Afterwards::put_back);
    if (!stranded) continue;
    verdict.pod = &catalog.pod(stranded->pod);
    keep_node(verdict, "NoPlaceToMovePods",
              fmt::format("{} fits on no other node: {}", verdict.pod->meta.key(), stranded->message),
              "make room for that pod elsewhere, or loosen its rules");
  }
  return verdicts;
}

Removal plan_removal(const ScaleDown& question, const World& world, std::span<const NodeVerdict> verdicts) {
  const Cluster& cluster = world.cluster();
  std::vector<std::tuple<bool, double, std::size_t>> order;
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    // A run may have put pods on the node since it was judged.
    const NodeId node = verdicts[at].node;
    if (!verdicts[at].reason.empty() || !verdict_by_rules(node, cluster, question).reason.empty()) continue;
    if (question.groups.empty() && kube::is_control_plane(cluster.catalog().node(node))) continue;
    const bool has_pods =
        std::ranges::any_of(cluster.pods_on(node), [&](PodId pod) { return question.rules.needs_a_new_place(pod); });
    order.emplace_back(has_pods, verdicts[at].utilization, at);
  }
  if (order.empty()) return {};
  std::ranges::sort(order);
  std::vector<NodeId> candidates;
  for (const auto& [has_pods, utilization, at] : order) candidates.push_back(verdicts[at].node);
  return RemovalPlanner(question, world, std::move(candidates)).plan();
}

}  // namespace koord::sim
