#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace koord::hook {

/// What the daemon's status page says is amiss now. Each part of the daemon keeps its own topics up to date. Safe in
/// threads.
class Troubles {
 public:
  struct Report {
    /// While there is any, the daemon is not ready.
    std::vector<std::string> faults;
    /// What an operator should know, although the daemon does all its work.
    std::vector<std::string> notices;
  };

  /// Replaces all that was said of the topic.
  void set(const std::string& topic, Report report) {
    const std::scoped_lock lock(mutex_);
    topics_[topic] = std::move(report);
  }

  Report all() const {
    const std::scoped_lock lock(mutex_);
    Report all;
    for (const auto& [topic, report] : topics_) {
      all.faults.insert(all.faults.end(), report.faults.begin(), report.faults.end());
      all.notices.insert(all.notices.end(), report.notices.begin(), report.notices.end());
    }
    return all;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Report> topics_;
};

}  // namespace koord::hook
