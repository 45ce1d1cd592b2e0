#include "sim/tune/interruptions.hpp"

#include <atomic>
#include <chrono>

namespace koord::sim::tuning {
namespace {

std::atomic<int> interruption_count;
std::atomic<std::chrono::steady_clock::time_point> last_interruption;

void count_interruption(int) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_interruption.exchange(now) > std::chrono::seconds(1)) ++interruption_count;
}

}  // namespace

Interruptions::Interruptions() {
  interruption_count = 0;
  last_interruption = std::chrono::steady_clock::time_point();
  struct sigaction action{};
  action.sa_handler = count_interruption;
  action.sa_flags = SA_RESTART;
  for (std::size_t at = 0; at < signals.size(); ++at) ::sigaction(signals[at], &action, &earlier_[at]);
}

Interruptions::~Interruptions() {
  for (std::size_t at = 0; at < signals.size(); ++at) ::sigaction(signals[at], &earlier_[at], nullptr);
}

int Interruptions::count() const { return interruption_count; }

}  // namespace koord::sim::tuning
