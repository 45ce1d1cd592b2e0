#include "sim/result/replay.hpp"

#include <algorithm>
#include <map>

#include "sim/result/run_result.hpp"

namespace koord::sim {
namespace {

/// Nothing if the two fare alike. A pod that runs on one side only has changed most.
std::optional<Duration> size_of_change(const ReplayComparison::Change& change) {
  const auto [before, after] = change;
  if (before == nullptr || after == nullptr || before->reason != after->reason) return Duration::max();
  if (before->wait == after->wait && before->evictions == after->evictions) return std::nullopt;
  return std::chrono::abs(after->wait - before->wait);
}

}  // namespace

std::string ReplayResult::workload_of(const ReplayedPod& pod) const {
  return pod.former_workload != nullptr ? *pod.former_workload : workload_title(*pod.pod, *inventory);
}

Waits waits_of(std::string group, std::span<const ReplayedPod* const> pods) {
  std::vector<Duration> times;
  __int128 total = 0;
  for (const ReplayedPod* pod : pods) {
    if (!pod->start) continue;
    times.push_back(pod->wait);
    total += pod->wait.count();
  }
  Waits waits{std::move(group), pods.size(), times.size()};
  if (times.empty()) return waits;
  std::ranges::sort(times);
  const auto percentile = [&](std::size_t percent) { return times[(times.size() * percent + 99) / 100 - 1]; };
  waits.mean = Duration(static_cast<std::int64_t>(total / std::ssize(times)));
  waits.median = percentile(50);
  waits.p95 = percentile(95);
  waits.worst = times.back();
  return waits;
}

std::vector<ReplayComparison::Change> changes_between(const ReplayResult& before, const ReplayResult& after) {
  std::map<std::pair<std::string_view, std::string_view>, ReplayComparison::Change> by_name;
  for (const ReplayedPod& pod : before.pods) by_name[{pod.pod->meta.ns, pod.pod->meta.name}].before = &pod;
  for (const ReplayedPod& pod : after.pods) by_name[{pod.pod->meta.ns, pod.pod->meta.name}].after = &pod;
  std::vector<ReplayComparison::Change> changes;
  for (const auto& [name, change] : by_name) {
    if (size_of_change(change)) changes.push_back(change);
  }
  std::ranges::stable_sort(changes, std::greater(), size_of_change);
  return changes;
}

}  // namespace koord::sim
