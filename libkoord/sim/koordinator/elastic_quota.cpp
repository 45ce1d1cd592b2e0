// Follows Koordinator's pkg/scheduler/plugins/elasticquota/plugin.go and preempt.go.
#include <fmt/core.h>

#include "base/saturated.hpp"
#include "base/text.hpp"
#include "sim/koordinator/futile_preemptions.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/quota_accounts.hpp"
#include "sim/plugins/preemption/victim_rule.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view elastic_quota_name = "ElasticQuota";

/// The two quotas that koord-scheduler makes for itself have a fifth of the largest int64 as their maximum.
bool has_limit(const doc::Field& maximum) {
  constexpr std::int64_t beyond_any_cluster = std::int64_t{1} << 60;
  for (const doc::Field amount : maximum.members()) {
    if (amount.quantity().units() < beyond_any_cluster) return true;
  }
  return false;
}

struct QuotaArgs {
  QuotaAccounts::Rules rules;
  bool checks_ancestors, preempts_in_default;
  bool limits_default, limits_system;
  /// Set if it takes back what a quota uses beyond its runtime, which is not modelled.
  std::optional<Place> revokes;
};

class ElasticQuota final : public KoordinatorPlugin, VictimRule {
 public:
  ElasticQuota(Handle& handle, const QuotaArgs& args)
      : KoordinatorPlugin(handle),
        args_(args),
        accounts_(world_.shared<QuotaAccounts>()),
        tree_(accounts_.tree()),
        futile_(world_.shared<FutilePreemptions>()),
        preemption_(preemption_under(*this, elastic_quota_name, handle)) {
    accounts_.follow(args.rules);
    const auto is_limited = [&](QuotaId id) {
      return tree_.quotas[id].meta != nullptr && has_limit(tree_.quotas[id].meta->document.root()["spec"]["max"]);
    };
    args_.limits_default = args.limits_default || is_limited(QuotaTree::by_default);
    args_.limits_system = args.limits_system || is_limited(QuotaTree::system);
    if (tree_.has_users_quotas() && args.rules.has_runtime) {
      world_.notes().assume("koordinator-quota-root",
                            "the ElasticQuotas share the allocatable of all nodes, less what the pods of the default "
                            "and the system quota use; the pending pods of those two take no share");
    }
  }

  Status pre_filter(Attempt& attempt) override {
    pod_class_ = &attempt.pod_class;
    quota_ = tree_.by_class[attempt.pod_class.id];
    report_gaps(attempt);
    if (quota_ < QuotaTree::first_of_the_users) return {};
    // A pod that is asked about after it was placed already counts in its quota's use.
    if (world_.cluster().node_of(attempt.id) != no_node) return {};
    if (const std::string excess = excess_over_runtime(quota_); !excess.empty())
      return Status::unschedulable(fmt::format("Insufficient quotas, quotaName: {}, {}", name_of(quota_), excess));
    if (const std::string excess = excess_over_min(); !excess.empty()) {
      return Status::unschedulable(
          fmt::format("Insufficient non-preemptible quotas, quotaName: {}, {}", name_of(quota_), excess));
    }
    return args_.checks_ancestors ? check_ancestors() : Status();
  }

  PostFilterResult post_filter(Attempt& attempt, const Diagnosis& diagnosis) override {
    // This keeps DefaultPreemption from the pod too.
    if (!diagnosis.pre_filter.ok() && futile_.has_evicted_in_vain(attempt.id)) return {{Code::unresolvable}};
    quota_ = tree_.by_class[attempt.pod_class.id];
    pod_class_ = &attempt.pod_class;
    if (quota_ == QuotaTree::by_default && !args_.preempts_in_default) return {{Code::unschedulable}};
    return preemption_->post_filter(attempt, diagnosis);
  }

