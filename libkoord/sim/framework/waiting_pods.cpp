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

WaitingPod* WaitingPods::find(PodId pod) {
  const auto found = std::ranges::find(pods_, pod, &WaitingPod::pod);
  return found != pods_.end() ? &*found : nullptr;
}

std::optional<WaitingPod> WaitingPods::take_decided() {
  const auto found = std::ranges::find_if(pods_, &WaitingPod::is_decided);
  if (found == pods_.end()) return std::nullopt;
  WaitingPod decided = std::move(*found);
  pods_.erase(found);
  return decided;
}

std::optional<Duration> WaitingPods::time_out_next() {
  WaitingPod* first = nullptr;
  WaitingPod::Wait expiring{};
  for (WaitingPod& waiting : pods_) {
    for (const WaitingPod::Wait& wait : waiting.waits) {
      if (first != nullptr && waiting.since + wait.timeout >= first->since + expiring.timeout) continue;
      first = &waiting;
      expiring = wait;
    }
  }
  if (first == nullptr) return std::nullopt;
  first->reject(expiring.plugin, fmt::format("rejected due to timeout after waiting {} at plugin {}",
                                             duration_text(expiring.timeout), expiring.plugin));
  return first->since + expiring.timeout;
}

}  // namespace koord::sim
