#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "host/cgroup_files.hpp"

/// From Kubernetes' units to the kernel's, as in pkg/kubelet/cm/helpers_linux.go.
namespace koord::hook {

using host::unlimited;

/// Of amounts that are not negative.
inline std::int64_t saturating_sum(std::int64_t left, std::int64_t right) {
  return left > INT64_MAX - right ? INT64_MAX : left + right;
}

inline std::int64_t shares_of(std::int64_t millicores) {
  const std::int64_t bounded = std::clamp<std::int64_t>(millicores, 0, host::most_shares);
  return std::clamp(bounded * 1024 / 1000, host::least_shares, host::most_shares);
}

/// The other way round.
inline std::int64_t millicores_of_shares(std::int64_t shares) {
  return (std::clamp<std::int64_t>(shares, 0, host::most_shares) * 1000 + 1023) / 1024;
}

/// Of a quota for the usual period, rounded up.
inline std::int64_t millicores_of_quota(std::int64_t quota) {
  constexpr std::int64_t per_millicore = host::usual_period / 1000;
  return (std::clamp<std::int64_t>(quota, 0, host::most_quota) + per_millicore - 1) / per_millicore;
}

/// A limit too large for the kernel is no limit.
inline std::int64_t quota_of(std::int64_t millicores) {
  constexpr std::int64_t per_millicore = host::usual_period / 1000;
  if (millicores <= 0 || millicores > host::most_quota / per_millicore) return unlimited;
  return std::max(millicores * per_millicore, host::least_quota);
}

/// The same, but 0 for no limit.
inline std::int64_t limited_quota(std::int64_t millicores) { return std::max<std::int64_t>(quota_of(millicores), 0); }

/// The hooks work out quotas for the usual period. This gives the same share of a CPU in another period.
inline std::int64_t quota_for_period(std::int64_t quota, std::int64_t period) {
  if (quota <= 0 || period <= 0) return quota;
  const __int128 scaled = __int128{quota} * period / host::usual_period;
  return scaled > host::most_quota ? unlimited : std::max(static_cast<std::int64_t>(scaled), host::least_quota);
}

/// The other way round.
inline std::int64_t quota_for_usual_period(std::int64_t quota, std::int64_t period) {
  if (quota <= 0 || period <= 0) return quota;
  return static_cast<std::int64_t>(std::min<__int128>(__int128{quota} * host::usual_period / period, INT64_MAX));
}

/// On CPUs that are `ratio` times as fast as the standard one.
inline std::int64_t normalized_quota(std::int64_t quota, double ratio) {
  if (quota <= 0 || ratio <= 1) return quota;
  return std::max(static_cast<std::int64_t>(std::ceil(static_cast<double>(quota) / ratio)), host::least_quota);
}

}  // namespace koord::hook
