#include "kube/notes.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/log.hpp"

namespace koord::kube {
namespace {

constexpr std::size_t most_warnings = 200;

}  // namespace

Notes Notes::held_back() {
  Notes notes;
  notes.logs_ = false;
  return notes;
}

void Notes::adopt_warnings(const Notes& held) {
  for (std::size_t at = 0; at < held.topics_.size(); ++at) warn(held.topics_[at], {}, held.warnings_[at]);
}

bool Notes::has_warned(std::string_view topic) const {
  return warnings_.size() > most_warnings || std::find(topics_.begin(), topics_.end(), topic) != topics_.end();
}

void Notes::warn(std::string_view topic, const Place& place, std::string_view message) {
  if (has_warned(topic)) return;
  topics_.emplace_back(topic);
  const std::string where = place.text();
  warnings_.push_back(warnings_.size() == most_warnings
                          ? "further warnings are left out"
                          : fmt::format("{}{}{}", where, where.empty() ? "" : ": ", message));
  if (!logs_) return;
  // Some questions settle copies of one input again and again.
  static std::mutex mutex;
  static std::set<std::string> logged;
  const std::scoped_lock lock(mutex);
  if (logged.insert(warnings_.back()).second) log::write(log::Level::warning, warnings_.back());
}

}  // namespace koord::kube
