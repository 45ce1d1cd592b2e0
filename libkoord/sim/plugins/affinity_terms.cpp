// Follows pkg/scheduler/framework/plugins/interpodaffinity/plugin.go, and newAffinityTerm in
// pkg/scheduler/framework/types.go.
#include "sim/plugins/affinity_terms.hpp"

#include "kube/release/behaviour.hpp"
#include "sim/cluster/limits.hpp"

namespace koord::sim {

PodQuery query_of(const kube::AffinityTerm& term, const std::string& ns, TermOwner owner, const Catalog& catalog) {
  const kube::LabelSelector& by_label = term.namespace_selector;
  const bool is_too_wide = owner == TermOwner::incoming && by_label.matches({}) &&
                           catalog.release().has(kube::Behaviour::namespace_selector_too_wide);
  if (by_label.matches_everything() || is_too_wide) {
    return {.selector = term.selector};
  }
  std::vector<std::string_view> names(term.namespaces.begin(), term.namespaces.end());
  if (by_label.is_null && names.empty()) names.emplace_back(ns);
  std::sort(names.begin(), names.end());
  return {.namespaces = std::move(names), .selector = term.selector, .namespace_selector = by_label};
}

AffinityTerms::AffinityTerms(const Catalog& catalog) {
  std::size_t matches = 0;
  const auto& nodes = catalog.derived<NodeIndex>();
  const auto& pods = catalog.derived<PodIndex>();
  for (const PodClass& owner : catalog.classes()) {
    const auto add = [&](const std::vector<kube::AffinityTerm>& terms, Kind kind, int sign) {
      for (const kube::AffinityTerm& term : terms) {
        const ClassSet& matched = pods.select(query_of(term, owner.meta->ns, TermOwner::placed, catalog));
        const Term empty{kind, sign * term.weight, &nodes.topology(term.topology_key)};
        const auto [at, is_new] = terms_.try_emplace({kind, empty.weight, empty.topology, &matched}, empty);
        at->second.owners.ids.push_back(owner.id);
        if (!is_new) continue;
        matches += matched.ids.size();
        selector_match_limit.enforce(matches);
        by_class_.resize(catalog.classes().size());
        for (const ClassId id : matched.ids) by_class_[id].push_back(&at->second);
      }
    };
    add(owner.spec->pod_affinity.required, Kind::required_affinity, +1);
    add(owner.spec->pod_anti_affinity.required, Kind::required_anti_affinity, -1);
    add(owner.spec->pod_affinity.preferred, Kind::preferred, +1);
    add(owner.spec->pod_anti_affinity.preferred, Kind::preferred, -1);
  }
}

}  // namespace koord::sim
