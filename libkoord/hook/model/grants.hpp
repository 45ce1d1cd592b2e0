#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "doc/field.hpp"
#include "hook/model/pod.hpp"

/// A pod's spec has what was asked for. After a resize, only the kubelet knows what it has granted.
namespace koord::hook {

struct Grant {
  Amounts amounts;
  std::int64_t memory_request = 0;
  /// What the container has, while the kubelet has yet to give it this.
  std::optional<Amounts> earlier;
};

/// By the pod's uid, and then by the container's name.
using Grants = std::unordered_map<std::string, std::map<std::string, Grant, std::less<>>>;

/// The kubelet's allocated_pods_state or actuated_pods_state, since 1.33. Follows
/// pkg/kubelet/allocation/state/checkpoint.go. Throws a bad-input Error.
Grants decode_grants(const doc::Field& root);
/// Sets `earlier` where the two files differ.
void mark_unfinished_resizes(Grants& allocated, const Grants& actuated);

/// What the kubelet gives the pod's own cgroup, or 0 for no limit. Follows ResourceConfigForPod in
/// pkg/kubelet/cm/helpers_linux.go.
std::int64_t granted_quota(const Pod& pod);

/// The pod with what the kubelet has granted in place of what its spec asks for. Nothing if that is no change.
std::optional<Pod> as_granted(const Pod& pod, const Grants& grants);

/// One container's part of a resource that its pod must have room for.
struct PartOfPod {
  std::int64_t amount = 0;
  /// An init container that is no sidecar.
  bool ends_before_the_rest = false;
};
/// The amount of a part that has no limit, and so of a whole that has such a part.
constexpr std::int64_t without_limit = INT64_MAX;

/// The most that can run at once, by the kubelet's rule: each init container runs beside the sidecars before it, and
/// the other containers beside all of them.
std::int64_t most_at_once(const std::vector<PartOfPod>& parts);

}  // namespace koord::hook
