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

  void shift(ClassId other, NodeId node, int change) {
    for (Term& term : terms_) {
      if (!term.counts->counts_node(node)) continue;
      term.shift += change * term.counts->classes.times(other);
      term.shifted_domain = term.counts->topology.domain_of[node];
    }
  }
  bool is_shifted() const { return std::ranges::any_of(terms_, &Term::shift); }

  bool has_no_pods() const {
    return std::ranges::all_of(terms_, [](const Term& term) {
      const auto entries = term.counts->entries();
      if (entries.empty()) return term.shift == 0;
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
    std::int32_t shift = 0;
    DomainId shifted_domain = no_domain;

    std::int32_t pods_in(DomainId domain) const { return counts->in(domain) + (domain == shifted_domain ? shift : 0); }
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
        pulls_by_class_(catalog_) {}

  Status pre_filter(Attempt& attempt) override {
    static const Requirements none;
    const PodClass& pod_class = attempt.pod_class;
    const bool has_own =
        !attempt.spec().pod_affinity.required.empty() || !attempt.spec().pod_anti_affinity.required.empty();
    required_ = !has_own && terms_.matching(pod_class.id).empty()
                    ? &none
                    : &requirements_by_class_.get(pod_class, [&] { return requirements_of(pod_class); });
    near_.start(required_->near);
    away_.start(required_->away);
    unwelcome_.start(required_->unwelcome);
    return !has_own && unwelcome_.has_no_pods() ? Status::skip() : Status();
  }

  void shift_pod(Attempt&, PodId other, NodeId node, int change) override {
    for (Tally* tally : {&near_, &away_, &unwelcome_}) tally->shift(catalog_.class_id(other), node, change);
  }

  void filter(Attempt&, NodeBatch& batch) override {
    constexpr std::string_view not_near = "node(s) didn't match pod affinity rules";
    // The first of a group of pods that want one another may go anywhere.
    const bool is_first = required_->matches_itself && near_.has_no_pods();
    for (const DomainCounts* counts : required_->near) {
      batch.keep_only(counts->topology.labelled, Code::unresolvable, not_near);
      if (!is_first && !goes_by_node(near_, batch))
        batch.keep_only(occupied({&counts, 1}), Code::unresolvable, not_near);
    }
    if (!is_first && !required_->near.empty() && goes_by_node(near_, batch)) {
      batch.reject_if(Code::unresolvable, not_near, [&](NodeId node) { return !near_.all_terms_have_pods_near(node); });
    }
    keep_away(away_, required_->away, batch, "node(s) didn't match pod anti-affinity rules");
    keep_away(unwelcome_, required_->unwelcome, batch, "node(s) didn't satisfy existing pods anti-affinity rules");
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    const PodClass& pod_class = attempt.pod_class;
    const bool has_own =
        !attempt.spec().pod_affinity.preferred.empty() || !attempt.spec().pod_anti_affinity.preferred.empty();
    pulls_ = {};
    if (has_own || (!args_.ignores_others_preferences && !terms_.matching(pod_class.id).empty())) {
      pulls_ = pulls_by_class_.get(pod_class, [&] { return pulls_of(pod_class); });
    }
    const auto has_pods = [](const Pull& pull) { return !pull.counts->entries().empty(); };
    return std::ranges::any_of(pulls_, has_pods) ? Status() : Status::skip();
  }

  Status score(Attempt&, const NodeSample& sample, Scores& scores) override {
    for (const auto [counts, weight] : pulls_) {
      for (const auto [domain, count] : counts->entries()) {
        scores.add_to(sample, counts->topology.domains[domain], weight * count);
      }
    }
    return {};
  }

  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    const auto [lowest, highest] = scores.range(sample);
    if (lowest == highest) return scores.set_all(0), Status();
    scores.rescale(sample, {.origin = lowest, .factor = max_score, .divisor = highest - lowest, .divides_first = true});
    return {};
  }

 private:
  struct Requirements {
    /// Pods that it must be near, pods that it must keep away from, and pods that keep it away.
    std::vector<const DomainCounts*> near, away, unwelcome;
    bool matches_itself = false;
  };
  struct Pull {
    const DomainCounts* counts;
    double weight;
  };

  /// A trial's changes are not in the counters, and for one node a look-up is quicker than a set.
  bool goes_by_node(const Tally& tally, const NodeBatch& batch) const {
    return catalog_.is_plain() || tally.is_shifted() ||
           (batch.lanes().size() == 1 && std::has_single_bit(batch.lanes().front().entered));
  }

  const NodeSet& occupied(std::span<const DomainCounts* const> counts) {
    if (scratch_.word_count() == 0) scratch_ = catalog_.no_nodes();
    scratch_.clear();
    for (const DomainCounts* one : counts) one->add_occupied_to(scratch_);
    return scratch_;
  }

  void keep_away(const Tally& tally, std::span<const DomainCounts* const> counts, NodeBatch& batch,
                 std::string_view reason) {
    if (counts.empty()) return;
    if (!goes_by_node(tally, batch)) return batch.reject(occupied(counts), Code::unschedulable, reason);
    batch.reject_if(Code::unschedulable, reason, [&](NodeId node) { return tally.any_term_has_pods_near(node); });
  }

  const DomainCounts* count(const PodQuery& query, const kube::AffinityTerm& term) {
    const Topology& topology = catalog_.derived<NodeIndex>().topology(term.topology_key);
    if (topology.domains.empty()) {
      world_.notes().warn(
          "unknown-topology-key",
          fmt::format("no node has the label {}, which is a pod affinity's topologyKey", term.topology_key));
    }
    return &world_.shared<DomainCounter>().counts(catalog_.derived<PodIndex>().select(query), topology);
  }
  const DomainCounts* count(const AffinityTerms::Term& term) {
    return &world_.shared<DomainCounter>().counts(term.owners, *term.topology);
  }
  PodQuery query(const kube::AffinityTerm& term, const PodClass& owner) const {
    return query_of(term, owner.meta->ns, TermOwner::incoming, catalog_);
  }

  Requirements requirements_of(const PodClass& pod_class) {
    Requirements made;
    // Only a pod that matches all the affinity terms counts, and then for each of them.
    PodQuery all_terms{.selector = {.is_null = false}};
    for (const auto& term : pod_class.spec->pod_affinity.required) all_terms.narrow(query(term, pod_class));
    for (const auto& term : pod_class.spec->pod_affinity.required) made.near.push_back(count(all_terms, term));
    made.matches_itself = all_terms.matches(*pod_class.meta);
    for (const auto& term : pod_class.spec->pod_anti_affinity.required) {
      made.away.push_back(count(query(term, pod_class), term));
    }
    for (const AffinityTerms::Term* term : terms_.matching(pod_class.id)) {
      if (term->kind == AffinityTerms::Kind::required_anti_affinity) made.unwelcome.push_back(count(*term));
    }
    return made;
  }

  std::vector<Pull> pulls_of(const PodClass& pod_class) {
    std::vector<Pull> pulls;
    for (const auto& term : pod_class.spec->pod_affinity.preferred) {
      pulls.push_back({count(query(term, pod_class), term), static_cast<double>(term.weight)});
    }
    for (const auto& term : pod_class.spec->pod_anti_affinity.preferred) {
      pulls.push_back({count(query(term, pod_class), term), static_cast<double>(-term.weight)});
    }
    for (const AffinityTerms::Term* term : terms_.matching(pod_class.id)) {
      const std::int64_t weight =
          term->kind == AffinityTerms::Kind::required_affinity ? args_.hard_weight : term->weight;
      if (weight != 0) pulls.push_back({count(*term), static_cast<double>(weight)});
    }
    return pulls;
  }

  World& world_;
  const Catalog& catalog_;
  const AffinityTerms& terms_;
  AffinityArgs args_;
  PerClass<Requirements> requirements_by_class_;
  PerClass<std::vector<Pull>> pulls_by_class_;
  const Requirements* required_ = nullptr;
  Tally near_, away_, unwelcome_;
  std::span<const Pull> pulls_;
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
