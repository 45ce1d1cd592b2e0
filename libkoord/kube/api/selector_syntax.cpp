#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/selector.hpp"

namespace koord::kube {
namespace {

using Operator = Requirement::Operator;

std::optional<Requirement> parse_set(std::string_view key, Operator op, std::string_view rest) {
  rest = trim(rest);
  if (!rest.starts_with('(') || !rest.ends_with(')') || rest.size() < 3) return std::nullopt;
  Requirement requirement{std::string(key), op};
  for (const std::string_view value : split(rest.substr(1, rest.size() - 2), ",")) {
    requirement.values.emplace_back(trim(value));
  }
  return requirement;
}

std::optional<Requirement> parse_requirement(std::string_view text) {
  if (text.starts_with('!')) return Requirement{std::string(trim(text.substr(1))), Operator::does_not_exist};
  const std::string_view key = text.substr(0, text.find_first_of(" \t=!<>("));
  const std::string_view rest = trim(text.substr(key.size()));
  if (rest.empty()) return Requirement{std::string(key), Operator::exists};
  if (rest.starts_with("in")) return parse_set(key, Operator::in, rest.substr(2));
  if (rest.starts_with("notin")) return parse_set(key, Operator::not_in, rest.substr(5));
  constexpr std::pair<std::string_view, Operator> signs[] = {{"==", Operator::in},
                                                             {"=", Operator::in},
                                                             {"!=", Operator::not_in},
                                                             {">", Operator::greater},
                                                             {"<", Operator::less}};
  for (const auto& [sign, op] : signs) {
    if (!rest.starts_with(sign)) continue;
    const std::string_view value = trim(rest.substr(sign.size()));
    const Requirement requirement{std::string(key), op, {std::string(value)}};
    if (requirement.compares_numbers() && !parse_integer(value)) return std::nullopt;
    return requirement;
  }
  return std::nullopt;
}

bool is_valid(const Requirement& requirement) {
  for (const std::string& value : requirement.values) {
    if (!is_label_value(value)) return false;
  }
  return is_label_key(requirement.key);
}

}  // namespace

LabelSelector LabelSelector::parse(std::string_view text) {
  LabelSelector selector{.is_null = false};
  if (trim(text).empty()) return selector;
  bool in_brackets = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size()) {
      if (text[at] == '(' || text[at] == ')') in_brackets = text[at] == '(';
      if (text[at] != ',' || in_brackets) continue;
    }
    const std::string_view part = trim(text.substr(start, at - start));
    const std::optional<Requirement> requirement = parse_requirement(part);
    if (!requirement || !is_valid(*requirement)) {
      throw Error::bad_input(fmt::format("\"{}\" is not a label selector", part), {},
                             "write it like zone=a, zone!=a, zone in (a,b), spot or !spot");
    }
    selector.requirements.push_back(*requirement);
    start = at + 1;
  }
  return selector;
}

}  // namespace koord::kube
