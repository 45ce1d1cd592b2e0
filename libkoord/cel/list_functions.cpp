// The functions of lists, sets and optionals that admission policies use. The checker keeps them from selectors.

#include <algorithm>

#include "base/text.hpp"
#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using enum Kind;

bool holds(const Value& items, const Value& wanted) {
  return std::ranges::any_of(items.items(), [&](const Value& item) { return equal(item, wanted); });
}

bool holds_all(const Value& items, const Value& wanted) {
  return std::ranges::all_of(wanted.items(), [&](const Value& item) { return holds(items, item); });
}

Value intersects(Arguments a) {
  return std::ranges::any_of(a[0].items(), [&](const Value& item) { return holds(a[1], item); });
}

Value joined(Arguments a) {
  std::vector<std::string_view> parts;
  for (const Value& item : a[0].items()) {
    if (item.kind != text) return Value::no_such_overload();
    parts.push_back(item.text());
  }
  return join(parts, a.size() > 1 ? std::string_view(a[1].text()) : "");
}

Value total(Arguments a) {
  if (a[0].items().empty()) return std::int64_t{0};
  Value result = a[0].items().front();
  if (result.kind != integer && result.kind != real) return Value::no_such_overload();
  for (const Value& item : std::span(a[0].items()).subspan(1)) {
    if (!result.failed()) result = call("+", false, Value::Items{result, item});
  }
  return result;
}

template <bool wants_largest>
Value extreme(Arguments a) {
  if (a[0].items().empty())
    return Value::failure(wants_largest ? "max called on empty list" : "min called on empty list");
  const Value* best = &a[0].items().front();
  for (const Value& item : a[0].items()) {
    const std::partial_ordering order = order_of(item, *best);
    if (order == std::partial_ordering::unordered) return Value::no_such_overload();
    if (wants_largest ? order > 0 : order < 0) best = &item;
  }
  return *best;
}

template <bool from_the_end>
Value index_in_list(Arguments a) {
  std::int64_t found = -1;
  for (std::int64_t at = 0; at < std::ssize(a[0].items()); ++at) {
    if ((found < 0 || from_the_end) && equal(a[0].items()[at], a[1])) found = at;
  }
  return found;
}

Value distinct(Arguments a) {
  Value::Items kept;
  for (const Value& item : a[0].items()) {
    if (std::ranges::none_of(kept, [&](const Value& earlier) { return equal(earlier, item); })) kept.push_back(item);
  }
  return {list, std::move(kept)};
}

Value flattened(Arguments a) {
  Value::Items items;
  for (const Value& inner : a[0].items()) {
    if (inner.kind == list) {
      items.insert(items.end(), inner.items().begin(), inner.items().end());
    } else {
      items.push_back(inner);
    }
  }
  return {list, std::move(items)};
}

}  // namespace

void add_list_functions(std::vector<Overload>& table) {
  table.insert(table.end(),
               {
                   {".join", {list}, text, joined},
                   {".join", {list, text}, text, joined},
                   {".sum", {list}, dynamic, total},
                   {".min", {list}, dynamic, extreme<false>},
                   {".max", {list}, dynamic, extreme<true>},
                   {".indexOf", {list, dynamic}, integer, index_in_list<false>},
                   {".lastIndexOf", {list, dynamic}, integer, index_in_list<true>},
                   {".distinct", {list}, list, distinct},
                   {".flatten", {list}, list, flattened},
                   {".trim", {text}, text, [](Arguments a) { return Value(std::string(trim(a[0].text()))); }},
                   {"sets.contains", {list, list}, boolean, [](Arguments a) { return Value(holds_all(a[0], a[1])); }},
                   {"sets.equivalent",
                    {list, list},
                    boolean,
                    [](Arguments a) { return Value(holds_all(a[0], a[1]) && holds_all(a[1], a[0])); }},
                   {"sets.intersects", {list, list}, boolean, intersects},
                   {"optional.of", {dynamic}, optional, [](Arguments a) { return Value(optional, {a[0]}); }},
                   {"optional.none", {}, optional, [](Arguments) { return Value(optional, {}); }},
                   {"dyn", {dynamic}, dynamic, [](Arguments a) { return a[0]; }},
               });
}

}  // namespace koord::cel
