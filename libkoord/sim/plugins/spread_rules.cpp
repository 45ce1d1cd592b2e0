// Follows pkg/scheduler/framework/plugins/podtopologyspread/common.go, and helper/spread.go for the default selector.
#include "sim/plugins/spread_rules.hpp"
#include <fmt/core.h>

#include "sim/framework/plugin.hpp"

namespace koord::sim {
namespace {

struct ServiceIndex {
  explicit ServiceIndex(const Catalog& catalog) {
    for (const kube::Service& service : catalog.inventory().services) {
      if (service.selector) selectors.emplace(service.meta.ns, &*service.selector);
    }
  }
  std::multimap<std::string_view, const kube::Labels*> selectors;  // by namespace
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
  for (auto [at, end] = world_.catalog().derived<ServiceIndex>().selectors.equal_range(pod.ns); at != end; ++at) {
    if (pod.labels.includes(*at->second)) require_too(selector, kube::LabelSelector::of(*at->second).requirements);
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
