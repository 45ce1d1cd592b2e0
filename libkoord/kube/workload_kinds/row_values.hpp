#pragma once

#include <memory>

#include "doc/tree_builder.hpp"

/// The values in a row of the table of kinds: YAML in which $(spec.replicas or 1) stands for a part of the object.
namespace koord::kube {

/// Refuses a placeholder or a $-word that cannot be read.
void check_row_values(const doc::Field& part);

/// Fills in the parts of a row for one object.
class RowValues {
 public:
  /// `tree` and the object must outlive it, and all that it returns.
  RowValues(const doc::Field& object, doc::TreeBuilder& tree);

  /// The same, in which a path may start with `name` too. `name` is a string literal.
  RowValues with(std::string_view name, const doc::Value& value) const;
  /// One for each item of a list, each member of an object, or each number below a count. A path that starts with
  /// `name` leads into that, and `key` is its position or its key in lower case.
  std::vector<RowValues> for_each(const doc::Field& collection, std::string_view name) const;

  /// Null if the part is absent, names nothing that the object has, or has a condition that fails. A value of the
  /// object that is no number where one is needed is a bad-input Error.
  doc::Value of(const doc::Field& part) const;
  /// Whether the part has a value other than false, 0 and "".
  bool holds(const doc::Field& part) const;
  /// Whether the part's $if holds and its $unless does not, where it has them.
  bool conditions_hold(const doc::Field& part) const;
  /// More than the limit for one object is a bad-input Error.
  void check_group_count(std::int64_t groups) const;

 private:
  doc::Value at_path(std::string_view path) const;
  doc::Value of_term(std::string_view term) const;
  doc::Value of_text(std::string_view text) const;
  doc::Value of_operation(const doc::Field& operation) const;
  doc::Value of_container(const doc::Field& part) const;
  std::int64_t number_in(const doc::Value& value, const doc::Field& part) const;
  void count_values(std::size_t values) const;

  doc::Field object_;
  doc::TreeBuilder* tree_;
  /// A later one hides an earlier one of its name.
  std::vector<std::pair<std::string_view, doc::Value>> roots_;
  /// Those that have been read or made for the object, by this and by all its copies.
  std::shared_ptr<std::size_t> values_used_ = std::make_shared<std::size_t>();
};

}  // namespace koord::kube
