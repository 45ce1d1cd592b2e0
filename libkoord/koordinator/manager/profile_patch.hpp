#pragma once

#include "kube/api/pod.hpp"

/// The `patch` of a ClusterColocationProfile, which is a strategic merge patch of a Pod. It may be absent.
namespace koord::koordinator {

/// The name of a field in it that scheduling reads and apply_profile_patch() passes over, or empty.
std::string_view unmodelled_patch_field(const doc::Field& patch);

void apply_profile_patch(const doc::Field& patch, kube::Meta& pod, kube::PodSpec& spec);

}  // namespace koord::koordinator
