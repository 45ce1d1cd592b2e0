// Follows pkg/scheduler/framework/plugins/defaultpreemption/default_preemption.go and
// pkg/scheduler/framework/preemption/preemption.go.
#include <fmt/core.h>
#include "base/text.hpp"
#include "sim/framework/fit_message.hpp"
#include "sim/plugins/preemption/victim_search.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view plugin_name = "DefaultPreemption";
constexpr std::string_view no_victims = "No preemption victims found for incoming pod";

struct PreemptionArgs {
  std::int64_t percentage, absolute;
  /// For the preemption of another plugin.
  std::string_view plugin = plugin_name;
  const VictimRule* rule = nullptr;
};

class DefaultPreemption : public Plugin {
 public:
  DefaultPreemption(Handle& handle, PreemptionArgs args)
      : handle_(handle), world_(handle.world()), catalog_(handle.catalog()), args_(args), search_(handle, args.rule) {}

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    return as_preemption_result(preempt(attempt, diagnosis));
  }

 private:
  PostFilterResult preempt(Attempt& attempt, const Diagnosis& diagnosis) {
    if (!attempt.spec().may_preempt.value_or(true)) {
      return {Status::unschedulable("not eligible due to preemptionPolicy=Never.")};
    }
    const NodeSet hopeful = nodes_where_evictions_may_help(diagnosis, handle_.cluster());
    if (awaits_earlier_victims(attempt, hopeful)) {
      return {Status::unschedulable("not eligible due to a terminating pod on the nominated node.")};
    }
    std::vector<Candidate> candidates;
    if (Status status = find_candidates(attempt, hopeful, candidates); !status.ok()) {
      if (!status.is_rejection()) return {std::move(status)};
      return {
          .status = std::move(status), .nominated = no_node, .preemption = {{.begins_at = 0, .counts_nodes = true}}};
    }
    if (Status status = ask_extenders(attempt, candidates); !status.ok()) return {std::move(status)};
    if (candidates.empty()) return {Status::unschedulable("no candidate node for preemption")};

    const Candidate& chosen = cheapest(attempt, candidates);
    for (const PodId victim : chosen.victims) world_.evict(victim, attempt.id, args_.plugin);
    for (const PodId rival : world_.nominated_to(chosen.node)) {
      if (catalog_.class_of(rival).priority < attempt.pod_class.priority) world_.nominate(rival, no_node);
    }
    return {{}, chosen.node};
  }

  bool awaits_earlier_victims(const Attempt& attempt, const NodeSet& hopeful) const {
    const NodeId node = world_.nominated_node(attempt.id);
    return node != no_node && hopeful.test(node) &&
           std::ranges::any_of(handle_.cluster().pods_on(node), [&](PodId pod) {
             const kube::Pod& other = catalog_.pod(pod);
             const bool is_going = args_.rule != nullptr ? other.meta.terminating && args_.rule->may_evict(pod)
                                                         : other.extras().preempted;
             return is_going && catalog_.class_of(pod).priority < attempt.pod_class.priority;
           });
  }

  /// Upstream starts at a random one of the hopeful nodes. Here it is the one that a tie would go to.
  std::vector<NodeId> scan_order(const Attempt& attempt, const NodeSet& hopeful, const NodeSet& to_search) const {
    std::vector<NodeId> nodes;
    nodes.reserve(to_search.count());
    to_search.for_each([&](NodeId node) { nodes.push_back(node); });
    if (nodes.size() < 2) return nodes;
    const World::Ranking rank_of = world_.ranking_for(attempt.id);
    std::pair<std::uint64_t, NodeId> first{UINT64_MAX, no_node};
    hopeful.for_each([&](NodeId node) { first = std::min(first, {rank_of(node), node}); });
    std::rotate(nodes.begin(), std::ranges::lower_bound(nodes, first.second), nodes.end());
    return nodes;
  }

  /// Upstream's DryRunPreemption. It stops at max(nodes * percentage / 100, absolute) candidates, if one of them breaks
  /// no budget. A rejection has the message for finding none.
  Status find_candidates(Attempt& attempt, const NodeSet& hopeful, std::vector<Candidate>& candidates) {
    const std::int64_t count = hopeful.count();
    const std::int64_t wanted = std::min(count, std::max(count * args_.percentage / 100, args_.absolute));
    const bool may_have_victims =
        handle_.cluster().priority_floor() < attempt.pod_class.priority || catalog_.is_plain();
    Rejections reasons;
    NodeSet to_search = may_have_victims ? hopeful : catalog_.no_nodes();
    std::int64_t without_victims = may_have_victims ? search_.begin(attempt, to_search, reasons) : count;
    std::int64_t within_budget = 0, violating = 0;
    std::vector<std::string> faults;
    for (const NodeId node : scan_order(attempt, hopeful, to_search)) {
      if (violating > 0 && violating == wanted && search_.must_break_a_budget(node)) continue;
      Candidate candidate;
      const VictimSearch::Finding finding = search_.search(attempt, node, candidate, reasons);
      without_victims += finding == VictimSearch::Finding::no_lower_priority;
      if (finding != VictimSearch::Finding::found) continue;
      if (candidate.victims.empty()) {
        faults.push_back(fmt::format("expected at least one victim pod on node \"{}\"", catalog_.node_name(node)));
        continue;
      }
      std::int64_t& of_its_kind = candidate.budget_violations == 0 ? within_budget : violating;
      if (of_its_kind < wanted) {
        ++of_its_kind;
        candidates.push_back(std::move(candidate));
      }
      if (within_budget > 0 && within_budget + violating >= wanted) break;
    }
    if (!candidates.empty()) return {};

    for (const Rejection& rejection : reasons) {
      if (rejection.code != Code::error) continue;
      std::string fault = fmt::format("running \"{}\" filter plugin: {}", rejection.plugin, rejection.reason);
      if (std::ranges::count(faults, fault) == 0) faults.push_back(std::move(fault));
    }
    if (!faults.empty()) return Status::error(faults.size() == 1 ? faults.front() : "[" + join(faults, ", ") + "]");
    FitMessage message;
    message.add(reasons);
    if (args_.rule == nullptr) {
      message.add(no_victims, without_victims);
    } else {
      NodeSet unexplained = hopeful;
      for (const Rejection& rejection : reasons) unexplained.word(rejection.word) &= ~rejection.bits;
      args_.rule->explain_no_victims(attempt, unexplained, message);
    }
    message.add("Preemption is not helpful for scheduling", handle_.cluster().node_count() - count);
    return Status::unschedulable(message.text(handle_.cluster().node_count()));
  }

  Status ask_extenders(Attempt& attempt, std::vector<Candidate>& candidates) {
    for (const std::shared_ptr<Extender>& extender : handle_.extenders()) {
      const ExtenderConfig& config = extender->config;
      if (candidates.empty() || config.preempt_verb.empty() || !config.is_interested_in(attempt.spec())) continue;
      auto reply = extender->preempt(world_, attempt, candidates);
      if (!reply && !config.ignorable) return Status::error(reply.error());
      if (!reply) {
        world_.notes().warn("extender-passed-over", fmt::format("extender {} is ignorable, and was passed over: {}",
                                                                config.name, reply.error()));
        continue;
      }
      for (const Candidate& candidate : *reply) {
        if (!candidate.victims.empty() || config.ignorable) continue;
        return Status::error(
            fmt::format("expected at least one victim pod on node \"{}\"", catalog_.node_name(candidate.node)));
      }
      candidates = std::move(*reply);
      std::erase_if(candidates, [](const Candidate& candidate) { return candidate.victims.empty(); });
    }
    return {};
  }

  /// Upstream's pickOneNodeForPreemption. In order, it prefers fewer budget violations, a lower priority of the first
  /// victim, a lower sum of priorities, fewer victims, and a later start of the most important victims.
  const Candidate& cheapest(const Attempt& attempt, const std::vector<Candidate>& candidates) const {
    const World::Ranking rank_of = world_.ranking_for(attempt.id);
    const auto cost_of = [&](const Candidate& candidate) {
      // Priorities are lifted above zero, so that more victims never cost less.
      std::int64_t priorities = 0;
      std::pair<std::int64_t, std::int64_t> top{INT64_MAX, 0};  // the highest priority, negated, and its earliest start
      for (const PodId victim : candidate.victims) {
        const std::int64_t priority = catalog_.class_of(victim).priority;
        priorities += priority + (std::int64_t{1} << 31);
        top = std::min(top, {-priority, world_.start_time(victim)});
      }
      return std::tuple(candidate.budget_violations, catalog_.class_of(candidate.victims.front()).priority, priorities,
                        candidate.victims.size(), -top.second, rank_of(candidate.node));
    };
    const Candidate* best = &candidates.front();
    auto lowest = cost_of(*best);
    for (const Candidate& candidate : candidates) {
      const auto cost = cost_of(candidate);
      if (cost >= lowest) continue;
      best = &candidate;
      lowest = cost;
    }
    return *best;
  }

  Handle& handle_;
  World& world_;
  const Catalog& catalog_;
  PreemptionArgs args_;
  VictimSearch search_;
};

