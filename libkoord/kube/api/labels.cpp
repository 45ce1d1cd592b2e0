#include "kube/api/labels.hpp"

#include <algorithm>

namespace koord::kube {
namespace {

bool is_alphanumeric(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
}

bool is_word(std::string_view text, std::size_t longest) {
  return !text.empty() && text.size() <= longest && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::all_of(text.begin(), text.end(), [](char letter) {
           return is_alphanumeric(letter) || letter == '-' || letter == '_' || letter == '.';
         });
}

}  // namespace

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

bool is_label_key(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return is_word(text, 63);
  return is_word(text.substr(0, slash), 253) && is_word(text.substr(slash + 1), 63);
}

bool is_label_value(std::string_view text) { return text.empty() || is_word(text, 63); }

}  // namespace koord::kube
