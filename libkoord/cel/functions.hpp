#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cel/value.hpp"

namespace koord::cel {

using Arguments = std::span<const Value>;

/// One signature of a function or an operator. No argument that reaches `run` is a failure.
struct Overload {
  /// A method's begins with a dot.
  std::string_view name;
  std::vector<Kind> parameters;
  Kind result;
  Value (*run)(Arguments);
};

void add_operators(std::vector<Overload>& table);
void add_string_functions(std::vector<Overload>& table);
void add_list_functions(std::vector<Overload>& table);
void add_conversions(std::vector<Overload>& table);
void add_kubernetes_functions(std::vector<Overload>& table);

/// All of the above.
const std::vector<Overload>& overloads();
/// Those that a call may mean.
std::vector<const Overload*> overloads_named(std::string_view name, bool method);
/// Runs the overload that takes these values, or fails in kube-scheduler's words.
Value call(std::string_view name, bool method, Arguments arguments);

}  // namespace koord::cel