 private:
  std::string_view name_of(QuotaId quota) const { return tree_.quotas[quota].name; }
  const QuotaTree::Limit& limit(QuotaId quota, std::size_t resource) const {
    return tree_.quotas[quota].limits[resource];
  }
  std::int64_t request(std::size_t resource) const { return tree_.request_of(*pod_class_, resource); }

  bool is_a_dump_without_quotas() const {
    const auto is_dumped = [](const auto& node) { return !node.meta.is_raw(); };
    return !tree_.has_users_quotas() && std::ranges::any_of(catalog_.inventory().nodes, is_dumped);
  }

  void report_gaps(const Attempt& attempt) {
    if ((quota_ == QuotaTree::by_default && args_.limits_default) ||
        (quota_ == QuotaTree::system && args_.limits_system)) {
      world_.notes().gap("koordinator-quota", attempt.pod.meta.place("Pod"),
                         fmt::format("belongs to {}, and a limit on that quota is not modelled", name_of(quota_)));
    }
    const std::string_view named = attempt.pod.meta.labels[koordinator::label::quota_name];
    if (!named.empty() && named != name_of(quota_) && is_a_dump_without_quotas()) {
      world_.notes().gap("koordinator-quota", attempt.pod.meta.place("Pod", "metadata.labels"),
                         fmt::format("names the quota {}, but the dump has no ElasticQuota: add them to it", named));
    }
    for (QuotaId quota = QuotaTree::first_of_the_users; args_.revokes && quota < tree_.quotas.size(); ++quota) {
      const auto is_over = [&](std::size_t at) {
        return accounts_.account(quota, at).used > accounts_.runtime(quota, at);
      };
      if (names_where(is_over).empty()) continue;
      world_.notes().gap(
          "koordinator-quota", *args_.revokes,
          fmt::format("{} uses more than its runtime, and taking that back is not modelled", name_of(quota)));
    }
  }

  template <typename Test>
  std::vector<std::string_view> names_where(Test test) const {
    std::vector<std::string_view> names;
    for (std::size_t at = 0; at < tree_.resources.size(); ++at) {
      if (test(at)) names.emplace_back(tree_.resources[at].name);
    }
    return names;
  }

  /// "cpu:2,memory:1Gi". An amount of 0 is shown only if `is_shown` says so.
  template <typename Amount, typename Test>
  std::string list_text(Amount amount_at, Test is_shown) const {
    std::vector<std::string> items;
    for (std::size_t at = 0; at < tree_.resources.size(); ++at) {
      const auto amount = saturated(amount_at(at));
      const std::string& name = tree_.resources[at].name;
      if (amount != 0 || is_shown(at)) items.push_back(name + ":" + koordinator::exact_amount_text(name, amount));
    }
    return items.empty() ? "<empty>" : join(items, ",");
  }

  /// The end of the message if the pod would take `used` past `most` in a resource that counts, or else empty.
  template <typename Test, typename Most, typename Used>
  std::string excess(Test counts, std::string_view most_name, Most most, std::string_view used_name, Used used) const {
    const auto exceeded = names_where([&](std::size_t at) { return counts(at) && used(at) + request(at) > most(at); });
    if (exceeded.empty()) return {};
    const auto never = [](std::size_t) { return false; };
    return fmt::format("{}: {}, {}: {}, pod's request: {}, exceedDimensions: [{}]", most_name, list_text(most, counts),
                       used_name, list_text(used, never), list_text([&](std::size_t at) { return request(at); }, never),
                       join(exceeded, " "));
  }

  /// An ancestor counts only in the resources that the pod requests.
  std::string excess_over_runtime(QuotaId quota) const {
    return excess([&](std::size_t at) { return limit(quota, at).has_max && (quota == quota_ || request(at) > 0); },
                  "runtime", [&](std::size_t at) { return accounts_.runtime(quota, at); }, "used",
                  [&](std::size_t at) { return accounts_.account(quota, at).used; });
  }

