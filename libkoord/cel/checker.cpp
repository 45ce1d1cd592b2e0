// Refuses what the API server's type checker refuses, and names the CEL that is not modelled.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.hpp"
#include "cel/expression.hpp"
#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using Form = Expression::Form;

/// The rest of Kubernetes 1.34's functions and macros. A prefix stands for a whole library.
constexpr std::string_view unmodelled_functions =
    " bytes charAt cidr containsCIDR containsIP distinct duration dyn family findAll first flatten format format. "
    "getDate getDayOfMonth getDayOfWeek getDayOfYear getEscapedPath getFullYear getHost getHostname getHours "
    "getMilliseconds getMinutes getMonth getPort getQuery getScheme getSeconds ip ip. isCIDR isGlobalUnicast isIP "
    "isLinkLocalMulticast isLinkLocalUnicast isLoopback isSorted isURL isUnspecified join last lists. masked max min "
    "optFlatMap optMap optional. prefixLength reverse sets. slice sort sortBy strings. sum timestamp transformList "
    "transformMap transformMapEntry trim type uint unwrapOpt url validate ";
constexpr std::string_view type_names = " bool bytes double int list map null_type optional_type string type uint ";

struct Type {
  Kind kind = Kind::dynamic;
  /// Of a list's items, a map's values or an optional's value.
  std::shared_ptr<const Type> inner;
  Kind key = Kind::dynamic;

  Type content() const { return inner ? *inner : Type{}; }
  bool may_be(Kind wanted) const { return kind == wanted || kind == Kind::dynamic || wanted == Kind::dynamic; }
};

Type holding(Kind container, Type inner, Kind key = Kind::dynamic) {
  return {container, std::make_shared<const Type>(std::move(inner)), key};
}

bool agree(const Type& a, const Type& b) {
  const auto nullable = [](Kind kind) {
    return kind == Kind::quantity || kind == Kind::version || kind == Kind::optional || kind == Kind::device;
  };
  if ((a.kind == Kind::null && nullable(b.kind)) || (b.kind == Kind::null && nullable(a.kind))) return true;
  return a.may_be(b.kind) && Type{a.key}.may_be(b.key) && (!a.inner || !b.inner || agree(*a.inner, *b.inner));
}

Type wider(const Type& a, const Type& b) {
  if (a.kind != b.kind) return {};
  if (a.inner && b.inner) return holding(a.kind, wider(*a.inner, *b.inner), a.key);
  return a.inner ? a : b;
}

void refuse_if_unmodelled(const Expression& call) {
  const std::string library_or_name = call.name.substr(0, std::min(call.name.find('.'), call.name.size()) + 1);
  if (unmodelled_functions.find(fmt::format(" {} ", library_or_name)) != std::string_view::npos) {
    throw unmodelled(call.offset, fmt::format("the function {}()", call.name));
  }
  const std::size_t count = call.operands.size();
  const bool searches = call.name == "indexOf" || call.name == "lastIndexOf";
  if (call.dotted && ((count == 3 && (searches || call.name == "split")) || (count == 4 && call.name == "replace"))) {
    throw unmodelled(call.offset, fmt::format("{}() with {} arguments", call.name, count - 1));
  }
}

Error unknown_function(const Expression& call) {
  std::vector<std::string_view> known;
  for (const Overload& overload : overloads()) {
    if (overload.name.starts_with('.') == call.dotted) known.push_back(overload.name.substr(call.dotted ? 1 : 0));
  }
  return invalid(call.offset, fmt::format("there is no {} {}()", call.dotted ? "method" : "function", call.name),
                 did_you_mean(call.name, known));
}

Error wrong_arguments(const Expression& call, std::span<const Type> types) {
  std::vector<std::string_view> names;
  for (const Type& type : types) names.push_back(name_of(type.kind));
  const bool ordering = call.name.starts_with('<') || call.name.starts_with('>');
  const bool has_methods =
      std::ranges::any_of(types, [](const Type& t) { return t.kind == Kind::quantity || t.kind == Kind::version; });
  return invalid(call.offset, fmt::format("\"{}\" does not take ({})", call.name, join(names, ", ")),
                 ordering && has_methods ? "use compareTo(), isGreaterThan() or isLessThan()" : "");
}

