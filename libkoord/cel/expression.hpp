#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "cel/value.hpp"

namespace koord::cel {

/// The API server's limits. It refuses a selector that could cost more; here one fails once it has cost more.
inline constexpr std::size_t max_selector_bytes = 10 * 1024;
inline constexpr std::size_t max_nesting = 250;
inline constexpr std::size_t max_cost = 1'000'000;

/// A node of the syntax tree. The comment at each form lists its operands.
struct Expression {
  enum class Form {
    literal,
    variable,
    member,       // container, key. Both `a.b` and `a["b"]`.
    presence,     // container, key
    call,         // arguments, with a method's receiver first. Operators are functions named by their sign.
    list,         // items
    map,          // keys and values in turn
    all_of,       // terms of &&
    any_of,       // terms of ||
    conditional,  // condition, then, else
    bind,         // value, body
    loop,         // range, then the macro's expressions
  };

  Form form = Form::literal;
  /// Bytes from the start of the selector.
  std::size_t offset = 0;
  /// Of the variable, function or macro.
  std::string name;
  std::vector<Expression> operands;
  Value value;
  /// What a bind or a loop declares.
  std::string variable;
  /// Written after a dot: a method, or a field.
  bool dotted = false;
  /// `a.?b` or `a[?b]`.
  bool optional = false;
  /// Of the tree below it, counting itself. It bounds every recursion over the tree.
  std::size_t height = 1;
};

/// What the API server would refuse.
Error invalid(std::size_t offset, std::string_view message, std::string hint = {});
/// CEL that Kubernetes has and this library lacks.
Error unmodelled(std::size_t offset, std::string_view construct);

/// The three stages. The first two throw those errors.
Expression parse(std::string_view text);
void check_types(const Expression& root, bool shares_devices);
/// Throws bad_input past max_cost. In a tree that was not checked, what this library lacks is an unknown Value.
Value evaluate(const Expression& root, Variables variables);

}  // namespace koord::cel
