// Follows pkg/scheduler/framework/plugins/podtopologyspread/common.go, and helper/spread.go for the default selector.
#include "sim/plugins/spread_rules.hpp"

#include <fmt/core.h>
#include <numeric>

#include "sim/framework/plugin.hpp"

namespace koord::sim {
namespace {

/// Finds the selectors of the Services that a pod belongs to.
class ServiceIndex {
 public:
  explicit ServiceIndex(const Catalog& catalog) : catalog_(catalog) {
    const kube::ObjectList<kube::Service>& services = catalog.inventory().services;
    std::unordered_map<std::uint64_t, std::uint32_t> uses;
    for (const kube::Service& service : services) {
      if (!service.selector) continue;
      for (const kube::Labels::Entry& label : *service.selector) ++uses[hash_of(service.meta.ns, label)];
    }
    for (std::uint32_t at = 0; at < services.size(); ++at) {
      const kube::Service& service = services[at];
      if (!service.selector || service.selector->empty()) continue;
      const auto uses_of = [&](const kube::Labels::Entry& label) { return uses[hash_of(service.meta.ns, label)]; };
      by_rarest_label_.emplace(hash_of(service.meta.ns, *std::ranges::min_element(*service.selector, {}, uses_of)), at);
    }
  }

  /// In the input's order.
  std::vector<const kube::Labels*> selectors_of(const kube::Meta& pod) const {
    const kube::ObjectList<kube::Service>& services = catalog_.inventory().services;
    std::vector<std::uint32_t> candidates;
    if (catalog_.is_plain()) {
      candidates.resize(services.size());
      std::iota(candidates.begin(), candidates.end(), 0);
    } else if (!by_rarest_label_.empty()) {
      for (const kube::Labels::Entry& label : pod.labels) {
        for (auto [at, end] = by_rarest_label_.equal_range(hash_of(pod.ns, label)); at != end; ++at)
          candidates.push_back(at->second);
      }
      std::ranges::sort(candidates);
    }
    std::vector<const kube::Labels*> selectors;
    for (const std::uint32_t at : candidates) {
      const kube::Service& service = services[at];
      if (service.selector && service.meta.ns == pod.ns && pod.labels.includes(*service.selector))
        selectors.push_back(&*service.selector);
    }
    return selectors;
  }

 private:
  static std::uint64_t hash_of(std::string_view ns, const kube::Labels::Entry& label) {
    return Hash().add(ns).add(label.first).add(label.second).value();
  }

