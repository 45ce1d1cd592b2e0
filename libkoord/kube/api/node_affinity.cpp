#include "kube/api/node_affinity.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/fields.hpp"

namespace koord::kube {
namespace {

Requirement decode_name_requirement(const doc::Field& field) {
  Requirement requirement = decode_requirement(field, Comparisons::allowed);
  field["key"].choice({"metadata.name"});
  field["operator"].choice({"In", "NotIn"});
  if (requirement.values.size() != 1) field["values"].fail("needs exactly one value");
  return requirement;
}

bool parses(const Requirement& requirement) {
  if (requirement.compares_numbers() && !parse_integer(requirement.values.front())) return false;
  return std::all_of(requirement.values.begin(), requirement.values.end(), is_label_value);
}

}  // namespace

NodeTerm NodeTerm::decode(const doc::Field& field) {
  return {doc::decode_each(field["matchExpressions"],
                           [](const doc::Field& item) { return decode_requirement(item, Comparisons::allowed); }),
          doc::decode_each(field["matchFields"], decode_name_requirement)};
}

bool NodeTerm::can_match() const {
  return !(expressions.empty() && fields.empty()) && std::all_of(expressions.begin(), expressions.end(), parses);
}

bool NodeTerm::matches(const std::string& node_name, const Labels& labels) const {
  return std::all_of(fields.begin(), fields.end(), [&](const Requirement& on) { return on.accepts(&node_name); }) &&
         all_accept(expressions, labels) && can_match();
}

std::optional<NodeSelector> NodeSelector::decode(const doc::Field& field) {
  if (!field) return std::nullopt;
  check_part(field, "NodeSelector");
  NodeSelector selector{doc::decode_each(field["nodeSelectorTerms"], NodeTerm::decode)};
  if (selector.terms.empty()) field["nodeSelectorTerms"].fail("needs at least one term");
  return selector;
}

NodeSelector NodeSelector::of_node(const std::string& name) {
  return {{NodeTerm{.fields = {{"metadata.name", Requirement::Operator::in, {name}}}}}};
}

bool NodeSelector::matches(const std::string& node_name, const Labels& labels) const {
  return std::any_of(terms.begin(), terms.end(), [&](const NodeTerm& term) { return term.matches(node_name, labels); });
}

NodeAffinity NodeAffinity::decode(const doc::Field& field) {
  if (!field) return {};
  check_part(field, "NodeAffinity");
  return {NodeSelector::decode(field[required_key]), doc::decode_each(field[preferred_key], [](const doc::Field& item) {
            return Preference{static_cast<std::int32_t>(item["weight"].integer_in(1, 100)),
                              NodeTerm::decode(item["preference"])};
          })};
}

void NodeAffinity::add_to(Hash& hash) const {
  const auto add_term = [&](const NodeTerm& term) {
    kube::add_to(hash, term.expressions);
    kube::add_to(hash, term.fields);
  };
  if (required) std::for_each(required->terms.begin(), required->terms.end(), add_term);
  for (const Preference& preference : preferred) add_term(preference.term);
}

}  // namespace koord::kube
