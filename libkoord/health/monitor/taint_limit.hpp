#pragma once

#include <cstdint>
#include <string_view>

namespace koord::health {

/// --max-tainted: how many of a cluster's Nodes may have the taint at one time.
class TaintLimit {
 public:
  /// "5" or "20%". Throws a bad-input Error.
  static TaintLimit parse(std::string_view text);

  /// A share is rounded down, but one above zero allows at least one Node.
  std::int64_t of(std::int64_t nodes) const;
  /// At 100% there is nothing to count.
  bool allows_all() const { return is_percentage_ && amount_ == 100; }

 private:
  std::int64_t amount_ = 0;
  bool is_percentage_ = false;
};

}  // namespace koord::health
