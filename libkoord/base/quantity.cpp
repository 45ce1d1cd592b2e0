#include "base/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace koord {
namespace {

using Wide = __int128;
constexpr std::string_view binary_prefixes = "KMGTPE";

struct Scale {
  std::int64_t power_of_ten = 0;
  int power_of_1024 = 0;
};

std::optional<Scale> parse_suffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t at = std::string_view("num kMGTPE").find(suffix[0]);
    if (at == std::string_view::npos || suffix[0] == ' ') return std::nullopt;
    return Scale{.power_of_ten = 3 * static_cast<int>(at) - 9};
  }
  if (const std::size_t at = binary_prefixes.find(suffix[0]); at != std::string_view::npos && suffix.substr(1) == "i") {
    return Scale{.power_of_1024 = static_cast<int>(at) + 1};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const auto exponent = parse_integer(suffix.substr(1));
  if (!exponent) return std::nullopt;
  return Scale{.power_of_ten = std::clamp<std::int64_t>(*exponent, INT32_MIN, INT32_MAX)};
}

/// Long multiplication, because "0.1Gi" with any number of decimals must stay exact.
void multiply_by_1024(std::string& digits) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * 1024;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry != 0) digits.insert(0, std::to_string(carry));
}

/// digits x 10^exponent, rounded up. Once it is past `cap`, it may be anything up to 10^9 times that.
Wide scaled(std::string_view digits, std::int64_t exponent, Wide cap) {
  const auto dropped = static_cast<std::size_t>(std::clamp<std::int64_t>(-exponent, 0, std::ssize(digits)));
  Wide value = 0;
  for (const char digit : digits.substr(0, digits.size() - dropped)) value = std::min(cap, value * 10 + (digit - '0'));
  if (digits.find_first_not_of('0', digits.size() - dropped) != std::string_view::npos) ++value;
  constexpr std::int64_t billion = 1'000'000'000;
  for (; exponent >= 9 && value != 0 && value < cap; exponent -= 9) value *= billion;
  for (; exponent >= 3 && value != 0 && value < cap; exponent -= 3) value *= 1000;
  for (; exponent > 0 && value != 0 && value < cap; --exponent) value *= 10;
  return value;
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  std::string digits;
  std::int64_t decimals = 0;
  bool after_point = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] >= '0' && text[0] <= '9') {
      digits += text[0];
      if (after_point) ++decimals;
    } else if (text[0] == '.' && !after_point) {
      after_point = true;
    } else {
      break;
    }
  }
  const auto scale = parse_suffix(text);
  if (digits.empty() || !scale) return std::nullopt;

  // Each factor of 1024 adds about three digits, and the nanos nine. A Wide holds 38.
  const bool is_safe_to_shift = decimals <= 9 && std::ssize(digits) + 3 * std::int64_t{scale->power_of_1024} <= 27;
  const std::int64_t exponent = scale->power_of_ten - decimals + 9;
  Wide nanos = 0;
  if (is_safe_to_shift) {
    nanos = scaled(digits, exponent, largest) << (10 * scale->power_of_1024);
  } else {
    for (int i = 0; i < scale->power_of_1024; ++i) multiply_by_1024(digits);
    nanos = scaled(digits, exponent, largest);
  }
  return Quantity(negative ? -nanos : nanos);
}

std::int64_t Quantity::in_steps_of(std::int64_t step) const {
  const Nanos steps = ((nanos_ < 0 ? -nanos_ : nanos_) + step - 1) / step;
  const auto size = static_cast<std::int64_t>(std::min<Nanos>(steps, INT64_MAX));
  return nanos_ < 0 ? -size : size;
}

Quantity Quantity::rounded_to_millis() const {
  const Nanos rest = nanos_ % per_milli;
  return rest == 0 ? *this : Quantity(nanos_ - rest + (rest > 0 ? per_milli : -per_milli));
}

std::string Quantity::text() const {
  const Nanos size = nanos_ < 0 ? -nanos_ : nanos_;
  const char* sign = nanos_ < 0 ? "-" : "";
  auto whole = static_cast<std::int64_t>(size / per_unit);
  const auto fraction = static_cast<std::int64_t>(size % per_unit);
  if (fraction % per_milli != 0 || (fraction != 0 && whole >= INT64_MAX / 1000)) {
    return fmt::format("{}{}.{:09}", sign, whole, fraction);
  }
  if (fraction != 0) return fmt::format("{}m", millis());
  // Below 1Mi a number is more likely a count than a size.
  std::size_t power = 0;
  if (whole >= 1 << 20) {
    for (; whole % 1024 == 0 && power < binary_prefixes.size(); ++power) whole /= 1024;
  }
  return power == 0 ? fmt::format("{}{}", sign, whole)
                    : fmt::format("{}{}{}i", sign, whole, binary_prefixes[power - 1]);
}

std::string approximate_bytes(std::int64_t bytes) {
  auto size = static_cast<double>(bytes);
  std::size_t power = 0;
  for (; (size >= 1024 || size <= -1024) && power < binary_prefixes.size(); ++power) size /= 1024;
  if (power == 0) return std::to_string(bytes);
  std::string number = fmt::format("{:.1f}", size);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return fmt::format("{}{}i", number, binary_prefixes[power - 1]);
}

}  // namespace koord
