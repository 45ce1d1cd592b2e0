// Kubernetes' quantity and semver libraries.

#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using enum Kind;

/// Whether it is a number, the letters that suffixes use and an exponent, which Kubernetes checks first.
bool is_shaped_as_quantity(std::string_view rest) {
  const auto skip = [&](std::string_view any_of, std::size_t most = std::string_view::npos) {
    for (; most > 0 && !rest.empty() && any_of.find(rest[0]) != std::string_view::npos; --most) rest.remove_prefix(1);
  };
  if (rest.empty()) return false;
  skip("+-", 1);
  skip("0123456789");
  skip(".", 1);
  skip("0123456789");
  skip("eEinumkKMGTP");
  skip("+-", 1);
  skip("0123456789");
  return rest.empty();
}

Value quantity_of(Arguments a) {
  if (!is_shaped_as_quantity(a[0].text())) {
    return Value::failure(
        "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");
  }
  const auto parsed = Quantity::parse(a[0].text());
  return parsed ? Value(Amount::of(*parsed, a[0].text())) : Value::failure("unable to parse quantity's suffix");
}

Value as_integer(Arguments a) {
  return a[0].amount().written_as_integer ? Value(a[0].amount().value.units())
                                          : Value::failure("cannot convert value to integer");
}

template <bool subtract>
Value sum(Arguments a) {
  const Amount& left = a[0].amount();
  const Amount right = a[1].kind == integer ? Amount{Quantity::of_units(a[1].integer()), true} : a[1].amount();
  return Amount{subtract ? left.value - right.value : left.value + right.value,
                left.written_as_integer && right.written_as_integer};
}

Value sign(Arguments a) {
  const Quantity value = a[0].amount().value;
  return std::int64_t{value.is_negative() ? -1 : value.is_zero() ? 0 : 1};
}

Value version_of(Arguments a) {
  const bool lenient = a.size() > 1 && a[1].truth();
  auto parsed = Version::parse_or_explain(lenient ? Version::normalized(a[0].text()) : a[0].text());
  return parsed ? Value(std::move(*parsed)) : Value::failure(parsed.error());
}

Value is_version(Arguments a) { return !version_of(a).failed(); }

template <std::uint64_t Version::* number>
Value version_number(Arguments a) {
  return static_cast<std::int64_t>(a[0].version().*number);
}

Value compare(Arguments a) {
  const auto order = order_of(a[0], a[1]);
  return std::int64_t{order < 0 ? -1 : order > 0 ? 1 : 0};
}

}  // namespace

void add_kubernetes_functions(std::vector<Overload>& table) {
  table.insert(
      table.end(),
      {
          {"quantity", {text}, quantity, quantity_of},
          {"isQuantity", {text}, boolean, [](Arguments a) { return Value(!quantity_of(a).failed()); }},
          {"sign", {quantity}, integer, sign},
          {".isInteger", {quantity}, boolean, [](Arguments a) { return Value(a[0].amount().written_as_integer); }},
          {".asInteger", {quantity}, integer, as_integer},
          {".asApproximateFloat", {quantity}, real, [](Arguments a) { return Value(a[0].amount().value.real()); }},
          {".add", {quantity, quantity}, quantity, sum<false>},
          {".add", {quantity, integer}, quantity, sum<false>},
          {".sub", {quantity, quantity}, quantity, sum<true>},
          {".sub", {quantity, integer}, quantity, sum<true>},
          {"semver", {text}, version, version_of},
          {"semver", {text, boolean}, version, version_of},
          {"isSemver", {text}, boolean, is_version},
          {"isSemver", {text, boolean}, boolean, is_version},
          {".major", {version}, integer, version_number<&Version::major>},
          {".minor", {version}, integer, version_number<&Version::minor>},
          {".patch", {version}, integer, version_number<&Version::patch>},
      });
  for (const Kind kind : {quantity, version}) {
    table.push_back({".compareTo", {kind, kind}, integer, compare});
    table.push_back(
        {".isGreaterThan", {kind, kind}, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) > 0); }});
    table.push_back(
        {".isLessThan", {kind, kind}, boolean, [](Arguments a) { return Value(order_of(a[0], a[1]) < 0); }});
  }
}

}  // namespace koord::cel
