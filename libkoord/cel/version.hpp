#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace koord::cel {

/// A version as semver.org 2.0.0 defines it. Build metadata is checked and dropped: it plays no part in comparisons.
struct Version {
  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::vector<std::string> prerelease;

  static std::optional<Version> parse(std::string_view text);
  /// The same, with kube-scheduler's words for what is wrong.
  static tl::expected<Version, std::string> parse_or_explain(std::string_view text);
  /// Drops a leading "v" and leading zeroes, and fills in a missing minor or patch number.
  static std::string normalized(std::string_view text);

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version&) const = default;
};

}  // namespace koord::cel
