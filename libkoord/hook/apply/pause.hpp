#pragma once

#include <string>

#include "base/duration.hpp"
#include "hook/plan/target_node.hpp"

/// A pod is "namespace/name" here.
namespace koord::hook {

/// Throws a bad-input Error, with `hint`, unless the pod is paused, is in the journal or in the daemon's last list, or
/// has a log directory of the kubelet's. Those are the places where a node keeps its pods' names.
void require_known_pod(const HostPaths& paths, const std::string& pod, const std::string& hint = {});

/// Once this returns, nothing more is written to the pod's cgroups. The pod must be known, unless `may_be_unknown`.
/// With a `length`, the pause ends by itself, and this returns when, in seconds since 1970.
std::optional<std::int64_t> pause_pod(const HostPaths& paths, const std::string& pod, bool may_be_unknown,
                                      std::optional<Duration> length);
/// The pod must be known. It is only warned of if it was not paused.
void resume_pod(const HostPaths& paths, const std::string& pod);

}  // namespace koord::hook
