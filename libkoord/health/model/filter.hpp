#pragma once

#include <string>
#include <vector>

namespace koord::health {

/// Whether `subject` is `pattern`, or fits it as a shell pattern in which `*` also matches slashes.
bool matches(const char* pattern, const std::string& subject);

/// A check's `include` and `exclude`: patterns for its subjects.
struct Filter {
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  /// With no `include`, the check's own choice stands: that is `by_default`.
  bool selects(const std::string& subject, bool by_default = true) const;
  bool is_given() const { return !include.empty() || !exclude.empty(); }
};

}  // namespace koord::health
