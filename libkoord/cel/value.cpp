#include "cel/value.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace koord::cel {

std::string_view name_of(Kind kind) {
  constexpr std::array names{"null_type",           "bool", "int", "double",        "string", "kubernetes.Quantity",
                             "kubernetes.Semver",   "list", "map", "optional_type", "error",  "dyn",
                             "kubernetes.DRADevice"};
  return names.at(static_cast<std::size_t>(kind));
}

Amount Amount::of(Quantity value, std::string_view spelling) {
  const std::size_t number_end = std::min(spelling.find_first_not_of("+-0123456789."), spelling.size());
  const std::string_view suffix = spelling.substr(number_end);
  std::string_view number = spelling.substr(0, number_end);
  number.remove_prefix(std::min(number.find_first_not_of("+-0"), number.size()));
  const std::size_t point = std::min(number.find('.'), number.size());
  const auto decimals = std::max<std::int64_t>(0, std::ssize(number) - static_cast<std::int64_t>(point) - 1);
  const auto digits = static_cast<std::int64_t>(std::max<std::size_t>(point, 1)) + decimals;

  // Kubernetes keeps a quantity as an integer only if a count of its digits promises that it fits.
  if (suffix.ends_with('i')) {
    const auto power_of_1024 = static_cast<std::int64_t>(std::string_view("KMGTPE").find(suffix[0])) + 1;
    return {value, decimals == 0 && digits + 3 * power_of_1024 < 15};
  }
  std::int64_t power_of_ten = 0;
  if (suffix.size() == 1) power_of_ten = 3 * static_cast<std::int64_t>(std::string_view("num kMGTPE").find(suffix)) - 9;
  if (suffix.size() > 1) power_of_ten = parse_integer(suffix.substr(1)).value_or(0);
  const bool saturated = value.units() == INT64_MAX || value.units() == -INT64_MAX;
  return {value, digits <= 18 && power_of_ten >= decimals && !saturated};
}

Value::Value(std::string text) : kind(Kind::text), data(std::move(text)), weight(this->text().size()) {}

Value::Value(Kind container, Items items) : kind(container) {
  constexpr std::size_t heaviest = UINT32_MAX;  // Lists share their items, so nesting can double the weight each time.
  for (const Value& item : items) weight = std::min(heaviest, weight + item.weight + 1);
  data = std::make_shared<const Items>(std::move(items));
}

Value Value::failure(std::string text) {
  Value value(std::move(text));
  value.kind = Kind::failure;
  return value;
}

Value Value::unknown(std::string why) {
  Value value = failure(std::move(why));
  value.is_unknown = true;
  return value;
}

const Value* Value::find(const Value& key) const {
  for (std::size_t i = items().size(); i > 0; i -= 2) {
    if (equal(items()[i - 2], key)) return &items()[i - 1];
  }
  return nullptr;
}

std::partial_ordering order_of(const Value& a, const Value& b) {
  if (a.kind == Kind::integer && b.kind == Kind::real) return static_cast<double>(a.integer()) <=> b.real();
  if (a.kind == Kind::real && b.kind == Kind::integer) return a.real() <=> static_cast<double>(b.integer());
  if (a.kind != b.kind) return std::partial_ordering::unordered;
  switch (a.kind) {
    case Kind::boolean: return a.truth() <=> b.truth();
    case Kind::integer: return a.integer() <=> b.integer();
    case Kind::real: return a.real() <=> b.real();
    case Kind::text: return a.text() <=> b.text();
    case Kind::quantity: return a.amount().value <=> b.amount().value;
    case Kind::version: return a.version() <=> b.version();
    default: return std::partial_ordering::unordered;
  }
}

bool equal(const Value& a, const Value& b) {
  if (a.kind != b.kind) return order_of(a, b) == 0;
  switch (a.kind) {
    case Kind::null: return true;
    case Kind::list:
    case Kind::optional: return std::ranges::equal(a.items(), b.items(), equal);
    case Kind::map:
      for (std::size_t i = 0; i < a.items().size(); i += 2) {
        const Value* other = b.find(a.items()[i]);
        if (other == nullptr || !equal(a.items()[i + 1], *other)) return false;
      }
      return a.items().size() == b.items().size();
    default: return order_of(a, b) == 0;
  }
}

}  // namespace koord::cel
