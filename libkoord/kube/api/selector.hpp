#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/api/labels.hpp"

namespace koord::kube {

struct Requirement {
  /// In the order of `operator_names`. Only a node selector may compare numbers.
  enum class Operator { in, not_in, exists, does_not_exist, greater, less };
  static constexpr std::string_view operator_names[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};

  std::string key;
  Operator op = Operator::in;
  std::vector<std::string> values;

  bool compares_numbers() const { return op == Operator::greater || op == Operator::less; }
  /// `value` is the label's, or null if there is no such label.
  bool accepts(const std::string* value) const;
  /// As kubectl's -l takes it: "zone in (a,b)".
  std::string text() const;
  bool operator==(const Requirement&) const = default;
};

using Requirements = std::vector<Requirement>;

enum class Comparisons { refused, allowed };
Requirement decode_requirement(const doc::Field& field, Comparisons comparisons);
bool all_accept(const Requirements& requirements, const Labels& labels);
void add_to(Hash& hash, const Requirements& requirements);

/// A null selector matches nothing, and one without requirements everything.
struct LabelSelector {
  bool is_null = true;
  Requirements requirements;

  static LabelSelector decode(const doc::Field& field);
  static LabelSelector of(const Labels& labels);
  /// kubectl's syntax: "app=web,zone in (a,b),!spot". Throws a bad-input Error.
  static LabelSelector parse(std::string_view text);

  bool matches(const Labels& labels) const { return !is_null && all_accept(requirements, labels); }
  bool matches_everything() const { return !is_null && requirements.empty(); }
  /// Adds `key op (value)` for each of `keys` that `labels` has. A null selector stays null.
  void add_label_keys(const std::vector<std::string>& keys, Requirement::Operator op, const Labels& labels);
  /// Different for selectors that match differently.
  std::string text() const;
  bool operator==(const LabelSelector&) const = default;
};

}  // namespace koord::kube
