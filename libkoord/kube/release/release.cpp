#include "kube/release/release.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

std::optional<int> version_number(std::string_view digits) {
  constexpr std::size_t most_digits = 4;
  if (digits.size() > most_digits || digits.find_first_not_of("0123456789") != std::string_view::npos) return {};
  const std::optional<std::int64_t> number = parse_integer(digits);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

}  // namespace

std::string Version::minor_text() const { return fmt::format("1.{}", minor); }
std::string Version::text() const { return fmt::format("1.{}.{}", minor, patch); }

std::optional<WrittenVersion> WrittenVersion::parse(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::vector<std::string_view> parts = split(text.substr(0, text.find_first_of("-+")), ".");
  if (parts.size() < 2 || parts.size() > 3 || parts[0] != "1") return std::nullopt;
  const std::optional<int> minor = version_number(parts[1]);
  const std::optional<int> patch = parts.size() == 3 ? version_number(parts[2]) : std::nullopt;
  if (!minor || (parts.size() == 3 && !patch)) return std::nullopt;
  return WrittenVersion{*minor, patch};
}

const KnownRelease& nearest_known_release(int minor) {
  const std::span<const KnownRelease> known = known_releases();
  const int oldest = known.front().version.minor;
  return known[std::clamp(minor, oldest, known.back().version.minor) - oldest];
}

Release::Release() : Release(nearest_known_release(default_minor).version, FeatureGates(default_minor)) {}

Release::Release(Version version, FeatureGates feature_gates)
    : version_(version), feature_gates_(std::move(feature_gates)) {
  const auto covers_version = [&](const VersionRange& range) { return range.first <= version && version < range.end; };
  for (const BehaviourRow& row : behaviour_table()) {
    const bool is_switched_on = row.feature_gate.empty() || feature_gates_.is_enabled(row.feature_gate);
    if (is_switched_on && std::ranges::any_of(row.holds_in, covers_version)) {
      behaviours_.set(static_cast<std::size_t>(row.behaviour));
    }
  }
}

Release Release::with(Behaviour behaviour, bool holds) const {
  Release changed = *this;
  changed.behaviours_.set(static_cast<std::size_t>(behaviour), holds);
  return changed;
}

}  // namespace koord::kube
