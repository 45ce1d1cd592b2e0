// Follows pkg/scheduler/framework/plugins/interpodaffinity/filtering.go and scoring.go.
#include <fmt/core.h>
#include "sim/cluster/per_class.hpp"
#include "sim/framework/domain_counts.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/affinity_terms.hpp"

namespace koord::sim {
namespace {

struct AffinityArgs {
  std::int64_t hard_weight;
  bool ignores_others_preferences;
};

/// The counters of one kind of required term, in one attempt.
class Tally {
 public:
  void start(const std::vector<const DomainCounts*>& counts) {
    terms_.clear();
    for (const DomainCounts* one : counts) terms_.push_back({one});
  }

  /// A trial adds (+1) or removes (-1) a pod of the class.
  void count_on_trial(ClassId other, NodeId node, int change) {
    for (Term& term : terms_) {
      if (!term.counts->counts_node(node)) continue;
      term.trial_pods += change * term.counts->classes.times(other);
      term.trial_domain = term.counts->topology.domain_of[node];
    }
  }
  bool has_trial_pods() const { return std::ranges::any_of(terms_, &Term::trial_pods); }

  bool has_no_pods() const {
    return std::ranges::all_of(terms_, [](const Term& term) {
      const auto entries = term.counts->entries();
      if (entries.empty()) return term.trial_pods == 0;
      return entries.size() == 1 && term.pods_in(entries.front().domain) == 0;
    });
  }
  bool any_term_has_pods_near(NodeId node) const {
    return std::ranges::any_of(terms_, [&](const Term& term) { return term.has_pods_near(node); });
  }
  bool all_terms_have_pods_near(NodeId node) const {
    return std::ranges::all_of(terms_, [&](const Term& term) { return term.has_pods_near(node); });
  }

 private:
  struct Term {
    const DomainCounts* counts;
    /// The pods that a trial has added to one domain.
    std::int32_t trial_pods = 0;
    DomainId trial_domain = no_domain;

    std::int32_t pods_in(DomainId domain) const {
      return counts->in(domain) + (domain == trial_domain ? trial_pods : 0);
    }
    bool has_pods_near(NodeId node) const { return pods_in(counts->topology.domain_of[node]) > 0; }
  };

  std::vector<Term> terms_;
};

class InterPodAffinity : public Plugin {
 public:
  InterPodAffinity(Handle& handle, AffinityArgs args)
      : world_(handle.world()),
        catalog_(handle.catalog()),
        terms_(catalog_.derived<AffinityTerms>()),
        args_(args),
        requirements_by_class_(catalog_),
        weighted_terms_by_class_(catalog_) {}

  Status pre_filter(Attempt& attempt) override {
    static const Requirements none;
    const PodClass& pod_class = attempt.pod_class;
    const bool has_own =
        !attempt.spec().pod_affinity.required.empty() || !attempt.spec().pod_anti_affinity.required.empty();
    required_ = !has_own && terms_.matching(pod_class.id).empty()
                    ? &none
                    : &requirements_by_class_.get(pod_class, [&] { return requirements_of(pod_class); });
    affinity_.start(required_->affinity);
    anti_affinity_.start(required_->anti_affinity);
    existing_anti_affinity_.start(required_->existing_anti_affinity);
    return !has_own && existing_anti_affinity_.has_no_pods() ? Status::skip() : Status();
  }

  void add_pod(Attempt&, PodId other, NodeId node) override { count_on_trial(other, node, +1); }
  void remove_pod(Attempt&, PodId other, NodeId node) override { count_on_trial(other, node, -1); }

  bool describe_filter(Attempt&, FilterBasis& basis) override {
    for (const auto* terms : {&required_->affinity, &required_->anti_affinity, &required_->existing_anti_affinity}) {
      for (const DomainCounts* counts : *terms) basis.counted_classes.push_back(&counts->classes);
    }
    return true;
  }

