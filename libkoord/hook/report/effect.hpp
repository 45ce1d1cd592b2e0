#pragma once

#include "doc/writer.hpp"
#include "hook/model/pod.hpp"
#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// What its limits and its neighbours have done to a cgroup. A part is absent where the kernel does not tell.
struct Effect {
  struct Throttling {
    /// CFS periods in which it ran, and those of them in which it reached its quota.
    std::uint64_t periods = 0;
    std::uint64_t throttled_periods = 0;
    std::uint64_t microseconds = 0;

    double percent() const;
  };

  std::optional<Throttling> throttling;
  /// The part of the last minute, in percent, in which some of its tasks waited for the resource.
  std::optional<double> cpu_pressure, memory_pressure, io_pressure;
  std::optional<std::uint64_t> oom_kills;

  /// The counters are those since the cgroup was made.
  static Effect read(const TargetNode& target, const std::string& cgroup);
  /// With the counters since `earlier` was read.
  Effect since(const Effect& earlier) const;
  /// The largest of the throttling and the pressures.
  double worst_percent() const;

  /// "throttled in 12% of CFS periods, for 3.1s in all; no OOM kill"
  std::string text() const;
  /// As members of the open object.
  void write_members(doc::Writer& json) const;
};

/// Of a pod's own cgroup, and of each one directly in it, by path.
using Effects = std::map<std::string, Effect>;
Effects read_pod_effects(const TargetNode& target, const std::string& pod_cgroup);
/// For the pod as a whole: the throttling of whichever cgroup has most, and all the OOM kills.
Effect whole_pod_effect(const TargetNode& target, const std::string& pod_cgroup, const Effects& effects);
/// A container that is killed takes its cgroup with it, so the kernel may have lost kills that the status still shows.
void add_kills_in_status(std::span<const Container> containers, Effect& effect);

/// "12%", "0.4%", or "-" for nothing.
std::string percent_text(std::optional<double> percent);
/// "3.1s"
std::string throttled_time_text(const Effect::Throttling& throttling);

}  // namespace koord::hook
