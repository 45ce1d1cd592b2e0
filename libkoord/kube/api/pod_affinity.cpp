#include "kube/api/pod_affinity.hpp"

#include "kube/api/fields.hpp"
#include "kube/api/node_affinity.hpp"

namespace koord::kube {
namespace {

std::string decode_topology_key(const doc::Field& field) {
  if (!is_label_key(field.string())) field.fail("must be the key of a node label");
  return field.text();
}

AffinityTerm decode_term(const doc::Field& field) {
  return {LabelSelector::decode(field["labelSelector"]),
          decode_topology_key(field["topologyKey"]),
          field["namespaces"].strings(),
          LabelSelector::decode(field["namespaceSelector"]),
          field["matchLabelKeys"].strings(),
          field["mismatchLabelKeys"].strings()};
}

AffinityTerm decode_weighted_term(const doc::Field& field) {
  AffinityTerm term = decode_term(field["podAffinityTerm"]);
  term.weight = static_cast<std::int32_t>(field["weight"].integer_in(1, 100));
  return term;
}

SpreadConstraint decode_constraint(const doc::Field& field) {
  check_part(field, "SpreadConstraint");
  // Unlike an affinity term's, this key may be any text.
  if (field["topologyKey"].string().empty()) field["topologyKey"].fail("must be the key of a node label");
  SpreadConstraint constraint{static_cast<std::int32_t>(field["maxSkew"].integer_in(1, INT32_MAX)),
                              field["topologyKey"].text(),
                              field["whenUnsatisfiable"].choice({"DoNotSchedule", "ScheduleAnyway"}) == 0,
                              LabelSelector::decode(field["labelSelector"]),
                              static_cast<std::int32_t>(field["minDomains"].integer_in(1, INT32_MAX, 1)),
                              field["nodeAffinityPolicy"].choice({"Honor", "Ignore"}, 0) == 0,
                              field["nodeTaintsPolicy"].choice({"Honor", "Ignore"}, 1) == 0,
                              field["matchLabelKeys"].strings()};
  if (field["minDomains"] && !constraint.is_hard) field["minDomains"].fail("needs whenUnsatisfiable: DoNotSchedule");
  return constraint;
}

}  // namespace

PodAffinity PodAffinity::decode(const doc::Field& field) {
  if (!field) return {};
  return {doc::decode_each(field[required_key], decode_term),
          doc::decode_each(field[preferred_key], decode_weighted_term)};
}

void PodAffinity::add_to(Hash& hash) const {
  for (const auto* terms : {&required, &preferred}) {
    for (const AffinityTerm& term : *terms) {
      kube::add_to(hash.add(term.topology_key).add(term.weight), term.selector.requirements);
      for (const std::string& ns : term.namespaces) hash.add(ns);
    }
  }
}

std::vector<SpreadConstraint> SpreadConstraint::decode_all(const doc::Field& list) {
  std::vector<SpreadConstraint> constraints = doc::decode_each(list, decode_constraint);
  for (std::size_t later = 1; later < constraints.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (constraints[earlier].topology_key == constraints[later].topology_key &&
          constraints[earlier].is_hard == constraints[later].is_hard) {
        list.items()[later].fail("repeats an earlier constraint's topologyKey and whenUnsatisfiable");
      }
    }
  }
  return constraints;
}

}  // namespace koord::kube