  std::string excess_over_min() const {
    if (!koordinator::is_non_preemptible(*pod_class_->meta)) return {};
    return excess([&](std::size_t at) { return limit(quota_, at).has_min; }, "min",
                  [&](std::size_t at) { return limit(quota_, at).min; }, "nonPreemptibleUsed",
                  [&](std::size_t at) { return accounts_.account(quota_, at).non_preemptible_used; });
  }

  Status check_ancestors() const {
    std::string path(name_of(quota_));
    for (QuotaId quota = tree_.quotas[quota_].parent; quota != QuotaTree::root; quota = tree_.quotas[quota].parent) {
      path = fmt::format("{} {}", name_of(quota), path);
      if (const std::string over = excess_over_runtime(quota); !over.empty())
        return Status::unschedulable(fmt::format("Insufficient quotas, quotaNameTopo: [{}], {}", path, over));
    }
    return {};
  }

  bool may_evict(PodId pod) const override {
    const PodClass& victim = catalog_.class_of(pod);
    return tree_.by_class[victim.id] == quota_ && !koordinator::is_non_preemptible(*victim.meta);
  }

  bool is_met_without(std::span<const PodId> absent) const override {
    if (quota_ < QuotaTree::first_of_the_users) return true;
    const auto is_exceeded = [&](std::size_t at) {
      __int128 used = accounts_.account(quota_, at).used;
      for (const PodId pod : absent) used -= tree_.request_of(catalog_.class_of(pod), at);
      return request(at) > 0 && used + request(at) > accounts_.runtime(quota_, at);
    };
    return names_where(is_exceeded).empty();
  }

  void explain_no_victims(const Attempt& attempt, const NodeSet& nodes, FitMessage& message) const override {
    // koord-scheduler names every node, however many there are.
    constexpr std::uint32_t most_named = 10;
    const auto reason_on = [&](std::string_view node) {
      return world_.keep(fmt::format("No victims found on node{} for preemptor pod {}", node, attempt.pod.meta.name));
    };
    if (nodes.count() > most_named) {
      message.add(reason_on(""), nodes.count());
    } else {
      nodes.for_each([&](NodeId node) { message.add(reason_on(" " + catalog_.node_name(node)), 1); });
    }
  }

  QuotaArgs args_;
  QuotaAccounts& accounts_;
  const QuotaTree& tree_;
  const FutilePreemptions& futile_;
  std::unique_ptr<Plugin> preemption_;
  /// Of the current attempt.
  const PodClass* pod_class_ = nullptr;
  QuotaId quota_ = QuotaTree::by_default;
};

PluginFactory configure_elastic_quota(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"delayEvictTime", "revokePodInterval", "defaultQuotaGroupMax", "systemQuotaGroupMax",
                    "quotaGroupNamespace", "monitorAllQuotas", "enableCheckParentQuota", "enableRuntimeQuota",
                    "enableMinQuotaScale", "disableDefaultQuotaPreemption", "enableQueueHint",
                    "quotaSnapshotUpdateInterval", "hookPlugins"});
  QuotaArgs read{.rules = {args["enableRuntimeQuota"].boolean(true), args["enableMinQuotaScale"].boolean(true)},
                 .checks_ancestors = args["enableCheckParentQuota"].boolean(false),
                 .preempts_in_default = !args["disableDefaultQuotaPreemption"].boolean(true),
                 .limits_default = has_limit(args["defaultQuotaGroupMax"]),
                 .limits_system = has_limit(args["systemQuotaGroupMax"])};
  if (args["monitorAllQuotas"].boolean(false) && read.rules.has_runtime)
    read.revokes = args["monitorAllQuotas"].place();
  return with_args<ElasticQuota>(std::move(read));
}

}  // namespace

PluginKind elastic_quota_plugin() {
  return {std::string(elastic_quota_name),
          {Point::pre_filter, Point::post_filter, Point::reserve},
          configure_elastic_quota};
}

}  // namespace koord::sim