  void filter(Attempt&, NodeBatch& batch) override {
    constexpr std::string_view affinity_unmet = "node(s) didn't match pod affinity rules";
    // The first of a group of pods that want one another may go anywhere.
    const bool is_first = required_->matches_itself && affinity_.has_no_pods();
    for (const DomainCounts* counts : required_->affinity) {
      batch.keep_only(counts->topology.labelled, Code::unresolvable, affinity_unmet);
      if (!is_first && !goes_by_node(affinity_, batch))
        batch.keep_only(occupied({&counts, 1}), Code::unresolvable, affinity_unmet);
    }
    if (!is_first && !required_->affinity.empty() && goes_by_node(affinity_, batch)) {
      batch.reject_if(Code::unresolvable, affinity_unmet,
                      [&](NodeId node) { return !affinity_.all_terms_have_pods_near(node); });
    }
    keep_away(anti_affinity_, required_->anti_affinity, batch, "node(s) didn't match pod anti-affinity rules");
    keep_away(existing_anti_affinity_, required_->existing_anti_affinity, batch,
              "node(s) didn't satisfy existing pods anti-affinity rules");
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    const PodClass& pod_class = attempt.pod_class;
    const bool has_own =
        !attempt.spec().pod_affinity.preferred.empty() || !attempt.spec().pod_anti_affinity.preferred.empty();
    weighted_terms_ = {};
    if (has_own || (!args_.ignores_others_preferences && !terms_.matching(pod_class.id).empty())) {
      weighted_terms_ = weighted_terms_by_class_.get(pod_class, [&] { return weighted_terms_of(pod_class); });
    }
    const auto has_pods = [](const WeightedTerm& term) { return !term.counts->entries().empty(); };
    return std::ranges::any_of(weighted_terms_, has_pods) ? Status() : Status::skip();
  }

  /// Each term adds weight * pods to the nodes of each domain, where `pods` are those in the domain that it matches.
  Status score(Attempt&, const NodeSample& sample, Scores& scores) override {
    for (const auto [counts, weight] : weighted_terms_) {
      for (const DomainCounts::Level& level : counts->levels())
        scores.add_to(sample, level.nodes, weight * level.count);
      if (!counts->levels().empty()) continue;
      for (const auto [domain, count] : counts->entries()) {
        scores.add_to(sample, counts->topology.domains[domain], weight * count);
      }
    }
    return {};
  }

  /// floor((score - lowest) / (highest - lowest) * 100), or 0 if all are equal.
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    const auto [lowest, highest] = scores.range(sample);
    if (lowest == highest) {
      scores.set_all(0);
    } else {
      scores.rescale(sample,
                     {.origin = lowest, .factor = max_score, .divisor = highest - lowest, .divides_first = true});
    }
    return {};
  }

 private:
  struct Requirements {
    /// The pods that its affinity and its anti-affinity match, and those whose anti-affinity matches it.
    std::vector<const DomainCounts*> affinity, anti_affinity, existing_anti_affinity;
    bool matches_itself = false;
  };
  /// A term that counts towards the score. Its weight is negative for anti-affinity.
  struct WeightedTerm {
    const DomainCounts* counts;
    double weight;
  };

  void count_on_trial(PodId other, NodeId node, int change) {
    for (Tally* tally : {&affinity_, &anti_affinity_, &existing_anti_affinity_})
      tally->count_on_trial(catalog_.class_id(other), node, change);
  }

  /// Whether to ask the tally about each node, and not to work with sets of nodes.
  /// A trial's changes are not in the counters, and for one node a look-up is quicker than a set.
  bool goes_by_node(const Tally& tally, const NodeBatch& batch) const {
    return catalog_.is_plain() || tally.has_trial_pods() ||
           (batch.lanes().size() == 1 && std::has_single_bit(batch.lanes().front().entered));
  }

  const NodeSet& occupied(std::span<const DomainCounts* const> counts) {
    if (scratch_.word_count() == 0) scratch_ = catalog_.no_nodes();
    scratch_.clear();
    for (const DomainCounts* one : counts) one->add_fuller_than(0, scratch_);
    return scratch_;
  }

  void keep_away(const Tally& tally, std::span<const DomainCounts* const> counts, NodeBatch& batch,
                 std::string_view reason) {
    if (counts.empty()) return;
    if (goes_by_node(tally, batch)) {
      batch.reject_if(Code::unschedulable, reason, [&](NodeId node) { return tally.any_term_has_pods_near(node); });
    } else {
      batch.reject(occupied(counts), Code::unschedulable, reason);
    }
  }

