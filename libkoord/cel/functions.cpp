#include "cel/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"

namespace koord::cel {

const std::vector<Overload>& overloads() {
  static const std::vector<Overload> all = [] {
    std::vector<Overload> table;
    add_operators(table);
    add_string_functions(table);
    add_list_functions(table);
    add_conversions(table);
    add_kubernetes_functions(table);
    return table;
  }();
  return all;
}

std::vector<const Overload*> overloads_named(std::string_view name, bool method) {
  std::vector<const Overload*> found;
  for (const Overload& overload : overloads()) {
    if (overload.name.starts_with('.') == method && overload.name.substr(method ? 1 : 0) == name) {
      found.push_back(&overload);
    }
  }
  return found;
}

Value call(std::string_view name, bool method, Arguments arguments) {
  const auto takes = [](Kind parameter, const Value& value) {
    return parameter == Kind::dynamic || parameter == value.kind;
  };
  bool is_known = false;
  for (const Overload* overload : overloads_named(name, method)) {
    is_known = is_known || overload->parameters.size() == arguments.size();
    if (std::ranges::equal(overload->parameters, arguments, takes)) return overload->run(arguments);
  }
  if (!is_known) return Value::unknown(fmt::format("the CEL function {}() is not modelled", name));
  constexpr std::array<std::string_view, 5> built_in{"in", "contains", "endsWith", "matches", "startsWith"};
  if (std::isalpha(name[0]) == 0 || std::ranges::count(built_in, name) != 0) return Value::no_such_overload();
  if (name == "size") return Value::failure("no such overload: size");
  std::vector<std::string_view> kinds;
  for (const Value& argument : arguments) kinds.push_back(name_of(argument.kind));
  return Value::failure(fmt::format("no such overload: {}({})", name, join(kinds, ", ")));
}

}  // namespace koord::cel