/// The API server works these out in advance, so a failure is found before any device is.
void try_constant_argument(const Expression& call) {
  if (call.operands.empty() || call.operands.back().form != Form::literal) return;
  Value::Items arguments{call.operands.back().value};
  if (call.name == "matches" || call.name == "find") {
    arguments.insert(arguments.begin(), std::string());
  } else if (type_names.find(fmt::format(" {} ", call.name)) == std::string_view::npos) {
    return;
  }
  if (const Value result = cel::call(call.name, call.dotted, arguments); result.failed()) {
    throw invalid(call.offset, printable(result.text()));
  }
}

/// For the functions whose argument types depend on each other. Nothing if they do not fit.
std::optional<Type> refined(std::string_view name, std::span<const Type> a, Kind result) {
  const auto provided = [](bool fit, const Type& type) { return fit ? std::optional(type) : std::nullopt; };
  if (name == "==" || name == "!=") return provided(agree(a[0], a[1]), {result});
  if (name == "in") return provided(agree(a[0], a[1].kind == Kind::map ? Type{a[1].key} : a[1].content()), {result});
  if (name == "or" || (name == "+" && result == Kind::list)) return provided(agree(a[0], a[1]), wider(a[0], a[1]));
  if (name == "orValue") return provided(agree(a[0].content(), a[1]), wider(a[0].content(), a[1]));
  if (name == "value") return a[0].content();
  return name == "split" ? holding(Kind::list, {Kind::text}) : Type{result};
}

class Checker {
 public:
  explicit Checker(bool shares_devices) : shares_devices_(shares_devices) {}

  Type type_of(const Expression& e) {
    switch (e.form) {
      case Form::literal: return {e.value.kind};
      case Form::variable: return of_variable(e);
      case Form::member: return of_member(e);
      case Form::presence:
        of_member(e);  // for its checks
        return {Kind::boolean};
      case Form::call: return of_call(e);
      case Form::list: return e.operands.empty() ? Type{Kind::list} : holding(Kind::list, of_items(e, 0, 1));
      case Form::map:
        return e.operands.empty() ? Type{Kind::map} : holding(Kind::map, of_items(e, 1, 2), of_items(e, 0, 2).kind);
      case Form::all_of:
      case Form::any_of:
        for (const Expression& term : e.operands) require_boolean(term);
        return {Kind::boolean};
      case Form::conditional: return of_conditional(e);
      case Form::bind:
      case Form::loop: return of_scope(e);
    }
    return {};
  }

  void require_boolean(const Expression& e) {
    if (const Type type = type_of(e); !type.may_be(Kind::boolean)) {
      throw invalid(e.offset, fmt::format("expected a bool, found a value of type {}", name_of(type.kind)));
    }
  }

 private:
  Type of_variable(const Expression& e) {
    for (auto variable = scope_.rbegin(); variable != scope_.rend(); ++variable) {
      if (variable->first == e.name) return variable->second;
    }
    if (type_names.find(fmt::format(" {} ", e.name)) != std::string_view::npos) {
      throw unmodelled(e.offset, fmt::format("the type {} as a value", e.name));
    }
    throw invalid(e.offset, fmt::format("there is no variable \"{}\"", e.name), "a selector sees only \"device\"");
  }

  Type of_device_field(const Expression& e) const {
    if (e.name == "driver") return {Kind::text};
    if (e.name == "allowMultipleAllocations") {
      if (shares_devices_) return {Kind::boolean};
      throw invalid(e.offset, "a device has no field \"allowMultipleAllocations\"",
                    "it needs the feature gate DRAConsumableCapacity");
    }
    if (e.name == "attributes" || e.name == "capacity") {
      const Type value{e.name == "capacity" ? Kind::quantity : Kind::dynamic};
      return holding(Kind::map, holding(Kind::map, value, Kind::text), Kind::text);
    }
    constexpr std::array<std::string_view, 3> fields{"driver", "attributes", "capacity"};
    throw invalid(e.offset, fmt::format("a device has no field \"{}\"", e.name), did_you_mean(e.name, fields));
  }

