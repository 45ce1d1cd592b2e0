#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"
#include "kube/api/inventory.hpp"

/// How pods and PodGroups describe gangs. Follows Koordinator's apis/extension/coscheduling.go.
namespace koord::koordinator {

/// Which members count towards a gang's minimum.
enum class GangMatchPolicy { once_satisfied, only_waiting, waiting_and_running };
/// Absent is `once_satisfied`.
GangMatchPolicy decode_gang_match_policy(const doc::Field& word);
/// From the annotations of a pod or a PodGroup. Nothing if they name no policy that Koordinator knows.
std::optional<GangMatchPolicy> gang_match_policy_of(const kube::Meta& meta);

/// What a pod's labels and annotations say of its gang.
struct GangMembership {
  /// In the pod's namespace. Empty if it is in no gang.
  std::string_view name;
  /// Set if the pod itself defines the gang, with no PodGroup.
  std::optional<std::int64_t> min_available;

  /// It points into `pod`.
  static GangMembership of(const kube::Meta& pod);
};

/// A PodGroup's spec.minMember. Nothing for the kind of that name in scheduling.x-k8s.io, which is another scheduler's.
std::optional<std::int64_t> min_member_of(const kube::CustomObject& pod_group);

/// The gangs that are placed together with this one, each as "namespace/name".
struct GangGroups {
  static constexpr std::string_view key = annotation::gang_groups;

  std::vector<std::string> names;

  static GangGroups decode(const doc::Field& root) { return {root.strings()}; }
};

}  // namespace koord::koordinator
