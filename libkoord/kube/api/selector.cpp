#include "kube/api/selector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/fields.hpp"

namespace koord::kube {

using Operator = Requirement::Operator;

bool Requirement::accepts(const std::string* value) const {
  const auto is_listed = [&] { return std::find(values.begin(), values.end(), *value) != values.end(); };
  switch (op) {
    case Operator::in: return value != nullptr && is_listed();
    case Operator::not_in: return value == nullptr || !is_listed();
    case Operator::exists: return value != nullptr;
    case Operator::does_not_exist: return value == nullptr;
    case Operator::greater:
    case Operator::less: break;
  }
  const auto number = value != nullptr ? parse_integer(*value) : std::nullopt, bound = parse_integer(values.front());
  return number && bound && (op == Operator::greater ? *number > *bound : *number < *bound);
}

std::string Requirement::text() const {
  const bool is_single = values.size() == 1;
  switch (op) {
    case Operator::in: return is_single ? key + "=" + values[0] : fmt::format("{} in ({})", key, join(values, ","));
    case Operator::not_in:
      return is_single ? key + "!=" + values[0] : fmt::format("{} notin ({})", key, join(values, ","));
    case Operator::exists: return key;
    case Operator::does_not_exist: return "!" + key;
    case Operator::greater: return key + ">" + values[0];
    case Operator::less: break;
  }
  return key + "<" + values[0];
}

namespace {

std::string label_value(const doc::Field& field) {
  check_name(field, field.string(""), NameRule::label_value);
  return field.text();
}

}  // namespace

Requirement decode_requirement(const doc::Field& field, Comparisons comparisons) {
  const doc::Field op = field["operator"], values = field["values"];
  const bool of_node = comparisons == Comparisons::allowed;
  Requirement requirement{
      std::string(field["key"].string()),
      static_cast<Operator>(of_node ? op.choice({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"})
                                    : op.choice({"In", "NotIn", "Exists", "DoesNotExist"})),
      of_node ? values.strings() : doc::decode_each(values, label_value)};
  check_name(field["key"], requirement.key, NameRule::label_key);
  const std::size_t count = requirement.values.size();
  if (requirement.op == Operator::in || requirement.op == Operator::not_in) {
    if (count == 0) values.fail(fmt::format("needs at least one value with operator {}", op.string()));
  } else if (!requirement.compares_numbers()) {
    if (count != 0) values.fail(fmt::format("must be empty with operator {}", op.string()));
  } else if (count != 1) {
    values.fail(fmt::format("needs exactly one value with operator {}", op.string()));
  }
  return requirement;
}

bool all_accept(const Requirements& requirements, const Labels& labels) {
  return std::all_of(requirements.begin(), requirements.end(),
                     [&](const Requirement& requirement) { return requirement.accepts(labels.find(requirement.key)); });
}

void add_to(Hash& hash, const Requirements& requirements) {
  for (const Requirement& requirement : requirements) {
    hash.add(requirement.key);
    for (const std::string& value : requirement.values) hash.add(value);
  }
}

LabelSelector LabelSelector::decode(const doc::Field& field) {
  if (!field) return {};
  check_part(field, "LabelSelector");
  LabelSelector selector{.is_null = false};
  for (const doc::Field label : field["matchLabels"].members()) {
    if (!is_label_key(label.key())) label.fail(fmt::format("the key must be {}", demand_of(NameRule::label_key)));
    selector.requirements.push_back({std::string(label.key()), Operator::in, {label_value(label)}});
  }
  for (const doc::Field expression : field["matchExpressions"].items()) {
    selector.requirements.push_back(decode_requirement(expression, Comparisons::refused));
  }
  return selector;
}

LabelSelector LabelSelector::of(const Labels& labels) {
  LabelSelector selector{.is_null = false};
  for (const auto& [key, value] : labels) selector.requirements.push_back({key, Operator::in, {value}});
  return selector;
}

void LabelSelector::add_label_keys(const std::vector<std::string>& keys, Operator op, const Labels& labels) {
  if (is_null) return;
  for (const std::string& key : keys) {
    const std::string* value = labels.find(key);
    if (value == nullptr) continue;
    Requirement added{key, op, {*value}};
    if (std::find(requirements.begin(), requirements.end(), added) == requirements.end()) {
      requirements.push_back(std::move(added));
    }
  }
}

std::string LabelSelector::text() const {
  if (is_null) return "<none>";
  std::string text;
  for (const Requirement& requirement : requirements) text += (text.empty() ? "" : ",") + requirement.text();
  return text;
}

}  // namespace koord::kube
