#pragma once

#include <mutex>

#include "health/checks/check.hpp"

namespace koord::health {

/// Takes the samples of one sweep's RateChecks, which go by their names. Safe in threads.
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

  Samples samples() const;

 private:
  NodeView& node_;
  mutable std::mutex mutex_;
  Samples samples_;
};

}  // namespace koord::health
