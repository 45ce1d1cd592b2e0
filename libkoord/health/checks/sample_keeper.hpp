#pragma once

#include <mutex>

#include "health/checks/check.hpp"

namespace koord::health {

/// The figures that checks keep from one sweep to the next, by the checks' names: the samples of each RateCheck, and
/// the records of each LookbackCheck. Safe in threads.
class SampleKeeper {
 public:
  /// `earlier` are the samples of the last sweep.
  SampleKeeper(NodeView& node, Samples earlier) : node_(node), samples_(std::move(earlier)) {}

  /// The check's latest sample, of this sweep or an earlier one, if it is of any use.
  std::optional<Sample> last_sample(const std::string& name) const;
  Sample take_sample(const std::string& name, const RateCheck& check);
  /// If there is no first sample, it is taken to be about to be read.
  Deadline second_sample_due(const std::string& name) const;
  /// Waits until the second sample is due, and takes it.
  Change measure(const std::string& name, const RateCheck& check);

  /// Runs a check on the figures that it kept, which are stored as its sample.
  Readings run_with_records(const std::string& name, const LookbackCheck& check);

  Samples samples() const;

 private:
  NodeView& node_;
  mutable std::mutex mutex_;
  Samples samples_;
};

}  // namespace koord::health