PluginFactory configure_default_preemption(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"minCandidateNodesPercentage", "minCandidateNodesAbsolute"});
  const PreemptionArgs read{args["minCandidateNodesPercentage"].integer_in(0, 100, 10),
                            args["minCandidateNodesAbsolute"].integer_in(0, INT32_MAX, 100)};
  if (read.percentage == 0 && read.absolute == 0) {
    args["minCandidateNodesAbsolute"].fail("may not be 0 while minCandidateNodesPercentage is");
  }
  return with_args<DefaultPreemption>(read);
}

}  // namespace

std::unique_ptr<Plugin> preemption_under(const VictimRule& rule, std::string_view plugin, Handle& handle) {
  return std::make_unique<DefaultPreemption>(handle, PreemptionArgs{100, 0, plugin, &rule});
}

PostFilterResult as_preemption_result(PostFilterResult result) {
  if (result.status.message.empty()) return result;
  result.status.message.insert(0, "preemption: ");
  if (!result.preemption) result.preemption = {.begins_at = 0, .counts_nodes = false};
  return result;
}

NodeSet nodes_where_evictions_may_help(const Diagnosis& diagnosis, const Cluster& cluster) {
  if (diagnosis.pre_filter.code == Code::unschedulable) return cluster.nodes();
  NodeSet nodes = cluster.catalog().no_nodes();
  for (const Rejection& rejection : diagnosis.rejections) nodes.word(rejection.word) |= rejection.bits;
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.code != Code::unschedulable) nodes.word(rejection.word) &= ~rejection.bits;
  }
  return nodes;
}

PluginKind default_preemption_plugin() {
  return {std::string(plugin_name), {Point::pre_enqueue, Point::post_filter}, configure_default_preemption};
}

}  // namespace koord::sim
