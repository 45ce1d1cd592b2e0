#pragma once

#include <optional>

#include "doc/field.hpp"

/// Helm's and Argo CD's hooks: manifests that are applied apart from the rest of their release.
namespace koord::kube {

/// When a hook runs, of the occasions that bring a release out. A test has none, nor has a hook for an uninstall.
struct HookEvents {
  bool pre_install : 1 = false;
  bool post_install : 1 = false;
  bool pre_upgrade : 1 = false;
  bool post_upgrade : 1 = false;

  /// Nothing if a manifest with these annotations is no hook.
  static std::optional<HookEvents> decode(const doc::Field& annotations);
  bool any() const { return pre_install || post_install || pre_upgrade || post_upgrade; }
  void add(HookEvents other);
  bool operator==(const HookEvents&) const = default;
};

/// When a pod runs that ends by itself, as a hook's and a CronJob's do. With neither, it is a pod that stays.
struct Turns {
  bool before_release = false;
  bool after_release = false;

  bool any() const { return before_release || after_release; }
};

}  // namespace koord::kube
