#include "sim/engine/pending_pods.hpp"

namespace koord::sim {

std::vector<PodId> PendingPods::pods() const {
  std::vector<PodId> all;
  for (const Entry& entry : pods_) all.push_back(entry.pod);
  return all;
}

std::vector<PodId> PendingPods::take(const ApiServer& api, bool all) {
  ++round_;
  if (!all && round_ < next_due_round_) return {};
  std::vector<PodId> due;
  std::vector<Entry> later;
  for (const Entry& entry : pods_) {
    if (api.phase(entry.pod) != Phase::pending) continue;
    if (all || entry.due_in_round <= round_) {
      due.push_back(entry.pod);
    } else {
      later.push_back(entry);
    }
  }
  pods_ = std::move(later);
  oldest_try_ = changes_;
  next_due_round_ = UINT64_MAX;
  for (const Entry& entry : pods_) {
    oldest_try_ = std::min(oldest_try_, entry.tried_at);
    next_due_round_ = std::min(next_due_round_, entry.due_in_round);
  }
  return due;
}

void PendingPods::add_failed(std::span<const PodId> tried, const ApiServer& api) {
  constexpr std::uint32_t tries_without_delay = 8;
  if (pods_.empty()) oldest_try_ = changes_;
  for (const PodId pod : tried) {
    if (api.phase(pod) != Phase::pending) continue;
    const std::uint32_t failures = ++failures_[pod];
    const std::uint32_t doublings = std::min(32U, failures - std::min(failures, tries_without_delay));
    pods_.push_back({pod, changes_, round_ + (std::uint64_t{1} << doublings)});
    next_due_round_ = std::min(next_due_round_, pods_.back().due_in_round);
  }
}

}  // namespace koord::sim