  const Catalog& catalog_;
  std::unordered_multimap<std::uint64_t, std::uint32_t> by_rarest_label_;
};

void require_too(kube::LabelSelector& selector, const kube::Requirements& more) {
  for (const kube::Requirement& requirement : more) {
    if (std::ranges::count(selector.requirements, requirement) == 0) selector.requirements.push_back(requirement);
  }
}

}  // namespace

SpreadDefaults SpreadDefaults::decode(const doc::Field& args) {
  allow_args(args, {"defaultingType", "defaultConstraints"});
  const doc::Field list = args["defaultConstraints"];
  if (args["defaultingType"].choice({"System", "List"}, 0) == 0) {
    if (!list.items().empty()) list.fail("needs defaultingType: List");
    return {{{3, std::string(kube::hostname_label), false}, {5, std::string(kube::zone_label), false}}};
  }
  for (const doc::Field constraint : list.items()) {
    if (constraint["labelSelector"]) constraint["labelSelector"].fail("may not be set: it is worked out for each pod");
    if (!kube::is_label_key(constraint["topologyKey"].string())) constraint["topologyKey"].fail("is not a label key");
  }
  return {kube::SpreadConstraint::decode_all(list), false};
}

SpreadRuleMaker::SpreadRuleMaker(World& world, SpreadDefaults defaults)
    : world_(world), nodes_(world.catalog().derived<NodeIndex>()), defaults_(std::move(defaults)) {}

bool SpreadRuleMaker::may_have_rules(const PodClass& pod_class, bool hard) const {
  const auto is_wanted = [&](const kube::SpreadConstraint& constraint) { return constraint.is_hard == hard; };
  if (!pod_class.spec->spread.empty()) return std::ranges::any_of(pod_class.spec->spread, is_wanted);
  return (pod_class.meta->controller || !world_.catalog().inventory().services.empty()) &&
         std::ranges::any_of(defaults_.constraints, is_wanted);
}

kube::LabelSelector SpreadRuleMaker::default_selector(const kube::Meta& pod) const {
  using enum kube::Workload::Kind;
  kube::LabelSelector selector{.is_null = false};
  for (const kube::Labels* labels : world_.catalog().derived<ServiceIndex>().selectors_of(pod)) {
    require_too(selector, kube::LabelSelector::of(*labels).requirements);
  }
  const kube::Workload* owner = world_.catalog().inventory().controller_of(pod);
  if (owner != nullptr &&
      (owner->kind == replica_set || owner->kind == stateful_set || owner->kind == replication_controller)) {
    require_too(selector, owner->selector.requirements);
  }
  return selector;
}

SpreadRules SpreadRuleMaker::make(const PodClass& pod_class, bool hard) {
  const bool has_own = !pod_class.spec->spread.empty();
  const kube::LabelSelector shared_selector = has_own ? kube::LabelSelector() : default_selector(*pod_class.meta);
  if (shared_selector.matches_everything()) return {};

  SpreadRules made;
  // An absent node has no pods. Leaving it in lets the counters serve while nodes come and go.
  NodeSet with_all_keys = world_.catalog().all_nodes();
  for (const kube::SpreadConstraint& constraint : has_own ? pod_class.spec->spread : defaults_.constraints) {
    if (constraint.is_hard != hard) continue;
    SpreadRule& rule = made.rules.emplace_back(SpreadRule{&constraint, has_own ? constraint.selector : shared_selector,
                                                          &nodes_.topology(constraint.topology_key)});
    with_all_keys &= rule.topology->labelled;
    if (!has_own) continue;
    rule.selector.add_label_keys(constraint.match_label_keys, kube::Requirement::Operator::in, pod_class.meta->labels);
    if (rule.topology->domains.empty()) {
      world_.notes().warn("unknown-topology-key",
                          fmt::format("no node has the label {}, which pods are spread by", constraint.topology_key));
    }
  }
  if ((has_own || !defaults_.are_system_defaults) && with_all_keys != world_.catalog().all_nodes()) {
    made.with_all_keys = world_.shared<DomainCounter>().keep(std::move(with_all_keys));
  }
  for (SpreadRule& rule : made.rules) attach_counts(rule, pod_class, made.with_all_keys);
  return made;
}

void SpreadRuleMaker::attach_counts(SpreadRule& rule, const PodClass& pod_class, const NodeSet* with_all_keys) {
  const kube::SpreadConstraint& constraint = *rule.constraint;
  DomainCounter& counter = world_.shared<DomainCounter>();
  // Upstream counts no pod for the selector {}.
  const ClassSet& classes = world_.catalog().derived<PodIndex>().select(
      {{{pod_class.meta->ns}}, rule.selector.matches_everything() ? kube::LabelSelector() : rule.selector, true});
  if (!constraint.is_hard && constraint.topology_key == kube::hostname_label) {
    rule.counts = &counter.counts(classes, nodes_.single_nodes());
    return;
  }

  NodeSet included = with_all_keys != nullptr ? *with_all_keys : world_.catalog().all_nodes();
  if (constraint.honours_node_affinity) included &= nodes_.selected_by(*pod_class.spec);
  if (constraint.honours_taints) {
    included -= nodes_.forbidding(pod_class.spec->tolerations);
    included -= world_.cluster().newly_forbidding(pod_class.spec->tolerations);
  }
  const NodeSet* eligible = counter.keep(included);
  rule.counts = &counter.counts(classes, *rule.topology, eligible);
  if (!constraint.is_hard) {
    if (rule.topology->find("") == no_domain) return;
    included -= rule.topology->labelled;
    if (included.none()) return;
    rule.unlabelled = &counter.counts(classes, nodes_.single_nodes(), counter.keep(std::move(included)));
    return;
  }

  rule.matches_self = rule.selector.matches(pod_class.meta->labels);
  const Cluster& cluster = world_.cluster();
  if (std::exchange(node_changes_, cluster.node_changes()) != cluster.node_changes()) domain_counts_.clear();
  const auto [known, is_new] = domain_counts_.try_emplace({rule.topology, eligible});
  if (is_new) {
    known->second = std::ranges::count_if(rule.topology->domains, [&](const NodeGroup& domain) {
      return std::ranges::any_of(domain.nodes(),
                                 [&](NodeId node) { return eligible->test(node) && cluster.nodes().test(node); });
    });
  }
  rule.domain_count = known->second;
}

}  // namespace koord::sim
