#include "health/sources/back_off.hpp"

#include <algorithm>
#include <random>

namespace koord::health {

Duration jittered(Duration duration) {
  std::random_device random;
  return std::chrono::duration_cast<Duration>(duration * std::uniform_real_distribution(0.75, 1.0)(random));
}

void BackOff::note_failure() {
  constexpr Duration shortest = std::chrono::seconds(5);
  pause_ = std::min(std::max(2 * pause_, shortest), longest_);
  next_attempt_ = Clock::now() + jittered(pause_);
}

}  // namespace koord::health
