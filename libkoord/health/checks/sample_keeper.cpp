#include "health/checks/sample_keeper.hpp"

#include <thread>

namespace koord::health {
namespace {

/// CPU time comes in ticks of 10 ms, so a shorter span between samples says little.
constexpr Duration shortest_span = std::chrono::milliseconds(200);
/// A longer one says little about now.
constexpr Duration longest_span = std::chrono::hours(2);

Duration time_since_boot() { return Clock::now().time_since_epoch(); }

}  // namespace

std::optional<Sample> SampleKeeper::last_sample(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = samples_.find(name);
  if (found == samples_.end() || found->second.counters.empty()) return std::nullopt;
  const Duration age = time_since_boot() - found->second.since_boot;
  if (age < Duration::zero() || age > longest_span) return std::nullopt;
  return found->second;
}

Sample SampleKeeper::take_sample(const std::string& name, const RateCheck& check) {
  const Sample sample{.since_boot = time_since_boot(), .counters = check.sample(node_)};
  const std::scoped_lock lock(mutex_);
  samples_[name] = sample;
  return sample;
}

Deadline SampleKeeper::second_sample_due(const std::string& name) const {
  const Duration window = node_.environment().sample_window;
  const std::optional<Sample> first = last_sample(name);
  if (!first) return node_.end_of_wait(window);
  return node_.end_of_wait(std::min(shortest_span, window) - (time_since_boot() - first->since_boot));
}

Change SampleKeeper::measure(const std::string& name, const RateCheck& check) {
  std::optional<Sample> first = last_sample(name);
  if (!first) first = take_sample(name, check);
  if (first->counters.empty()) return {};
  std::this_thread::sleep_until(second_sample_due(name));
  Sample second = take_sample(name, check);
  const std::chrono::duration<double> span = second.since_boot - first->since_boot;
  return {std::move(first->counters), std::move(second.counters), span.count()};
}

Readings SampleKeeper::run_with_records(const std::string& name, const LookbackCheck& check) {
  std::unique_lock lock(mutex_);
  Counters records = samples_.contains(name) ? samples_.at(name).counters : Counters();
  lock.unlock();
  Readings readings = check.run(node_, records);
  lock.lock();
  samples_[name] = {.since_boot = time_since_boot(), .counters = std::move(records)};
  return readings;
}

Samples SampleKeeper::samples() const {
  const std::scoped_lock lock(mutex_);
  return samples_;
}

}  // namespace koord::health
