// Follows pkg/scheduler/framework/plugins/podtopologyspread/filtering.go and scoring.go.
#include <cmath>
#include "sim/cluster/per_class.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/spread_rules.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view too_skewed = "node(s) didn't match pod topology spread constraints";
constexpr std::string_view lacks_label =
    "node(s) didn't match pod topology spread constraints (missing required label)";

/// A hard rule in one attempt.
struct Check {
  const SpreadRule* rule;
  /// The pods that a trial has added to one domain.
  DomainId trial_domain = no_domain;
  std::int32_t trial_pods = 0;
  /// The nodes of the domains that are too full, outside a trial.
  NodeSet full;

  std::int32_t count_in(DomainId domain) const {
    return rule->counts->in(domain) + (domain == trial_domain ? trial_pods : 0);
  }

  /// The highest count at which a domain can take the pod: it needs count + self - fewest <= maxSkew, where `self` is 1
  /// if the pod matches its own selector. `fewest` is 0 while there are fewer domains than minDomains.
  std::int64_t ceiling() const {
    std::int32_t fewest = rule->counts->fewest(trial_domain);
    std::int64_t seen = std::ssize(rule->counts->entries());
    if (trial_domain != no_domain) {
      fewest = std::min(fewest, count_in(trial_domain));
      if (rule->counts->in(trial_domain) == 0) ++seen;
    }
    // The counts list only the domains that have pods.
    if (seen < rule->domain_count) fewest = std::min(fewest, 0);
    if (rule->domain_count < rule->constraint->min_domains) fewest = 0;
    return std::int64_t{fewest} + rule->constraint->max_skew - rule->matches_self;
  }
};

class PodTopologySpread : public Plugin {
 public:
  PodTopologySpread(Handle& handle, const SpreadDefaults& defaults)
      : catalog_(handle.catalog()),
        cluster_(handle.cluster()),
        maker_(handle.world(), defaults),
        hard_rules_(catalog_),
        soft_rules_(catalog_) {}

  Status pre_filter(Attempt& attempt) override {
    const SpreadRules& hard = rules_of(attempt.pod_class, true);
    checks_.resize(hard.rules.size());
    for (std::size_t at = 0; at < checks_.size(); ++at) {
      Check& check = checks_[at];
      check = {.rule = &hard.rules[at], .full = catalog_.no_nodes()};
      check.rule->counts->add_fuller_than(check.ceiling(), check.full);
    }
    return checks_.empty() ? Status::skip() : Status();
  }

  void add_pod(Attempt& attempt, PodId other, NodeId node) override { count_on_trial(attempt, other, node, +1); }
  void remove_pod(Attempt& attempt, PodId other, NodeId node) override { count_on_trial(attempt, other, node, -1); }

  bool describe_filter(Attempt& attempt, FilterBasis& basis) override {
    for (const Check& check : checks_) {
      basis.counted_classes.push_back(
          &catalog_.derived<PodIndex>().select({{{attempt.pod.meta.ns}}, check.rule->selector}));
    }
    return true;
  }

  void filter(Attempt&, NodeBatch& batch) override {
    for (const Check& check : checks_) {
      const Topology& topology = *check.rule->topology;
      batch.keep_only(topology.labelled, Code::unresolvable, lacks_label);
      if (check.trial_pods == 0) {
        batch.reject(check.full, Code::unschedulable, too_skewed);
      } else {
        batch.reject_if(Code::unschedulable, too_skewed,
                        [&](NodeId node) { return check.count_in(topology.domain_of[node]) > check.ceiling(); });
      }
    }
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    soft_ = &rules_of(attempt.pod_class, false);
    return soft_->rules.empty() ? Status::skip() : Status();
  }

