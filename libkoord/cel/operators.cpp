// Arithmetic, comparisons, and the functions of lists, maps and optionals.

#include <algorithm>

#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using enum Kind;
using Wide = __int128;

Value narrowed(Wide number) {
  if (number < INT64_MIN || number > INT64_MAX) return Value::failure("integer overflow");
  return static_cast<std::int64_t>(number);
}

Value divide(Arguments a) {
  return a[1].integer() == 0 ? Value::failure("division by zero") : narrowed(Wide{a[0].integer()} / a[1].integer());
}

Value remainder(Arguments a) {
  if (a[1].integer() == 0) return Value::failure("modulus by zero");
  const Value quotient = divide(a);
  return quotient.failed() ? quotient : Value(a[0].integer() % a[1].integer());
}

Value concatenate(Arguments a) {
  Value::Items items = a[0].items();
  items.insert(items.end(), a[1].items().begin(), a[1].items().end());
  return {list, std::move(items)};
}

/// A quantity or a version refuses to be compared with another kind, but only when it is on the left.
Value equals(Arguments a) {
  if ((a[0].kind == quantity || a[0].kind == version) && a[1].kind != a[0].kind && a[1].kind != null) {
    return Value::no_such_overload();
  }
  return equal(a[0], a[1]);
}

Value is_in_list(Arguments a) {
  return std::ranges::any_of(a[1].items(), [&](const Value& item) { return equal(a[0], item); });
}

Value item_count(Arguments a) { return std::ssize(a[0].items()) / (a[0].kind == map ? 2 : 1); }

Value optional_value(Arguments a) {
  return a[0].items().empty() ? Value::failure("optional.none() dereference") : a[0].items()[0];
}

}  // namespace

void add_operators(std::vector<Overload>& table) {
  table.insert(table.end(),
               {
                   {"!", {boolean}, boolean, [](Arguments a) { return Value(!a[0].truth()); }},
                   {"-", {integer}, integer, [](Arguments a) { return narrowed(-Wide{a[0].integer()}); }},
                   {"+",
                    {integer, integer},
                    integer,
                    [](Arguments a) { return narrowed(Wide{a[0].integer()} + a[1].integer()); }},
                   {"-",
                    {integer, integer},
                    integer,
                    [](Arguments a) { return narrowed(Wide{a[0].integer()} - a[1].integer()); }},
                   {"*",
                    {integer, integer},
                    integer,
                    [](Arguments a) { return narrowed(Wide{a[0].integer()} * a[1].integer()); }},
                   {"/", {integer, integer}, integer, divide},
                   {"%", {integer, integer}, integer, remainder},
                   {"-", {real}, real, [](Arguments a) { return Value(-a[0].real()); }},
                   {"+", {real, real}, real, [](Arguments a) { return Value(a[0].real() + a[1].real()); }},
                   {"-", {real, real}, real, [](Arguments a) { return Value(a[0].real() - a[1].real()); }},
                   {"*", {real, real}, real, [](Arguments a) { return Value(a[0].real() * a[1].real()); }},
                   {"/", {real, real}, real, [](Arguments a) { return Value(a[0].real() / a[1].real()); }},
                   {"+", {text, text}, text, [](Arguments a) { return Value(a[0].text() + a[1].text()); }},
                   {"+", {list, list}, list, concatenate},
                   {"==", {dynamic, dynamic}, boolean, equals},
                   {"!=", {dynamic, dynamic}, boolean, [](Arguments a) { return Value(!equal(a[0], a[1])); }},
                   {"in", {dynamic, list}, boolean, is_in_list},
                   {"in", {dynamic, map}, boolean, [](Arguments a) { return Value(a[1].find(a[0]) != nullptr); }},
                   {"size", {list}, integer, item_count},
                   {".size", {list}, integer, item_count},
                   {"size", {map}, integer, item_count},
                   {".size", {map}, integer, item_count},
                   {".hasValue", {optional}, boolean, [](Arguments a) { return Value(!a[0].items().empty()); }},
                   {".value", {optional}, dynamic, optional_value},
                   {".or", {optional, optional}, optional, [](Arguments a) { return a[a[0].items().empty() ? 1 : 0]; }},
                   {".orValue",
                    {optional, dynamic},
                    dynamic,
                    [](Arguments a) { return a[0].items().empty() ? a[1] : a[0].items()[0]; }},
               });
  const std::vector<std::vector<Kind>> ordered{{integer, integer}, {integer, real}, {real, integer},
                                               {real, real},       {text, text},    {boolean, boolean}};
  for (const auto& pair : ordered) {
    table.push_back({"<", pair, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) < 0); }});
    table.push_back({"<=", pair, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) <= 0); }});
    table.push_back({">", pair, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) > 0); }});
    table.push_back({">=", pair, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) >= 0); }});
  }
}

}  // namespace koord::cel
