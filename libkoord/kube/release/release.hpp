#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "kube/release/feature_gates.hpp"

namespace koord::kube {

/// See behaviour.hpp.
enum class Behaviour : std::uint8_t;

/// Kubernetes 1.MINOR.PATCH.
struct Version {
  int minor = 0;
  int patch = 0;

  /// "1.33"
  std::string minor_text() const;
  /// "1.33.4"
  std::string text() const;
  auto operator<=>(const Version&) const = default;
};

/// A version as a person or a component writes it.
struct WrittenVersion {
  int minor = 0;
  std::optional<int> patch;

  /// Takes "1.33", "v1.33.4" and "v1.33.4-eks-5e0fdde". Nothing for any other text, such as kwok's "fake".
  static std::optional<WrittenVersion> parse(std::string_view text);
  auto operator<=>(const WrittenVersion&) const = default;
};

/// A minor release that the table of behaviours covers.
struct KnownRelease {
  /// With the patch that stands for it where none is named, which is the one that was recorded.
  Version version;
  /// What no real component has confirmed, as the end of a sentence about this release. May be empty.
  std::string_view unconfirmed;
};

/// The oldest first, with none left out.
std::span<const KnownRelease> known_releases();
const KnownRelease& nearest_known_release(int minor);
/// The one to model if nothing names another.
constexpr int default_minor = 34;

/// The Kubernetes that is modelled: a version, its feature gates, and the behaviours that follow from those. Code asks
/// has(), and never compares versions.
class Release {
 public:
  /// The default release, with its default feature gates.
  Release();
  /// The feature gates must be those of the version's minor release.
  Release(Version version, FeatureGates feature_gates);

  bool has(Behaviour behaviour) const { return behaviours_[static_cast<std::size_t>(behaviour)]; }
  Version version() const { return version_; }
  const FeatureGates& feature_gates() const { return feature_gates_; }
  /// The same with one behaviour turned, which no real release need be. It tells the effects of behaviours apart.
  Release with(Behaviour behaviour, bool holds) const;

 private:
  Version version_;
  FeatureGates feature_gates_;
  std::bitset<128> behaviours_;
};

}  // namespace koord::kube