  Type of_member(const Expression& e) {
    Type container = type_of(e.operands[0]);
    const bool optional = e.optional || container.kind == Kind::optional;
    if (container.kind == Kind::optional) container = container.content();
    const Type key = type_of(e.operands[1]);
    const bool fits = (container.may_be(Kind::map) && key.may_be(container.key)) ||
                      (container.kind == Kind::list && key.may_be(Kind::integer));
    if (!fits && !(container.kind == Kind::device && e.dotted)) {
      throw invalid(e.offset, fmt::format("a value of type {} has no {}", name_of(container.kind),
                                          e.dotted ? "fields" : fmt::format("{} keys", name_of(key.kind))));
    }
    const Type found = fits ? container.content() : of_device_field(e);
    return optional ? holding(Kind::optional, found) : found;
  }

  Type of_call(const Expression& e) {
    refuse_if_unmodelled(e);
    std::vector<Type> types;
    for (const Expression& operand : e.operands) types.push_back(type_of(operand));
    const auto candidates = overloads_named(e.name, e.dotted);
    if (candidates.empty()) throw unknown_function(e);
    if (e.name.ends_with("ndexOf") && types[0].kind == Kind::list) {
      throw unmodelled(e.offset, fmt::format("{}() of a list", e.name));
    }
    std::optional<Type> result;
    for (const Overload* overload : candidates) {
      if (!std::ranges::equal(types, overload->parameters, &Type::may_be)) continue;
      if (const auto type = refined(e.name, types, overload->result)) result = result ? wider(*result, *type) : *type;
    }
    if (!result) throw wrong_arguments(e, types);
    try_constant_argument(e);
    return *result;
  }

  Type of_items(const Expression& e, std::size_t first, std::size_t step) {
    Type common = type_of(e.operands[first]);
    for (std::size_t i = first + step; i < e.operands.size(); i += step) {
      const Type type = type_of(e.operands[i]);
      if (type.kind != common.kind || !agree(type, common)) {
        throw invalid(e.operands[i].offset, fmt::format("an item of type {} among items of type {}", name_of(type.kind),
                                                        name_of(common.kind)));
      }
    }
    return common;
  }

  Type of_conditional(const Expression& e) {
    require_boolean(e.operands[0]);
    const std::array branches{type_of(e.operands[1]), type_of(e.operands[2])};
    if (!agree(branches[0], branches[1])) throw wrong_arguments(e, branches);
    return wider(branches[0], branches[1]);
  }

  Type of_scope(const Expression& e) {
    Type variable = type_of(e.operands[0]);
    if (e.form == Form::loop) {
      if (variable.kind != Kind::list && variable.kind != Kind::map) throw wrong_arguments(e, {&variable, 1});
      variable = variable.kind == Kind::map ? Type{variable.key} : variable.content();
    }
    scope_.emplace_back(e.variable, variable);
    const bool computes = e.form == Form::bind || e.name == "map";
    if (!computes || e.operands.size() == 3) require_boolean(e.operands[1]);
    const Type body = computes ? type_of(e.operands.back()) : variable;
    scope_.pop_back();
    if (e.form == Form::bind) return body;
    return e.name == "map" || e.name == "filter" ? holding(Kind::list, body) : Type{Kind::boolean};
  }

  std::vector<std::pair<std::string_view, Type>> scope_{{"device", {Kind::device}}};
  bool shares_devices_;
};

}  // namespace

void check_types(const Expression& root, bool shares_devices) { Checker(shares_devices).require_boolean(root); }

}  // namespace koord::cel
