#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/quantity.hpp"
#include "cel/version.hpp"

namespace koord::cel {

/// The last two are only types: `dynamic` is known at run time, and `device` is a map there.
enum class Kind {
  null,
  boolean,
  integer,
  real,
  text,
  quantity,
  version,
  list,
  map,
  optional,
  failure,
  dynamic,
  device
};

/// CEL's name: "int", "kubernetes.Quantity".
std::string_view name_of(Kind kind);

/// Kubernetes' isInteger() goes by how a quantity was written: it is false for "1000m" and "1.5Gi".
struct Amount {
  Quantity value;
  bool written_as_integer = false;

  static Amount of(Quantity value, std::string_view spelling);
};

/// An error is a value too, because `&&` and `||` can discard one.
struct Value {
  using Items = std::vector<Value>;

  Kind kind = Kind::null;
  std::variant<std::monostate, bool, std::int64_t, double, std::string, Amount, Version, std::shared_ptr<const Items>>
      data;
  /// Bytes and items, counted all the way down: the cost of walking it.
  std::size_t weight = 0;
  /// A map of domains, which has an empty map for each that it lacks.
  bool has_every_key = false;
  /// A failure that stands for a value which cannot be known here. Its text says why.
  bool is_unknown = false;

  Value() = default;
  Value(bool truth) : kind(Kind::boolean), data(truth) {}
  Value(std::int64_t number) : kind(Kind::integer), data(number) {}
  Value(double number) : kind(Kind::real), data(number) {}
  Value(std::string text);
  Value(const char*) = delete;
  Value(Amount amount) : kind(Kind::quantity), data(amount) {}
  Value(Version version) : kind(Kind::version), data(std::move(version)) {}
  /// A list, an optional of one item or none, or a map as keys and values in turn.
  Value(Kind container, Items items);
  static Value failure(std::string text);
  static Value unknown(std::string why);
  static Value no_such_overload() { return failure("no such overload"); }

  bool failed() const { return kind == Kind::failure; }
  bool is(bool wanted) const { return kind == Kind::boolean && truth() == wanted; }
  bool truth() const { return std::get<bool>(data); }
  std::int64_t integer() const { return std::get<std::int64_t>(data); }
  double real() const { return std::get<double>(data); }
  const std::string& text() const { return std::get<std::string>(data); }
  const Amount& amount() const { return std::get<Amount>(data); }
  const Version& version() const { return std::get<Version>(data); }
  const Items& items() const { return *std::get<std::shared_ptr<const Items>>(data); }

  /// Of a map. Null if it lacks the key.
  const Value* find(const Value& key) const;
};

/// By name. A later one hides an earlier one.
using Variables = std::vector<std::pair<std::string_view, Value>>;

/// Numbers of either kind, strings, booleans, quantities and versions have an order. Other pairs are unordered.
std::partial_ordering order_of(const Value& a, const Value& b);
bool equal(const Value& a, const Value& b);

}  // namespace koord::cel
