#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace koord::kube {

/// What a result must say besides its answer: doubts about the input, and what was taken for granted.
class Notes {
 public:
  /// They log nothing until other Notes adopt them.
  static Notes held_back();
  void adopt_warnings(const Notes& held);

  /// Also logs it. Only the first warning on a `topic` is kept, so a fault in 1,000 replicas is one line.
  void warn(std::string_view topic, const Place& place, std::string_view message);
  void assume(std::string text) { assumptions_.push_back(std::move(text)); }

  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::vector<std::string>& assumptions() const { return assumptions_; }
  /// Lets a caller skip working out a place.
  bool has_warned(std::string_view topic) const;

 private:
  bool logs_ = true;
  std::vector<std::string> topics_;
  std::vector<std::string> warnings_;
  std::vector<std::string> assumptions_;
};

}  // namespace koord::kube
