#include "sim/framework/waiting_pods.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::sim {

void WaitingPod::allow(std::string_view plugin) {
  std::erase_if(waits, [&](const Wait& wait) { return wait.plugin == plugin; });
}

void WaitingPod::reject(std::string_view plugin, std::string message) {
  if (is_decided()) return;
  rejection = Status::unschedulable(std::move(message));
  rejected_by = plugin;
}

std::vector<const WaitingPod*> WaitingPods::all() const {
  std::vector<const WaitingPod*> list;
  for (const auto& [turn, waiting] : pods_) list.push_back(&waiting);
  return list;
}

void WaitingPods::add(WaitingPod pod) {
  turns_[pod.pod] = next_turn_;
  pods_.emplace(next_turn_, std::move(pod));
  ++next_turn_;
}

WaitingPod* WaitingPods::find(PodId pod) {
  const auto turn = turns_.find(pod);
  if (turn == turns_.end()) return nullptr;
  handed_out_.insert(turn->second);
  return &pods_.at(turn->second);
}

std::optional<WaitingPod> WaitingPods::take_decided() {
  while (!handed_out_.empty()) {
    const Turn turn = handed_out_.extract(handed_out_.begin()).value();
    if (!pods_.at(turn).is_decided()) continue;
    turns_.erase(pods_.at(turn).pod);
    return std::move(pods_.extract(turn).mapped());
  }
  return std::nullopt;
}

std::optional<Duration> WaitingPods::next_timeout() const {
  std::optional<Duration> first;
  for (const auto& [turn, waiting] : pods_) {
    for (const WaitingPod::Wait& wait : waiting.waits) first = earlier_of(first, waiting.since + wait.timeout);
  }
  return first;
}

std::optional<Duration> WaitingPods::time_out_next() {
  WaitingPod* first = nullptr;
  WaitingPod::Wait expiring{};
  for (auto& [turn, waiting] : pods_) {
    for (const WaitingPod::Wait& wait : waiting.waits) {
      if (first != nullptr && waiting.since + wait.timeout >= first->since + expiring.timeout) continue;
      first = &waiting;
      expiring = wait;
    }
  }
  if (first == nullptr) return std::nullopt;
  find(first->pod)
      ->reject(expiring.plugin, fmt::format("rejected due to timeout after waiting {} at plugin {}",
                                            duration_text(expiring.timeout), expiring.plugin));
  return first->since + expiring.timeout;
}

}  // namespace koord::sim
