#include "health/model/lasting_counts.hpp"

#include <algorithm>

namespace koord::health {
namespace {

/// It sets these apart from a check's other figures.
constexpr std::string_view lasting_count_prefix = "lasting/";

enum LastingCountPlace : std::size_t { seen_place = 0, acknowledged_place = 1, lasting_count_size = 2 };

bool is_lasting_count(const Counters::value_type& entry) {
  return entry.first.starts_with(lasting_count_prefix) && entry.second.size() == lasting_count_size;
}

}  // namespace

std::uint64_t count_unacknowledged(Counters& kept, const std::string& subject, std::uint64_t counter) {
  std::vector<std::uint64_t>& count = kept[std::string(lasting_count_prefix) + subject];
  count.resize(lasting_count_size);
  const bool has_started_again = counter < count[acknowledged_place];
  if (has_started_again) count[acknowledged_place] = 0;
  count[seen_place] = counter;
  return counter - count[acknowledged_place];
}

std::vector<std::string> acknowledge_counts(Samples& samples) {
  std::vector<std::string> subjects;
  for (auto& [check, sample] : samples) {
    for (auto& entry : sample.counters) {
      if (!is_lasting_count(entry) || entry.second[seen_place] == entry.second[acknowledged_place]) continue;
      entry.second[acknowledged_place] = entry.second[seen_place];
      subjects.push_back(entry.first.substr(lasting_count_prefix.size()));
    }
  }
  return subjects;
}

void take_up_acknowledged_counts(Samples& samples, const Samples& saved) {
  for (const auto& [check, sample] : saved) {
    for (const auto& entry : sample.counters) {
      if (!is_lasting_count(entry)) continue;
      std::vector<std::uint64_t>& count = samples[check].counters[entry.first];
      count.resize(lasting_count_size);
      count[acknowledged_place] = std::max(count[acknowledged_place], entry.second[acknowledged_place]);
    }
  }
}

}  // namespace koord::health