  /// Each soft rule adds pods * ln(domains + 2) + maxSkew - 1, where `pods` are those that it matches in the node's
  /// domain, and `domains` are those among the feasible nodes. The sum is rounded to the nearest. Lower is better.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    find_rated(sample);
    double* values = scores.edit(sample);
    for (const SpreadRule& rule : soft_->rules) add_crowding(rule, attempt.has_bare_nodes, values);
    scores.rescale(sample, {.origin = -0.5});  // floor(score + 0.5)
    return {};
  }

  /// floor(100 * (highest + lowest - score) / highest), or 100 if the highest is 0. A node that is ignored for lack of
  /// a key gets 0.
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    find_rated(sample);
    const auto [lowest, highest] = scores.range(rated_);
    double* values = scores.edit(sample);
    if (highest == 0) {
      rated_.for_each([&](NodeId node) { values[node] = max_score; });
    } else {
      scores.rescale(rated_, {.origin = highest + lowest, .factor = -max_score, .divisor = highest});
    }
    if (soft_->with_all_keys == nullptr) return {};
    for (const auto [index, bits] : sample.words())
      for_each_bit(index, bits & ~soft_->with_all_keys->word(index), [&](NodeId node) { values[node] = 0; });
    return {};
  }

 private:
  void count_on_trial(const Attempt& attempt, PodId other, NodeId node, int change) {
    const kube::Meta& meta = *catalog_.class_of(other).meta;
    if (meta.ns != attempt.pod.meta.ns) return;
    for (Check& check : checks_) {
      if (!check.rule->counts->counts_node(node) || !check.rule->selector.matches(meta.labels)) continue;
      check.trial_pods += change;
      check.trial_domain = check.trial_pods != 0 ? check.rule->topology->domain_of[node] : no_domain;
    }
  }

  const SpreadRules& rules_of(const PodClass& pod_class, bool hard) {
    static const SpreadRules none;
    if (!maker_.may_have_rules(pod_class, hard)) return none;
    return (hard ? hard_rules_ : soft_rules_)
        .get(pod_class, [&] { return maker_.make(pod_class, hard); }, cluster_.node_changes());
  }

  /// The nodes of the sample that are not ignored for lack of a key.
  void find_rated(const NodeSample& sample) {
    rated_.clear();
    for (const auto [index, bits] : sample.words()) {
      rated_.add(index, soft_->with_all_keys != nullptr ? bits & soft_->with_all_keys->word(index) : bits);
    }
  }

  /// The distinct values of the label among the rated nodes. A missing label counts as "".
  std::uint32_t count_values(const Topology& topology) {
    std::uint32_t labelled = 0, distinct = 0;
    for (const auto [index, bits] : rated_.words()) labelled += count_bits(bits & topology.labelled.word(index));
    Bitset seen(topology.domains.size());
    for (const auto [index, bits] : rated_.words()) {
      if (distinct == topology.domains.size()) break;
      for_each_bit(index, bits & topology.labelled.word(index), [&](NodeId node) {
        distinct += !seen.test(topology.domain_of[node]);
        seen.set(topology.domain_of[node]);
      });
    }
    if (labelled == rated_.size()) return distinct;
    const DomainId empty = topology.find("");
    return distinct + (empty == no_domain || !seen.test(empty));
  }

  void add_crowding(const SpreadRule& rule, bool has_bare_nodes, double* values) {
    const Topology& counted = rule.counts->topology;
    // A rule on the hostname counts the node's own pods, of which a bare node has none.
    const bool counts_by_node = &counted != rule.topology;
    const double weight = std::log(2.0 + (counts_by_node ? rated_.size() : count_values(counted)));
    const double slack = rule.constraint->max_skew - 1;
    if (has_bare_nodes && counts_by_node) {
      rated_.for_each_in(rule.topology->labelled, [&](NodeId node) { values[node] += slack; });
      return;
    }
    if (!rule.counts->levels().empty() && rule.unlabelled == nullptr) {
      add_crowding_by_levels(rule, weight, slack, values);
      return;
    }
    if (counts_by_node && !catalog_.is_plain()) {
      add_crowding_of_few_nodes(rule, weight, slack, values);
      return;
    }
    // Zero between calls, so that a call costs nothing for the domains that have no pods.
    by_domain_.resize(catalog_.node_count());
    for (const auto [domain, count] : rule.counts->entries()) by_domain_[domain] = count;
    if (rule.unlabelled != nullptr) {
      for (const auto [node, count] : rule.unlabelled->entries()) by_domain_[counted.find("")] += count;
    }
    rated_.for_each_in(rule.topology->labelled,
                       [&](NodeId node) { values[node] += by_domain_[counted.domain_of[node]] * weight + slack; });
    for (const auto [domain, count] : rule.counts->entries()) by_domain_[domain] = 0;
    if (rule.unlabelled != nullptr) by_domain_[counted.find("")] = 0;
  }

  void add_crowding_by_levels(const SpreadRule& rule, double weight, double slack, double* values) {
    NodeSet without_pods = rule.topology->labelled;
    for (const DomainCounts::Level& level : rule.counts->levels()) {
      const double crowding = level.count * weight + slack;
      for (const auto [index, bits] : rated_.words()) {
        const std::uint64_t nodes = bits & level.nodes.word(index) & without_pods.word(index);
        for_each_bit(index, nodes, [&](NodeId node) { values[node] += crowding; });
        without_pods.word(index) &= ~nodes;
      }
    }
    add_slack(without_pods, slack, values);
  }

  /// For a rule on the hostname. The nodes that have its pods are fewer than those of a sample, so it goes by them.
  void add_crowding_of_few_nodes(const SpreadRule& rule, double weight, double slack, double* values) {
    NodeSet without_pods = rule.topology->labelled;
    if (soft_->with_all_keys != nullptr) without_pods &= *soft_->with_all_keys;
    for (const auto [node, count] : rule.counts->entries()) {
      if (!without_pods.test(node)) continue;
      values[node] += count * weight + slack;
      without_pods.reset(node);
    }
    add_slack(without_pods, slack, values);
  }

  void add_slack(const NodeSet& nodes, double slack, double* values) const {
    if (slack != 0) rated_.for_each_in(nodes, [&](NodeId node) { values[node] += slack; });
  }

  const Catalog& catalog_;
  const Cluster& cluster_;
  SpreadRuleMaker maker_;
  PerClass<SpreadRules> hard_rules_, soft_rules_;
  std::vector<Check> checks_;
  const SpreadRules* soft_ = nullptr;
  NodeSample rated_;
  std::vector<double> by_domain_;
};

}  // namespace

PluginKind pod_topology_spread_plugin() {
  return {
      "PodTopologySpread",
      {Point::pre_filter, Point::filter, Point::pre_score, Point::score},
      [](const doc::Field& args, kube::Notes&) { return with_args<PodTopologySpread>(SpreadDefaults::decode(args)); },
      "reading \"PreFilterPodTopologySpread\" from cycleState: not found",
      "error reading \"PreScorePodTopologySpread\" from cycleState: not found"};
}

}  // namespace koord::sim
