#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace koord {

/// A Kubernetes quantity: an exact decimal in steps of 10^-9. It saturates at +-(2^63-1) instead of overflowing.
class Quantity {
 public:
  constexpr Quantity() = default;
  static std::optional<Quantity> parse(std::string_view text);
  static Quantity of_units(std::int64_t units) { return Quantity(Nanos{units} * per_unit); }
  static Quantity of_millis(std::int64_t millis) { return Quantity(Nanos{millis} * per_milli); }

  /// Rounded away from zero, as Kubernetes' Value() and MilliValue() are.
  std::int64_t units() const { return in_steps_of(per_unit); }
  std::int64_t millis() const { return in_steps_of(per_milli); }
  double real() const { return static_cast<double>(nanos_) / per_unit; }
  /// What the API server stores for a resource: the next multiple of 0.001.
  Quantity rounded_to_millis() const;

  bool is_zero() const { return nanos_ == 0; }
  bool is_negative() const { return nanos_ < 0; }
  bool is_whole() const { return nanos_ % per_unit == 0; }

  /// A short exact form that parses back: "250m", "2", "512Mi".
  std::string text() const;

  Quantity operator+(Quantity other) const { return Quantity(nanos_ + other.nanos_); }
  Quantity operator-(Quantity other) const { return Quantity(nanos_ - other.nanos_); }
  Quantity& operator+=(Quantity other) { return *this = *this + other; }
  auto operator<=>(const Quantity&) const = default;
  std::size_t hash() const { return static_cast<std::size_t>(nanos_); }

 private:
  using Nanos = __int128;
  static constexpr std::int64_t per_milli = 1'000'000;
  static constexpr std::int64_t per_unit = 1'000'000'000;
  static constexpr Nanos largest = Nanos{INT64_MAX} * per_unit;

  explicit Quantity(Nanos nanos) : nanos_(nanos > largest ? largest : nanos < -largest ? -largest : nanos) {}
  std::int64_t in_steps_of(std::int64_t step) const;

  Nanos nanos_ = 0;
};

/// For people, not for parsing: "1.5Gi", "300Mi".
std::string approximate_bytes(std::int64_t bytes);

}  // namespace koord
