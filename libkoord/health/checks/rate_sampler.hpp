#pragma once

#include <mutex>

#include "health/checks/check.hpp"

namespace koord::health {

/// Takes the samples of one sweep's RateChecks and holds the figures of its TallyChecks, by their names. Safe in
/// threads.
class RateSampler {
 public:
  /// `earlier` are the samples of the last sweep.
  RateSampler(NodeView& node, Samples earlier) : node_(node), samples_(std::move(earlier)) {}

  /// The check's latest sample, of this sweep or an earlier one, if it is of any use.
  std::optional<Sample> last_sample(const std::string& name) const;
  Sample take_sample(const std::string& name, const RateCheck& check);
  /// If there is no first sample, it is taken to be about to be read.
  Deadline second_sample_due(const std::string& name) const;
  /// Waits until the second sample is due, and takes it.
  Change measure(const std::string& name, const RateCheck& check);

  /// Runs a check on the figures that it kept, which are stored as its sample.
  Readings run_with_tallies(const std::string& name, const TallyCheck& check);

  Samples samples() const;

 private:
  NodeView& node_;
  mutable std::mutex mutex_;
  Samples samples_;
};

}  // namespace koord::health