  const DomainCounts* count(const ClassSet& classes, const kube::AffinityTerm& term) {
    const Topology& topology = catalog_.derived<NodeIndex>().topology(term.topology_key);
    if (topology.domains.empty()) {
      world_.notes().warn(
          "unknown-topology-key",
          fmt::format("no node has the label {}, which is a pod affinity's topologyKey", term.topology_key));
    }
    return &world_.shared<DomainCounter>().counts(classes, topology);
  }
  const DomainCounts* count(const AffinityTerms::Term& term) {
    return &world_.shared<DomainCounter>().counts(term.owners, *term.topology);
  }
  const ClassSet& matched_by(const kube::AffinityTerm& term, const PodClass& owner) const {
    return catalog_.derived<PodIndex>().select(query_of(term, owner.meta->ns, TermOwner::incoming, catalog_));
  }

  Requirements requirements_of(const PodClass& pod_class) {
    Requirements made;
    // Only a pod that matches all the affinity terms counts, and then for each of them.
    const ClassSet* by_all = nullptr;
    for (const auto& term : pod_class.spec->pod_affinity.required) {
      const ClassSet& by_this = matched_by(term, pod_class);
      by_all = by_all == nullptr ? &by_this : &catalog_.derived<PodIndex>().common_to(*by_all, by_this);
    }
    for (const auto& term : pod_class.spec->pod_affinity.required) made.affinity.push_back(count(*by_all, term));
    made.matches_itself = by_all == nullptr || by_all->times(pod_class.id) > 0;
    for (const auto& term : pod_class.spec->pod_anti_affinity.required) {
      made.anti_affinity.push_back(count(matched_by(term, pod_class), term));
    }
    for (const AffinityTerms::Term* term : terms_.matching(pod_class.id)) {
      if (term->kind == AffinityTerms::Kind::required_anti_affinity)
        made.existing_anti_affinity.push_back(count(*term));
    }
    return made;
  }

  std::vector<WeightedTerm> weighted_terms_of(const PodClass& pod_class) {
    std::vector<WeightedTerm> weighted;
    for (const auto& term : pod_class.spec->pod_affinity.preferred) {
      weighted.push_back({count(matched_by(term, pod_class), term), static_cast<double>(term.weight)});
    }
    for (const auto& term : pod_class.spec->pod_anti_affinity.preferred) {
      weighted.push_back({count(matched_by(term, pod_class), term), static_cast<double>(-term.weight)});
    }
    for (const AffinityTerms::Term* term : terms_.matching(pod_class.id)) {
      const std::int64_t weight =
          term->kind == AffinityTerms::Kind::required_affinity ? args_.hard_weight : term->weight;
      if (weight != 0) weighted.push_back({count(*term), static_cast<double>(weight)});
    }
    return weighted;
  }

  World& world_;
  const Catalog& catalog_;
  const AffinityTerms& terms_;
  AffinityArgs args_;
  PerClass<Requirements> requirements_by_class_;
  PerClass<std::vector<WeightedTerm>> weighted_terms_by_class_;
  const Requirements* required_ = nullptr;
  Tally affinity_, anti_affinity_, existing_anti_affinity_;
  std::span<const WeightedTerm> weighted_terms_;
  NodeSet scratch_;
};

PluginFactory configure_inter_pod_affinity(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"});
  return with_args<InterPodAffinity>(AffinityArgs{args["hardPodAffinityWeight"].integer_in(0, 100, 1),
                                                  args["ignorePreferredTermsOfExistingPods"].boolean(false)});
}

}  // namespace

PluginKind inter_pod_affinity_plugin() {
  return {"InterPodAffinity",
          {Point::pre_filter, Point::filter, Point::pre_score, Point::score},
          configure_inter_pod_affinity,
          "error reading \"PreFilterInterPodAffinity\" from cycleState: not found",
          "failed to read \"PreScoreInterPodAffinity\" from cycleState: not found"};
}

}  // namespace koord::sim
