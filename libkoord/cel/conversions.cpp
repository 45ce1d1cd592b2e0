// CEL's conversion functions, such as int() and string(), with the spellings that Go reads and writes.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using enum Kind;

Value unchanged(Arguments a) { return a[0]; }

Value unconvertible(Kind wanted) {
  return Value::failure(fmt::format("type conversion error from 'string' to '{}'", name_of(wanted)));
}

Value integer_of_text(Arguments a) {
  const auto number = parse_integer(a[0].text());
  return number ? Value(*number) : unconvertible(integer);
}

Value integer_of_real(Arguments a) {
  return std::abs(a[0].real()) < 0x1p63 ? Value(static_cast<std::int64_t>(a[0].real()))
                                        : Value::failure("integer overflow");
}

Value real_of_text(Arguments a) {
  const auto number = parse_real(a[0].text());
  return number ? Value(*number) : unconvertible(real);
}

Value truth_of_text(Arguments a) {
  if (const std::optional<bool> truth = parse_go_bool(a[0].text())) return *truth;
  return unconvertible(boolean);
}

/// The fewest digits that read back. Go changes to an exponent sooner than fmt does.
Value text_of_real(Arguments a) {
  const double number = a[0].real();
  if (!std::isfinite(number)) return std::string(std::isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf");
  if (std::abs(number) < 1e6) return fmt::format("{}", number);
  for (int decimals = 0;; ++decimals) {
    if (std::string digits = fmt::format("{:.{}e}", number, decimals); std::strtod(digits.c_str(), nullptr) == number) {
      return digits;
    }
  }
}

}  // namespace

void add_conversions(std::vector<Overload>& table) {
  table.insert(table.end(),
               {
                   {"int", {integer}, integer, unchanged},
                   {"int", {real}, integer, integer_of_real},
                   {"int", {text}, integer, integer_of_text},
                   {"double", {real}, real, unchanged},
                   {"double", {integer}, real, [](Arguments a) { return Value(static_cast<double>(a[0].integer())); }},
                   {"double", {text}, real, real_of_text},
                   {"bool", {boolean}, boolean, unchanged},
                   {"bool", {text}, boolean, truth_of_text},
                   {"string", {text}, text, unchanged},
                   {"string", {integer}, text, [](Arguments a) { return Value(std::to_string(a[0].integer())); }},
                   {"string", {real}, text, text_of_real},
                   {"string", {boolean}, text, [](Arguments a) { return Value(fmt::format("{}", a[0].truth())); }},
               });
}

}  // namespace koord::cel
