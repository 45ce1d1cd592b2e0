#include "kube/api/labels.hpp"

#include <algorithm>

namespace koord::kube {

Labels Labels::decode(const doc::Field& map) {
  Labels labels;
  labels.entries_.reserve(map.members().size());
  for (const doc::Field member : map.members()) labels.entries_.emplace_back(member.key(), member.string(""));
  if (!std::is_sorted(labels.begin(), labels.end())) std::sort(labels.entries_.begin(), labels.entries_.end());
  return labels;
}

void Labels::set(std::string_view key, std::string_view value) {
  const auto at = std::partition_point(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.first < key; });
  if (at != entries_.end() && at->first == key) {
    at->second = value;
  } else {
    entries_.emplace(at, key, value);
  }
}

bool Labels::includes(const Labels& wanted) const {
  return std::includes(begin(), end(), wanted.begin(), wanted.end());
}

void Labels::add_to(Hash& hash) const {
  for (const auto& [key, value] : entries_) hash.add(key).add(value);
}

}  // namespace koord::kube
