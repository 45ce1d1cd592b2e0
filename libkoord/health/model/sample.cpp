#include "health/model/sample.hpp"

namespace koord::health {

std::vector<double> Change::rise(const std::string& subject) const {
  const auto first = before.find(subject);
  const auto second = after.find(subject);
  if (first == before.end() || second == after.end() || first->second.size() != second->second.size()) return {};
  std::vector<double> rises;
  for (std::size_t i = 0; i < first->second.size(); ++i) {
    const std::uint64_t from = first->second[i];
    const std::uint64_t to = second->second[i];
    rises.push_back(to > from ? static_cast<double>(to - from) : 0);
  }
  return rises;
}

}  // namespace koord::health
