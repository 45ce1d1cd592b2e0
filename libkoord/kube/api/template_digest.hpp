#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "doc/field.hpp"

/// Tells pod templates apart without keeping them, and without showing what they hold.
namespace koord::kube {

/// What `kubectl rollout restart` sets on a template.
constexpr std::string_view restarted_at_annotation = "kubectl.kubernetes.io/restartedAt";
/// A snapshot sets this on each template that it trims. It travels with the template to any copy of it.
constexpr std::string_view template_digest_annotation = "koordctl.koordinator.sh/template-digest";

/// In hexadecimal.
std::string sha256_of(std::string_view text);

/// The keys that lead to the pod template of a workload or a ControllerRevision of this kind.
std::vector<std::string_view> template_path(std::string_view kind);
doc::Field template_of(const doc::Field& object, std::string_view kind);

/// Equal for two templates exactly if the controller of a `kind` would take them for the same, apart from the labels
/// that it adds itself and restartedAt. A trimmed template has the digest of the whole one, until it is edited.
/// It is empty for a template that a snapshot trimmed without leaving a digest.
std::string template_digest(const doc::Field& object, std::string_view kind);

/// The value of `template_digest_annotation` for `trimmed`, which is what is left of a template with this digest.
std::string digest_annotation_for(const doc::Value& trimmed, std::string_view digest, std::string_view kind);

/// Whether the object's template is from a snapshot, with or without a digest.
bool has_trimmed_template(const doc::Field& object, std::string_view kind);
/// Whether it is from a snapshot of release 0.1, which left out security settings and update strategies too.
bool is_from_first_snapshots(const doc::Field& object, std::string_view kind);

}  // namespace koord::kube
