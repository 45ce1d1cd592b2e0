#include "health/model/filter.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace koord::health {

bool matches(const char* pattern, const std::string& subject) {
  return pattern == subject || ::fnmatch(pattern, subject.c_str(), 0) == 0;
}

bool Filter::selects(const std::string& subject, bool by_default) const {
  const auto fits = [&](const std::string& pattern) { return matches(pattern.c_str(), subject); };
  if (std::ranges::any_of(exclude, fits)) return false;
  return include.empty() ? by_default : std::ranges::any_of(include, fits);
}

}  // namespace koord::health
