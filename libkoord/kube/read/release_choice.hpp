#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What the user says of the release.
struct ReleaseOptions {
  /// As after --kube-version. Without it, the input decides.
  std::optional<WrittenVersion> version;
  /// Each is as after --feature-gates.
  std::vector<std::string> feature_gates;
  /// The release that the cluster is upgraded to, which keeps the feature gates that it has now.
  std::optional<WrittenVersion> upgraded_to;
};

struct ChosenRelease {
  Release release;
  /// For people, to follow "as": "the nodes' kubelets run it".
  std::string reason;
  /// False if it is only the default.
  bool is_named = false;
};

/// Reads the value of an option. Any text but a version is a bad-input Error.
WrittenVersion parse_version_option(std::string_view option, std::string_view text);

/// The release to model: the user's, or else the one that a snapshot's server runs, or else the newest kubelet's. The
/// fields that the input's objects were stored with show which feature gates are on, and may show that the control
/// plane is newer than its nodes. Doubts and assumptions go to `notes`.
ChosenRelease choose_release(const ReleaseOptions& options, const Inventory& inventory, Notes& notes);

}  // namespace koord::kube
