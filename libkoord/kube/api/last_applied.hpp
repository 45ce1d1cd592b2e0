#pragma once

#include <set>
#include <string>
#include <string_view>

#include "kube/api/foreign_fields.hpp"

namespace koord::kube {

/// Holds LastApplied::text(). It stands in for kubectl's own annotation, which is a copy of the whole manifest.
constexpr std::string_view last_applied_annotation = "koordctl.koordinator.sh/last-applied";

/// What `kubectl apply` remembers of an object's last manifest, without its values.
struct LastApplied {
  /// The paths that it set, as in "spec.strategy.type". The next apply removes those that it leaves out.
  std::set<std::string, std::less<>> fields;
  /// The digest of its pod template, if applying that again would leave the object's template as it is.
  std::string template_digest;
  /// What others have added to the template since.
  ForeignFields foreign;

  static LastApplied of_manifest(const doc::Field& manifest, std::string_view kind);
  /// An object without a uid is its own last manifest. For one of Helm or Flux it is a guess, and for any other that
  /// kubectl did not apply it is empty.
  static LastApplied of_live(const doc::Field& live, std::string_view kind);

  std::string text() const;
};

/// The object that `kubectl apply` makes of `live`: the manifest, and of the live spec, labels and annotations whatever
/// neither it nor the last manifest names. The status is the live one. The pod template is the live one if
/// `keeps_template`, and otherwise the manifest's with what others are known to have added. The uid is the live one
/// too.
doc::Document patched_object(const doc::Field& live, const doc::Field& manifest, std::string_view kind,
                             bool keeps_template);

}  // namespace koord::kube
