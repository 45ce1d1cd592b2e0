#include "health/sources/blocking_calls.hpp"

#include <doctest/doctest.h>

#include <future>

namespace koord::health {

TEST_CASE("a call that blocks holds up no other, and is not started a second time") {
  const auto far_off = [] { return Clock::now() + std::chrono::minutes(1); };
  const auto started = std::make_shared<std::promise<void>>();
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  const auto block = [started, released] {
    started->set_value();
    released.wait();
  };
  std::vector<CallState> second_attempt;
  const auto try_again_and_release = [&] {
    started->get_future().wait();
    second_attempt = run_until_deadline({{.key = "blocks", .run = [] {}}}, far_off());
    release.set_value();
  };
  const std::vector<CallState> states =
      run_until_deadline({{.key = "blocks", .run = block}, {.key = "other", .run = try_again_and_release}}, far_off());
  CHECK(states == std::vector{CallState::finished, CallState::finished});
  CHECK(second_attempt == std::vector{CallState::still_blocked});
}

TEST_CASE("the deadline ends the wait for a call") {
  std::promise<void> release;
  const BlockingCall call{.key = "outlasts", .run = [released = release.get_future().share()] { released.wait(); }};
  CHECK(run_until_deadline({call}, Clock::now() + std::chrono::milliseconds(10)) == std::vector{CallState::timed_out});
  release.set_value();
}

}  // namespace koord::health
