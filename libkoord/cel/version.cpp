#include "cel/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <tuple>

#include "base/text.hpp"

namespace koord::cel {
namespace {

bool is_numeric(std::string_view part) { return part.find_first_not_of("0123456789") == std::string_view::npos; }

bool has_leading_zero(std::string_view part) { return part.size() > 1 && part[0] == '0'; }

bool is_identifier(std::string_view part) {
  return std::ranges::all_of(part, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

/// The third part keeps any further dots.
std::vector<std::string_view> first_three_parts(std::string_view text) {
  auto parts = split(text, ".");
  if (parts.size() > 3) {
    parts[2] = text.substr(parts[0].size() + parts[1].size() + 2);
    parts.resize(3);
  }
  return parts;
}

/// Removes `mark` and all after it from `text`, and returns the identifiers there.
std::vector<std::string_view> cut_identifiers(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + 1);
  text = text.substr(0, at);
  return rest.empty() ? std::vector{rest} : split(rest, ".");
}

tl::expected<std::uint64_t, std::string> number_of(std::string_view part, std::string what) {
  if (!is_numeric(part)) return tl::unexpected(fmt::format("Invalid character(s) found in {} \"{}\"", what, part));
  if (has_leading_zero(part)) {
    what[0] = static_cast<char>(std::toupper(what[0]));
    return tl::unexpected(fmt::format("{} must not contain leading zeroes \"{}\"", what, part));
  }
  std::uint64_t number = 0;
  if (std::from_chars(part.data(), part.data() + part.size(), number).ec == std::errc()) return number;
  return tl::unexpected(fmt::format("strconv.ParseUint: parsing \"{}\": {}", part,
                                    part.empty() ? "invalid syntax" : "value out of range"));
}

/// Numbers come before words, and a longer number is larger because none has a leading zero.
std::strong_ordering compare_identifiers(const std::string& a, const std::string& b) {
  const auto rank = [](const std::string& part) { return is_numeric(part) ? part.size() : std::string::npos; };
  return rank(a) != rank(b) ? rank(a) <=> rank(b) : a <=> b;
}

}  // namespace

tl::expected<Version, std::string> Version::parse_or_explain(std::string_view text) {
  if (text.empty()) return tl::unexpected<std::string>("Version string empty");
  auto parts = first_three_parts(text);
  if (parts.size() != 3) return tl::unexpected<std::string>("No Major.Minor.Patch elements found");
  const auto build = cut_identifiers(parts[2], '+');
  const auto prerelease = cut_identifiers(parts[2], '-');

  Version version;
  const std::array numbers{std::pair{&version.major, "major number"}, std::pair{&version.minor, "minor number"},
                           std::pair{&version.patch, "patch number"}};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto number = number_of(parts[i], numbers[i].second);
    if (!number) return tl::unexpected(number.error());
    *numbers[i].first = *number;
  }
  for (const std::string_view part : prerelease) {
    if (part.empty()) return tl::unexpected<std::string>("Prerelease is empty");
    if (!is_identifier(part))
      return tl::unexpected(fmt::format("Invalid character(s) found in prerelease \"{}\"", part));
    if (is_numeric(part)) {
      if (const auto number = number_of(part, "numeric PreRelease version"); !number) {
        return tl::unexpected(number.error());
      }
    }
    version.prerelease.emplace_back(part);
  }
  for (const std::string_view part : build) {
    if (part.empty()) return tl::unexpected<std::string>("Build meta data is empty");
    if (!is_identifier(part)) {
      return tl::unexpected(fmt::format("Invalid character(s) found in build meta data \"{}\"", part));
    }
  }
  return version;
}

std::optional<Version> Version::parse(std::string_view text) {
  auto version = parse_or_explain(text);
  return version ? std::optional(std::move(*version)) : std::nullopt;
}

std::string Version::normalized(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  auto parts = first_three_parts(text);
  for (std::string_view& part : parts) {
    while (has_leading_zero(part) && std::isdigit(static_cast<unsigned char>(part[1])) != 0) part.remove_prefix(1);
  }
  if (!parts.empty() && parts.back().find_first_of("+-") == std::string_view::npos) parts.resize(3, "0");
  return join(parts, ".");
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  const auto release = [](const Version& v) { return std::tuple(v.major, v.minor, v.patch, v.prerelease.empty()); };
  if (const auto order = release(*this) <=> release(other); order != 0) return order;
  return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(), other.prerelease.begin(),
                                                other.prerelease.end(), compare_identifiers);
}

}  // namespace koord::cel
